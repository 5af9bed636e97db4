/* Replays the calls in causal order. A thread that needs another's call puts that thread on a stack
 * and advances it that far, so the work is linear and a cycle shows as a thread met twice. */
#include "analysis/causal/history.h"

typedef enum {
    MET,
    BLOCKED, /* by the call in `blocker` */
    STALLED  /* until more of the trace has been read */
} outcome;

static trf_paged *calls_of(trf_history *history, trf_reference call)
{
    return &history->threads[call.location].calls;
}

static bool has_arrived(const trf_history *history, trf_reference call)
{
    return call.index < history->threads[call.location].replay.arrived;
}

static inline void put_off(int64_t *until, const int64_t *ideal)
{
    for (int clock = 0; clock < TRF_CLOCKS; clock++)
        until[clock] = TRF_MAX(until[clock], ideal[clock]);
}

/* A call is charged its longest wait, and for a late receiver only if it has no other. */
static inline void consider_wait(trf_history *history, trf_replay_state *state,
                                 const trf_mpi_call *call, const trf_need *need,
                                 const trf_mpi_call *other)
{
    int64_t duration = TRF_MIN(other->enter, call->leave) - call->enter;
    unsigned exempt = TRF_IS_TEST | (need->pattern == TRF_LATE_RECEIVER ? TRF_IS_SENDRECV : 0);
    if (duration <= 0 || (history->activities.traits[call->function] & exempt))
        return;
    bool is_weak = need->pattern == TRF_LATE_RECEIVER;
    bool was_weak = state->cause.pattern == TRF_LATE_RECEIVER;
    if (!state->cause.duration ||
        (is_weak == was_weak ? duration > state->cause.duration : was_weak))
        state->cause =
            (trf_cause){need->pattern, duration, need->other.location, other->point, other->enter};
}

static inline outcome meet_call(trf_history *history, trf_replay_state *state,
                                const trf_mpi_call *call, const trf_need *need,
                                trf_reference *blocker)
{
    const trf_mpi_call *other = trf_paged_read(calls_of(history, need->other), need->other.index);
    /* A send that ended before its receive was posted did not need it, whatever its size. */
    bool is_free = need->pattern == TRF_LATE_RECEIVER &&
                   (other->enter >= call->leave || (need->is_eager && other->enter <= call->enter));
    if (!is_free) {
        *blocker = need->other;
        if (!has_arrived(history, need->other))
            return BLOCKED;
        if (!need->is_eager)
            put_off(state->until, other->ideal);
        consider_wait(history, state, call, need, other);
    }
    trf_paged_release(calls_of(history, need->other), need->other.index);
    return MET;
}

static outcome meet_group(trf_history *history, trf_replay_state *state, const trf_need *need,
                          trf_reference *blocker)
{
    trf_paged *arrivals = &history->arrivals;
    uint32_t seen = ((const trf_arrival *)trf_paged_read(arrivals, need->group))->arrived;
    for (; seen < need->group_size; seen++) {
        trf_arrival *next = trf_paged_write(arrivals, need->group + seen);
        *blocker = next->call;
        if (!has_arrived(history, next->call))
            return BLOCKED;
        const trf_mpi_call *call = trf_paged_read(calls_of(history, next->call), next->call.index);
        memcpy(next->ideal, call->ideal, sizeof next->ideal);
        if (seen)
            put_off(next->ideal,
                    ((const trf_arrival *)trf_paged_read(arrivals, need->group + seen - 1))->ideal);
        trf_paged_release(calls_of(history, next->call), next->call.index);
        ((trf_arrival *)trf_paged_write(arrivals, need->group))->arrived = seen + 1;
    }
    const trf_arrival *last = trf_paged_read(arrivals, need->group + need->group_size - 1);
    put_off(state->until, last->ideal);
    return MET;
}

static inline outcome meet_need(trf_history *history, trf_thread *thread, const trf_mpi_call *call,
                                trf_reference *blocker)
{
    trf_replay_state *state = &thread->replay;
    const trf_need *own = trf_paged_read(&thread->needs, state->need);
    if (own->is_deferred)
        return MET;
    uint32_t start = own->kind == TRF_NEED_AS_START ? own->other.index : TRF_NONE;
    const trf_need need =
        start == TRF_NONE ? *own : *(const trf_need *)trf_paged_read(&thread->needs, start);
    if (need.kind == TRF_NEED_UNMATCHED && !history->is_complete)
        return STALLED;
    if (need.kind == TRF_NEED_GROUP && meet_group(history, state, &need, blocker) == BLOCKED)
        return BLOCKED;
    if (need.kind == TRF_NEED_CALL || need.kind == TRF_NEED_GROUP) {
        if (meet_call(history, state, call, &need, blocker) == BLOCKED)
            return BLOCKED;
        state->meeting = need.meeting;
        state->group = need.group;
    } else if (need.kind != TRF_NEED_NOTHING && !need.is_eager) {
        state->is_unexplained = true;
    }
    if (start != TRF_NONE)
        trf_paged_release(&thread->needs, start);
    return MET;
}

