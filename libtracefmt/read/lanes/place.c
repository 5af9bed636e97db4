#include "read/lanes/place.h"

/* Of those that start together. Any more are still placed, if perhaps on a further location. */
enum { MAX_GROUP = 64 << 10 };

typedef struct {
    int64_t end;
    uint32_t function;
    bool in_work; /* it is device work, or lies inside some */
} open_call;

/* A location. The first ones stand for the lanes; the rest take what overlaps. */
typedef struct {
    uint32_t location;
    uint32_t next; /* 0 if there is none yet */
    TRF_VECTOR(open_call) open;
} track;

typedef struct {
    trf_lanes *lanes;
    trf_definitions *defs;
    int64_t origin;
    TRF_VECTOR(track) tracks;
    trf_index next_threads; /* by rank */
    TRF_VECTOR(trf_event) group;
    trf_sorter placed; /* a leave is written only when its track is next needed */
    uint64_t moved;
} placer;

static int compare_lanes(const void *left, const void *right, void *lanes)
{
    const trf_source_lane *a = (const trf_source_lane *)lanes + *(const uint32_t *)left;
    const trf_source_lane *b = (const trf_source_lane *)lanes + *(const uint32_t *)right;
    int order = trf_compare_locations(&a->place, &b->place);
    order = order ? order : TRF_COMPARE(a->place.kind, b->place.kind);
    order = order ? order : trf_compare_names(a->order, b->order);
    return order ? order : TRF_COMPARE(a, b);
}

static uint32_t define_location(placer *place, trf_location location, const char *file)
{
    trf_slot *next = trf_index_claim(place->defs->log, &place->next_threads,
                                     (trf_key){0, (uint32_t)location.rank});
    if (!next)
        return TRF_NONE;
    if (location.thread == TRF_NONE)
        location.thread = next->id == TRF_NONE ? 0 : next->id;
    next->id = location.thread + 1;
    return trf_define_location(place->defs, location, file);
}

static void define_lanes(placer *place)
{
    trf_log *log = place->defs->log;
    trf_source_lane *lanes = place->lanes->lanes.items;
    TRF_VECTOR(uint32_t) used = {0};
    for (uint32_t i = 0; i < place->lanes->lanes.count; i++) {
        bool is_active = lanes[i].has_calls || lanes[i].has_others;
        if (!is_active && lanes[i].place.thread == TRF_NONE)
            lanes[i].place.kind = TRF_SENSOR;
        if (is_active || lanes[i].has_counters || lanes[i].place.thread != TRF_NONE)
            TRF_PUSH(log, used, i);
        TRF_PUSH(log, place->tracks, (track){0});
    }
    if (used.count)
        qsort_r(used.items, used.count, sizeof *used.items, compare_lanes, lanes);
    for (size_t i = 0; i < used.count && !trf_failed(log); i++)
        place->tracks.items[used.items[i]].location =
            define_location(place, lanes[used.items[i]].place, lanes[used.items[i]].file);
    free(used.items);
}

static uint32_t function_of(placer *place, const trf_event *event)
{
    trf_source_label *label = &place->lanes->labels.items[event->ref];
    bool as_kernel = label->function.role == TRF_ROLE_USER &&
                     place->lanes->lanes.items[event->location].calls_are_kernels;
    if (label->ids[as_kernel] == TRF_NONE) {
        trf_function function = label->function;
        function.role = as_kernel ? TRF_ROLE_KERNEL : function.role;
        label->ids[as_kernel] = trf_define_function(place->defs, function);
    }
    return label->ids[as_kernel];
}

static void resolve_counter(placer *place, trf_event *event)
{
    trf_source_label *label = &place->lanes->labels.items[event->ref];
    if (label->ids[0] == TRF_NONE)
        label->ids[0] =
            trf_define_counter(place->defs, (trf_counter){.name = label->function.name,
                                                          .is_real = label->has_real_readings});
    if (label->has_real_readings && !event->operation)
        event->real = (double)event->value;
    event->operation = 0;
    event->ref = label->ids[0];
}

static void emit(placer *place, trf_event event)
{
    event.time += place->origin;
    trf_starts_by(place->lanes->trace, event.time);
    if (trf_needs_any(place->lanes->trace, TRF_KIND_BIT(event.kind)))
        trf_sorter_add(&place->placed, &event, 1);
}

static void place_instant(placer *place, trf_event event)
{
    if (event.kind == TRF_COUNTER)
        resolve_counter(place, &event);
    else if (trf_referent_of(event.kind) == TRF_REFERS_TO_FUNCTION)
        event.ref = function_of(place, &event);
    event.location = place->tracks.items[event.location].location;
    emit(place, event);
}

/* Returns the innermost call that is left open, or NULL. */
static const open_call *leave_until(placer *place, track *line, int64_t time)
{
    for (; line->open.count; line->open.count--) {
        const open_call *call = &line->open.items[line->open.count - 1];
        if (call->end > time)
            return call;
        emit(place, (trf_event){.time = call->end,
                                .kind = TRF_LEAVE,
                                .location = line->location,
                                .ref = call->function});
    }
    return NULL;
}

