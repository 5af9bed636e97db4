#include "replay/matcher.h"

/* A receive that is posted and never completed would hold back all later ones for ever. Past this
 * many, the oldest posting loses its place, and pairs in the order of completion. */
enum { MAX_HELD = 128 << 10, MIN_HELD_BY_RANK = 16 };

/* A tracer that misses receives leaves sends waiting for ever. Past so many nodes, long queues go
 * to the temporary file in bundles, each of which takes one node. */
enum { MIN_NODES_TO_SHELVE = 128 << 10, BUNDLE_ENDS = 128, BUNDLE = TRF_KIND_COUNT };

enum { BY_ORDER, BY_SIZE, BY_LINK, BY_LAUNCH };

_Static_assert(TRF_MAX_RANKS < (1 << 20) - 1 && TRF_MAX_DEFINITIONS < (1 << 22) - 1,
               "the fields of a channel's key");

bool trf_matcher_init(trf_matcher *matcher, trf_trace *trace)
{
    *matcher =
        (trf_matcher){.trace = trace,
                      .absent_rank = TRF_UNKNOWN,
                      .free_node = TRF_NONE,
                      .shelve_at = MIN_NODES_TO_SHELVE,
                      .postings = TRF_NEW(&trace->log, trf_posting_queue, trace->defs.ranks.count)};
    return matcher->postings && trf_index_spread(&trace->log, &matcher->channels) &&
           trf_index_spread(&trace->log, &matcher->requests);
}

void trf_matcher_free(trf_matcher *matcher)
{
    free(matcher->pairs.items);
    free(matcher->nodes.items);
    free(matcher->postings);
    trf_pile_free(&matcher->shelf);
    trf_index_free(&matcher->channels);
    trf_index_free(&matcher->requests);
}

static uint32_t new_node(trf_matcher *matcher, const trf_end *end)
{
    uint32_t id = matcher->free_node;
    if (id != TRF_NONE)
        matcher->free_node = matcher->nodes.items[id].next;
    else if (TRF_RESERVE(&matcher->trace->log, matcher->nodes, 1))
        id = (uint32_t)matcher->nodes.count++;
    else
        return TRF_NONE;
    matcher->nodes.items[id] = (trf_end_node){*end, TRF_NONE, id};
    return id;
}

static void free_node(trf_matcher *matcher, uint32_t id)
{
    trf_end_node *node = &matcher->nodes.items[id];
    node->end.event.kind = TRF_NO_EVENT;
    node->next = matcher->free_node;
    matcher->free_node = id;
}

static bool is_origin(const trf_event *event)
{
    return event->kind != TRF_RECEIVE && event->kind != TRF_COMMAND;
}

static bool is_device_work(const trf_event *event)
{
    return event->kind == TRF_LAUNCH || event->kind == TRF_COMMAND;
}

static inline __attribute__((always_inline)) trf_key channel_of(const trf_matcher *matcher,
                                                                const trf_event *event)
{
    uint64_t own = (uint64_t)trf_rank_of(&matcher->trace->defs, event->location);
    if (is_device_work(event))
        return (trf_key){own << 2 | BY_LAUNCH, (uint64_t)event->operation << 32 | event->link};
    uint64_t peer = (uint64_t)event->peer;
    uint64_t ranks = is_origin(event) ? own << 20 | peer : peer << 20 | own;
    uint64_t ends = (uint64_t)(event->ref + 1) << 42 | ranks << 2;
    uint64_t tag = (uint64_t)(uint32_t)event->tag << 32;
    if (event->flags & TRF_PAIRED)
        return (trf_key){ends | BY_LINK, event->link};
    if ((event->flags & TRF_EXACT_SIZE) && matcher->phase == TRF_MATCHING)
        return (trf_key){ends | BY_SIZE, tag | (uint32_t)event->value};
    return (trf_key){ends | BY_ORDER, tag};
}

static void emit(trf_matcher *matcher, const trf_end *end, const trf_end *other)
{
    if (!TRF_RESERVE(&matcher->trace->log, matcher->pairs, 1))
        return;
    trf_pair *pair = &matcher->pairs.items[matcher->pairs.count++];
    bool origin = is_origin(&end->event);
    pair->from = origin ? *end : *other;
    pair->to = origin ? *other : *end;
}

