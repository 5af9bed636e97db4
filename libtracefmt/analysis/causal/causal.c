/* The reports that reason about cause. They share one history of the run. */
#include "analysis/causal/results.h"
#include "pipeline/reread.h"
#include "transform/clock_repair.h"

enum { BY_RANK, BY_FUNCTION, BY_STEP };

/* Less unexplained MPI time than this share of the run is not worth a note. */
static const double notable_share = 0.01;

typedef struct {
    trf_trace *trace;
    trf_reread again;
    trf_results results;
    bool is_settled;
} causal;

extern const trf_report_type trf_efficiency_report, trf_wait_states_report,
    trf_critical_path_report, trf_critical_steps_report, trf_root_cause_report;

static void destroy(void *state)
{
    causal *job = state;
    trf_history_free(job->results.history);
    trf_ledger_free(&job->results.costs);
    trf_ledger_free(&job->results.activity);
    trf_reread_free(&job->again);
    free(job);
}

static void *create(trf_trace *trace, const trf_request *requests, size_t count)
{
    (void)requests, (void)count;
    causal *job = TRF_NEW(&trace->log, causal, 1);
    if (!job)
        return NULL;
    *job = (causal){.trace = trace, .results.history = trf_history_new(trace)};
    trf_reread_init(&job->again, trace);
    if (job->results.history)
        return job;
    destroy(job);
    return NULL;
}

static void feed(void *state, const trf_event *events, size_t count)
{
    causal *job = state;
    trf_reread_keep(&job->again, events, count);
    trf_history_record(job->results.history, events, count);
}

/* Replaces the history with a new one. False on failure. */
static bool record_again(causal *job, bool repairs_clocks, bool by_timing)
{
    trf_history_free(job->results.history);
    job->results.history = NULL;
    trf_strand *events = trf_reread_events(&job->again);
    if (repairs_clocks)
        events = trf_repaired(job->trace, events);
    trf_history *history = job->results.history = events ? trf_history_new(job->trace) : NULL;
    if (history) {
        history->collectives.by_timing = by_timing;
        trf_event batch[TRF_BATCH];
        for (size_t count;
             !trf_failed(history->log) && (count = events->read(events, batch, TRF_BATCH));)
            trf_history_record(history, batch, count);
        trf_history_finish(history);
    }
    trf_close_strand(events);
    return history != NULL;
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

static void note_limits(const trf_history *history)
{
    trf_log *log = history->log;
    if (history->gauge.violations)
        trf_note(log,
                 "clocks disagree by up to %s in %ju message%s or collective call%s, and %ju "
                 "wait%s cut off at the end of the call",
                 trf_show_time(history->gauge.worst).text, (uintmax_t)history->gauge.violations,
                 trf_plural(history->gauge.violations), trf_plural(history->gauge.violations),
                 (uintmax_t)history->cut_waits, history->cut_waits == 1 ? " was" : "s were");
    trf_note_unmatched(&history->matcher, "no wait is known for them");
    if (history->cycles)
        trf_note(log, "calls wait for each other in a cycle, so %ju of the pairings %s left out",
                 (uintmax_t)history->cycles, history->cycles == 1 ? "was" : "were");
    trf_note_throttled_mpi(history->trace);
    note_unexplained(history);
}

static void settle(causal *job)
{
    job->is_settled = true;
    trf_history *history = job->results.history;
    trf_history_finish(history);
    bool repairs_clocks = trf_clock_error_matters(&history->gauge, history->end - history->start,
                                                  history->rank_count);
    bool by_timing = history->collectives.misjudged;
    if ((!repairs_clocks && !by_timing) || record_again(job, repairs_clocks, by_timing))
        note_limits(job->results.history);
}

static void finish(void *state, const trf_request *request, trf_report *report)
{
    causal *job = state;
    if (!job->is_settled)
        settle(job);
    if (trf_failed(&job->trace->log))
        return;
    const trf_report_type *type = request->type;
    bool by_function = request->grouping == BY_FUNCTION;
    if (type == &trf_efficiency_report)
        trf_add_efficiency(&job->results, report);
    else if (type == &trf_wait_states_report)
        trf_add_wait_states(&job->results, report, by_function);
    else if (type == &trf_critical_steps_report || request->grouping == BY_STEP)
        trf_add_critical_steps(&job->results, report);
    else if (type == &trf_critical_path_report)
        trf_add_critical_path(&job->results, report, by_function);
    else if (type == &trf_root_cause_report)
        trf_add_root_causes(&job->results, report, by_function);
    else
        trf_add_diagnosis(&job->results, report);
}

static const trf_analysis analysis = {
    .needs = {TRF_CALLS | TRF_COMMUNICATION | TRF_KIND_BIT(TRF_MARK), TRF_ORDER_TIME},
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
};

static const char *const groupings[] = {[BY_RANK] = "rank", [BY_FUNCTION] = "function", NULL};

const trf_report_type trf_diagnosis_report = {
    .about = {"diagnosis", "Why the run was slow, on one screen (the default)"},
    .analysis = &analysis,
};

const trf_report_type trf_efficiency_report = {
    .about = {"efficiency", "Load balance, serialisation and transfer: the POP factors"},
    .analysis = &analysis,
};

const trf_report_type trf_wait_states_report = {
    .about = {"waitstates", "Who waited in which MPI call, and for what"},
    .analysis = &analysis,
    .groupings = groupings,
};

const trf_report_type trf_critical_path_report = {
    .about = {"criticalpath", "The chain of work that set the length of the run"},
    .analysis = &analysis,
    .groupings =
        (const char *const[]){
            [BY_RANK] = "rank", [BY_FUNCTION] = "function", [BY_STEP] = "step", NULL},
};

const trf_report_type trf_critical_steps_report = {
    .about = {"criticalsteps", NULL},
    .analysis = &analysis,
};

const trf_report_type trf_root_cause_report = {
    .about = {"rootcause", "Whose work caused the waiting"},
    .analysis = &analysis,
    .groupings = groupings,
};
