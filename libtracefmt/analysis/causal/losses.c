#include "analysis/causal/diagnosis.h"

/* The shares of a loss that one rank must have to be named, and half of the ranks or fewer. */
static const double most = 0.5, bulk = 0.75;
/* The share of the run that a named rank may seem to cause, and not cause, without a remark. */
static const double max_overstated = 0.05;

typedef struct {
    const char *name, *command;
    const char *advice, *advice_end; /* the function goes between them, if there is an end */
} finding;

static double size_of(const trf_sum *sum)
{
    return (double)sum->time + sum->short_term + sum->long_term + sum->closing;
}

static trf_culprit culprit_of(const trf_history *history, uint32_t function)
{
    unsigned traits = history->activities.traits[function];
    if (function == history->activities.not_started || (traits & TRF_IS_INIT))
        return TRF_LOST_TO_START;
    return traits & TRF_IS_TRACER ? TRF_LOST_TO_TRACER
           : traits & TRF_IS_MPI  ? TRF_LOST_TO_MPI
                                  : TRF_LOST_TO_WORK;
}

static void add_own_loss(trf_diagnosis *job, int32_t rank, uint32_t function, int64_t time)
{
    trf_sum *sum = trf_ledger_at(job->history->log, &job->losses, rank, function, 0);
    sum->time = trf_add_clamped(sum->time, time);
}

void trf_find_losses(trf_diagnosis *job)
{
    const trf_history *history = job->history;
    /* Where calls are missing, what seems to be work or a late start may be waiting. */
    bool sees_calls = job->efficiency.doubt != TRF_HIDDEN_MPI;
    if (sees_calls)
        job->losses = trf_ledger_grouped(history->log, trf_root_causes(job->results), false);
    const trf_ledger *activity = trf_activity_totals(job->results);
    for (size_t i = 0; i < activity->sums.count; i++) {
        const trf_sum *sum = &activity->sums.items[i];
        trf_culprit culprit = culprit_of(history, sum->function);
        if (culprit == TRF_LOST_TO_MPI || culprit == TRF_LOST_TO_TRACER)
            add_own_loss(job, sum->rank, sum->function, sum->time);
    }
    for (uint32_t i = 0; i < history->thread_count && sees_calls; i++)
        if (history->threads[i].stands_for_rank)
            add_own_loss(job, history->threads[i].rank, trf_lead_in_function(history, i),
                         trf_activity_of(history, i)->start - history->start);
    for (size_t i = 0; i < job->losses.sums.count; i++) {
        const trf_sum *sum = &job->losses.sums.items[i];
        job->lost_to[culprit_of(history, sum->function)] += size_of(sum);
    }
    for (trf_culprit culprit = TRF_LOST_TO_WORK; culprit < TRF_CULPRIT_COUNT; culprit++)
        if (job->lost_to[culprit] > job->lost_to[job->to_advise_on])
            job->to_advise_on = culprit;
}

static bool lacks_cause(const trf_diagnosis *job, const trf_sum *total)
{
    return culprit_of(job->history, total->function) == TRF_LOST_TO_MPI &&
           job->history->unexplained[total->function] > total->time / 2;
}

static finding mpi_finding(const trf_diagnosis *job, const trf_sum *total)
{
    const trf_history *history = job->history;
    if (lacks_cause(job, total))
        return (finding){
            "MPI time without a cause", "trreport --loadbalance", "The trace does not tell what",
            job->is_uneven ? "waited for. Try to share the work evenly." : "waited for."};
    trf_collective operation =
        trf_collective_named(trf_activity_name(&history->activities, total->function));
    if (operation)
        return (finding){"MPI transfer and overhead", "trreport --collopprofile", "Try to call",
                         operation == TRF_BARRIER ? "less often."
                                                  : "less often, or with less data."};
    return (finding){"MPI transfer and overhead", "trreport --messageprofile",
                     "Try to send fewer messages or less data, or to compute while they travel.",
                     NULL};
}

static finding work_finding(const trf_diagnosis *job, const trf_sum *total)
{
    bool is_at_end = total->closing > total->short_term + total->long_term;
    if (!job->is_parallel)
        return (finding){.name = "time spent", .command = "trreport --functionprofile"};
    return (finding){is_at_end ? "idle while others finish" : "waiting for computation",
                     is_at_end ? "trreport --criticalpath" : "trreport --rootcause",
                     job->is_uneven ? "Try to move some of" : "Try to share",
                     job->is_uneven ? "to the ranks that have less."
                                    : "evenly within each step, so that ranks work side by side."};
}

static finding finding_of(const trf_diagnosis *job, const trf_sum *total)
{
    switch (culprit_of(job->history, total->function)) {
    case TRF_LOST_TO_START:
        return (finding){"ranks start late", "trinfo --locations",
                         "Start-up is paid once: trace a longer run, or skip it with --time.",
                         NULL};
    case TRF_LOST_TO_TRACER:
        return (finding){"the tracer's own work", "trreport --functionprofile",
                         "An untraced run is faster. Record less, or give the tracer more memory.",
                         NULL};
    case TRF_LOST_TO_MPI:
        return mpi_finding(job, total);
    default:
        return work_finding(job, total);
    }
}

static int compare_sizes(const void *left, const void *right)
{
    const trf_sum *a = left;
    const trf_sum *b = right;
    int order = TRF_COMPARE(size_of(b), size_of(a));
    order = order ? order : TRF_COMPARE(a->function, b->function);
    return order ? order : TRF_COMPARE(a->rank, b->rank);
}

