#include "write/perfetto/nesting.h"

#include <stdio.h>

enum {
    TRACK_DEPTH = 250, /* Perfetto drops slices from a depth of 255 on */
    /* Items without duration are held only to show them inside their call. */
    MAX_HELD_INSTANTS = 256
};

bool trf_nesting_init(trf_nesting *nesting, trf_canvas *canvas)
{
    trf_trace *trace = canvas->trace;
    *nesting = (trf_nesting){.canvas = canvas,
                             .of = TRF_NEW(&trace->log, trf_nest, trace->defs.locations.count)};
    return nesting->of && trf_stacks_init(&nesting->stacks, trace);
}

void trf_nesting_free(trf_nesting *nesting)
{
    for (size_t i = 0; nesting->of && i < nesting->canvas->trace->defs.locations.count; i++) {
        trf_nest *nest = &nesting->of[i];
        for (size_t j = 0; j < nest->held.count; j++)
            free(nest->held.items[j].info);
        free(nest->held.items);
        free(nest->lanes.items);
        free(nest->deeper_tracks.items);
    }
    free(nesting->of);
    trf_stacks_free(&nesting->stacks);
}

void trf_nest_enter(trf_nesting *nesting, const trf_event *event, char *info)
{
    trf_trace *trace = nesting->canvas->trace;
    trf_nest *nest = &nesting->of[event->location];
    if (!TRF_RESERVE(&trace->log, nest->held, 1)) {
        free(info);
        return;
    }
    trf_enter(&nesting->stacks, event, (uint32_t)nest->held.count);
    trf_item *begin = &nest->held.items[nest->held.count++];
    begin->time = trf_canvas_time(nesting->canvas, event->time);
    begin->info = info;
    begin->track = event->location;
    begin->label = TRF_LABEL_FUNCTIONS + event->ref;
    begin->kind = TRF_ITEM_BEGIN;
    begin->arrow_end = TRF_NO_ARROW;
    begin->arg_count = 0;
}

static bool must_hold(const trf_nest *nest, const trf_frame *outer, const trf_item *item,
                      bool lasts)
{
    return outer && nest->held.items[outer->cookie].time == item->time &&
           (lasts || nest->held.count - outer->cookie < MAX_HELD_INSTANTS);
}

static void hold(trf_nesting *nesting, trf_nest *nest, const trf_item *item)
{
    if (!TRF_PUSH(&nesting->canvas->trace->log, nest->held, *item))
        free(item->info);
}

static void draw_held(trf_nesting *nesting, const trf_nest *nest, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++)
        trf_draw(nesting->canvas, &nest->held.items[i]);
}

static uint32_t deeper_track(trf_nesting *nesting, uint32_t location, size_t tier)
{
    trf_nest *nest = &nesting->of[location];
    while (nest->deeper_tracks.count < tier) {
        uint32_t track = trf_add_lane(nesting->canvas, location, "from depth",
                                      (nest->deeper_tracks.count + 1) * TRACK_DEPTH);
        if (!TRF_PUSH(&nesting->canvas->trace->log, nest->deeper_tracks, track))
            return location;
    }
    return nest->deeper_tracks.items[tier - 1];
}

static void end_nested(trf_nesting *nesting, uint32_t location, size_t place)
{
    trf_nest *nest = &nesting->of[location];
    trf_item *begin = &nest->held.items[place];
    size_t depth = nesting->stacks.of[location].frames.count;
    if (depth >= TRACK_DEPTH)
        begin->track = deeper_track(nesting, location, depth / TRACK_DEPTH);
    const trf_item end = trf_end_of(begin);
    if (!must_hold(nest, trf_top(&nesting->stacks, location), begin, begin->duration > 0)) {
        draw_held(nesting, nest, place, nest->held.count);
        nest->held.count = place;
    } else if (!begin->duration) {
        hold(nesting, nest, &end);
        return;
    }
    trf_draw(nesting->canvas, &end);
}

void trf_draw_in_lane(trf_nesting *nesting, uint32_t location, trf_item *begin)
{
    trf_nest *nest = &nesting->of[location];
    size_t i = 0;
    while (i < nest->lanes.count && nest->lanes.items[i].busy_until > begin->time)
        i++;
    if (i == nest->lanes.count)
        TRF_PUSH(&nesting->canvas->trace->log, nest->lanes,
                 (trf_lane){trf_add_lane(nesting->canvas, location, "lane", i + 1), 0});
    if (i < nest->lanes.count) {
        nest->lanes.items[i].busy_until = begin->time + begin->duration;
        begin->track = nest->lanes.items[i].track;
    }
    trf_draw_slice(nesting->canvas, begin);
}

