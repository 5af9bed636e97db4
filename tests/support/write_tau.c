/* A simulated run as TAU's tracer writes it: a .trc for each thread and an .edf for each rank. */
#include <err.h>
#include <stdlib.h>

#include "base/bytes.h"
#include "support/generator.h"
#include "support/spool.h"

#define START_SECONDS INT64_C(1700000000)

enum { APPLICATION = 1, CLOCK_OFFSET, SIZE_SENT, SIZE_RECEIVED, HOSTNAME, FIRST_FUNCTION };
enum { EV_INIT = 60000, FLUSH_CLOSE = 60003, WALL_CLOCK = 60005, SEND = 60007, RECEIVE = 60008 };

static const char *const fixed_definitions[] = {
    "0 TAUEVENT 0 \".TAU <unknown event>\" TriggerValue",
    "1 TAU_UTILITY 0 \".TAU application \" EntryExit",
    "2 TAUEVENT 0 \"TauTraceClockOffsetStart\" TriggerValue",
    "3 TAUEVENT 0 \"Message size sent to all nodes\" TriggerValue",
    "4 TAUEVENT 0 \"Message size received from all nodes\" TriggerValue",
    "60000 TRACER 0 \"EV_INIT\" none",
    "60001 TRACER 0 \"FLUSH\" EntryExit",
    "60003 TRACER 0 \"FLUSH_CLOSE\" none",
    "60004 TRACER 0 \"FLUSH_INITM\" none",
    "60005 TRACER 0 \"WALL_CLOCK\" none",
    "60006 TRACER 0 \"CONT_EVENT\" none",
    "60007 TAU_MESSAGE -7 \"MESSAGE_SEND\" par",
    "60008 TAU_MESSAGE -8 \"MESSAGE_RECV\" par"};

typedef struct {
    const gen_shape *shape;
    spool *files;
    uint32_t location; /* of the event being written */
    int64_t time;
} writer;

/* Each process numbers its functions in its own way. */
static uint32_t id_of(const gen_shape *shape, uint32_t rank, uint32_t function)
{
    return FIRST_FUNCTION + (function + rank) % gen_function_count(shape);
}

static void put_record(writer *out, uint32_t id, uint64_t parameter)
{
    uint8_t record[24];
    uint8_t *at = trf_store_le32(record, id);
    at = trf_store_le16(at, (uint16_t)(out->location / out->shape->threads));
    at = trf_store_le16(at, (uint16_t)(out->location % out->shape->threads));
    at = trf_store_le64(at, parameter);
    trf_store_le64(at, (uint64_t)(START_SECONDS * 1000000 + out->time / 1000));
    spool_write(&out->files[out->location], record, sizeof record);
}

static void put_user_event(writer *out, uint32_t id, uint64_t value)
{
    put_record(out, id, 0);
    put_record(out, id, value);
    put_record(out, id, 0);
}

static void put_message(writer *out, const gen_event *event)
{
    uint64_t bytes = event->bytes;
    uint64_t tag = event->tag;
    uint64_t peer = event->peer;
    put_user_event(out, event->kind == GEN_SEND ? SIZE_SENT : SIZE_RECEIVED, bytes);
    put_record(out, event->kind == GEN_SEND ? SEND : RECEIVE,
               (bytes & 0xFFFF) | (tag & 0xFF) << 16 | (peer & 0xFF) << 24 |
                   (bytes >> 16 & 0x3FF) << 32 | (tag >> 8 & 0xFF) << 48 | peer >> 8 << 56);
}

static void put_event(void *context, uint32_t location, const gen_event *event)
{
    writer *out = context;
    out->location = location;
    out->time = event->at.time;
    bool is_outermost = event->function == GEN_MAIN || event->function == GEN_WORKER;
    if (event->kind == GEN_SEND || event->kind == GEN_RECEIVE)
        put_message(out, event);
    if (event->kind == GEN_ENTER && is_outermost) {
        put_record(out, EV_INIT, 3);
        put_record(out, WALL_CLOCK, START_SECONDS);
        put_record(out, APPLICATION, 1);
    }
    if (event->kind == GEN_ENTER || event->kind == GEN_LEAVE)
        put_record(out, id_of(out->shape, location / out->shape->threads, event->function),
                   event->kind == GEN_ENTER ? 1 : UINT64_MAX);
    if (event->kind == GEN_LEAVE && event->function == GEN_MPI_INIT)
        put_record(out, CLOCK_OFFSET, 0);
    if (event->kind == GEN_LEAVE && is_outermost) {
        if (event->function == GEN_MAIN)
            put_user_event(out, HOSTNAME, 1);
        put_record(out, APPLICATION, UINT64_MAX);
        put_record(out, FLUSH_CLOSE, 0);
        put_record(out, WALL_CLOCK, (uint64_t)(START_SECONDS + out->time / 1000000000));
    }
}

static void write_definitions(const gen_shape *shape, const char *folder, uint32_t rank)
{
    size_t fixed = sizeof fixed_definitions / sizeof *fixed_definitions;
    spool file = spool_create(shape->ranks, "%s/events.%u.edf", folder, rank);
    /* The tracer counts one too many. */
    spool_text(&file, "%zu dynamic_trace_events\n", fixed + gen_function_count(shape) + 2);
    spool_text(&file, "# FunctionId Group Tag \"Name Type\" Parameters\n");
    for (uint32_t function = 0; function < gen_function_count(shape); function++)
        spool_text(&file, "%u %s 0 \"%s%s \" EntryExit\n", id_of(shape, rank, function),
                   function < GEN_MAIN ? "MPI" : "TAU_DEFAULT", gen_function_name(function).text,
                   function < GEN_MAIN ? "() " : "");
    spool_text(&file, "%d TAUEVENT 0 \"Hostname | %s\" TriggerValue\n", HOSTNAME,
               gen_node_name(gen_node_of(shape, rank)).text);
    for (size_t i = 0; i < fixed; i++)
        spool_text(&file, "%s\n", fixed_definitions[i]);
    spool_close(&file);
}

void gen_write_tau(const gen_shape *shape, const char *folder)
{
    if (FIRST_FUNCTION + gen_function_count(shape) > EV_INIT)
        errx(2, "TAU has no ids for %u functions", shape->functions);
    uint32_t locations = shape->ranks * shape->threads;
    writer out = {.shape = shape, .files = must_allocate(locations, sizeof(spool))};
    must_make_folder(folder);
    for (uint32_t location = 0; location < locations; location++)
        out.files[location] = spool_create(locations, "%s/tautrace.%u.0.%u.trc", folder,
                                           location / shape->threads, location % shape->threads);
    gen_simulate(shape, &(gen_sink){.context = &out, .event = put_event});
    for (uint32_t location = 0; location < locations; location++)
        spool_close(&out.files[location]);
    free(out.files);
    for (uint32_t rank = 0; rank < shape->ranks; rank++)
        write_definitions(shape, folder, rank);
}
