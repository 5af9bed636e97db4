/* The declarations: the clock, processes, nodes, communicators, functions and notes. */
#include <math.h>

#include "read/stf/stf.h"

enum { MAX_EVENT_BITS = 32, MAX_TOTAL_MEMBERS = 32 << 20 };

typedef struct {
    stf_trace *stf;
    trf_definitions *defs;
    stf_reader reader;
    trf_index class_names; /* from a class to its string */
    trf_index node_groups;
    const char **nodes; /* by process */
    TRF_VECTOR(int32_t) members;
    size_t total_members;
} declaring;

static bool read_clock(declaring *job, const stf_record *record)
{
    uint64_t bits = stf_value(record, STF_F_EVENT_BITS);
    double unit = trf_double_from_bits(stf_value(record, STF_F_RESOLUTION));
    double tick_ns = bits <= MAX_EVENT_BITS ? ldexp(unit, (int)bits) * 1e9 : 0;
    if (!(tick_ns >= 1e-3 && tick_ns <= 1e9))
        return trf_stf_fault(&job->reader,
                             "is corrupt: the clock has a unit of %g s and %ju event bits", unit,
                             (uintmax_t)bits);
    job->stf->event_bits = (unsigned)bits;
    /* The collector's nanosecond is stored a rounding error short. */
    job->stf->tick_ns = fabs(tick_ns - 1) < 1e-12 ? 1 : tick_ns;
    return true;
}

static bool read_processes(declaring *job, const stf_record *record)
{
    uint32_t count = stf_count(record, STF_F_THREADS);
    if (count > TRF_MAX_RANKS)
        return trf_stf_fault(&job->reader, "declares more than the limit of %d ranks",
                             TRF_MAX_RANKS);
    for (uint32_t process = 0; process < count; process++)
        if (stf_element(record, STF_F_THREADS, process) != 1)
            return trf_stf_fault(
                &job->reader, "this variant of STF is not read: process %u has %ju traced threads",
                process, (uintmax_t)stf_element(record, STF_F_THREADS, process));
    job->stf->processes = count;
    return true;
}

static uint32_t string_named_by(declaring *job, const stf_record *record)
{
    uint64_t id = stf_value(record, STF_F_NAME);
    uint32_t string = trf_index_find(&job->stf->string_ids, (trf_key){0, id});
    if (string == TRF_NONE)
        trf_stf_fault(&job->reader, "refers to string %ju, which %s lacks; are they of one run?",
                      (uintmax_t)id, job->stf->index->name);
    return string;
}

/* What the other declarations refer to. */
static void read_basics(declaring *job, const stf_record *record)
{
    trf_log *log = job->defs->log;
    stf_kind kind = record->layout->kind;
    if (kind == STF_CLOCK)
        read_clock(job, record);
    else if (kind == STF_PROCESSES)
        read_processes(job, record);
    else if (kind == STF_CLASS)
        trf_index_put(log, &job->class_names, (trf_key){0, stf_value(record, STF_F_ID)},
                      string_named_by(job, record));
    else if (kind == STF_GROUP && trf_span_is(stf_text(record, STF_F_NAME), "All_Nodes"))
        for (uint32_t i = 0; i < stf_count(record, STF_F_MEMBERS); i++)
            trf_index_put(log, &job->node_groups,
                          (trf_key){0, stf_element(record, STF_F_MEMBERS, i)}, 0);
}

static void read_group(declaring *job, const stf_record *record)
{
    if (trf_index_find(&job->node_groups, (trf_key){0, stf_value(record, STF_F_ID)}) == TRF_NONE)
        return;
    const char *node = trf_intern(job->defs, stf_text(record, STF_F_NAME));
    for (uint32_t i = 0; i < stf_count(record, STF_F_MEMBERS); i++)
        if (stf_element(record, STF_F_MEMBERS, i) < job->stf->processes)
            job->nodes[stf_element(record, STF_F_MEMBERS, i)] = node;
}

static bool add_members(declaring *job, const stf_record *record, uint32_t range)
{
    uint32_t processes = job->stf->processes;
    uint64_t first = stf_element(record, STF_F_FIRST, range);
    uint64_t last = stf_element(record, STF_F_LAST, range);
    if (first >= processes || last >= processes)
        return false;
    int64_t stride = first == last ? 1 : stf_signed_element(record, STF_F_STRIDE, range);
    int64_t steps = stride ? ((int64_t)last - (int64_t)first) / stride : -1;
    if (steps < 0 || job->members.count + (size_t)steps >= processes)
        return false;
    for (int64_t step = 0; step <= steps; step++)
        TRF_PUSH(job->defs->log, job->members, (int32_t)((int64_t)first + step * stride));
    return true;
}

