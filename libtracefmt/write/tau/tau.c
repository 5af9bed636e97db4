/* Writes a merged TAU trace and its .edf, for TAU's own tools. */
#include <math.h>

#include "pipeline/pipeline.h"
#include "read/tau/record.h"
#include "write/tau/ids.h"

enum { MAX_RECORDS_OF_EVENT = 7 };

typedef struct {
    uint16_t node, thread;
    bool is_open;
    bool has_left;        /* its last state record was a leave */
    uint32_t last_state;  /* that record's function, until a copy has used it; or TRF_NONE */
    uint32_t left_early;  /* the function whose coming leave is written already; or TRF_NONE */
    int64_t message_size; /* the last that a user event gave */
} timeline;

typedef struct {
    trf_trace *trace;
    trf_output *output;
    trf_tau_ids ids;
    timeline *timelines; /* by location */
    int64_t origin;
    uint64_t now;        /* microseconds */
    trf_tau_record *out; /* every write is of whole records, so it is aligned */
    uint32_t kinds_dropped;
    bool lost_precision, lost_fraction, lost_tag, lost_communicator, lost_peer, lost_copy_time;
} tau_writer;

static inline void put(tau_writer *writer, const timeline *line, int32_t id, int64_t parameter)
{
    *writer->out++ = (trf_tau_record){id, line->node, line->thread, parameter, writer->now};
}

static inline void put_user_event(tau_writer *writer, const timeline *line, int32_t id,
                                  int64_t value)
{
    put(writer, line, id, 0);
    put(writer, line, id, value);
    put(writer, line, id, 0);
}

static void make_room(tau_writer *writer, size_t records)
{
    writer->output->at = (uint8_t *)writer->out;
    writer->out =
        (trf_tau_record *)(void *)trf_output_room(writer->output, records * sizeof *writer->out);
}

static void open_timeline(tau_writer *writer, timeline *line)
{
    put(writer, line, TRF_TAU_ID_INIT, TRF_TAU_INIT_PARAMETER);
    put(writer, line, TRF_TAU_ID_WALL_CLOCK, (int64_t)(writer->now / 1000000));
    line->is_open = true;
}

static inline void put_counter(tau_writer *writer, timeline *line, const trf_event *event)
{
    const trf_counter *counter = &writer->trace->defs.counters.items[event->ref];
    int32_t id = trf_tau_counter_id(&writer->ids, event->ref);
    int64_t value = event->value;
    if (counter->is_real) {
        value = fabs(event->real) < 9e18 ? (int64_t)event->real : 0;
        writer->lost_fraction |= (double)value != event->real;
    }
    if (id < TRF_TAU_FIXED_IDS)
        line->message_size = value;
    if (counter->accumulates && id >= TRF_TAU_FIXED_IDS)
        put(writer, line, id, value);
    else
        put_user_event(writer, line, id, value);
}

static inline void put_message(tau_writer *writer, timeline *line, const trf_event *event)
{
    bool sends = event->kind == TRF_SEND;
    trf_tau_message message = {event->peer, event->tag, TRF_MAX(event->value, 0)};
    writer->lost_tag |= (uint32_t)event->tag > UINT16_MAX;
    writer->lost_communicator |= event->ref != TRF_NONE;
    if ((uint32_t)event->peer > UINT16_MAX) {
        writer->lost_peer = true;
        return;
    }
    if (message.bytes > TRF_TAU_LENGTH_MASK && line->message_size != message.bytes)
        put_user_event(writer, line, sends ? TRF_TAU_ID_SIZE_SENT : TRF_TAU_ID_SIZE_RECEIVED,
                       message.bytes);
    line->message_size = TRF_UNKNOWN;
    put(writer, line, sends ? TRF_TAU_ID_SEND : TRF_TAU_ID_RECEIVE, trf_tau_pack_message(message));
}

static inline void put_state(tau_writer *writer, timeline *line, uint32_t function, bool leaves)
{
    if (!(leaves && function == line->left_early))
        put(writer, line, trf_tau_state_id(&writer->ids, function), leaves ? -1 : 1);
    line->last_state = function;
    line->left_early = TRF_NONE;
    line->has_left = leaves;
}

/* A command comes just before or just after the leave of its call, or has no call. */
static void end_state_of_copy(tau_writer *writer, timeline *line, uint32_t function)
{
    if (line->last_state != function) {
        writer->lost_copy_time = true;
        put_state(writer, line, function, false);
        put_state(writer, line, function, true);
    } else if (!line->has_left) {
        put_state(writer, line, function, true);
        line->left_early = function;
    }
    line->last_state = TRF_NONE;
}

