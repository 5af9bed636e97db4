/* One screen on why the run was slow: a verdict, and the largest losses with their causes. */
#include "analysis/causal/results.h"

enum { MAX_FINDINGS = 5 };

/* POP's bound for an acceptable factor; and the shares of the run that are worth a row. */
static const double acceptable = 0.8, least_loss = 0.02, least_loss_if_healthy = 0.05;

typedef struct {
    trf_results *results;
    trf_history *history;
    trf_efficiency efficiency;
    trf_table *verdict, *findings;
    double least_share;
} diagnosis;

/* A loss that has to do with one function. */
typedef struct {
    double total; /* over all ranks */
    double largest;
    int32_t rank; /* that has the largest part */
} loss;

static double share_of(const diagnosis *job, double time_of_all_ranks)
{
    return time_of_all_ranks / job->history->participants / (double)job->efficiency.runtime;
}

/* A rank is named if it has most of the loss, and clearly more than an even part. */
static void add_finding(const diagnosis *job, const char *finding, const loss *lost,
                        uint32_t function, const char *command)
{
    double share = share_of(job, lost->total);
    if (share < job->least_share)
        return;
    bool stands_out = lost->largest > lost->total * fmax(0.5, 1.5 / job->efficiency.ranks);
    trf_table_add_row(
        job->findings,
        (trf_cell[]){
            TRF_TEXT_CELL(finding),
            TRF_INTEGER_CELL(trf_whole_nanoseconds(share * (double)job->efficiency.runtime)),
            TRF_REAL_CELL(share), trf_known_cell(stands_out ? lost->rank : TRF_UNKNOWN),
            TRF_TEXT_CELL(trf_activity_name(&job->history->activities, function)),
            TRF_TEXT_CELL(command)});
}

/* By function. The caller frees it. */
static loss *losses_in(const diagnosis *job, const trf_ledger *ledger)
{
    loss *losses = TRF_NEW(job->history->log, loss, job->history->activities.function_count);
    for (size_t i = 0; losses && i < ledger->sums.count; i++) {
        const trf_sum *sum = &ledger->sums.items[i];
        double part = (double)sum->time + sum->short_term + sum->long_term + sum->closing;
        loss *lost = &losses[sum->function];
        lost->total += part;
        if (part > lost->largest) {
            lost->largest = part;
            lost->rank = sum->rank;
        }
    }
    return losses;
}

static void find_causes_of_waiting(const diagnosis *job)
{
    const trf_activities *activities = &job->history->activities;
    const trf_ledger *costs = trf_root_causes(job->results);
    loss *losses = losses_in(job, costs);
    trf_ledger by_function = trf_ledger_grouped(job->history->log, costs, true);
    for (size_t i = 0; losses && i < by_function.sums.count; i++) {
        const trf_sum *sum = &by_function.sums.items[i];
        unsigned traits = activities->traits[sum->function];
        bool is_at_end = sum->closing > sum->short_term + sum->long_term;
        add_finding(job,
                    sum->function == activities->not_started ? "waiting for a late start"
                    : traits & TRF_IS_TRACER                 ? "waiting for the tracer"
                    : traits & TRF_IS_MPI                    ? "waiting for a slow MPI call"
                    : is_at_end                              ? "idle while others finish"
                                                             : "waiting for computation",
                    &losses[sum->function], sum->function,
                    is_at_end ? "trreport --criticalpath" : "trreport --rootcause");
    }
    trf_ledger_free(&by_function);
    free(losses);
}

