/* The list of waits, and the points at which threads were last in step.
 *
 * Two threads meet when one's wait for the other ends, and all members meet when the last enters a
 * barrier. Both stretches of a wait thus start at one moment, so the cause's is longer by the wait.
 */
#include "analysis/causal/history.h"

/* Past this many pairs all are forgotten, and their next stretches start at an earlier meeting. */
enum { MAX_PAIRS = 1 << 19 };

static void find_common(const trf_meeting *own, const trf_meeting *other, size_t count,
                        trf_thread_point *own_point, trf_thread_point *other_point)
{
    for (size_t i = 0; i < count && own[i].group && own[i].point.slice >= own_point->slice; i++) {
        for (size_t j = 0; j < count; j++) {
            if (other[j].group == own[i].group) {
                *own_point = own[i].point;
                *other_point = other[j].point;
                return;
            }
        }
    }
}

/* Two points, that of the lower location first. NULL when out of memory. */
static trf_thread_point *last_wait_between(trf_history *history, uint32_t a, uint32_t b)
{
    if (history->pairs.count == MAX_PAIRS) {
        trf_index_clear(&history->pair_ids);
        history->pairs.count = 0;
    }
    trf_slot *slot =
        trf_index_claim(history->log, &history->pair_ids, (trf_key){TRF_MIN(a, b), TRF_MAX(a, b)});
    trf_two_points *pair =
        TRF_ITEM_OF_SLOT(history->log, slot, history->pairs, (trf_two_points){0});
    return pair ? pair->of : NULL;
}

void trf_add_wait(trf_history *history, uint32_t waiter, uint32_t slice, const trf_cause *cause)
{
    trf_replay_state *own = &history->threads[waiter].replay;
    const trf_replay_state *other = &history->threads[cause->location].replay;
    trf_thread_point *pair = last_wait_between(history, waiter, cause->location);
    if (!pair)
        return;
    bool own_side = waiter > cause->location;
    trf_thread_point own_from = pair[own_side];
    trf_thread_point other_from = pair[!own_side];
    find_common(own->full, other->full, TRF_FULL_MEETINGS, &own_from, &other_from);
    find_common(own->some, other->some, TRF_PARTIAL_MEETINGS, &own_from, &other_from);
    /* Only clocks that disagree put a meeting after the cause. */
    if (other_from.slice > cause->point.slice || other_from.wait > cause->point.wait)
        other_from = cause->point;
    own->waited += cause->duration;
    own->last_wait = history->waits.count;
    *(trf_wait *)trf_paged_append(&history->waits) = (trf_wait){.waiter = waiter,
                                                                .cause = cause->location,
                                                                .waiter_from = own_from.slice,
                                                                .waiter_to = slice,
                                                                .cause_from = other_from,
                                                                .cause_to = cause->point,
                                                                .cause_time = cause->time,
                                                                .duration = cause->duration,
                                                                .waited = own->waited};
    pair[own_side] = (trf_thread_point){slice, own->last_wait};
    pair[!own_side] = cause->point;
}

static void shorten_slices(trf_history *history, trf_paged *slices, uint32_t first, int64_t wait)
{
    for (uint32_t i = first; wait && i < slices->count; i++) {
        trf_slice *slice = trf_paged_write(slices, i);
        int64_t duration = trf_slice_duration(history, *slice);
        int64_t part = TRF_MIN(duration, wait);
        *slice = trf_make_slice(history, trf_slice_function(*slice), duration - part);
        wait -= part;
    }
}

void trf_count_wait(trf_history *history, int32_t rank, uint32_t function, trf_pattern pattern,
                    int64_t duration)
{
    trf_sum *sum = trf_ledger_at(history->log, &history->wait_states, rank, function, pattern);
    sum->count++;
    sum->time = trf_add_clamped(sum->time, duration);
}

void trf_settle_wait(trf_history *history, uint32_t waiter, const trf_mpi_call *call)
{
    trf_thread *thread = &history->threads[waiter];
    const trf_cause *cause = &thread->replay.cause;
    trf_count_wait(history, thread->rank, call->function, cause->pattern, cause->duration);
    thread->replay.wait_count++;
    history->most_waits = TRF_MAX(history->most_waits, thread->replay.wait_count);
    shorten_slices(history, &thread->slices, call->point.slice, cause->duration);
    trf_add_wait(history, waiter, call->point.slice, cause);
}

void trf_note_meeting(trf_replay_state *state, uint32_t slice)
{
    bool is_full = state->meeting == TRF_ALL_MEET;
    trf_meeting *list = is_full ? state->full : state->some;
    size_t count = is_full ? TRF_FULL_MEETINGS : TRF_PARTIAL_MEETINGS;
    memmove(list + 1, list, (count - 1) * sizeof *list);
    list[0] = (trf_meeting){state->group + 1, {slice, state->last_wait}};
}