/* The host's half of a copy follows an enter, and the device's the leave of the copy's own state.
 * Nothing else tells the two apart, or says which state is the copy. */
static void put_copy(tau_writer *writer, timeline *line, const trf_event *event)
{
    bool is_launch = event->kind == TRF_LAUNCH;
    if (!is_launch)
        end_state_of_copy(writer, line, event->ref);
    if (event->operation == TRF_ROLE_COPY_DEVICE || (is_launch && line->has_left)) {
        writer->kinds_dropped |= TRF_KIND_BIT(event->kind);
        return;
    }
    bool sends = is_launch == (event->operation == TRF_ROLE_COPY_IN);
    put(writer, line, sends ? TRF_TAU_ID_COPY_SEND : TRF_TAU_ID_COPY_RECEIVE, event->value);
    put(writer, line, TRF_TAU_ID_COPY_KEY, event->link);
    put(writer, line, TRF_TAU_ID_COPY_KEY_END, line->node);
}

static void put_other(tau_writer *writer, timeline *line, const trf_event *event)
{
    if ((TRF_COMMANDS >> event->kind & 1) && trf_is_copy(event->operation)) {
        put_copy(writer, line, event);
    } else if (event->kind == TRF_MARK) {
        put_user_event(writer, line, trf_tau_mark_id(&writer->ids, event->ref), 1);
    } else {
        writer->kinds_dropped |= TRF_KIND_BIT(event->kind);
        writer->lost_communicator |= event->kind == TRF_COLLECTIVE_END && event->ref != TRF_NONE;
    }
}

static void put_events(tau_writer *writer, const trf_event *events, size_t count)
{
    make_room(writer, count * MAX_RECORDS_OF_EVENT);
    for (const trf_event *event = events; event < events + count; event++) {
        timeline *line = &writer->timelines[event->location];
        uint64_t nanoseconds = (uint64_t)(event->time - writer->origin);
        writer->now = nanoseconds / 1000;
        writer->lost_precision |= writer->now * 1000 != nanoseconds;
        if (!line->is_open)
            open_timeline(writer, line);
        if (event->kind == TRF_ENTER || event->kind == TRF_LEAVE)
            put_state(writer, line, event->ref, event->kind == TRF_LEAVE);
        else if (event->kind == TRF_COUNTER)
            put_counter(writer, line, event);
        else if (event->kind == TRF_SEND || event->kind == TRF_RECEIVE)
            put_message(writer, line, event);
        else
            put_other(writer, line, event);
    }
}

static void put_metadata(tau_writer *writer, trf_index *written, uint32_t location, const char *key,
                         const char *value)
{
    int32_t id = trf_tau_metadata_id(&writer->ids, key, value);
    trf_key once = {location, (uint32_t)id};
    if (trf_index_find(written, once) != TRF_NONE ||
        !trf_index_put(&writer->trace->log, written, once, 0))
        return;
    make_room(writer, MAX_RECORDS_OF_EVENT);
    put_user_event(writer, &writer->timelines[location], id, 1);
}

/* Threads close only at the very end, because tau2slog2 stops at the first that does. */
static void put_ending(tau_writer *writer)
{
    trf_definitions *defs = &writer->trace->defs;
    trf_index written = {0};
    for (uint32_t i = 0; i < defs->locations.count; i++) {
        const trf_location *location = &defs->locations.items[i];
        make_room(writer, MAX_RECORDS_OF_EVENT);
        if (!writer->timelines[i].is_open)
            open_timeline(writer, &writer->timelines[i]);
        if (location->node && trf_main_location(defs, location->rank) == i)
            put_metadata(writer, &written, i, trf_intern_text(defs, "Hostname"), location->node);
    }
    for (size_t i = 0; i < defs->metadata.count && defs->locations.count; i++) {
        const trf_metadata *entry = &defs->metadata.items[i];
        uint32_t location = trf_main_location(defs, entry->rank);
        put_metadata(writer, &written, location == TRF_NONE ? 0 : location, entry->key,
                     entry->value);
    }
    trf_index_free(&written);
    for (const timeline *line = writer->timelines; line < writer->timelines + defs->locations.count;
         line++) {
        make_room(writer, 2);
        put(writer, line, TRF_TAU_ID_CLOSE, 0);
        put(writer, line, TRF_TAU_ID_WALL_CLOCK, (int64_t)(writer->now / 1000000));
    }
    make_room(writer, 0);
}

