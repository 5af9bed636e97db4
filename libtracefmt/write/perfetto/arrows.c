#include "write/perfetto/arrows.h"

bool trf_arrows_init(trf_arrows *arrows, trf_nesting *nesting)
{
    arrows->nesting = nesting;
    return trf_matcher_init(&arrows->matcher, nesting->canvas->trace);
}

void trf_arrows_free(trf_arrows *arrows)
{
    trf_matcher_free(&arrows->matcher);
}

static trf_item instant_at(const trf_arrows *arrows, uint32_t location, int64_t time,
                           uint32_t label)
{
    return (trf_item){.kind = TRF_ITEM_INSTANT,
                      .time = trf_canvas_time(arrows->nesting->canvas, time),
                      .track = location,
                      .label = label};
}

/* `arrow` is 0 for a receive that has no send. */
static void describe_message(trf_item *item, const trf_event *event, uint64_t arrow)
{
    trf_add_arg(item, TRF_ARG_PEER, event->peer);
    trf_add_arg(item, TRF_ARG_TAG, event->tag);
    trf_add_arg(item, TRF_ARG_BYTES, event->value);
    if (event->ref != TRF_NONE)
        trf_add_arg(item, TRF_ARG_COMMUNICATOR, event->ref);
    if (arrow)
        trf_add_arg(item, TRF_ARG_ARROW, (int64_t)arrow);
    item->arrow = arrow;
}

static void draw_send(trf_arrows *arrows, const trf_event *send)
{
    trf_item tail = instant_at(arrows, send->location, send->time, TRF_LABEL_SEND);
    describe_message(&tail, send, ++arrows->last_id);
    tail.arrow_end = TRF_ARROW_TAIL;
    trf_nest_instant(arrows->nesting, &tail);
}

/* Perfetto points every arrow from the earlier end to the later. So a receive that was recorded
 * before its send keeps its time, and a stand-in just after the send takes the head. */
static void draw_receive(trf_arrows *arrows, const trf_pair *pair)
{
    const trf_event *send = &pair->from.event;
    const trf_event *receive = &pair->to.event;
    trf_item head = instant_at(arrows, receive->location, receive->time, TRF_LABEL_RECEIVE);
    describe_message(&head, receive, pair->from.cookie);
    if (send->kind && receive->time < send->time) {
        trf_nest_instant(arrows->nesting, &head);
        head.time = trf_canvas_time(arrows->nesting->canvas, send->time + 1);
        head.label = TRF_LABEL_EARLY_RECEIVE;
        trf_add_arg(&head, TRF_ARG_EARLY, send->time - receive->time);
        arrows->backward++;
    } else if (send->kind && receive->time == send->time) {
        trf_release_tail(arrows->nesting, send->location, &head);
    }
    head.arrow_end = send->kind ? TRF_ARROW_HEAD : TRF_NO_ARROW;
    trf_nest_instant(arrows->nesting, &head);
}

static void draw_copy(trf_arrows *arrows, const trf_arrow *copy)
{
    trf_item ends[] = {instant_at(arrows, copy->from, copy->from_time, TRF_LABEL_COPY_START),
                       instant_at(arrows, copy->to, copy->to_time, TRF_LABEL_COPY_END)};
    arrows->last_id++;
    for (size_t i = 0; i < TRF_COUNT_OF(ends); i++) {
        ends[i].arrow = arrows->last_id;
        ends[i].arrow_end = i ? TRF_ARROW_HEAD : TRF_ARROW_TAIL;
        trf_add_arg(&ends[i], TRF_ARG_BYTES, copy->bytes);
        if (ends[0].time == ends[1].time)
            trf_draw(arrows->nesting->canvas, &ends[i]);
        else
            trf_nest_instant(arrows->nesting, &ends[i]);
    }
}

static void take_pairs(trf_arrows *arrows)
{
    for (size_t i = 0; i < arrows->matcher.pairs.count; i++) {
        const trf_pair *pair = &arrows->matcher.pairs.items[i];
        trf_arrow copy;
        if (pair->to.event.kind == TRF_RECEIVE)
            draw_receive(arrows, pair);
        else if (trf_is_whole(pair) && trf_arrow_of(pair, &copy))
            draw_copy(arrows, &copy);
    }
    arrows->matcher.pairs.count = 0;
}

void trf_arrows_add(trf_arrows *arrows, const trf_event *event)
{
    if (event->kind == TRF_SEND)
        draw_send(arrows, event);
    trf_match(&arrows->matcher, event, arrows->last_id);
    take_pairs(arrows);
}

void trf_arrows_finish(trf_arrows *arrows)
{
    while (trf_matcher_drain(&arrows->matcher))
        take_pairs(arrows);
    trf_note_unmatched(&arrows->matcher, "they are shown without an arrow");
    if (arrows->backward)
        trf_note(
            &arrows->nesting->canvas->trace->log,
            "%ju message%s received before being sent, by the ranks' clocks; such an arrow ends "
            "at the time of its send (trmerge --sync repairs clocks)",
            (uintmax_t)arrows->backward, arrows->backward == 1 ? " was" : "s were");
}