static bool add_track(placer *place, uint32_t lane_id, uint32_t last)
{
    const trf_source_lane *lane = &place->lanes->lanes.items[lane_id];
    trf_location location = lane->place;
    uint32_t id = place->tracks.items[lane_id].location;
    if (location.thread == TRF_NONE) {
        location.name =
            trf_arena_printf(place->defs->log, &place->defs->arena, "%s" TRF_OVERLAP_SUFFIX,
                             location.name ? location.name : "thread");
        id = define_location(place, location, lane->file);
    }
    place->tracks.items[last].next = (uint32_t)place->tracks.count;
    TRF_PUSH(place->defs->log, place->tracks, (track){.location = id});
    return !trf_failed(place->defs->log);
}

static void enter(placer *place, track *line, int64_t time, open_call call)
{
    if (TRF_PUSH(place->defs->log, line->open, call) && line->open.count > TRF_MAX_DEPTH)
        trf_fail(place->defs->log, "%s: has more than the limit of %d calls open at once",
                 place->lanes->file, TRF_MAX_DEPTH);
    emit(place,
         (trf_event){
             .time = time, .kind = TRF_ENTER, .location = line->location, .ref = call.function});
}

static void place_call(placer *place, const trf_event *call)
{
    uint32_t function = function_of(place, call);
    if (function == TRF_NONE)
        return;
    int64_t end = call->duration == TRF_NEVER_ENDS ? TRF_NEVER_ENDS : call->time + call->duration;
    /* One kernel does not call another: if it lies within it, the two ran side by side. */
    bool is_work =
        call->duration && trf_is_device_work(place->defs->functions.items[function].role);
    uint32_t at = call->location;
    for (int further = 0; further <= TRF_MAX_OVERLAP; further++) {
        track *line = &place->tracks.items[at];
        const open_call *outer = leave_until(place, line, call->time);
        bool in_work = outer && outer->in_work;
        if (!outer || (end <= outer->end && !(is_work && in_work))) {
            enter(place, line, call->time, (open_call){end, function, is_work || in_work});
            place->moved += line->location != place->tracks.items[call->location].location;
            return;
        }
        if (!line->next && !add_track(place, call->location, at))
            return;
        at = place->tracks.items[at].next;
    }
    trf_fail(place->defs->log, "%s: more than the limit of %d calls overlap on one timeline",
             place->lanes->file, TRF_MAX_OVERLAP);
}

/* What completes belongs to the call that ends at this time; the rest to the one that starts. */
static int turn_of(const trf_event *event)
{
    return event->kind == TRF_RECEIVE || event->kind == TRF_COMMAND ? 0
           : event->kind == TRF_ENTER                               ? 1
                                                                    : 2;
}

static int compare_simultaneous(const void *left, const void *right)
{
    const trf_event *a = left;
    const trf_event *b = right;
    if (turn_of(a) != turn_of(b))
        return TRF_COMPARE(turn_of(a), turn_of(b));
    if (a->kind == TRF_ENTER && a->duration != b->duration)
        return TRF_COMPARE(b->duration, a->duration);
    return TRF_COMPARE(a->link, b->link);
}

static void place_group(placer *place)
{
    TRF_SORT(place->group, compare_simultaneous);
    for (size_t i = 0; i < place->group.count && !trf_failed(place->defs->log); i++) {
        trf_event *event = &place->group.items[i];
        if (event->kind == TRF_ENTER) {
            place_call(place, event);
        } else {
            event->link = event->flags & TRF_PAIRED ? event->link : 0;
            place_instant(place, *event);
        }
    }
    place->group.count = 0;
}

static void gather(void *context, const trf_event *next)
{
    placer *place = context;
    trf_event event = *next;
    if (place->group.count == MAX_GROUP ||
        (place->group.count && place->group.items[0].time != event.time))
        place_group(place);
    if (event.kind != TRF_ENTER && !(event.flags & TRF_PAIRED))
        event.link = (uint32_t)place->group.count; /* qsort is not stable */
    TRF_PUSH(place->defs->log, place->group, event);
}

bool trf_place_intervals(trf_lanes *lanes, int64_t origin)
{
    trf_trace *trace = lanes->trace;
    placer place = {.lanes = lanes, .defs = &trace->defs, .origin = origin, .placed.trace = trace};
    define_lanes(&place);
    trf_sorter_visit(&lanes->timed, gather, &place);
    place_group(&place);
    for (size_t i = 0; i < place.tracks.count; i++) {
        leave_until(&place, &place.tracks.items[i], TRF_TIME_LIMIT);
        free(place.tracks.items[i].open.items);
    }
    if (place.moved)
        trf_remark(
            &trace->log,
            "%s: calls that overlap others are on further timelines, named \"..." TRF_OVERLAP_SUFFIX
            "\": %ju",
            lanes->file, (uintmax_t)place.moved);
    free(place.tracks.items);
    free(place.group.items);
    trf_index_free(&place.next_threads);
    return trf_add_strand(trace, trf_sorter_finish(&place.placed)) && !trf_failed(&trace->log);
}
