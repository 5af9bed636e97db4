/* A simulated run as the Intel Trace Collector writes it, but without anchors and statistics. */
#include <err.h>
#include <stdio.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "support/generator.h"
#include "support/stf_records.h"

#define GROUP_BIT UINT64_C(0x80000000)

enum { EVENT_BITS = 13, WORLD = 2, FIRST_FUNCTION_ID = 200 };
enum { CLASS_APPLICATION = 1, CLASS_MPI, FIRST_FUNCTION_STRING };
enum { DECLARATIONS, MESSAGES, COLLECTIVES, FIRST_PROCESS };

typedef struct {
    const gen_shape *shape;
    bool is_wide;
    stf_writer *parts;
    gen_message *unwritten; /* messages go in the order of their earlier ends */
    size_t unwritten_count, unwritten_capacity, sorted_count;
    uint64_t end, calls, messages, collectives;
} writer;

static uint64_t stamp_of(gen_stamp at)
{
    return (uint64_t)at.time << EVENT_BITS | at.order;
}

static void put_call(writer *out, uint32_t rank, gen_kind kind, uint32_t function, uint64_t stamp)
{
    stf_writer *part = &out->parts[FIRST_PROCESS + rank];
    if (kind == GEN_ENTER) {
        put_event_kind(part, out->is_wide ? WIDE_ENTER_FUNCTION : ENTER_FUNCTION, stamp);
        PUT(part, out->is_wide ? "444" : "44", rank, FIRST_FUNCTION_ID + function, 0);
    } else {
        put_event_kind(part, out->is_wide ? WIDE_LEAVE_FUNCTION : LEAVE_FUNCTION, stamp);
        PUT(part, out->is_wide ? "44" : "4", rank, 0);
    }
    out->calls += kind == GEN_ENTER;
    out->end = TRF_MAX(out->end, stamp);
}

/* User_Code, which has the id after the last function, lies around main. */
static void put_event(void *context, uint32_t rank, const gen_event *event)
{
    writer *out = context;
    uint32_t user_code = gen_function_count(out->shape);
    if (event->kind == GEN_ENTER && event->function == GEN_MAIN)
        put_call(out, rank, GEN_ENTER, user_code, stamp_of(event->at));
    if (event->kind == GEN_ENTER || event->kind == GEN_LEAVE)
        put_call(out, rank, event->kind, event->function, stamp_of(event->at));
    if (event->kind == GEN_LEAVE && event->function == GEN_MAIN)
        put_call(out, rank, GEN_LEAVE, user_code, stamp_of(event->at));
}

static uint64_t earlier_end(const gen_message *message)
{
    return TRF_MIN(stamp_of(message->sent), stamp_of(message->received));
}

static int compare_messages(const void *left, const void *right)
{
    const gen_message *a = left;
    const gen_message *b = right;
    if (earlier_end(a) != earlier_end(b))
        return TRF_COMPARE(earlier_end(a), earlier_end(b));
    return a->sender != b->sender ? TRF_COMPARE(a->sender, b->sender)
                                  : TRF_COMPARE(stamp_of(a->sent), stamp_of(b->sent));
}

static void keep_message(void *context, const gen_message *message)
{
    writer *out = context;
    if (out->unwritten_count == out->unwritten_capacity) {
        out->unwritten_capacity = 2 * out->unwritten_capacity + 64;
        out->unwritten = reallocarray(out->unwritten, out->unwritten_capacity, sizeof *message);
        if (!out->unwritten)
            err(2, "cannot allocate");
    }
    out->unwritten[out->unwritten_count++] = *message;
}

static void put_message(writer *out, const gen_message *message)
{
    stf_writer *part = &out->parts[MESSAGES];
    out->messages++;
    put_event_kind(part, out->is_wide ? WIDE_ONE_TO_ONE : ONE_TO_ONE, earlier_end(message));
    PUT(part, "48424", message->sender, stamp_of(message->received) - stamp_of(message->sent),
        message->receiver, WORLD, message->bytes);
    PUT(part, out->is_wide ? "444" : "2", message->tag, 0, 0);
    PUT(part, "44", FIRST_FUNCTION_ID + (message->is_blocking ? GEN_MPI_SEND : GEN_MPI_ISEND),
        FIRST_FUNCTION_ID + (message->is_blocking ? GEN_MPI_RECV : GEN_MPI_WAITALL));
}

