#include "write/perfetto/canvas.h"

#include <stdio.h>

#define TEXT(canvas, ...) trf_arena_printf(&(canvas)->trace->log, &(canvas)->arena, __VA_ARGS__)

const char *const trf_arg_names[TRF_ARG_COUNT] = {[TRF_ARG_PEER] = "peer",
                                                  [TRF_ARG_TAG] = "tag",
                                                  [TRF_ARG_ROOT] = "root",
                                                  [TRF_ARG_BYTES] = "bytes",
                                                  [TRF_ARG_RECEIVED] = "received",
                                                  [TRF_ARG_COMMUNICATOR] = "communicator",
                                                  [TRF_ARG_ARROW] = "arrow",
                                                  [TRF_ARG_EARLY] = "early_ns",
                                                  [TRF_ARG_UNFINISHED] = "unfinished",
                                                  [TRF_ARG_INFO] = "info"};

static uint32_t add_label(trf_canvas *canvas, trf_label label)
{
    if (!label.name || !TRF_PUSH(&canvas->trace->log, canvas->labels, label))
        return 0;
    canvas->encoder->describe_label(canvas, (uint32_t)canvas->labels.count - 1);
    return (uint32_t)canvas->labels.count - 1;
}

uint32_t trf_add_label(trf_canvas *canvas, const char *name, const char *category)
{
    return add_label(canvas, (trf_label){.name = name, .category = category});
}

static uint32_t add_track(trf_canvas *canvas, trf_track track)
{
    if (!track.name || !TRF_PUSH(&canvas->trace->log, canvas->tracks, track))
        return 0;
    canvas->encoder->describe_track(canvas, (uint32_t)canvas->tracks.count - 1);
    return (uint32_t)canvas->tracks.count - 1;
}

const char *trf_rank_label(trf_canvas *canvas, int32_t rank)
{
    int digits = snprintf(NULL, 0, "%zu", canvas->trace->defs.ranks.count - 1);
    return TEXT(canvas, "Rank %0*d", digits, rank);
}

/* Perfetto reserves pid 0. */
static uint32_t add_process(trf_canvas *canvas, const trf_location *first)
{
    const char *name = trf_rank_label(canvas, first->rank);
    if (name && first->node)
        name = TEXT(canvas, "%s (%s)", name, first->node);
    uint32_t pid = (uint32_t)first->rank + 1;
    return add_track(
        canvas,
        (trf_track){
            .kind = TRF_TRACK_PROCESS, .name = name, .location = first, .pid = pid, .order = pid});
}

static const char *name_of_location(trf_canvas *canvas, const trf_location *location)
{
    const char *kind = location->kind == TRF_THREAD   ? "Thread"
                       : location->kind == TRF_DEVICE ? "Device"
                                                      : "Sensor";
    return location->name ? TEXT(canvas, "%s %u (%s)", kind, location->thread, location->name)
                          : TEXT(canvas, "%s %u", kind, location->thread);
}

static void add_locations(trf_canvas *canvas, const uint32_t *order)
{
    const trf_definitions *defs = &canvas->trace->defs;
    uint32_t process = 0;
    for (uint32_t i = 0; i < defs->locations.count && !trf_failed(defs->log); i++) {
        const trf_location *location = &defs->locations.items[order[i]];
        uint32_t first = trf_main_location(defs, location->rank);
        uint32_t pid = (uint32_t)location->rank + 1;
        if (!i || trf_rank_of(defs, order[i - 1]) != location->rank)
            process = add_process(canvas, &defs->locations.items[first]);
        trf_track *track = &canvas->tracks.items[order[i]];
        *track = (trf_track){.kind = TRF_TRACK_THREAD,
                             .name = name_of_location(canvas, location),
                             .location = location,
                             .parent = process,
                             .pid = pid,
                             .tid = order[i] == first ? pid : ++canvas->last_tid,
                             .order = i};
        if (track->name)
            canvas->encoder->describe_track(canvas, order[i]);
    }
}

static void add_labels(trf_canvas *canvas)
{
    static const trf_label fixed[TRF_LABEL_FUNCTIONS] = {
        [TRF_LABEL_SEND] = {.name = "send", .category = "message"},
        [TRF_LABEL_RECEIVE] = {.name = "receive", .category = "message"},
        [TRF_LABEL_EARLY_RECEIVE] = {.name = "received earlier", .category = "arrow"},
        [TRF_LABEL_COPY_START] = {.name = "copy start", .category = "arrow"},
        [TRF_LABEL_COPY_END] = {.name = "copy end", .category = "arrow"}};
    const trf_function *function;
    for (size_t i = 0; i < TRF_LABEL_FUNCTIONS; i++)
        add_label(canvas, fixed[i]);
    for (uint32_t id = 0; (function = trf_function_at(canvas->trace, id)); id++)
        add_label(canvas, (trf_label){.name = function->name,
                                      .category = function->group,
                                      .role = function->role});
}

bool trf_canvas_start(trf_canvas *canvas)
{
    const trf_definitions *defs = &canvas->trace->defs;
    uint32_t *order = trf_locations_in_order(defs);
    if (order && TRF_RESERVE(defs->log, canvas->tracks, defs->locations.count)) {
        canvas->tracks.count = defs->locations.count;
        canvas->origin = canvas->trace->start;
        canvas->last_tid = (uint32_t)defs->ranks.count;
        canvas->encoder->start(canvas);
        add_locations(canvas, order);
        add_labels(canvas);
    }
    free(order);
    return !trf_failed(defs->log);
}

void trf_canvas_free(trf_canvas *canvas)
{
    free(canvas->tracks.items);
    free(canvas->labels.items);
    trf_index_free(&canvas->counter_tracks);
    trf_arena_free(&canvas->arena);
}

uint32_t trf_add_lane(trf_canvas *canvas, uint32_t location, const char *purpose, size_t number)
{
    trf_track lane = canvas->tracks.items[location];
    lane.kind = TRF_TRACK_LANE;
    lane.name = TEXT(canvas, "%s, %s %zu", lane.name, purpose, number);
    lane.parent = location;
    lane.tid = ++canvas->last_tid;
    return add_track(canvas, lane);
}

uint32_t trf_counter_track(trf_canvas *canvas, uint32_t location, uint32_t counter)
{
    trf_slot *slot =
        trf_index_claim(&canvas->trace->log, &canvas->counter_tracks, (trf_key){location, counter});
    if (!slot || slot->id != TRF_NONE)
        return slot ? slot->id : 0;
    trf_track track = canvas->tracks.items[location];
    track.kind = TRF_TRACK_COUNTER;
    track.counter = &canvas->trace->defs.counters.items[counter];
    track.name = track.tid == track.pid ? track.counter->name
                                        : TEXT(canvas, "%s, %s", track.counter->name, track.name);
    track.order += (uint32_t)canvas->trace->defs.locations.count;
    slot->id = add_track(canvas, track);
    return slot->id;
}

uint32_t trf_add_top_track(trf_canvas *canvas, const char *name)
{
    uint32_t pid = ++canvas->last_tid;
    trf_track track = {.kind = TRF_TRACK_PROCESS, .name = name, .pid = pid, .tid = pid};
    track.parent = add_track(canvas, track);
    track.kind = TRF_TRACK_THREAD;
    return add_track(canvas, track);
}

void trf_draw_slice(trf_canvas *canvas, const trf_item *begin)
{
    trf_item end = trf_end_of(begin);
    trf_draw(canvas, begin);
    trf_draw(canvas, &end);
}
