#include "analysis/causal/recorder.h"

#include "transform/clock_repair.h"

enum { OPENING_EVENTS = 128 << 10, OPENING_EVENTS_A_RANK = 64, MAX_WAITING_RECEIVES = 200 << 10 };

/* Less unexplained MPI time than this share of the run is not worth a note. */
static const double notable_share = 0.01;
/* The shares of the run by which clocks may falsify one wait, and all those of a rank. */
static const double max_error_of_one = 0.001, max_error_of_rank = 0.01;

bool trf_recorder_init(trf_recorder *recorder, trf_trace *trace, const trf_observer *observer)
{
    *recorder = (trf_recorder){.trace = trace,
                               .history = trf_history_new(trace),
                               .follower = observer && observer->restart ? observer : NULL,
                               .opening_left = OPENING_EVENTS +
                                               OPENING_EVENTS_A_RANK * trace->defs.ranks.count};
    trf_reread_init(&recorder->again, trace);
    return recorder->history != NULL;
}

static void drop_history(trf_recorder *recorder)
{
    trf_history_free(recorder->history);
    recorder->history = NULL;
}

void trf_recorder_free(trf_recorder *recorder)
{
    drop_history(recorder);
    trf_reread_free(&recorder->again);
    trf_run_free(&recorder->opening);
    trf_forecast_free(&recorder->forecast);
}

static void record_as_timed(trf_recorder *recorder, const trf_event *events, size_t count)
{
    trf_history_record(recorder->history, events, count);
    if (recorder->follower && count)
        recorder->follower->feed(recorder->follower->context, events, count);
}

static void record(trf_recorder *recorder, const trf_event *events, size_t count)
{
    if (!recorder->forecast.of) {
        record_as_timed(recorder, events, count);
        return;
    }
    trf_event corrected[TRF_BATCH / 4];
    for (size_t done = 0, some; done < count; done += some) {
        some = TRF_MIN(count - done, TRF_COUNT_OF(corrected));
        trf_apply_forecast(&recorder->forecast, events + done, some, corrected);
        record_as_timed(recorder, corrected, some);
    }
}

/* Takes over the strand, which may be NULL. */
static void record_anew(trf_recorder *recorder, trf_strand *events, bool by_timing)
{
    trf_history *history = recorder->history = events ? trf_history_new(recorder->trace) : NULL;
    if (history) {
        history->collectives.by_timing |= by_timing;
        if (recorder->follower)
            recorder->follower->restart(recorder->follower->context);
        trf_event batch[TRF_BATCH];
        for (size_t count;
             !trf_failed(history->log) && (count = events->read(events, batch, TRF_BATCH));)
            record(recorder, batch, count);
    }
    trf_close_strand(events);
}

/* How far a rank's waiting may be off. An error moves every wait, not only those that show it. */
static double waiting_error(const trf_recorder *recorder)
{
    const trf_history *history = recorder->history;
    return (double)trf_clock_error(&history->gauge, recorder->forecast.of) * history->most_waits;
}

/* Whether repair could change an answer about a run of this length. */
static bool error_matters(const trf_recorder *recorder, int64_t span)
{
    const trf_history *history = recorder->history;
    double per_rank = (double)history->gauge.total / TRF_MAX(history->rank_count, 1);
    return (double)history->gauge.worst > max_error_of_one * (double)span ||
           fmax(waiting_error(recorder), per_rank) > max_error_of_rank * (double)span;
}

static void end_opening(trf_recorder *recorder, int64_t time)
{
    trf_trace *trace = recorder->trace;
    if (error_matters(recorder, time - trace->start)) {
        drop_history(recorder);
        trf_forecast_clocks(&recorder->forecast, trace, &recorder->opening);
        record_anew(recorder, trf_run_read(&trace->files, &recorder->opening), false);
    }
    trf_run_free(&recorder->opening);
}

/* Returns how many of the events belong to the opening. */
static size_t feed_opening(trf_recorder *recorder, const trf_event *events, size_t count)
{
    size_t taken = 0;
    for (; taken < count && recorder->opening_left; taken++)
        recorder->opening_left -= TRF_MPI_EVENTS >> events[taken].kind & 1;
    trf_run_append(&recorder->trace->files, &recorder->opening, events, taken);
    record(recorder, events, taken);
    if (!recorder->opening_left)
        end_opening(recorder, events[taken - 1].time);
    return taken;
}