static void put_settled_messages(void *context, int64_t time)
{
    writer *out = context;
    size_t count = out->unwritten_count;
    if (!count || (time < INT64_MAX && count < 2 * out->sorted_count))
        return;
    qsort(out->unwritten, count, sizeof *out->unwritten, compare_messages);
    size_t done = 0;
    while (done < count && (int64_t)(earlier_end(&out->unwritten[done]) >> EVENT_BITS) < time)
        put_message(out, &out->unwritten[done++]);
    out->sorted_count = out->unwritten_count = count - done;
    memmove(out->unwritten, out->unwritten + done, (count - done) * sizeof *out->unwritten);
}

static void put_collective(void *context, const gen_collective *call)
{
    static const record_kind kinds[] = {[GEN_MPI_ALLREDUCE] = ALL_TO_ALL,
                                        [GEN_MPI_BCAST] = ONE_TO_ALL,
                                        [GEN_MPI_BARRIER] = ALL_COMMUNICATION,
                                        [GEN_MPI_REDUCE] = ALL_TO_ONE};
    writer *out = context;
    stf_writer *part = &out->parts[COLLECTIVES];
    record_kind kind = kinds[call->function];
    uint32_t ranks = out->shape->ranks;
    uint64_t first = UINT64_MAX;
    for (uint32_t rank = 0; rank < ranks; rank++)
        first = TRF_MIN(first, stamp_of(call->entered[rank]));
    out->collectives++;
    put_event_kind(part, kind, first);
    bool has_root = kind == ONE_TO_ALL || kind == ALL_TO_ONE;
    if (has_root)
        PUT(part, "44", call->root, call->bytes);
    PUT(part, "212", WORLD, call->function, ranks);
    for (uint32_t rank = 0; rank < ranks; rank++)
        PUT(part, "8", stamp_of(call->entered[rank]) - first);
    for (uint32_t rank = 0; rank < ranks; rank++)
        PUT(part, "8", stamp_of(call->left[rank]) - stamp_of(call->entered[rank]));
    for (int sizes = has_root ? 1 : kind == ALL_TO_ALL ? 2 : 0; sizes > 0; sizes--)
        for (uint32_t rank = 0; rank < ranks; rank++)
            PUT(part, "4", has_root && rank == call->root ? 0 : call->bytes);
    for (uint32_t rank = 0; rank < ranks; rank++)
        PUT(part, "4", 0);
}

static void put_group(stf_writer *part, uint64_t id, const char *name, uint64_t first, uint64_t end)
{
    put_kind(part, GROUP_DEFINITION);
    PUT(part, "4", GROUP_BIT + id);
    put_text(part, name);
    PUT(part, "2", end - first);
    while (first < end)
        PUT(part, "4", first++);
}

static void put_processes(const gen_shape *shape, stf_writer *part)
{
    put_kind(part, COMMUNICATOR_DEFINITION);
    PUT(part, "2", WORLD);
    put_text(part, "COMM_WORLD");
    PUT(part, "24444", 1, 0, shape->ranks - 1, 1, UINT32_MAX);
    put_kind(part, PROCESS_DECLARATION);
    PUT(part, "2", shape->ranks);
    for (uint32_t rank = 0; rank < shape->ranks; rank++)
        PUT(part, "4", 1);
    for (uint32_t node = 0, end = 0; node < shape->nodes; node++) {
        uint32_t first = end;
        while (end < shape->ranks && gen_node_of(shape, end) == node)
            end++;
        put_group(part, node, gen_node_name(node).text, first, end);
    }
    put_group(part, shape->nodes, "All_Processes", 0, shape->ranks);
    put_group(part, shape->nodes + 1, "All_Nodes", GROUP_BIT, GROUP_BIT + shape->nodes);
}

static void put_info(stf_writer *part, const char *text)
{
    put_kind(part, INFO);
    PUT(part, "4", 4);
    put_text(part, text);
}

static void put_declarations(const writer *out, stf_writer *part)
{
    static const uint64_t operation_types[] = {
        [GEN_MPI_ALLREDUCE] = 3, [GEN_MPI_BCAST] = 1, [GEN_MPI_BARRIER] = 4, [GEN_MPI_REDUCE] = 2};
    put_kind(part, CLOCK_RESOLUTION);
    PUT(part, "84", trf_bits_of_double(1e-9 / (1 << EVENT_BITS)), EVENT_BITS);
    put_kind(part, DURATION);
    PUT(part, "88", 0, out->end);
    put_processes(out->shape, part);
    for (uint64_t id = CLASS_APPLICATION; id <= CLASS_MPI; id++) {
        put_kind(part, CLASS_DEFINITION);
        PUT(part, "4444", id, id, id, 0);
    }
    for (uint32_t function = GEN_MPI_ALLREDUCE; function <= GEN_MPI_REDUCE; function++) {
        put_kind(part, OPERATION_DEFINITION);
        PUT(part, "1", function);
        put_text(part, gen_function_name(function).text);
        PUT(part, "1", operation_types[function]);
    }
    put_info(part, "Synthetic trace, made by the trace generator of tracefmt");
    for (uint32_t function = 0; function <= gen_function_count(out->shape); function++) {
        put_kind(part, FUNCTION_DEFINITION);
        PUT(part, "444", FIRST_FUNCTION_ID + function, FIRST_FUNCTION_STRING + function,
            function < GEN_MAIN ? CLASS_MPI : CLASS_APPLICATION);
    }
    char totals[200];
    snprintf(
        totals, sizeof totals,
        "number of events: %ju functions, %ju onetoones, %ju collectives, 0 scopes, 0 counters",
        (uintmax_t)out->calls, (uintmax_t)out->messages, (uintmax_t)out->collectives);
    put_info(part, totals);
}

