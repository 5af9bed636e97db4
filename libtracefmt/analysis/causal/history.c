#include "analysis/causal/history.h"

enum { ARRAYS_A_THREAD = 3 };

void trf_history_free(trf_history *history)
{
    if (!history)
        return;
    for (uint32_t i = 0; history->threads && i < history->thread_count; i++) {
        trf_paged_free(&history->threads[i].slices);
        trf_paged_free(&history->threads[i].calls);
        trf_paged_free(&history->threads[i].needs);
    }
    trf_paged_free(&history->arrivals);
    trf_paged_free(&history->waits);
    trf_pager_free(&history->pager);
    trf_activities_free(&history->activities);
    trf_matcher_free(&history->matcher);
    trf_collectives_free(&history->collectives);
    trf_index_free(&history->send_requests);
    trf_index_free(&history->pair_ids);
    trf_ledger_free(&history->wait_states);
    free(history->threads);
    free(history->long_slices.items);
    free(history->stack);
    free(history->pairs.items);
    free(history->unexplained);
    free(history);
}

static void make_arrays(trf_history *history)
{
    const trf_definitions *defs = &history->trace->defs;
    trf_pager *pager = &history->pager;
    for (uint32_t i = 0; i < history->thread_count; i++) {
        trf_thread *thread = &history->threads[i];
        thread->rank = trf_rank_of(defs, i);
        thread->slices = trf_paged_new(pager, sizeof(trf_slice));
        thread->slices.count = thread->first_slice = 1; /* 0 stands for the lead-in */
        thread->calls = trf_paged_new(pager, sizeof(trf_mpi_call));
        thread->needs = trf_paged_new(pager, sizeof(trf_need));
        history->rank_count += trf_main_location(defs, thread->rank) == i;
    }
    history->arrivals = trf_paged_new(pager, sizeof(trf_arrival));
    history->waits = trf_paged_new(pager, sizeof(trf_wait));
    history->waits.count = 1;
}

trf_history *trf_history_new(trf_trace *trace)
{
    trf_log *log = &trace->log;
    trf_history *history = TRF_NEW(log, trf_history, 1);
    if (!history)
        return NULL;
    size_t count = trace->defs.locations.count;
    *history = (trf_history){.trace = trace,
                             .log = log,
                             .threads = TRF_NEW(log, trf_thread, count),
                             .thread_count = (uint32_t)count,
                             .stack = TRF_NEW(log, uint32_t, count),
                             .last_thread = TRF_NONE};
    if (trf_activities_init(&history->activities, trace))
        history->unexplained = TRF_NEW(log, int64_t, history->activities.function_count);
    if (!trf_pager_init(&history->pager, &trace->files, ARRAYS_A_THREAD * count) ||
        !trf_matcher_init(&history->matcher, trace) ||
        !trf_collectives_init(&history->collectives, trace) ||
        !trf_index_spread(log, &history->send_requests) || trf_failed(log)) {
        trf_history_free(history);
        return NULL;
    }
    make_arrays(history);
    return history;
}

static bool uses_mpi(const trf_history *history, uint32_t location)
{
    const trf_activity *activity = trf_activity_of(history, location);
    return history->threads[location].calls.count || activity->has_called_init ||
           activity->phase == TRF_FINALIZED;
}

/* The threads that use MPI take part, and the first thread with events of a rank that has none. Of
 * each rank's, the one that computes most stands for it. */
static void choose_threads(trf_history *history)
{
    const trf_definitions *defs = &history->trace->defs;
    trf_thread *threads = history->threads;
    uint32_t *chosen = TRF_NEW(history->log, uint32_t, defs->ranks.count); /* plus 1 */
    for (uint32_t i = 0; chosen && i < history->thread_count; i++) {
        uint32_t *best = &chosen[threads[i].rank];
        threads[i].takes_part = uses_mpi(history, i);
        if (threads[i].takes_part &&
            (!*best || threads[i].computation > threads[*best - 1].computation))
            *best = i + 1;
    }
    for (uint32_t i = 0; chosen && i < history->thread_count; i++) {
        uint32_t *best = &chosen[threads[i].rank];
        uint32_t first = trf_main_location(defs, threads[i].rank);
        if (!*best && trf_activity_of(history, i)->phase == TRF_RUNNING)
            *best = (trf_activity_of(history, first)->phase == TRF_RUNNING ? first : i) + 1;
        if (*best)
            threads[*best - 1].takes_part = threads[*best - 1].stands_for_rank = true;
    }
    free(chosen);
}

static void find_window(trf_history *history)
{
    for (uint32_t i = 0; i < history->thread_count; i++) {
        if (!history->threads[i].takes_part)
            continue;
        const trf_activity *activity = trf_activity_of(history, i);
        bool is_first = !history->participants++;
        if (is_first || activity->start < history->start)
            history->start = activity->start;
        if (is_first || activity->time > history->end) {
            history->end = activity->time;
            history->last_thread = i;
        }
    }
}

/* A thread that is done idles until the last is. Where its record merely stops, nothing is known.
 */
static void add_closing_waits(trf_history *history)
{
    const trf_thread *last = &history->threads[history->last_thread];
    trf_cause cause = {.location = history->last_thread,
                       .point = {last->slices.count, last->replay.last_wait},
                       .time = history->end};
    for (uint32_t i = 0; i < history->thread_count; i++) {
        const trf_thread *thread = &history->threads[i];
        const trf_activity *activity = trf_activity_of(history, i);
        cause.duration = history->end - activity->time;
        if (!thread->takes_part || !cause.duration)
            continue;
        if (activity->phase == TRF_FINALIZED && thread->finalize_leave > activity->time)
            trf_count_wait(history, thread->rank, activity->mpi_function, TRF_WAIT_FINALIZE,
                           TRF_MIN(history->end, thread->finalize_leave) - activity->time);
        if (thread->stands_for_rank && !trf_is_cut_short(history, i))
            trf_add_wait(history, i, thread->slices.count, &cause);
    }
}

bool trf_is_cut_short(const trf_history *history, uint32_t location)
{
    const trf_activity *activity = trf_activity_of(history, location);
    return activity->phase == TRF_RUNNING && (activity->has_called_init || activity->mpi_depth ||
                                              trf_log_status(history->log) == TRF_DAMAGED);
}

void trf_history_finish(trf_history *history)
{
    trf_history_end_records(history);
    history->is_complete = true;
    trf_history_replay(history);
    choose_threads(history);
    find_window(history);
    history->first_closing_wait = history->waits.count;
    if (history->participants)
        add_closing_waits(history);
}