/* The call ended before others that began inside it. What it held passes to the call around it. */
static void end_crossed(trf_nesting *nesting, uint32_t location, size_t place)
{
    trf_nest *nest = &nesting->of[location];
    trf_item *held = nest->held.items;
    trf_frame *frames = nesting->stacks.of[location].frames.items;
    size_t depth = nesting->stacks.of[location].frames.count;
    size_t inner = depth;
    while (inner && frames[inner - 1].cookie > place)
        inner--;
    bool stays_held = must_hold(nest, inner ? &frames[inner - 1] : NULL, &held[place], true);
    size_t kept = stays_held ? place + 1 : frames[inner].cookie;
    trf_draw_in_lane(nesting, location, &held[place]);
    draw_held(nesting, nest, place + 1, kept);
    memmove(held + place, held + kept, (nest->held.count - kept) * sizeof *held);
    nest->held.count -= kept - place;
    for (; inner < depth; inner++)
        frames[inner].cookie -= (uint32_t)(kept - place);
}

static void end_call(trf_nesting *nesting, const trf_call *call)
{
    const trf_frame *top = trf_top(&nesting->stacks, call->location);
    trf_item *begin = &nesting->of[call->location].held.items[call->frame.cookie];
    begin->duration = trf_canvas_time(nesting->canvas, call->end) - begin->time;
    if (top && top->cookie > call->frame.cookie)
        end_crossed(nesting, call->location, call->frame.cookie);
    else
        end_nested(nesting, call->location, call->frame.cookie);
}

static void add_info(trf_log *log, trf_item *begin, const char *info)
{
    char *both = NULL;
    if (asprintf(&both, "%s%s%s", begin->info ? begin->info : "", begin->info ? "; " : "", info) <
        0) {
        trf_fail(log, "out of memory");
        return;
    }
    free(begin->info);
    begin->info = both;
}

void trf_nest_leave(trf_nesting *nesting, const trf_event *event, char *info)
{
    trf_call call;
    if (trf_leave(&nesting->stacks, event, &call)) {
        if (info)
            add_info(&nesting->canvas->trace->log,
                     &nesting->of[event->location].held.items[call.frame.cookie], info);
        end_call(nesting, &call);
    }
    if (info)
        free(info);
}

void trf_nest_instant(trf_nesting *nesting, const trf_item *instant)
{
    trf_nest *nest = &nesting->of[instant->track];
    if (must_hold(nest, trf_top(&nesting->stacks, instant->track), instant, false))
        hold(nesting, nest, instant);
    else
        trf_draw(nesting->canvas, instant);
}

static bool is_tail_of(const trf_item *item, const trf_item *head)
{
    return item->arrow_end == TRF_ARROW_TAIL && item->arrow == head->arrow;
}

void trf_release_tail(trf_nesting *nesting, uint32_t location, const trf_item *head)
{
    trf_nest *nest = &nesting->of[location];
    trf_item *held = nest->held.items;
    size_t place = nest->held.count;
    while (place && held[place - 1].time >= head->time && !is_tail_of(&held[place - 1], head))
        place--;
    if (!place || !is_tail_of(&held[place - 1], head))
        return;
    trf_draw(nesting->canvas, &held[place - 1]);
    memmove(held + place - 1, held + place, (nest->held.count-- - place) * sizeof *held);
    trf_stack *stack = &nesting->stacks.of[location];
    for (size_t i = stack->frames.count; i-- > 0 && stack->frames.items[i].cookie >= place;)
        stack->frames.items[i].cookie--;
}

trf_item *trf_open_begin(const trf_nesting *nesting, uint32_t location)
{
    const trf_frame *top = trf_top(&nesting->stacks, location);
    return top ? &nesting->of[location].held.items[top->cookie] : NULL;
}

void trf_nesting_finish(trf_nesting *nesting)
{
    trf_trace *trace = nesting->canvas->trace;
    for (uint32_t location = 0; location < trace->defs.locations.count; location++) {
        for (trf_call call; trf_leave_unfinished(&nesting->stacks, location, &call);) {
            trf_add_arg(&nesting->of[location].held.items[call.frame.cookie], TRF_ARG_UNFINISHED,
                        1);
            end_call(nesting, &call);
        }
    }
    trf_note_unbalanced(&trace->log, nesting->stacks.stray_leaves, nesting->stacks.unfinished);
}
