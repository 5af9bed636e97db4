#include "analysis/causal/diagnosis.h"

enum { LOSS_COLUMN = 1 };

const char *trf_percent(const trf_diagnosis *job, double share)
{
    long tenths = lround(1000 * fmin(share, 1e6));
    return tenths && tenths < 10 ? trf_table_printf(job->verdict, "0.%ld%%", tenths)
                                 : trf_table_printf(job->verdict, "%.0f%%", 100 * share);
}

const char *trf_duration(const trf_diagnosis *job, double nanoseconds)
{
    return trf_table_printf(job->verdict, "%s",
                            trf_show_time(trf_whole_nanoseconds(nanoseconds)).text);
}

const char *trf_rank_list(const trf_diagnosis *job, trf_ranges *ranks)
{
    trf_join_ranges(ranks);
    const char *text = trf_show_ranges(job->history->log, &job->verdict->arena, ranks);
    free(ranks->items);
    return text;
}

/* The busy ranks are those nearer to the busiest than to the mean. */
static void say_who_is_busy(trf_diagnosis *job)
{
    const trf_history *history = job->history;
    const trf_efficiency *factors = &job->efficiency;
    double bound = (factors->mean_computation + (double)factors->max_computation) / 2;
    trf_ranges busy = {0};
    double total = 0;
    for (const trf_thread *thread = history->threads;
         thread < history->threads + history->thread_count; thread++)
        if (thread->stands_for_rank && (double)thread->computation > bound &&
            TRF_PUSH(history->log, busy, (trf_range){thread->rank, thread->rank}))
            total += (double)thread->computation;
    size_t count = busy.count;
    const char *ranks = trf_rank_list(job, &busy);
    if (!count || count == factors->ranks)
        return;
    double rest =
        (factors->mean_computation * factors->ranks - total) / (double)(factors->ranks - count);
    trf_table_remark(job->verdict,
                     "The work is unevenly shared: %s %s compute%s for %s, the rest for %s.",
                     count == 1 ? "rank" : "ranks", ranks, count == 1 ? "s" : "",
                     trf_duration(job, total / (double)count), trf_duration(job, rest));
    job->is_uneven = true;
    job->to_advise_on = TRF_LOST_TO_WORK;
}

/* Names the factor that costs most time, unless that only reflects start-up or the tracer. */
static void say_what_limits(trf_diagnosis *job)
{
    const trf_efficiency *factors = &job->efficiency;
    trf_table *verdict = job->verdict;
    double most = (double)factors->max_computation;
    double ideal = factors->doubt ? most : (double)factors->ideal[TRF_HOPEFUL];
    double in_transfer = (double)factors->runtime - ideal;
    trf_culprit culprit = job->to_advise_on;
    if (culprit == TRF_LOST_TO_START || culprit == TRF_LOST_TO_TRACER)
        trf_table_remark(verdict, "%s costs %s of the run, more than anything else.",
                         culprit == TRF_LOST_TO_START ? "Start-up" : "The tracer",
                         trf_percent(job, trf_share_of_run(job, job->lost_to[culprit])));
    else if (most - factors->mean_computation >= fmax(ideal - most, in_transfer))
        say_who_is_busy(job);
    else if (factors->doubt)
        trf_table_remark(verdict, "Even the busiest rank computes for only %s.",
                         trf_duration(job, most));
    else if (ideal - most > in_transfer)
        trf_table_remark(verdict,
                         "Ranks take turns to work: even on an ideal network it would take %s.",
                         trf_duration(job, ideal));
    else
        trf_table_remark(verdict, "Communication costs most: on an ideal network it would take %s.",
                         trf_duration(job, ideal));
}

static void judge_efficiency(trf_diagnosis *job)
{
    const trf_efficiency *factors = &job->efficiency;
    trf_table *verdict = job->verdict;
    bool may_be_less = factors->ranks_cut_short || trf_lacks_mpi_calls(&job->history->trace->defs);
    const char *split = factors->doubt ? trf_table_printf(verdict, "communication %s",
                                                          trf_percent(job, factors->communication))
                                       : trf_table_printf(verdict, "serialisation %s, transfer %s",
                                                          trf_percent(job, factors->serialisation),
                                                          trf_percent(job, factors->transfer));
    trf_table_remark(verdict, "Parallel efficiency is %s (load balance %s, %s).",
                     trf_percent(job, factors->parallel), trf_percent(job, factors->load_balance),
                     split);
    if (factors->parallel < TRF_ACCEPTABLE) {
        say_what_limits(job);
        job->needs_advice = true;
    } else if (!may_be_less) {
        trf_table_remark(verdict, "%s: perfect balance and free communication would save %s.",
                         trf_devices_idle_much(job) ? "MPI is not the limit" : "The run is healthy",
                         trf_percent(job, 1 - factors->parallel));
    }
}

