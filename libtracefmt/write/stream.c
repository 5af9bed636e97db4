/* Writes a .trs stream. See trs(5). */
#include "base/bytes.h"
#include "model/packing.h"
#include "model/stream_format.h"
#include "pipeline/pipeline.h"

enum { RECORD_BLOCK_BYTES = 64 << 10 };

typedef struct {
    trf_trace *trace;
    trf_output *output;
    uint64_t blocks;
    uint32_t block_type; /* of the records that are waiting */
    trf_bytes records;
} stream_writer;

static void put_header(stream_writer *writer, uint8_t *header, uint32_t type, const uint8_t *body,
                       size_t size)
{
    header = trf_store_le32(header, type);
    header = trf_store_le32(header, (uint32_t)size);
    trf_store_le64(header, trf_block_checksum(type, writer->blocks++, body, size));
}

static void write_block(stream_writer *writer, uint32_t type, const uint8_t *body, size_t size)
{
    uint8_t header[TRF_BLOCK_HEADER_BYTES];
    put_header(writer, header, type, body, size);
    trf_output_write(writer->output, header, sizeof header);
    trf_output_write(writer->output, body, size);
}

static void flush_records(stream_writer *writer)
{
    if (writer->records.count)
        write_block(writer, writer->block_type, writer->records.items, writer->records.count);
    writer->records.count = 0;
}

/* A record is some 32-bit fields and then a tail of any bytes. */
static void add_record(stream_writer *writer, uint32_t type, const uint32_t *fields,
                       size_t field_bytes, const void *tail, size_t tail_bytes)
{
    trf_log *log = &writer->trace->log;
    const uint32_t header[] = {type, (uint32_t)(field_bytes + tail_bytes)};
    trf_append(log, &writer->records, header, sizeof header);
    trf_append(log, &writer->records, fields, field_bytes);
    trf_append(log, &writer->records, tail, tail_bytes);
    if (writer->records.count >= RECORD_BLOCK_BYTES)
        flush_records(writer);
}

#define FIELDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})
#define HALVES(value) (uint32_t)(value), (uint32_t)((uint64_t)(value) >> 32)

static uint32_t string(const char *interned)
{
    return interned ? trf_string_id(interned) + 1 : 0;
}

static void write_definitions(stream_writer *writer)
{
    trf_definitions *defs = &writer->trace->defs;
    const char *format = trf_intern_text(defs, writer->trace->format);
    writer->block_type = TRF_BLOCK_DEFINITIONS;
    for (size_t i = 0; i < defs->strings.count; i++)
        add_record(writer, TRF_RECORD_STRING, NULL, 0, defs->strings.items[i],
                   strlen(defs->strings.items[i]));
    add_record(writer, TRF_RECORD_TRACE, FIELDS(string(format), HALVES(writer->trace->start)), NULL,
               0);
    for (size_t i = 0; i < defs->locations.count; i++) {
        const trf_location *one = &defs->locations.items[i];
        add_record(writer, TRF_RECORD_LOCATION,
                   FIELDS((uint32_t)one->rank, one->thread, one->kind, string(one->name),
                          string(one->node)),
                   NULL, 0);
    }
    for (size_t i = 0; i < defs->functions.count; i++) {
        const trf_function *one = &defs->functions.items[i];
        add_record(writer, TRF_RECORD_FUNCTION,
                   FIELDS(string(one->name), string(one->group), string(one->source),
                          string(one->info_format), one->role, one->colour, one->throttled),
                   NULL, 0);
    }
    for (size_t i = 0; i < defs->counters.count; i++) {
        const trf_counter *one = &defs->counters.items[i];
        add_record(
            writer, TRF_RECORD_COUNTER,
            FIELDS(string(one->name), string(one->unit), one->is_real + 2U * one->accumulates),
            NULL, 0);
    }
    for (size_t i = 0; i < defs->communicators.count; i++) {
        const trf_communicator *one = &defs->communicators.items[i];
        add_record(writer, TRF_RECORD_COMMUNICATOR,
                   FIELDS(string(one->name), HALVES(one->tracer_id), one->size, one->first_group),
                   one->members, one->size * sizeof *one->members);
    }
    for (size_t i = 0; i < defs->metadata.count; i++) {
        const trf_metadata *one = &defs->metadata.items[i];
        add_record(writer, TRF_RECORD_METADATA,
                   FIELDS((uint32_t)one->rank, string(one->key), string(one->value)), NULL, 0);
    }
    flush_records(writer);
}

/* One block a batch, packed straight into the output's buffer. */
static uint64_t write_events(stream_writer *writer)
{
    uint64_t total = 0;
    const trf_event *events;
    for (size_t count; (count = trf_pull(writer->trace, &events)); total += count) {
        int64_t clock = 0;
        uint8_t *header =
            trf_output_room(writer->output, TRF_BLOCK_HEADER_BYTES + count * TRF_MAX_PACKED);
        uint8_t *body = header + TRF_BLOCK_HEADER_BYTES;
        writer->output->at = trf_pack(body, events, count, &clock);
        put_header(writer, header, TRF_BLOCK_EVENTS, body, (size_t)(writer->output->at - body));
    }
    return total;
}

/* Damage travels with the stream, so that the last tool of a pipeline has the right status. */
static void write_notices(stream_writer *writer)
{
    const trf_notice *notice;
    writer->block_type = TRF_BLOCK_NOTICES;
    for (size_t i = 0; (notice = trf_notice_at(writer->trace, i)); i++)
        add_record(writer, TRF_RECORD_NOTICE, FIELDS(notice->severity), notice->text,
                   strlen(notice->text));
    flush_records(writer);
}

trf_status trf_write_stream(trf_trace *trace, const char *path)
{
    trf_start(trace, (trf_needs){TRF_EVERYTHING, TRF_ORDER_TIME});
    stream_writer writer = {.trace = trace,
                            .output = trf_create_output(trace, path, TRF_OUTPUT_BINARY)};
    if (writer.output) {
        uint8_t number[8];
        trf_store_le32(number, TRF_STREAM_VERSION);
        trf_output_write(writer.output, TRF_STREAM_MAGIC, TRF_STREAM_MAGIC_BYTES);
        trf_output_write(writer.output, number, 4);
        write_definitions(&writer);
        trf_store_le64(number, write_events(&writer));
        if (!trf_failed(&trace->log)) {
            write_notices(&writer);
            write_block(&writer, TRF_BLOCK_END, number, sizeof number);
        }
    }
    free(writer.records.items);
    return trf_finish(trace, writer.output);
}