static inline void arrive(trf_replay_state *state, trf_mpi_call *call, trf_mpi_call *stored)
{
    for (int clock = 0; clock < TRF_CLOCKS; clock++)
        state->until[clock] = stored->ideal[clock] = call->ideal[clock] =
            trf_add_clamped(call->ideal[clock], state->lag[clock]);
    stored->point.wait = state->last_wait;
    state->cause.duration = 0;
    state->is_unexplained = false;
    state->meeting = TRF_NO_MEETING;
    state->arrived++;
}

static inline void depart(trf_history *history, uint32_t location, const trf_mpi_call *call)
{
    trf_thread *thread = &history->threads[location];
    trf_replay_state *state = &thread->replay;
    if (state->is_unexplained) {
        int64_t duration = call->leave - call->enter;
        int64_t *sum = &history->unexplained[call->function];
        *sum = trf_add_clamped(*sum, duration - state->cause.duration);
        state->until[TRF_WARY] =
            TRF_MAX(state->until[TRF_WARY], trf_add_clamped(call->ideal[TRF_WARY], duration));
    }
    for (int clock = 0; clock < TRF_CLOCKS; clock++)
        state->lag[clock] =
            trf_add_clamped(state->lag[clock], state->until[clock] - call->ideal[clock]);
    if (state->cause.duration)
        trf_settle_wait(history, location, call);
    if (state->meeting)
        trf_note_meeting(state, call->point.slice);
    trf_paged_release(&thread->calls, state->done++);
}

static void pass_need(trf_thread *thread)
{
    trf_paged_release(&thread->needs, thread->replay.need++);
}

/* Until the thread has arrived at its goal. */
static outcome advance(trf_history *history, uint32_t location, trf_reference *blocker)
{
    trf_thread *thread = &history->threads[location];
    trf_replay_state *state = &thread->replay;
    while (state->done < thread->calls.count) {
        trf_mpi_call *stored = trf_paged_write(&thread->calls, state->done);
        trf_mpi_call call =
            *stored; /* before `arrive` writes parts of it, which would stall this */
        if (state->arrived == state->done)
            arrive(state, &call, stored);
        if (state->done >= state->goal)
            return MET;
        if (thread->call_is_kept && state->arrived == thread->calls.count)
            return STALLED;
        for (; state->need < call.needs_end; pass_need(thread)) {
            outcome result = meet_need(history, thread, &call, blocker);
            if (result != MET)
                return result;
        }
        depart(history, location, &call);
    }
    return MET;
}

static void push(trf_history *history, size_t *depth, trf_reference goal)
{
    trf_replay_state *state = &history->threads[goal.location].replay;
    state->goal = goal.index;
    state->is_on_stack = true;
    history->stack[(*depth)++] = goal.location;
}

static void replay_from(trf_history *history, uint32_t first)
{
    size_t depth = 0;
    push(history, &depth, (trf_reference){first, TRF_NONE});
    for (bool stalled = false; depth;) {
        uint32_t location = history->stack[depth - 1];
        trf_thread *thread = &history->threads[location];
        trf_reference blocker = {0};
        outcome result =
            stalled || trf_failed(history->log) ? STALLED : advance(history, location, &blocker);
        const trf_replay_state *other = &history->threads[blocker.location].replay;
        if (result == BLOCKED && other->is_on_stack) {
            history->cycles++;
            thread->replay.is_unexplained = true;
            pass_need(thread);
        } else if (result == BLOCKED && other->stalled_in != history->round) {
            push(history, &depth, blocker);
        } else {
            stalled = result != MET;
            if (stalled)
                thread->replay.stalled_in = history->round;
            thread->replay.is_on_stack = false;
            depth--;
        }
    }
}

void trf_history_replay(trf_history *history)
{
    history->round++;
    for (uint32_t i = 0; i < history->thread_count; i++)
        if (history->threads[i].replay.stalled_in != history->round)
            replay_from(history, i);
}