static void note_losses(const tau_writer *writer)
{
    const struct {
        bool happened;
        const char *what;
    } losses[] = {
        {writer->lost_precision, "times finer than a microsecond"},
        {writer->lost_fraction, "the fractions of counter values"},
        {writer->lost_tag, "tags above 65535, which wrap"},
        {writer->lost_communicator, "communicators, or the roots and sizes of collectives"},
        {writer->lost_peer, "messages whose peer is unknown or above 65535"},
        {writer->kinds_dropped >> TRF_RECEIVE_POSTED & 1,
         "the order in which receives were posted"},
        {writer->kinds_dropped >> TRF_CANCELLED & 1, "that a request was cancelled"},
        {writer->kinds_dropped >> TRF_LAUNCH & 1, "which call launched a kernel, or some copies"},
        {writer->lost_copy_time, "how long a device copy took, unless it is also a call"},
        {writer->kinds_dropped >> TRF_INFO & 1, "the info values of calls and marks"},
    };
    for (size_t i = 0; i < TRF_COUNT_OF(losses); i++)
        if (losses[i].happened)
            trf_note(&writer->trace->log, "TAU's format cannot hold %s", losses[i].what);
}

static bool number_timelines(tau_writer *writer)
{
    const trf_definitions *defs = &writer->trace->defs;
    writer->timelines = TRF_NEW(defs->log, timeline, defs->locations.count);
    uint32_t *order = writer->timelines ? trf_locations_in_order(defs) : NULL;
    /* TAU's tools make a row for every thread number up to the highest. */
    for (uint32_t i = 0, thread = 0; order && i < defs->locations.count; i++) {
        const trf_location *location = &defs->locations.items[order[i]];
        thread = i && trf_rank_of(defs, order[i - 1]) == location->rank ? thread + 1 : 0;
        thread = location->thread < 4096 ? location->thread : thread;
        if (location->rank > UINT16_MAX || thread > UINT16_MAX)
            trf_fail(defs->log, "%s: TAU's format has no room for rank %d, thread %u",
                     writer->output->name, location->rank, thread);
        writer->timelines[order[i]] = (timeline){.node = (uint16_t)location->rank,
                                                 .thread = (uint16_t)thread,
                                                 .last_state = TRF_NONE,
                                                 .left_early = TRF_NONE,
                                                 .message_size = TRF_UNKNOWN};
    }
    free(order);
    return !trf_failed(defs->log);
}

static const char *edf_path_of(trf_trace *trace, const char *path, const trf_tau_options *options)
{
    if (options->edf_path)
        return options->edf_path;
    if (trf_is_standard_output(path))
        return "tau.edf";
    int stem = (int)strlen(path) - (trf_ends_with(path, ".trc") ? 4 : 0);
    return trf_arena_printf(&trace->log, &trace->files.arena, "%.*s.edf", stem, path);
}

trf_status trf_write_tau(trf_trace *trace, const char *path, const trf_tau_options *options)
{
    static const trf_tau_options defaults;
    options = options ? options : &defaults;
    trf_start(trace, (trf_needs){TRF_EVERYTHING, TRF_ORDER_TIME});
    const char *edf_path = edf_path_of(trace, path, options);
    trf_output *edf = trf_create_output(trace, edf_path, TRF_OUTPUT_TEXT);
    tau_writer writer = {.trace = trace,
                         .output = trf_create_output(trace, path, TRF_OUTPUT_BINARY),
                         .origin = options->from_zero || trace->start < 0 ? trace->start : 0};
    if (edf && writer.output && strcmp(edf->name, writer.output->name) == 0)
        trf_fail(&trace->log, "%s: cannot be both the trace and its .edf", edf->name);
    if (edf && writer.output && number_timelines(&writer) &&
        trf_tau_ids_init(&writer.ids, &trace->defs)) {
        const trf_event *events;
        writer.out = (trf_tau_record *)(void *)writer.output->at;
        for (size_t count; (count = trf_pull(trace, &events));)
            put_events(&writer, events, count);
        put_ending(&writer);
        trf_tau_write_edf(&writer.ids, edf);
        note_losses(&writer);
    }
    trf_tau_ids_free(&writer.ids);
    free(writer.timelines);
    trf_outputs_close((trf_output *[]){edf, writer.output}, 2);
    return trf_trace_status(trace);
}