static void emit_alone(trf_matcher *matcher, const trf_end *end)
{
    static const trf_end nothing;
    matcher->lone_sends += end->event.kind == TRF_SEND;
    matcher->lone_receives += end->event.kind == TRF_RECEIVE;
    matcher->lone_copies += end->event.kind == TRF_LAUNCH && (end->event.flags & TRF_PAIRED) &&
                            trf_is_copy(end->event.operation);
    emit(matcher, end, &nothing);
}

static bool can_have_partner(trf_matcher *matcher, const trf_event *event)
{
    if (is_device_work(event))
        return event->flags & TRF_PAIRED;
    if (trf_main_location(&matcher->trace->defs, event->peer) != TRF_NONE)
        return true;
    if ((uint32_t)event->peer < (uint32_t)matcher->absent_rank)
        matcher->absent_rank = event->peer;
    return false;
}

/* The node `first` becomes the bundle of itself and those after it. */
static void bundle(trf_matcher *matcher, uint32_t first)
{
    trf_end_node *nodes = matcher->nodes.items;
    trf_end ends[BUNDLE_ENDS] = {nodes[first].end};
    for (size_t i = 1; i < BUNDLE_ENDS; i++) {
        uint32_t id = nodes[first].next;
        ends[i] = nodes[id].end;
        nodes[first].next = nodes[id].next;
        free_node(matcher, id);
    }
    nodes[first].end = (trf_end){.event.kind = BUNDLE, .cookie = trf_pile_size(&matcher->shelf)};
    trf_pile_append(&matcher->trace->files, &matcher->shelf, ends, sizeof ends);
}

static void unbundle(trf_matcher *matcher, uint32_t first)
{
    trf_end ends[BUNDLE_ENDS] = {0};
    if (!trf_failed(&matcher->trace->log))
        trf_pile_read(&matcher->shelf, ends, sizeof ends, matcher->nodes.items[first].end.cookie);
    matcher->nodes.items[first].end = ends[0];
    for (size_t i = BUNDLE_ENDS - 1; i > 0; i--) {
        uint32_t id = new_node(matcher, &ends[i]);
        if (id == TRF_NONE)
            return;
        trf_end_node *head = &matcher->nodes.items[first];
        matcher->nodes.items[id].next = head->next;
        head->next = id;
        head->last = head->last == first ? id : head->last;
    }
}

/* Leaves out a queue's first end, which is matched next, and its latest, which may be cancelled. */
static void shelve_queue(trf_matcher *matcher, uint32_t first)
{
    const trf_end_node *nodes = matcher->nodes.items;
    uint32_t run = TRF_NONE;
    size_t length = 0;
    for (uint32_t id = nodes[first].next; id != TRF_NONE; id = nodes[id].next) {
        run = length ? run : id;
        length = nodes[id].end.event.kind == BUNDLE ? 0 : length + 1;
        if (length == 2 * (size_t)BUNDLE_ENDS) {
            bundle(matcher, run);
            run = nodes[run].next;
            length = BUNDLE_ENDS;
        }
    }
}

static void shelve(trf_matcher *matcher)
{
    for (size_t i = 0; i < matcher->channels.capacity; i++)
        if (matcher->channels.slots[i].used)
            shelve_queue(matcher, matcher->channels.slots[i].id);
    size_t in_use = matcher->nodes.count;
    for (uint32_t id = matcher->free_node; id != TRF_NONE; id = matcher->nodes.items[id].next)
        in_use--;
    matcher->shelve_at = TRF_MAX(matcher->shelve_at, 2 * in_use);
}

/* Takes a node off a channel; `before` is TRF_NONE for the first. */
static void unlink_node(trf_matcher *matcher, trf_slot *channel, uint32_t before, uint32_t id)
{
    trf_end_node *nodes = matcher->nodes.items;
    uint32_t next = nodes[id].next;
    if (before != TRF_NONE) {
        nodes[before].next = next;
        if (next == TRF_NONE)
            nodes[channel->id].last = before;
    } else if (next != TRF_NONE) {
        nodes[next].last = nodes[id].last;
        channel->id = next;
        if (nodes[next].end.event.kind == BUNDLE)
            unbundle(matcher, next);
    } else {
        trf_index_remove(&matcher->channels, channel);
    }
    free_node(matcher, id);
}

