#include "read/lanes/lanes.h"

#include "read/lanes/place.h"

enum { TIE_ID_BITS = 40, TIE_BITS = 60 };

int64_t trf_tie_of(uint32_t scope, trf_span id)
{
    /* Ids mostly ascend, and sort fastest if they are left as they are. */
    int64_t number;
    if (!id.length)
        return TRF_NO_TIE;
    if (!trf_parse_integer(id, &number) || (uint64_t)number >> TIE_ID_BITS)
        number = (int64_t)trf_key_of(id.start, id.length).low;
    return (int64_t)(((uint64_t)scope << TIE_ID_BITS ^ (uint64_t)number) &
                     ((UINT64_C(1) << TIE_BITS) - 1));
}

void trf_lanes_init(trf_lanes *lanes, trf_trace *trace, const char *file)
{
    *lanes = (trf_lanes){.trace = trace,
                         .file = file,
                         .timed.trace = trace,
                         .halves.trace = trace,
                         .tied.trace = trace};
}

static uint32_t register_key(trf_lanes *lanes, trf_index *index, trf_key key, size_t count,
                             const char *sort)
{
    trf_log *log = &lanes->trace->log;
    uint32_t id = (uint32_t)count - 1;
    if (id >= TRF_MAX_DEFINITIONS)
        trf_fail(log, "%s: has more than the limit of %d %s", lanes->file, TRF_MAX_DEFINITIONS,
                 sort);
    return !trf_failed(log) && trf_index_put(log, index, key, id) ? id : TRF_NONE;
}

uint32_t trf_lanes_add_lane(trf_lanes *lanes, trf_key key, trf_source_lane lane)
{
    lane.file = lanes->file;
    TRF_PUSH(&lanes->trace->log, lanes->lanes, lane);
    return register_key(lanes, &lanes->lane_ids, key, lanes->lanes.count, "timelines");
}

uint32_t trf_lanes_add_label(trf_lanes *lanes, trf_key key, trf_function function)
{
    TRF_PUSH(&lanes->trace->log, lanes->labels,
             (trf_source_label){.function = function, .ids = {TRF_NONE, TRF_NONE}});
    return register_key(lanes, &lanes->label_ids, key, lanes->labels.count, "names");
}

uint32_t trf_label_named(trf_lanes *lanes, trf_span name, const char *group, trf_role role)
{
    trf_key key = trf_key_of(name.start, name.length);
    key.low += role;
    key.high += (uintptr_t)group;
    uint32_t label = trf_index_find(&lanes->label_ids, key);
    if (label != TRF_NONE)
        return label;
    return trf_lanes_add_label(lanes, key,
                               (trf_function){.name = trf_intern(&lanes->trace->defs, name),
                                              .group = group,
                                              .role = role});
}

static void cover(trf_lanes *lanes, int64_t start, int64_t end)
{
    lanes->earliest = TRF_MIN(lanes->earliest, start);
    lanes->latest = TRF_MAX(lanes->latest, end);
}

void trf_add_instant(trf_lanes *lanes, trf_event event)
{
    if (trf_failed(&lanes->trace->log))
        return;
    trf_source_lane *lane = &lanes->lanes.items[event.location];
    *(event.kind == TRF_COUNTER ? &lane->has_counters : &lane->has_others) = true;
    if (event.kind == TRF_COUNTER && event.operation)
        lanes->labels.items[event.ref].has_real_readings = true;
    cover(lanes, event.time, event.time);
    trf_sorter_add(&lanes->timed, &event, 1);
}

static void add_tied(trf_lanes *lanes, trf_event event, int64_t tie)
{
    /* The sorter orders them by tie, launches first. An event before each keeps its true time. */
    trf_event record[2] = {{.value = event.time}, event};
    record[0].time = record[1].time = 2 * tie + (event.kind == TRF_COMMAND);
    trf_sorter_add(&lanes->tied, record, 2);
}

void trf_add_size(trf_lanes *lanes, int64_t tie, int64_t bytes)
{
    if (trf_needs_any(lanes->trace, TRF_COMMANDS) && !trf_failed(&lanes->trace->log))
        add_tied(lanes, (trf_event){.kind = TRF_LAUNCH, .value = bytes, .location = TRF_NONE}, tie);
}

static void add_untied_command(trf_lanes *lanes, trf_event command)
{
    if (command.operation != TRF_ROLE_KERNEL)
        trf_add_instant(lanes, command);
}

static void add_launch_or_command(trf_lanes *lanes, const trf_interval *interval, trf_role role)
{
    trf_event event = {.time = interval->start,
                       .kind = TRF_LAUNCH,
                       .value = interval->bytes,
                       .location = interval->lane};
    if (trf_is_device_work(role)) {
        event.time = interval->end;
        event.kind = TRF_COMMAND;
        event.operation = (uint8_t)role;
        event.duration = interval->end - interval->start;
        event.ref = interval->label;
    }
    if (interval->tie != TRF_NO_TIE)
        add_tied(lanes, event, interval->tie);
    else if (event.kind == TRF_COMMAND)
        add_untied_command(lanes, event);
}

static bool use_lane(trf_lanes *lanes, const trf_interval *call)
{
    if (trf_failed(&lanes->trace->log))
        return false;
    trf_source_lane *lane = &lanes->lanes.items[call->lane];
    lane->has_calls = true;
    if (call->label != TRF_NONE &&
        trf_is_device_work(lanes->labels.items[call->label].function.role))
        lane->place.kind = TRF_DEVICE;
    return true;
}