static bool read_communicator(declaring *job, const stf_record *record)
{
    uint64_t id = stf_value(record, STF_F_ID);
    bool is_sound = id < STF_COMMUNICATOR_IDS && stf_count(record, STF_F_FIRST);
    job->members.count = 0;
    for (uint32_t range = 0; is_sound && range < stf_count(record, STF_F_FIRST); range++)
        is_sound = add_members(job, record, range);
    if (!is_sound)
        return trf_stf_fault(&job->reader,
                             "is corrupt: communicator %ju is not a list of the %u processes",
                             (uintmax_t)id, job->stf->processes);
    if ((job->total_members += job->members.count) > MAX_TOTAL_MEMBERS)
        return trf_stf_fault(&job->reader,
                             "the communicators have more than the limit of %d members",
                             MAX_TOTAL_MEMBERS);
    trf_span name = stf_text(record, STF_F_NAME);
    uint64_t left_size = stf_value(record, STF_F_LEFT_SIZE);
    trf_communicator communicator = {
        .name = trf_span_is(name, "COMM_WORLD") ? "MPI_COMM_WORLD" : trf_intern(job->defs, name),
        .members = job->members.items,
        .size = (uint32_t)job->members.count,
        .first_group = left_size < job->members.count ? (uint32_t)left_size : 0,
        .tracer_id = id};
    job->stf->communicators[id] = trf_define_communicator(job->defs, communicator) + 1;
    return true;
}

static void read_function(declaring *job, const stf_record *record)
{
    stf_trace *stf = job->stf;
    uint32_t name = string_named_by(job, record);
    uint32_t group =
        trf_index_find(&job->class_names, (trf_key){0, stf_value(record, STF_F_CLASS)});
    if (name == TRF_NONE)
        return;
    trf_function function = {.name = stf->strings.items[name],
                             .group = group == TRF_NONE ? NULL : stf->strings.items[group]};
    trf_index_put(job->defs->log, &stf->functions, (trf_key){0, stf_value(record, STF_F_ID)},
                  trf_define_function(job->defs, function));
}

static void read_operation(declaring *job, const stf_record *record)
{
    trf_span text = stf_text(record, STF_F_NAME);
    const char *name =
        trf_arena_copy(job->defs->log, &job->stf->schema.arena, text.start, text.length);
    if (name && stf_value(record, STF_F_ID) < STF_OPERATION_IDS)
        job->stf->operations[stf_value(record, STF_F_ID)] =
            (stf_operation){true, trf_starts_with(name, "MPI_I"), trf_collective_named(name)};
}

/* From "number of events: 24 functions, 2 onetoones, 2 collectives, 0 scopes, 0 counters". */
static void read_totals(stf_trace *stf, trf_span text)
{
    for (trf_span before = trf_next_word(&text), word; (word = trf_next_word(&text)).length;
         before = word) {
        int64_t total = 0;
        if (trf_span_is(word, "onetoones,") && trf_parse_integer(before, &total))
            stf->message_total = total;
        if (trf_span_is(word, "collectives,") && trf_parse_integer(before, &total))
            stf->collective_total = total;
    }
}

/* Free text, or "$NAME=value" from the environment. */
static void read_info(declaring *job, const stf_record *record)
{
    trf_span text = trf_trim(stf_text(record, STF_F_INFO));
    trf_span key = trf_span_of("Info");
    const char *equals =
        text.length && *text.start == '$' ? memchr(text.start, '=', text.length) : NULL;
    if (equals) {
        key = (trf_span){text.start + 1, (size_t)(equals - text.start) - 1};
        text = (trf_span){equals + 1, text.length - key.length - 2};
    } else if (trf_span_starts_with(text, "number of events:")) {
        read_totals(job->stf, text);
    }
    trf_define_metadata(job->defs, TRF_UNKNOWN, key, text);
}

static void read_details(declaring *job, const stf_record *record)
{
    stf_kind kind = record->layout->kind;
    if (kind == STF_GROUP)
        read_group(job, record);
    else if (kind == STF_COMMUNICATOR)
        read_communicator(job, record);
    else if (kind == STF_FUNCTION)
        read_function(job, record);
    else if (kind == STF_OPERATION)
        read_operation(job, record);
    else if (kind == STF_INFO)
        read_info(job, record);
}

static bool scan(declaring *job, trf_blob *part, void (*take)(declaring *, const stf_record *))
{
    job->reader = stf_reader_at(job->stf, part, 0, STF_READ_BYTES, TRF_ERROR);
    for (stf_record record; stf_next(&job->reader, &record);)
        take(job, &record);
    trf_stf_reader_free(&job->reader);
    return !trf_failed(job->defs->log);
}

static bool declare(declaring *job, trf_blob *part)
{
    stf_trace *stf = job->stf;
    trf_log *log = job->defs->log;
    if (!scan(job, part, read_basics))
        return false;
    if (stf->tick_ns == 0 || !stf->processes)
        return trf_fail(log, "%s: is cut off: it declares no %s", part->name,
                        stf->tick_ns == 0 ? "clock" : "processes");
    job->nodes = TRF_NEW(log, const char *, stf->processes);
    stf->communicators = TRF_NEW(log, uint32_t, STF_COMMUNICATOR_IDS);
    if (!job->nodes || !stf->communicators || !scan(job, part, read_details))
        return false;
    stf->first_location = (uint32_t)job->defs->locations.count;
    for (uint32_t rank = 0; rank < stf->processes; rank++)
        trf_define_location(job->defs,
                            (trf_location){.rank = (int32_t)rank, .node = job->nodes[rank]},
                            stf->input->name);
    return !trf_failed(log);
}

bool trf_stf_read_declarations(stf_trace *stf, trf_blob *part)
{
    declaring job = {.stf = stf, .defs = &stf->trace->defs};
    stf->message_total = stf->collective_total = TRF_UNKNOWN;
    bool whole = declare(&job, part);
    trf_index_free(&job.class_names);
    trf_index_free(&job.node_groups);
    free(job.nodes);
    free(job.members.items);
    return whole;
}