static void find_overheads(const diagnosis *job, const loss *losses)
{
    const trf_history *history = job->history;
    for (uint32_t function = 0; function < history->activities.outside; function++) {
        unsigned traits = history->activities.traits[function];
        const loss *lost = &losses[function];
        if (traits & TRF_IS_TRACER)
            add_finding(job, "the tracer's own work", lost, function, "trreport --functionprofile");
        else if ((traits & TRF_IS_MPI) && !(traits & TRF_IS_INIT))
            add_finding(job,
                        (double)history->unexplained[function] > lost->total / 2
                            ? "MPI time without a cause"
                            : "MPI transfer and overhead",
                        lost, function,
                        trf_collective_named(trf_activity_name(&history->activities, function))
                            ? "trreport --collopprofile"
                        : (double)history->unexplained[function] > lost->total / 2
                            ? "trreport --functionprofile"
                            : "trreport --messageprofile");
    }
}

/* Ranks that start late lose that time, whether or not anyone waits for them. */
static void find_late_starts(const diagnosis *job)
{
    const trf_history *history = job->history;
    loss lost = {0};
    uint32_t function = history->activities.not_started;
    for (uint32_t i = 0; i < history->thread_count; i++) {
        if (!history->threads[i].stands_for_rank)
            continue;
        double late = (double)(trf_activity_of(history, i)->start - history->start);
        lost.total += late;
        if (late > lost.largest) {
            lost = (loss){lost.total, late, history->threads[i].rank};
            function = trf_lead_in_function(history, i);
        }
    }
    add_finding(job, "ranks start at different times", &lost, function, "trinfo --locations");
}

static void find_computation(const diagnosis *job, const loss *losses)
{
    const trf_activities *activities = &job->history->activities;
    for (uint32_t function = 0; function <= activities->outside; function++)
        if (!(activities->traits[function] & (TRF_IS_MPI | TRF_IS_TRACER)))
            add_finding(job, "time spent", &losses[function], function,
                        "trreport --functionprofile");
}

static const char *percent(const diagnosis *job, double share)
{
    return trf_table_printf(job->verdict, "%.0f%%", 100 * share);
}

static void say_what_limits(const diagnosis *job)
{
    const trf_efficiency *factors = &job->efficiency;
    trf_table *verdict = job->verdict;
    double worst = fmin(factors->load_balance,
                        factors->doubt ? factors->communication
                                       : fmin(factors->serialisation, factors->transfer));
    if (worst == factors->load_balance)
        trf_table_remark(verdict,
                         "The work is unevenly shared: rank %d computes for %s, the average rank "
                         "for %s.",
                         factors->busiest_rank, trf_show_time(factors->max_computation).text,
                         trf_show_time(trf_whole_nanoseconds(factors->mean_computation)).text);
    else if (factors->doubt)
        trf_table_remark(verdict, "Even the busiest rank computes for only %s of the run.",
                         percent(job, factors->communication));
    else if (worst == factors->serialisation)
        trf_table_remark(verdict,
                         "Ranks take turns to wait for each other: even an ideal network would "
                         "take %s.",
                         trf_show_time(factors->ideal[TRF_HOPEFUL]).text);
    else
        trf_table_remark(verdict,
                         "Communication itself is the limit: an ideal network would take %s.",
                         trf_show_time(factors->ideal[TRF_HOPEFUL]).text);
}

static void judge_efficiency(diagnosis *job)
{
    const trf_efficiency *factors = &job->efficiency;
    trf_table *verdict = job->verdict;
    bool may_be_less =
        factors->ranks_cut_short || trf_throttled_mpi_function(&job->history->trace->defs);
    const char *split = factors->doubt ? trf_table_printf(verdict, "communication %s",
                                                          percent(job, factors->communication))
                                       : trf_table_printf(verdict, "serialisation %s, transfer %s",
                                                          percent(job, factors->serialisation),
                                                          percent(job, factors->transfer));
    trf_table_remark(verdict, "Parallel efficiency is %s (load balance %s, %s).",
                     percent(job, factors->parallel), percent(job, factors->load_balance), split);
    if (factors->parallel < acceptable) {
        say_what_limits(job);
    } else if (!may_be_less) {
        trf_table_remark(verdict, "The run is healthy: ranks compute for most of their time.");
        job->least_share = least_loss_if_healthy;
    }
}