static void put_string(stf_writer *index, uint32_t id, const char *text)
{
    put_kind(index, STRING);
    PUT(index, "4", id);
    put_text(index, text);
}

static void put_strings(const gen_shape *shape, stf_writer *index)
{
    put_string(index, CLASS_APPLICATION, "Application");
    put_string(index, CLASS_MPI, "MPI");
    for (uint32_t function = 0; function < gen_function_count(shape); function++)
        put_string(index, FIRST_FUNCTION_STRING + function, gen_function_name(function).text);
    put_string(index, FIRST_FUNCTION_STRING + gen_function_count(shape), "User_Code");
}

static void declare_part(stf_writer *index, uint32_t part, const char *suffix)
{
    put_kind(index, FILE_DECLARATION);
    PUT(index, "41", 0x10001 + part, part == DECLARATIONS ? 2 : 0);
    put_text(index, suffix + 1);
}

static void describe_part(const gen_shape *shape, stf_writer *index, uint32_t part)
{
    bool of_all = part < FIRST_PROCESS;
    put_kind(index, WILLY_LIST);
    PUT(index, "22444", part, 1, of_all ? 0 : part - FIRST_PROCESS,
        of_all ? shape->ranks - 1 : part - FIRST_PROCESS, 1);
    put_kind(index, ANCHOR_FILE_DECLARATION);
    PUT(index, "4442", 0, 0x10001 + part, part == MESSAGES ? 0x80 : of_all ? 0x100 : 0x4, part);
}

/* Closes the parts. One without events is not declared, and is removed. */
static void write_index(writer *out, const char *path, uint32_t block_bytes)
{
    uint32_t parts = FIRST_PROCESS + out->shape->ranks;
    char **suffixes = must_allocate(parts, sizeof *suffixes);
    size_t declared = 0;
    stf_writer index = {.file = spool_create(1, "%s", path), .renumbers = out->is_wide};
    put_layouts(&index);
    for (uint32_t part = 0; part < parts; part++) {
        spool *file = &out->parts[part].file;
        if (part != DECLARATIONS && !out->parts[part].clock) {
            unlink(file->path);
        } else {
            suffixes[declared] = strdup(file->path + strlen(path));
            declare_part(&index, part, suffixes[declared++]);
        }
        spool_close(file);
    }
    put_strings(out->shape, &index);
    for (uint32_t part = MESSAGES; part < parts; part++)
        if (out->parts[part].clock)
            describe_part(out->shape, &index, part);
    spool_close(&index.file);
    if (block_bytes)
        pack_single_file(path, suffixes, declared, block_bytes);
    while (declared)
        free(suffixes[--declared]);
    free(suffixes);
}

void gen_write_stf(const gen_shape *shape, const char *path, gen_stf_options options)
{
    static const char *const shared_parts[] = {"dcl", "msg", "cop"};
    if (shape->threads > 1)
        errx(2, "how STF numbers threads is not known");
    uint32_t parts = FIRST_PROCESS + shape->ranks;
    writer out = {.shape = shape,
                  .is_wide = options.is_wide,
                  .parts = must_allocate(parts, sizeof(stf_writer))};
    for (uint32_t part = 0; part < parts; part++)
        out.parts[part] =
            (stf_writer){.file = part < FIRST_PROCESS
                                     ? spool_create(1, "%s.%s", path, shared_parts[part])
                                     : spool_create(parts, "%s.f.%u", path, part - FIRST_PROCESS),
                         .renumbers = options.is_wide};
    gen_simulate(shape,
                 &(gen_sink){&out, put_event, keep_message, put_collective, put_settled_messages});
    put_settled_messages(&out, INT64_MAX);
    put_declarations(&out, &out.parts[DECLARATIONS]);
    write_index(&out, path, options.block_bytes);
    free(out.unwritten);
    free(out.parts);
}
