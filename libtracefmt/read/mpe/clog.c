/* The reader of the first CLOG, which has no preamble and is always big-endian. */
#include <stdio.h>

#include "base/bytes.h"
#include "read/format.h"
#include "read/mpe/legacy.h"

enum { END_OF_LOG = -2, END_OF_BLOCK, EVENT = 1, MESSAGE, EVENT_DEFINITION = 5, STATE_DEFINITION };
enum { TYPE_AT = 8, LENGTH_AT = 12, RANK_AT = 16, HEADER_BYTES = 24, LENGTH_UNIT = 8 };
enum { NAME_BYTES = 16, COLOUR_BYTES = 24 };
enum { OLD_BLOCK_BYTES = 1024, NEW_BLOCK_BYTES = 65536 };

typedef struct {
    trf_legacy_log *log;
    trf_cursor cursor;
    uint64_t block_bytes; /* 0 until the first block has ended */
    char cause[64];
} reader;

static int32_t integer_at(const uint8_t *bytes, size_t offset)
{
    return (int32_t)trf_load_be32(bytes + offset);
}

/* With its header; 0 for an unknown type. */
static size_t record_bytes(int32_t type)
{
    static const uint8_t from_end_of_log[] = {24, 24, 0, 56, 48, 48, 40, 48, 80, 72, 32};
    uint32_t place = (uint32_t)type - (uint32_t)END_OF_LOG;
    return place < TRF_COUNT_OF(from_end_of_log) ? from_end_of_log[place] : 0;
}

static bool has_its_length(const uint8_t *record)
{
    size_t bytes = record_bytes(integer_at(record, TYPE_AT));
    return bytes && (size_t)integer_at(record, LENGTH_AT) == bytes / LENGTH_UNIT;
}

static trf_bid probe(const trf_input *input)
{
    if (input->head_size < HEADER_BYTES || !has_its_length(input->head))
        return TRF_NOT_MINE;
    size_t second = record_bytes(integer_at(input->head, TYPE_AT));
    bool continues =
        input->head_size >= second + HEADER_BYTES && has_its_length(input->head + second);
    return continues ? TRF_BY_SHAPE : TRF_BY_NAME;
}

static const char *read_event(trf_legacy_log *log, const uint8_t *bytes, int32_t type)
{
    const uint8_t *body = bytes + HEADER_BYTES;
    double seconds = trf_double_from_bits(trf_load_be64(bytes));
    if (!trf_mpe_is_time(seconds))
        return "the time is out of range";
    trf_legacy_record record = {.time = trf_mpe_nanoseconds(seconds),
                                .rank = integer_at(bytes, RANK_AT),
                                .id = integer_at(body, 0),
                                .data = integer_at(body, type == EVENT ? 4 : 8)};
    if (type == MESSAGE)
        return trf_mpe_is_message(record.id)
                   ? trf_legacy_add_message(log, &record, integer_at(body, 4), integer_at(body, 16))
                   : "unknown kind of message";
    record.text = trf_mpe_field(body + 16, NAME_BYTES);
    return trf_legacy_add_event(log, &record);
}

/* Returns what is wrong with the record, or NULL. */
static const char *use_record(trf_legacy_log *log, const uint8_t *bytes, int32_t type)
{
    const uint8_t *body = bytes + HEADER_BYTES;
    if (type == STATE_DEFINITION)
        trf_legacy_define_state(log, integer_at(body, 4), integer_at(body, 8),
                                trf_mpe_field(body + 16, COLOUR_BYTES),
                                trf_mpe_field(body + 16 + COLOUR_BYTES, NAME_BYTES));
    else if (type == EVENT_DEFINITION)
        trf_legacy_name_event(log, integer_at(body, 0), trf_mpe_field(body + 8, NAME_BYTES));
    return type == EVENT || type == MESSAGE ? read_event(log, bytes, type) : NULL;
}

/* Returns what keeps the record at the cursor from being read, or NULL. */
static const char *need_record(reader *file)
{
    trf_cursor *cursor = &file->cursor;
    if (!trf_cursor_need(cursor, HEADER_BYTES))
        return "the file is cut off before its last record";
    int32_t type = integer_at(cursor->at, TYPE_AT);
    if (!has_its_length(cursor->at)) {
        snprintf(file->cause, sizeof file->cause, "%s record type %d",
                 record_bytes(type) ? "wrong length for" : "unknown", type);
        return file->cause;
    }
    return trf_cursor_need(cursor, record_bytes(type)) ? NULL : "the file is cut off in a record";
}

/* The size of a block is not recorded, but MPE had only two. */
static void skip_block(reader *file)
{
    uint64_t offset = trf_cursor_offset(&file->cursor);
    if (!file->block_bytes)
        file->block_bytes = offset < OLD_BLOCK_BYTES ? OLD_BLOCK_BYTES : NEW_BLOCK_BYTES;
    trf_cursor_skip_to(&file->cursor, (offset / file->block_bytes + 1) * file->block_bytes);
}

static const char *read_records(reader *file)
{
    while (!trf_failed(&file->log->trace->log)) {
        const char *fault = need_record(file);
        int32_t type = fault ? END_OF_LOG : integer_at(file->cursor.at, TYPE_AT);
        if (type == END_OF_LOG || (fault = use_record(file->log, file->cursor.at, type)))
            return fault;
        if (type == END_OF_BLOCK)
            skip_block(file);
        else
            file->cursor.at += record_bytes(type);
    }
    return NULL;
}

static void read_file(trf_legacy_log *log, trf_input *input)
{
    trf_blob *blob = trf_input_to_blob(input);
    if (!blob)
        return;
    reader file = {.log = log, .cursor = trf_cursor_at(blob, 0, NEW_BLOCK_BYTES)};
    const char *fault = read_records(&file);
    uint64_t offset = trf_cursor_offset(&file.cursor);
    log->lost_mpi_names |= fault != NULL;
    if (fault && !offset)
        trf_fail(&log->trace->log, "%s: byte 0: %s", blob->name, fault);
    else if (fault)
        trf_damage(&log->trace->log, "%s: byte %ju: %s; only the records before it are used",
                   blob->name, (uintmax_t)offset, fault);
    trf_cursor_free(&file.cursor);
    trf_blob_free(blob);
}

static bool open_files(trf_trace *trace, trf_input *const *inputs, size_t count)
{
    return trf_legacy_open(trace, inputs, count, read_file);
}

static const char *const patterns[] = {"*.clog", NULL};

const trf_format trf_clog_format = {.name = "clog",
                                    .title = "CLOG",
                                    .patterns = patterns,
                                    .tracer_names = patterns,
                                    .probe = probe,
                                    .open = open_files};
