/* Turns events into slices, calls and needs. */
#include "analysis/causal/history.h"

enum { EAGER_BYTES = 32 << 10, REPLAY_EVENTS = 1 << 10, REPLAY_EVENTS_A_THREAD = 8 };
/* Events of communication: between looks at the pairs, and that may cost one page from the file. */
enum { PAIRING_EVENTS = 512, EVENTS_A_RELOAD = 16, FREE_RELOADS = 16 << 10 };

_Static_assert(TRF_MAX_DEFINITIONS + 2 <= 1 << TRF_FUNCTION_BITS, "a slice holds any function");

/* A cookie is a call and one of its needs. That of a posting has its location for the need. */
#define NO_COOKIE UINT64_MAX
#define POSTING_BIT (UINT32_C(1) << 31)

static uint64_t cookie_of(uint32_t call, uint32_t need)
{
    return (uint64_t)call << 32 | need;
}

static uint32_t call_in(uint64_t cookie)
{
    return (uint32_t)(cookie >> 32);
}

static uint32_t need_in(uint64_t cookie)
{
    return (uint32_t)cookie;
}

__attribute__((always_inline)) static inline void charge(trf_history *history, trf_thread *thread,
                                                         trf_activity *activity, int64_t time)
{
    int64_t elapsed = time - activity->time;
    if (!elapsed)
        return;
    activity->time = time;
    *(trf_slice *)trf_paged_append(&thread->slices) =
        trf_make_slice(history, activity->function, elapsed);
    if (history->activities.traits[activity->function] & TRF_IS_MPI)
        return;
    thread->outside_mpi += elapsed;
    if (trf_is_computation(&history->activities, activity, activity->function))
        thread->computation += elapsed;
}

/* The wary clock runs in real time, less the calls that are local or that the replay looks at. */
static inline void begin_call(trf_thread *thread, const trf_activity *activity)
{
    thread->call = (trf_mpi_call){.enter = activity->time,
                                  .ideal = {thread->outside_mpi, activity->time - thread->in_calls},
                                  .point = {.slice = thread->slices.count},
                                  .function = activity->function};
    thread->call_is_kept = false;
}

static inline void end_call(trf_history *history, trf_thread *thread, int64_t time)
{
    int64_t in_mpi =
        time - thread->call.enter - (thread->outside_mpi - thread->call.ideal[TRF_HOPEFUL]);
    if (thread->call_is_kept) {
        trf_mpi_call *call = trf_paged_write(&thread->calls, thread->calls.count - 1);
        call->leave = time;
        call->needs_end = thread->needs.count;
        thread->call_is_kept = false;
    } else if (!(history->activities.traits[thread->call.function] & TRF_IS_LOCAL)) {
        int64_t *unexplained = &history->unexplained[thread->call.function];
        *unexplained = trf_add_clamped(*unexplained, in_mpi);
        return;
    } else {
        thread->may_have_posted = true;
    }
    thread->in_calls += in_mpi;
}

static void begin_run(trf_thread *thread)
{
    thread->init_enter = thread->call.enter;
    thread->init_function = thread->call.function;
    thread->first_slice = thread->slices.count;
    thread->computation = thread->outside_mpi = 0;
}

static inline void record_call(trf_history *history, const trf_event *event)
{
    trf_thread *thread = &history->threads[event->location];
    trf_activity *activity = &history->activities.of[event->location];
    if (!trf_activity_is_on(activity, event->time)) {
        if (event->kind == TRF_LEAVE && event->ref == activity->mpi_function)
            thread->finalize_leave = event->time;
        return;
    }
    charge(history, thread, activity, event->time);
    trf_change change = trf_activity_apply(&history->activities, activity, event);
    if (change == TRF_MPI_BEGAN) {
        begin_call(thread, activity);
        history->has_mpi = true;
    } else if (change == TRF_MPI_ENDED) {
        end_call(history, thread, event->time);
    } else if (change == TRF_RUN_BEGAN) {
        begin_run(thread);
    }
}

/* The index of the thread's present call. */
static inline uint32_t keep_call(trf_thread *thread)
{
    if (!thread->call_is_kept) {
        *(trf_mpi_call *)trf_paged_append(&thread->calls) = thread->call;
        trf_paged_hold(&thread->calls, thread->calls.count - 1);
        thread->call_is_kept = true;
    }
    return thread->calls.count - 1;
}