static void say_where_ranks_wait(const diagnosis *job)
{
    const trf_history *history = job->history;
    trf_ledger waits = trf_ledger_grouped(history->log, &history->wait_states, true);
    const trf_sum *largest = NULL;
    double total = 0;
    for (const trf_sum *sum = waits.sums.items; sum && sum < waits.sums.items + waits.sums.count;
         sum++) {
        total += (double)sum->time;
        largest = !largest || sum->time > largest->time ? sum : largest;
    }
    if (largest && share_of(job, total) >= job->least_share)
        trf_table_remark(job->verdict, "Ranks wait for %s of their time, most of all in %s (%s).",
                         percent(job, share_of(job, total)),
                         trf_activity_name(&history->activities, largest->function),
                         trf_pattern_name(largest->pattern));
    trf_ledger_free(&waits);
}

static void diagnose_parallel_run(diagnosis *job, const loss *activity)
{
    const trf_efficiency *factors = &job->efficiency;
    if (isnan(factors->parallel))
        trf_table_remark(job->verdict, "Its efficiency cannot be judged: %s.",
                         trf_explain_doubt(job->verdict, job->history, factors));
    else
        judge_efficiency(job);
    if (factors->ranks_cut_short)
        trf_table_remark(job->verdict,
                         "The trace ends before the run did; trcheck shows where each rank was.");
    say_where_ranks_wait(job);
    if (job->history->participants > factors->ranks)
        trf_table_remark(job->verdict,
                         "%u threads call MPI. Losses count them all, also any that only listen.",
                         job->history->participants);
    find_causes_of_waiting(job);
    find_overheads(job, activity);
    find_late_starts(job);
}

static void diagnose(diagnosis *job)
{
    const trf_efficiency *factors = &job->efficiency;
    if (!factors->runtime) {
        trf_table_remark(job->verdict, "No time passes on any host thread of this trace.");
        return;
    }
    trf_table_remark(job->verdict, "%u rank%s ran for %s.", factors->ranks,
                     trf_plural(factors->ranks), trf_show_time(factors->runtime).text);
    loss *activity = losses_in(job, trf_activity_totals(job->results));
    if (!activity)
        return;
    bool is_parallel = factors->ranks > 1 && job->history->has_mpi;
    if (is_parallel) {
        diagnose_parallel_run(job, activity);
    } else {
        trf_table_remark(job->verdict, "%s, so there is no waiting between ranks to explain.",
                         job->history->has_mpi ? "The trace holds no other rank"
                                               : "No MPI communication was recorded");
        find_computation(job, activity);
        find_overheads(job, activity);
    }
    job->findings->title = is_parallel ? "Largest losses, as time of the average rank"
                                       : "Where the time went, on the main thread";
    free(activity);
}

void trf_add_diagnosis(trf_results *results, trf_report *report)
{
    static const trf_column columns[] = {{"finding", TRF_COLUMN_TEXT},
                                         {"loss_s", TRF_COLUMN_TIME},
                                         {"share", TRF_COLUMN_SHARE},
                                         {"rank", TRF_COLUMN_ID},
                                         {"function", TRF_COLUMN_TEXT},
                                         {"command", TRF_COLUMN_TEXT},
                                         {0}};
    diagnosis job = {.results = results,
                     .history = results->history,
                     .efficiency = trf_efficiency_of(results->history),
                     .least_share = least_loss};
    job.verdict = trf_report_add_table(report, "verdict", NULL, NULL);
    job.findings = trf_report_add_table(report, "diagnosis", "Largest losses", columns);
    if (!job.verdict || !job.findings)
        return;
    job.verdict->for_people_only = true;
    diagnose(&job);
    trf_table_sort(job.findings, 1);
    job.findings->cells.count =
        TRF_MIN(job.findings->cells.count, MAX_FINDINGS * job.findings->column_count);
}