/* The ranks that have the bulk of a loss, from losses sorted by size. Returns their share. */
static double find_ranks(const trf_diagnosis *job, const trf_sum *total, trf_ranges *ranks,
                         double share)
{
    double sum = 0;
    for (size_t i = 0; i < job->losses.sums.count && sum <= share * size_of(total); i++) {
        const trf_sum *part = &job->losses.sums.items[i];
        if (part->function == total->function &&
            TRF_PUSH(job->history->log, *ranks, (trf_range){part->rank, part->rank}))
            sum += size_of(part);
    }
    return sum / size_of(total);
}

/* A rank is named if it has most of the loss, and clearly more than an even part. */
static int32_t rank_to_blame(const trf_diagnosis *job, const trf_sum *total)
{
    if (lacks_cause(job, total))
        return TRF_UNKNOWN;
    trf_ranges ranks = {0};
    double share = find_ranks(job, total, &ranks, 0);
    int32_t rank = share > fmax(most, 1.5 / job->efficiency.ranks) && ranks.count
                       ? (int32_t)ranks.items[0].low
                       : TRF_UNKNOWN;
    free(ranks.items);
    return rank;
}

/* A row names one rank, which need not have all of its loss. */
static void qualify_rank(const trf_diagnosis *job, const trf_sum *total)
{
    int32_t rank = rank_to_blame(job, total);
    trf_ranges ranks = {0};
    double share = find_ranks(job, total, &ranks, 0);
    free(ranks.items);
    if (rank != TRF_UNKNOWN && (1 - share) * trf_share_of_run(job, size_of(total)) > max_overstated)
        trf_table_remark(job->findings, "Rank %d causes %s of the loss in %s.", rank,
                         trf_percent(job, share),
                         trf_activity_name(&job->history->activities, total->function));
}

static void name_ranks(const trf_diagnosis *job, const trf_sum *total, const char *function)
{
    trf_ranges ranks = {0};
    double share = find_ranks(job, total, &ranks, bulk);
    size_t count = ranks.count;
    const char *list = trf_rank_list(job, &ranks);
    if (count > 1 && 2 * count <= job->efficiency.ranks)
        trf_table_remark(job->findings, "Ranks %s cause %s of the loss in %s.", list,
                         trf_percent(job, share), function);
}

/* Whether MPI_Finalize was called from it, as from main. */
static bool ends_the_run(const trf_history *history, uint32_t function)
{
    const trf_stack *stack = &history->activities.stacks.of[history->last_thread];
    return trf_activity_of(history, history->last_thread)->phase == TRF_FINALIZED &&
           stack->frames.count > 1 &&
           stack->frames.items[stack->frames.count - 2].function == function;
}

static void advise(const trf_diagnosis *job, const trf_sum *total)
{
    const trf_activities *activities = &job->history->activities;
    const char *function = trf_activity_name(activities, total->function);
    bool is_unnamed = activities->traits[total->function] & TRF_IS_FILLER;
    if (!job->is_uneven && !lacks_cause(job, total) && rank_to_blame(job, total) == TRF_UNKNOWN)
        name_ranks(job, total, function);
    finding found = finding_of(job, total);
    if (job->needs_advice && found.advice_end)
        trf_table_remark(job->findings, "%s %s %s", found.advice,
                         is_unnamed ? "the program's own work" : function, found.advice_end);
    else if (job->needs_advice)
        trf_table_remark(job->findings, "%s", found.advice);
    if (is_unnamed || ends_the_run(job->history, total->function))
        trf_table_remark(job->findings,
                         "To narrow it down, trace more of the program's own functions.");
}

static bool is_to_advise_on(const trf_diagnosis *job, const trf_sum *total)
{
    return culprit_of(job->history, total->function) == job->to_advise_on;
}

/* Returns the first that it lists of the culprit to advise on, or else the first of all; a loss of
 * no size if it lists none. */
static trf_sum list_largest(trf_diagnosis *job)
{
    trf_ledger totals = trf_ledger_grouped(job->history->log, &job->losses, true);
    TRF_SORT(totals.sums, compare_sizes);
    TRF_SORT(job->losses.sums, compare_sizes);
    trf_sum first = {0};
    for (size_t i = 0; i < totals.sums.count && i < TRF_MAX_FINDINGS; i++) {
        const trf_sum *total = &totals.sums.items[i];
        double share = trf_share_of_run(job, size_of(total));
        if (share < TRF_NOTABLE)
            break;
        finding found = finding_of(job, total);
        trf_table_add_row(
            job->findings,
            (trf_cell[]){
                TRF_TEXT_CELL(found.name),
                TRF_INTEGER_CELL(
                    trf_whole_nanoseconds(size_of(total) / job->history->participants)),
                TRF_REAL_CELL(share), trf_known_cell(rank_to_blame(job, total)),
                TRF_TEXT_CELL(trf_activity_name(&job->history->activities, total->function)),
                TRF_TEXT_CELL(found.command)});
        if (!i || (!is_to_advise_on(job, &first) && is_to_advise_on(job, total)))
            first = *total;
        if (job->is_parallel)
            qualify_rank(job, total);
    }
    trf_ledger_free(&totals);
    return first;
}

void trf_list_losses(trf_diagnosis *job)
{
    trf_sum first = list_largest(job);
    if (size_of(&first) > 0)
        advise(job, &first);
}

void trf_list_activity(trf_diagnosis *job)
{
    const trf_ledger *activity = trf_activity_totals(job->results);
    for (size_t i = 0; i < activity->sums.count; i++) {
        const trf_sum *sum = &activity->sums.items[i];
        if (culprit_of(job->history, sum->function) != TRF_LOST_TO_START)
            add_own_loss(job, sum->rank, sum->function, sum->time);
    }
    list_largest(job);
}