/* It is zeroed, and the last of the thread's needs. */
static inline trf_need *add_need(trf_thread *thread)
{
    trf_need *need = trf_paged_append(&thread->needs);
    trf_paged_hold(&thread->needs, thread->needs.count - 1);
    return need;
}

/* A send that another thread completes is taken to need nothing. */
static trf_key request_of(const trf_event *event)
{
    return (trf_key){event->location, event->link};
}

static uint64_t record_send(trf_history *history, trf_thread *thread, const trf_event *event)
{
    unsigned traits = history->activities.traits[thread->call.function];
    uint32_t call = keep_call(thread);
    trf_paged_hold(&thread->calls, call);
    bool has_request = event->flags & TRF_REQUEST;
    if ((traits & TRF_IS_BUFFERED) || (!has_request && (traits & TRF_IS_LOCAL)))
        return cookie_of(call, TRF_NONE);
    uint32_t need = thread->needs.count;
    trf_need *added = add_need(thread);
    added->pattern = TRF_LATE_RECEIVER;
    added->is_deferred = has_request;
    added->is_eager = event->value <= EAGER_BYTES && !(traits & TRF_IS_SYNCHRONOUS);
    if (has_request) {
        trf_paged_hold(&thread->needs, need);
        trf_index_put(history->log, &history->send_requests, request_of(event), need);
    }
    return cookie_of(call, need);
}

static void complete_send(trf_history *history, trf_thread *thread, const trf_event *event)
{
    uint32_t start = trf_index_take(&history->send_requests, request_of(event));
    keep_call(thread);
    if (start == TRF_NONE)
        return;
    trf_need *need = add_need(thread);
    need->kind = TRF_NEED_AS_START;
    need->other = (trf_reference){event->location, start};
}

static inline uint64_t record_end(trf_history *history, trf_thread *thread, const trf_event *event)
{
    switch (event->kind) {
    case TRF_SEND:
        return record_send(history, thread, event);
    case TRF_SEND_COMPLETED:
        complete_send(history, thread, event);
        return NO_COOKIE;
    case TRF_RECEIVE_POSTED:
        trf_paged_hold(&thread->calls, keep_call(thread));
        return cookie_of(thread->calls.count - 1, POSTING_BIT | event->location);
    case TRF_RECEIVE:
        add_need(thread)->follows_posting = thread->may_have_posted;
        thread->may_have_posted = false;
        return cookie_of(keep_call(thread), thread->needs.count - 1);
    case TRF_COLLECTIVE_END:
        add_need(thread);
        return cookie_of(keep_call(thread), thread->needs.count - 1);
    default:
        return NO_COOKIE;
    }
}

/* A message outside any MPI call gets a call of no length, and a collective none. */
static uint64_t record_loose_end(trf_history *history, const trf_event *event)
{
    trf_thread *thread = &history->threads[event->location];
    trf_activity *activity = &history->activities.of[event->location];
    if (event->kind == TRF_RECEIVE || event->kind == TRF_COLLECTIVE_END) {
        history->loose_ends++;
        history->maybe_waiting =
            trf_add_clamped(history->maybe_waiting, event->time - activity->time);
    }
    history->has_mpi = true;
    charge(history, thread, activity, event->time);
    if (TRF_COLLECTIVES >> event->kind & 1)
        return NO_COOKIE;
    begin_call(thread, activity);
    uint64_t cookie = record_end(history, thread, event);
    end_call(history, thread, event->time);
    return cookie;
}

static inline void record_communication(trf_history *history, const trf_event *event)
{
    trf_activity *activity = &history->activities.of[event->location];
    uint64_t cookie = NO_COOKIE;
    if (trf_activity_is_on(activity, event->time)) {
        if (!activity->mpi_depth)
            cookie = record_loose_end(history, event);
        else if (!(history->activities.traits[activity->mpi_function] & TRF_IS_INIT))
            cookie = record_end(history, &history->threads[event->location], event);
    }
    history->waiting_receives += event->kind == TRF_RECEIVE;
    if (TRF_MESSAGES >> event->kind & 1)
        trf_match(&history->matcher, event, cookie);
    else if (TRF_COLLECTIVES >> event->kind & 1)
        trf_collect(&history->collectives, event, cookie);
}

static trf_need *need_of(trf_history *history, uint32_t location, uint64_t cookie)
{
    return trf_paged_write(&history->threads[location].needs, need_in(cookie));
}