/* A channel's queue holds ends of one side only: those that still wait for the other. */
static void offer(trf_matcher *matcher, const trf_end *end)
{
    if (!can_have_partner(matcher, &end->event)) {
        emit_alone(matcher, end);
        return;
    }
    trf_slot *channel =
        trf_index_claim(&matcher->trace->log, &matcher->channels, channel_of(matcher, &end->event));
    if (!channel)
        return;
    uint32_t first = channel->id;
    if (first != TRF_NONE && matcher->nodes.items[first].end.event.kind != end->event.kind) {
        emit(matcher, end, &matcher->nodes.items[first].end);
        unlink_node(matcher, channel, TRF_NONE, first);
        return;
    }
    uint32_t id = new_node(matcher, end);
    if (first == TRF_NONE) {
        channel->id = id;
    } else if (id != TRF_NONE) {
        trf_end_node *nodes = matcher->nodes.items;
        nodes[nodes[first].last].next = id;
        nodes[first].last = id;
    }
}

static void cancel_send(trf_matcher *matcher, const trf_event *event)
{
    if (!matcher->channels.count)
        return;
    trf_slot *channel = trf_index_probe(&matcher->channels, channel_of(matcher, event));
    uint32_t before = TRF_NONE;
    uint32_t found = TRF_NONE;
    uint32_t before_found = TRF_NONE;
    /* Requests are reused, so it is the last send with this one. */
    for (uint32_t id = channel->used ? channel->id : TRF_NONE; id != TRF_NONE;
         id = matcher->nodes.items[id].next) {
        const trf_event *sent = &matcher->nodes.items[id].end.event;
        if (sent->kind == TRF_SEND && (sent->flags & TRF_REQUEST) && sent->link == event->link) {
            found = id;
            before_found = before;
        }
        before = id;
    }
    if (found != TRF_NONE)
        unlink_node(matcher, channel, before_found, found);
}

static trf_key request_of(int32_t rank, const trf_event *event)
{
    return (trf_key){(uint64_t)rank, event->link};
}

/* Offers the rank's receives in posting order, as far as they have completed. */
static void release_postings(trf_matcher *matcher, int32_t rank, bool all)
{
    trf_posting_queue *queue = &matcher->postings[rank];
    while (queue->count) {
        uint32_t id = queue->first;
        trf_end end = matcher->nodes.items[id].end;
        if (end.event.kind == TRF_RECEIVE_POSTED) {
            if (!all && (matcher->held <= MAX_HELD || queue->count <= MIN_HELD_BY_RANK))
                return;
            trf_index_take(&matcher->requests, request_of(rank, &end.event));
        }
        queue->first = matcher->nodes.items[id].next;
        queue->count--;
        matcher->held--;
        free_node(matcher, id);
        if (end.event.kind == TRF_RECEIVE)
            offer(matcher, &end);
    }
}

static uint32_t hold(trf_matcher *matcher, int32_t rank, const trf_end *end)
{
    trf_posting_queue *queue = &matcher->postings[rank];
    uint32_t id = new_node(matcher, end);
    if (id == TRF_NONE)
        return id;
    *(queue->count++ ? &matcher->nodes.items[queue->last].next : &queue->first) = id;
    queue->last = id;
    matcher->held++;
    return id;
}

/* A posting, its completion or its cancellation, or a blocking receive behind them. */
static void track_receive(trf_matcher *matcher, int32_t rank, const trf_end *end)
{
    const trf_event *event = &end->event;
    bool has_request = event->kind != TRF_RECEIVE || (event->flags & TRF_REQUEST);
    uint32_t posted =
        has_request ? trf_index_take(&matcher->requests, request_of(rank, event)) : TRF_NONE;
    if (posted != TRF_NONE) {
        trf_end *place = &matcher->nodes.items[posted].end;
        place->event = *event;
        place->cookie = end->cookie;
        if (event->kind != TRF_RECEIVE) /* cancelled, or its request was used again */
            place->event.kind = TRF_CANCELLED;
    }
    if (event->kind == TRF_RECEIVE_POSTED)
        trf_index_put(&matcher->trace->log, &matcher->requests, request_of(rank, event),
                      hold(matcher, rank, end));
    else if (event->kind == TRF_RECEIVE && posted == TRF_NONE)
        hold(matcher, rank, end);
    release_postings(matcher, rank, false);
}

void trf_match(trf_matcher *matcher, const trf_event *event, uint64_t cookie)
{
    const trf_end end = {*event, cookie, cookie};
    int32_t rank = trf_rank_of(&matcher->trace->defs, event->location);
    if (matcher->nodes.count >= matcher->shelve_at && matcher->free_node == TRF_NONE &&
        !trf_failed(&matcher->trace->log))
        shelve(matcher);
    if (event->kind == TRF_CANCELLED && (event->flags & TRF_OF_SEND))
        cancel_send(matcher, event);
    else if (event->kind == TRF_RECEIVE_POSTED || event->kind == TRF_CANCELLED ||
             (matcher->postings[rank].count && event->kind == TRF_RECEIVE))
        track_receive(matcher, rank, &end);
    else
        offer(matcher, &end);
}