static void add_call(trf_lanes *lanes, const trf_interval *interval, uint32_t sequence)
{
    trf_role role = lanes->labels.items[interval->label].function.role;
    bool ends = interval->end != TRF_NEVER_ENDS;
    trf_event call = {.time = interval->start,
                      .kind = TRF_ENTER,
                      .duration = ends ? interval->end - interval->start : TRF_NEVER_ENDS,
                      .link = sequence,
                      .location = interval->lane,
                      .ref = interval->label};
    cover(lanes, interval->start, ends ? interval->end : interval->start);
    trf_sorter_add(&lanes->timed, &call, 1);
    if (ends && trf_needs_any(lanes->trace, TRF_COMMANDS))
        add_launch_or_command(lanes, interval, role);
}

void trf_add_interval(trf_lanes *lanes, const trf_interval *interval)
{
    if (use_lane(lanes, interval))
        add_call(lanes, interval, lanes->sequence++);
}

void trf_add_half(trf_lanes *lanes, trf_kind enter_or_leave, const trf_interval *half)
{
    trf_event event = {.time = half->start,
                       .kind = (uint8_t)enter_or_leave,
                       .value = half->bytes,
                       .duration = half->tie,
                       .link = lanes->sequence++,
                       .location = half->lane,
                       .ref = half->label};
    if (use_lane(lanes, half))
        trf_sorter_add(&lanes->halves, &event, 1);
}

typedef TRF_VECTOR(trf_event) open_halves;

typedef struct {
    trf_lanes *lanes;
    open_halves *open; /* by lane */
    uint64_t stray_leaves;
} pairing;

static void join_halves(trf_lanes *lanes, const trf_event *enter, int64_t end)
{
    add_call(lanes,
             &(trf_interval){enter->location, enter->ref, enter->time, end, enter->value,
                             enter->duration},
             enter->link);
}

static void pair_half(void *context, const trf_event *half)
{
    pairing *pairs = context;
    trf_log *log = &pairs->lanes->trace->log;
    const trf_source_label *labels = pairs->lanes->labels.items;
    open_halves *open = &pairs->open[half->location];
    if (half->kind == TRF_ENTER) {
        if (TRF_PUSH(log, *open, *half) && open->count > TRF_MAX_DEPTH)
            trf_fail(log, "%s: has more than the limit of %d calls open at once",
                     pairs->lanes->file, TRF_MAX_DEPTH);
        return;
    }
    for (size_t above = 0; above < open->count && above < TRF_MAX_LEAVE_SEARCH; above++) {
        trf_event *enter = &open->items[open->count - 1 - above];
        if (half->ref == TRF_NONE ||
            labels[half->ref].function.name == labels[enter->ref].function.name) {
            join_halves(pairs->lanes, enter, half->time);
            memmove(enter, enter + 1, above * sizeof *enter);
            open->count--;
            return;
        }
    }
    pairs->stray_leaves++;
}

static void pair_halves(trf_lanes *lanes)
{
    trf_log *log = &lanes->trace->log;
    pairing pairs = {.lanes = lanes, .open = TRF_NEW(log, open_halves, lanes->lanes.count)};
    trf_sorter_visit(&lanes->halves, pair_half, &pairs);
    for (size_t lane = 0; pairs.open && lane < lanes->lanes.count; lane++) {
        for (size_t i = 0; i < pairs.open[lane].count && !trf_failed(log); i++)
            join_halves(lanes, &pairs.open[lane].items[i], TRF_NEVER_ENDS);
        free(pairs.open[lane].items);
    }
    free(pairs.open);
    if (pairs.stray_leaves)
        trf_note(log, "%s: left out: %ju exit%s from a call that was never entered", lanes->file,
                 (uintmax_t)pairs.stray_leaves, trf_plural(pairs.stray_leaves));
}

typedef struct {
    trf_lanes *lanes;
    int64_t true_time; /* of the next event */
    trf_event launch;
    int64_t launch_tie;
    uint32_t links;
} joining;

static void join_command(joining *join, trf_event command)
{
    const trf_source_lane *lanes = join->lanes->lanes.items;
    trf_event launch = join->launch;
    if (command.value == TRF_UNKNOWN && command.operation != TRF_ROLE_KERNEL)
        command.value = launch.value;
    if (launch.location == TRF_NONE ||
        lanes[launch.location].place.rank != lanes[command.location].place.rank) {
        add_untied_command(join->lanes, command);
        return;
    }
    launch.link = command.link = join->links++;
    launch.flags = command.flags = TRF_PAIRED;
    launch.operation = command.operation;
    launch.value = command.value;
    trf_add_instant(join->lanes, launch);
    trf_add_instant(join->lanes, command);
}

/* One launch may start many commands, as that of a graph does. */
static void join_tied(void *context, const trf_event *record)
{
    joining *join = context;
    trf_event event = *record;
    int64_t tie = record->time / 2;
    event.time = join->true_time;
    if (!event.kind) {
        join->true_time = record->value;
    } else if (event.kind == TRF_LAUNCH) {
        join->launch = event;
        join->launch_tie = tie;
    } else if (tie == join->launch_tie) {
        join_command(join, event);
    } else {
        add_untied_command(join->lanes, event);
    }
}

bool trf_lanes_finish(trf_lanes *lanes, int64_t origin)
{
    pair_halves(lanes);
    trf_sorter_visit(&lanes->tied, join_tied, &(joining){.lanes = lanes, .launch_tie = TRF_NO_TIE});
    if (lanes->latest + origin > TRF_TIME_LIMIT || lanes->earliest + origin < -TRF_TIME_LIMIT)
        trf_fail(&lanes->trace->log, "%s: its times are beyond the limit of 146 years",
                 lanes->file);
    bool placed = trf_place_intervals(lanes, origin);
    free(lanes->lanes.items);
    free(lanes->labels.items);
    trf_index_free(&lanes->lane_ids);
    trf_index_free(&lanes->label_ids);
    return placed;
}
