/* The index: the layouts, the strings, and which parts there are. */
#include "read/stf/stf.h"

enum { HEADER_BYTES = 11, MAX_SUFFIX_BYTES = 64 };
enum { DATA_FILE = 0, ANCHOR_FILE = 1, DECLARATIONS_FILE = 2 };
enum { OF_FUNCTIONS = 0x4, OF_MESSAGES = 0x80, OF_COLLECTIVES = 0x100, OF_STATISTICS = 0x4000 };

typedef struct {
    stf_trace *stf;
    stf_reader reader;
    trf_index part_ids;
    trf_index lone_processes; /* of the lists that have just one */
} indexing;

static trf_key key_of(const stf_record *record, stf_field field)
{
    return (trf_key){0, stf_value(record, field)};
}

static void add_string(stf_trace *stf, const stf_record *record)
{
    trf_log *log = &stf->trace->log;
    trf_span text = stf_text(record, STF_F_STRING);
    const char *copy = trf_arena_copy(log, &stf->schema.arena, text.start, text.length);
    if (copy && TRF_PUSH(log, stf->strings, copy))
        trf_index_put(log, &stf->string_ids, key_of(record, STF_F_ID),
                      (uint32_t)stf->strings.count - 1);
}

static bool is_of_older_generation(const char *suffix)
{
    return trf_starts_with(suffix, ".pr.") || trf_starts_with(suffix, ".frm") ||
           trf_starts_with(suffix, ".gop");
}

static bool add_part(indexing *job, const stf_record *record)
{
    stf_trace *stf = job->stf;
    trf_log *log = &stf->trace->log;
    trf_span suffix = stf_text(record, STF_F_SUFFIX);
    uint64_t type = stf_value(record, STF_F_FILE_TYPE);
    if (!suffix.length || suffix.length > MAX_SUFFIX_BYTES || !trf_is_printable_ascii(suffix) ||
        memchr(suffix.start, '/', suffix.length))
        return trf_stf_fault(&job->reader,
                             "declares a part \"%.*s\", which is not the end of a file name",
                             (int)TRF_MIN(suffix.length, MAX_SUFFIX_BYTES), suffix.start);
    stf_part part = {.suffix =
                         trf_arena_printf(log, &stf->schema.arena, ".%.*s%s", (int)suffix.length,
                                          suffix.start, type == ANCHOR_FILE ? ".anc" : ""),
                     .content = type == DATA_FILE           ? STF_UNDESCRIBED
                                : type == ANCHOR_FILE       ? STF_ANCHORS
                                : type == DECLARATIONS_FILE ? STF_DECLARATIONS
                                                            : STF_OTHER_EVENTS};
    if (part.suffix && is_of_older_generation(part.suffix))
        return trf_stf_fault(
            &job->reader, "this variant of STF is not read: the older generation, with a part %s",
            part.suffix);
    return part.suffix && TRF_PUSH(log, stf->parts, part) &&
           trf_index_put(log, &job->part_ids, key_of(record, STF_F_ID),
                         (uint32_t)stf->parts.count - 1);
}

static void add_process_list(indexing *job, const stf_record *record)
{
    uint64_t first = stf_value(record, STF_F_FIRST);
    if (stf_count(record, STF_F_FIRST) == 1 && first == stf_value(record, STF_F_LAST))
        trf_index_put(&job->stf->trace->log, &job->lone_processes, key_of(record, STF_F_ID),
                      (uint32_t)first);
}

static bool describe_part(indexing *job, const stf_record *record)
{
    uint32_t id = trf_index_find(&job->part_ids, key_of(record, STF_F_DATA_FILE));
    if (id == TRF_NONE)
        return trf_stf_fault(&job->reader, "describes a part that it does not declare");
    stf_part *part = &job->stf->parts.items[id];
    uint64_t categories = stf_value(record, STF_F_CATEGORIES);
    part->process = trf_index_find(&job->lone_processes, key_of(record, STF_F_PROCESS_LIST));
    part->content = categories == OF_FUNCTIONS     ? STF_CALLS
                    : categories == OF_MESSAGES    ? STF_MESSAGES
                    : categories == OF_COLLECTIVES ? STF_COLLECTIVES
                    : categories == OF_STATISTICS  ? STF_STATISTICS
                                                   : STF_OTHER_EVENTS;
    if (part->content == STF_OTHER_EVENTS &&
        (categories & (OF_FUNCTIONS | OF_MESSAGES | OF_COLLECTIVES)))
        return trf_stf_fault(
            &job->reader, "this variant of STF is not read: part %s mixes sorts of event (0x%jx)",
            part->suffix, (uintmax_t)categories);
    return true;
}

/* Records refer forward as well as backward, so the descriptions take a second pass. */
static void read_records(indexing *job)
{
    stf_trace *stf = job->stf;
    uint64_t start = trf_cursor_offset(&job->reader.cursor);
    stf_record record;
    while (stf_next(&job->reader, &record)) {
        if (record.layout->kind == STF_STRING)
            add_string(stf, &record);
        else if (record.layout->kind == STF_FILE)
            add_part(job, &record);
        else if (record.layout->kind == STF_PROCESS_LIST)
            add_process_list(job, &record);
    }
    trf_stf_reader_free(&job->reader);
    job->reader = stf_reader_at(stf, stf->index, start, STF_READ_BYTES, TRF_ERROR);
    while (stf_next(&job->reader, &record))
        if (record.layout->kind == STF_FILE_CONTENT)
            describe_part(job, &record);
}

bool trf_stf_read_index(stf_trace *stf)
{
    trf_log *log = &stf->trace->log;
    uint8_t header[HEADER_BYTES];
    if (trf_blob_read(stf->index, header, sizeof header, 0) < sizeof header)
        return trf_fail(log, "%s: is cut off inside its header", stf->index->name);
    if (memcmp(header, STF_INDEX_MAGIC, STF_MAGIC_BYTES) != 0)
        return trf_fail(log, "%s: does not begin with \"%s\"", stf->index->name, STF_INDEX_MAGIC);
    indexing job = {
        stf, .reader = stf_reader_at(stf, stf->index, HEADER_BYTES, STF_READ_BYTES, TRF_ERROR)};
    if (trf_stf_read_layouts(&job.reader, &stf->schema))
        read_records(&job);
    trf_stf_reader_free(&job.reader);
    trf_index_free(&job.part_ids);
    trf_index_free(&job.lone_processes);
    for (size_t i = 0; i < stf->parts.count; i++)
        if (stf->parts.items[i].content == STF_UNDESCRIBED)
            return trf_fail(log, "%s: is cut off: it does not say what part %s holds",
                            stf->index->name, stf->parts.items[i].suffix);
    return !trf_failed(log);
}