/* The call that posted a receive, held for the sender. Its location is TRF_NONE if unknown. */
static trf_reference hold_posting(trf_history *history, const trf_end *receive)
{
    trf_reference unknown = {TRF_NONE, 0};
    uint64_t cookie = receive->posting_cookie;
    if (!receive->event.kind || cookie == NO_COOKIE)
        return unknown;
    if (need_in(cookie) & POSTING_BIT)
        return (trf_reference){need_in(cookie) & ~POSTING_BIT, call_in(cookie)};
    trf_paged *calls = &history->threads[receive->event.location].calls;
    const trf_mpi_call *call = trf_paged_read(calls, call_in(cookie));
    if ((history->activities.traits[call->function] & (TRF_IS_MPI | TRF_IS_WAIT)) != TRF_IS_MPI)
        return unknown;
    trf_paged_hold(calls, call_in(cookie));
    return (trf_reference){receive->event.location, call_in(cookie)};
}

/* Passes the hold on `other` to the need, or releases it if there is no need. */
static void connect_end(trf_history *history, const trf_end *end, trf_reference other)
{
    if (end->event.kind && need_in(end->cookie) != TRF_NONE) {
        trf_need *need = need_of(history, end->event.location, end->cookie);
        need->kind = other.location == TRF_NONE ? TRF_NEED_UNKNOWN : TRF_NEED_CALL;
        need->other = other;
    } else if (other.location != TRF_NONE) {
        trf_paged_release(&history->threads[other.location].calls, other.index);
    }
}

/* Two receives that were open at once may have completed in either order. If the second message was
 * sent during the call that completed the first, that call may have been waiting for it. */
static void doubt_order(trf_history *history, const trf_pair *pair)
{
    const trf_event *send = &pair->from.event;
    const trf_event *receive = &pair->to.event;
    trf_thread *thread = &history->threads[receive->location];
    trf_unposted *last = &thread->last_receive;
    uint32_t index = call_in(pair->to.cookie);
    bool follows_posting = need_of(history, receive->location, pair->to.cookie)->follows_posting;
    const trf_mpi_call *call = trf_paged_read(&thread->calls, index);
    if (!follows_posting && (history->activities.traits[call->function] & TRF_IS_WAIT) &&
        index != last->call && receive->peer == last->peer && receive->tag == last->tag &&
        send->value <= last->size && send->time > last->from && send->time <= last->to)
        history->unexplained[last->function] =
            trf_add_clamped(history->unexplained[last->function], last->to - last->from);
    *last = (trf_unposted){.peer = receive->peer,
                           .tag = receive->tag,
                           .call = index,
                           .function = call->function,
                           .size = receive->value,
                           .from = TRF_MAX(call->enter, send->time),
                           .to = receive->time};
}

static void take_pairs(trf_history *history)
{
    for (size_t i = 0; i < history->matcher.pairs.count; i++) {
        const trf_pair *pair = &history->matcher.pairs.items[i];
        bool has_send = pair->from.event.kind && pair->from.cookie != NO_COOKIE;
        trf_reference send = {has_send ? pair->from.event.location : TRF_NONE,
                              call_in(pair->from.cookie)};
        history->waiting_receives -= pair->to.event.kind == TRF_RECEIVE;
        if (trf_is_whole(pair)) {
            trf_gauge_order(&history->gauge, pair->from.event.time, pair->to.event.time);
            if (pair->to.cookie == pair->to.posting_cookie && pair->to.cookie != NO_COOKIE &&
                !(pair->to.event.flags & TRF_PAIRED))
                doubt_order(history, pair);
        }
        connect_end(history, &pair->from, hold_posting(history, &pair->to));
        connect_end(history, &pair->to, send);
    }
    history->matcher.pairs.count = 0;
}

static trf_pattern pattern_of(const trf_instance *instance)
{
    if (instance->flow == TRF_FLOW_ALL)
        return instance->operation >= TRF_ALLGATHER && instance->operation != TRF_REDUCE &&
                       instance->operation < TRF_SCAN
                   ? TRF_WAIT_NXN
                   : TRF_WAIT_BARRIER;
    return instance->flow == TRF_FLOW_FROM_ROOT ? TRF_LATE_BROADCAST
           : instance->flow == TRF_FLOW_TO_ROOT ? TRF_EARLY_REDUCE
                                                : TRF_EARLY_SCAN;
}