/* Ties must not be left to the places of the nodes, which depend on other ranks' messages. */
static int compare_times(const void *left, const void *right)
{
    const trf_event *a = &((const trf_end *)left)->event;
    const trf_event *b = &((const trf_end *)right)->event;
    return a->time != b->time     ? TRF_COMPARE(a->time, b->time)
           : a->value != b->value ? TRF_COMPARE(a->value, b->value)
                                  : TRF_COMPARE(a->location, b->location);
}

/* Ends whose sizes found no equal, as in a truncated receive, can still pair by order. */
static void relax_sizes(trf_matcher *matcher)
{
    TRF_VECTOR(trf_end) sized = {0};
    for (uint32_t id = 0; id < matcher->nodes.count; id++) {
        const trf_end *end = &matcher->nodes.items[id].end;
        if (end->event.kind && !is_device_work(&end->event) &&
            (end->event.flags & (TRF_EXACT_SIZE | TRF_PAIRED)) == TRF_EXACT_SIZE) {
            TRF_PUSH(&matcher->trace->log, sized, *end);
            free_node(matcher, id);
        }
    }
    TRF_SORT(sized, compare_times);
    matcher->phase = TRF_DRAINING;
    for (size_t i = 0; i < sized.count; i++)
        offer(matcher, &sized.items[i]);
    free(sized.items);
}

bool trf_matcher_drain(trf_matcher *matcher)
{
    if (trf_failed(&matcher->trace->log))
        return false;
    if (matcher->phase == TRF_MATCHING) {
        for (size_t rank = 0; rank < matcher->trace->defs.ranks.count; rank++)
            release_postings(matcher, (int32_t)rank, true);
        relax_sizes(matcher);
    }
    for (; matcher->drained < matcher->nodes.count && matcher->pairs.count < TRF_BATCH;
         matcher->drained++) {
        trf_end ends[BUNDLE_ENDS];
        ends[0] = matcher->nodes.items[matcher->drained].end;
        size_t count =
            ends[0].event.kind == BUNDLE ? BUNDLE_ENDS : ends[0].event.kind != TRF_NO_EVENT;
        if (count > 1)
            trf_pile_read(&matcher->shelf, ends, sizeof ends, ends[0].cookie);
        for (size_t i = 0; i < count; i++)
            emit_alone(matcher, &ends[i]);
    }
    return matcher->pairs.count > 0;
}

bool trf_arrow_of(const trf_pair *pair, trf_arrow *arrow)
{
    const trf_event *from = &pair->from.event;
    const trf_event *to = &pair->to.event;
    *arrow = (trf_arrow){from->time, to->time, from->location, to->location,
                         from->value != TRF_UNKNOWN ? from->value : to->value};
    if (from->kind == TRF_SEND)
        return true;
    /* The device's clock may be off against the host's, so where that matters it gives both ends.
     */
    if (to->operation != TRF_ROLE_COPY_IN || from->time >= to->time)
        arrow->from_time = to->time - to->duration;
    if (to->operation != TRF_ROLE_COPY_IN)
        arrow->from = to->location;
    if (to->operation == TRF_ROLE_COPY_OUT)
        arrow->to = from->location;
    return trf_is_copy(to->operation);
}

void trf_note_unmatched(const trf_matcher *matcher, const char *consequence)
{
    trf_log *log = &matcher->trace->log;
    if (matcher->lone_sends || matcher->lone_receives)
        trf_note(log, "no other end was recorded for %ju send%s and %ju receive%s; %s",
                 (uintmax_t)matcher->lone_sends, trf_plural(matcher->lone_sends),
                 (uintmax_t)matcher->lone_receives, trf_plural(matcher->lone_receives),
                 consequence);
    if (matcher->lone_copies)
        trf_note(log,
                 "no device's timeline has %ju of the copies that a host queued; is a queue's file "
                 "missing?",
                 (uintmax_t)matcher->lone_copies);
    if (matcher->absent_rank != TRF_UNKNOWN)
        trf_note(log, "messages name rank %d, which is not among the inputs", matcher->absent_rank);
}