static void say_where_ranks_wait(const trf_diagnosis *job)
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
    if (largest && trf_share_of_run(job, total) >= TRF_NOTABLE)
        trf_table_remark(job->verdict, "Ranks wait for %s of their time, most of all in %s (%s).",
                         trf_percent(job, trf_share_of_run(job, total)),
                         trf_activity_name(&history->activities, largest->function),
                         trf_pattern_name(largest->pattern));
    trf_ledger_free(&waits);
}

static void say_what_threads_count(const trf_diagnosis *job)
{
    const trf_history *history = job->history;
    uint32_t others = 0;
    for (uint32_t i = 0; i < history->thread_count; i++)
        others +=
            !history->threads[i].takes_part &&
            (double)history->threads[i].computation > TRF_NOTABLE * (double)job->efficiency.runtime;
    if (history->participants > job->efficiency.ranks)
        trf_table_remark(job->verdict,
                         "%u threads call MPI. Losses count them all, also any that only listen.",
                         history->participants);
    if (others)
        trf_table_remark(
            job->verdict,
            "This leaves out %u other thread%s; see trreport --loadbalance --by thread.", others,
            trf_plural(others));
}

static void diagnose_parallel_run(trf_diagnosis *job)
{
    const trf_efficiency *factors = &job->efficiency;
    trf_find_losses(job);
    if (isnan(factors->parallel))
        trf_table_remark(job->verdict, "Its efficiency cannot be judged: %s.",
                         trf_explain_doubt(job->verdict, job->history, factors));
    else
        judge_efficiency(job);
    if (factors->ranks_cut_short)
        trf_table_remark(
            job->verdict,
            "The trace lacks part of the run; trcheck shows where each rank was last.");
    say_where_ranks_wait(job);
    job->findings->title = isnan(factors->parallel)
                               ? "Losses that the trace still shows, as time of the average rank"
                               : "Largest losses, as time of the average rank";
    trf_list_losses(job);
}

static void diagnose_hosts(trf_diagnosis *job)
{
    const trf_efficiency *factors = &job->efficiency;
    trf_table_remark(job->verdict, "%u rank%s ran for %s.", factors->ranks,
                     trf_plural(factors->ranks), trf_show_time(factors->runtime).text);
    job->is_parallel = factors->ranks > 1 && job->history->has_mpi;
    if (job->is_parallel) {
        diagnose_parallel_run(job);
    } else {
        trf_table_remark(job->verdict, "%s, so there is no waiting between ranks to explain.",
                         job->history->has_mpi ? "The trace holds no other rank"
                                               : "No MPI communication was recorded");
        job->findings->title =
            factors->ranks > 1 ? "Where the time of the average rank went" : "Where the time went";
        trf_list_activity(job);
    }
    say_what_threads_count(job);
}

static void diagnose(trf_diagnosis *job)
{
    bool has_hosts = job->efficiency.runtime && !job->history->trace->untimed;
    if (has_hosts) {
        diagnose_hosts(job);
    } else if (job->devices) {
        job->efficiency.runtime = 0;
        trf_table_remark(job->verdict, "The trace has no timeline of a host.");
        job->findings->title = "Where the time of the devices went";
        trf_list_device_work(job);
    } else {
        trf_table_remark(job->verdict, "No time passes on any host thread of this trace.");
    }
    if (job->devices)
        trf_judge_devices(job);
}

void trf_add_diagnosis(trf_results *results, const trf_devices *devices, trf_report *report)
{
    static const trf_column columns[] = {{"finding", TRF_COLUMN_TEXT},
                                         {"loss_s", TRF_COLUMN_TIME},
                                         {"share", TRF_COLUMN_SHARE},
                                         {"rank", TRF_COLUMN_ID},
                                         {"function", TRF_COLUMN_TEXT},
                                         {"command", TRF_COLUMN_TEXT},
                                         {0}};
    trf_diagnosis job = {.results = results,
                         .history = results->history,
                         .devices = devices && devices->sums.list.count ? devices : NULL,
                         .efficiency = trf_efficiency_of(results->history)};
    job.verdict = trf_report_add_table(report, "verdict", NULL, NULL);
    job.findings = trf_report_add_table(report, "diagnosis", "Largest losses", columns);
    if (trf_failed(&report->trace->log))
        return;
    job.verdict->for_people_only = true;
    diagnose(&job);
    trf_ledger_free(&job.losses);
    trf_table_sort(job.findings, LOSS_COLUMN);
    job.findings->cells.count =
        TRF_MIN(job.findings->cells.count, TRF_MAX_FINDINGS * job.findings->column_count);
}