static trf_reference hold_member(trf_history *history, const trf_member *member)
{
    trf_paged_hold(&history->threads[member->location].calls, call_in(member->end_cookie));
    return (trf_reference){member->location, call_in(member->end_cookie)};
}

/* Makes a group of the members of one side that give, and lets those who take from it need it. */
static void connect_side(trf_history *history, const trf_instance *instance, uint8_t side)
{
    const trf_member *members = trf_members_of(&history->collectives, instance);
    trf_need need = {.kind = TRF_NEED_GROUP,
                     .pattern = (uint8_t)pattern_of(instance),
                     .group = history->arrivals.count};
    for (const trf_member *member = members; member < members + instance->count; member++)
        if (member->gives && member->side == side)
            ((trf_arrival *)trf_paged_append(&history->arrivals))->call =
                hold_member(history, member);
    uint32_t givers = history->arrivals.count - need.group;
    if (instance->flow == TRF_FLOW_ALL && givers == instance->count)
        need.meeting = givers == history->rank_count ? TRF_ALL_MEET : TRF_SOME_MEET;
    uint32_t so_far = 0;
    for (const trf_member *member = members; member < members + instance->count; member++) {
        so_far += member->gives;
        if (member->awaited == TRF_NONE || members[member->awaited].side != side)
            continue;
        trf_gauge_order(&history->gauge, members[member->awaited].begin, member->end);
        need.group_size = instance->flow == TRF_FLOW_PREFIX ? TRF_MIN(so_far, givers) : givers;
        need.other = hold_member(history, &members[member->awaited]);
        *need_of(history, member->location, member->end_cookie) = need;
    }
}

static void take_instance(trf_history *history, const trf_instance *instance)
{
    const trf_member *members = trf_members_of(&history->collectives, instance);
    if (instance->state == TRF_INSTANCE_OPEN)
        return;
    bool is_known = instance->flow != TRF_FLOW_NONE;
    for (uint32_t i = 0; i < instance->count; i++)
        is_known &= members[i].end_cookie != NO_COOKIE;
    for (uint32_t i = 0; i < instance->count; i++)
        if (members[i].end_cookie != NO_COOKIE)
            need_of(history, members[i].location, members[i].end_cookie)->kind =
                is_known ? TRF_NEED_NOTHING : TRF_NEED_UNKNOWN;
    for (uint8_t side = 0; is_known && side <= instance->has_sides; side++)
        connect_side(history, instance, side);
}

static void take_instances(trf_history *history)
{
    for (size_t i = 0; i < history->collectives.instances.count; i++)
        take_instance(history, &history->collectives.instances.items[i]);
    history->collectives.instances.count = history->collectives.members.count = 0;
}

/* At points that do not depend on how the events come in batches, and so neither do the results. */
static void catch_up(trf_history *history)
{
    take_pairs(history);
    take_instances(history);
    if (history->communications < history->next_replay)
        return;
    trf_history_replay(history);
    history->next_replay = history->communications + REPLAY_EVENTS +
                           (uint64_t)REPLAY_EVENTS_A_THREAD * history->thread_count;
    history->has_thrashed |=
        history->pager.reloads > FREE_RELOADS + history->communications / EVENTS_A_RELOAD;
}

void trf_history_record(trf_history *history, const trf_event *events, size_t count)
{
    for (const trf_event *event = events; event < events + count; event++) {
        if (TRF_CALLS >> event->kind & 1) {
            record_call(history, event);
        } else if (TRF_MPI_EVENTS >> event->kind & 1) {
            record_communication(history, event);
            if (++history->communications % PAIRING_EVENTS == 0)
                catch_up(history);
        } else if (event->kind == TRF_MARK) {
            trf_activity *activity = &history->activities.of[event->location];
            if (trf_activity_is_on(activity, event->time))
                charge(history, &history->threads[event->location], activity, event->time);
        }
    }
}

void trf_history_end_records(trf_history *history)
{
    take_pairs(history);
    take_instances(history);
    for (uint32_t i = 0; i < history->thread_count; i++) {
        const trf_activity *activity = trf_activity_of(history, i);
        if (activity->phase == TRF_RUNNING && activity->mpi_depth)
            end_call(history, &history->threads[i], activity->time);
    }
    while (trf_matcher_drain(&history->matcher))
        take_pairs(history);
    while (trf_collectives_drain(&history->collectives))
        take_instances(history);
}