/* With clocks far apart, much of the trace has to wait for the rest. Only a full repair sorts it.
 */
static bool needs_new_order(const trf_recorder *recorder, int64_t time)
{
    const trf_history *history = recorder->history;
    return history->waiting_receives > MAX_WAITING_RECEIVES + 2 * (size_t)history->rank_count ||
           trf_collectives_pile_up(&history->collectives) ||
           (history->has_thrashed &&
            (recorder->forecast.of || error_matters(recorder, time - recorder->trace->start)));
}

void trf_recorder_feed(trf_recorder *recorder, const trf_event *events, size_t count)
{
    trf_reread_keep(&recorder->again, events, count);
    size_t taken =
        recorder->history && recorder->opening_left ? feed_opening(recorder, events, count) : 0;
    if (!recorder->history)
        return;
    record(recorder, events + taken, count - taken);
    if (count && needs_new_order(recorder, events[count - 1].time))
        drop_history(recorder);
}

static void note_unexplained(const trf_history *history)
{
    int64_t total = 0;
    uint32_t largest = 0;
    for (uint32_t i = 0; i < history->activities.function_count; i++) {
        total = trf_add_clamped(total, history->unexplained[i]);
        largest = history->unexplained[i] > history->unexplained[largest] ? i : largest;
    }
    double all = (double)(history->end - history->start) * history->participants;
    if ((double)total > notable_share * all)
        trf_note(history->log,
                 "%s of MPI time (%.0f%% of all ranks' time), most of all in %s, has no cause that "
                 "the trace records; it is not counted as waiting",
                 trf_show_time(total).text, 100 * (double)total / all,
                 trf_activity_name(&history->activities, largest));
}

static void note_clock_error(const trf_recorder *recorder)
{
    const trf_history *history = recorder->history;
    uintmax_t count = history->gauge.violations;
    double error = fmin(waiting_error(recorder), (double)(history->end - history->start));
    trf_note(history->log,
             "clocks %sdisagree by up to %s in %ju message%s or collective call%s, so a rank's "
             "waiting may be off by about %s%s",
             recorder->forecast.of ? "still " : "", trf_show_time(history->gauge.worst).text, count,
             trf_plural(count), trf_plural(count), trf_show_time(trf_whole_nanoseconds(error)).text,
             history->cycles ? "" : "; trmerge --sync puts them in order");
}

static void note_limits(const trf_recorder *recorder)
{
    const trf_history *history = recorder->history;
    trf_log *log = history->log;
    if (history->gauge.violations)
        note_clock_error(recorder);
    trf_note_unmatched(&history->matcher, "no wait is known for them");
    if (history->cycles)
        trf_note(log, "calls wait for each other in a cycle, so %ju of the pairings %s left out",
                 (uintmax_t)history->cycles, history->cycles == 1 ? "was" : "were");
    trf_note_lacking_mpi_calls(history->trace);
    note_unexplained(history);
}

static void record_again(trf_recorder *recorder, bool repairs_clocks, bool by_timing)
{
    drop_history(recorder);
    trf_strand *events = trf_reread_events(&recorder->again);
    if (repairs_clocks) {
        trf_forecast_free(&recorder->forecast);
        events = trf_repaired(recorder->trace, events);
    }
    record_anew(recorder, events, by_timing);
    if (recorder->history)
        trf_history_finish(recorder->history);
}

trf_history *trf_recorder_finish(trf_recorder *recorder)
{
    trf_run_free(&recorder->opening);
    trf_history *history = recorder->history;
    if (history)
        trf_history_finish(history);
    bool repairs_clocks = !history || error_matters(recorder, history->end - history->start);
    bool by_timing = history && history->collectives.misjudged;
    if (repairs_clocks || by_timing)
        record_again(recorder, repairs_clocks, by_timing);
    if (!by_timing && recorder->history && recorder->history->collectives.misjudged)
        record_again(recorder, repairs_clocks, true);
    history = recorder->history;
    if (history && recorder->forecast.of)
        trf_note_forecast(&recorder->forecast, recorder->trace, history->end);
    if (history)
        note_limits(recorder);
    return history;
}
