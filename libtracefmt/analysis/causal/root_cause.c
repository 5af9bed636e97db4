/* Charges each wait, from the last to the first, to the work that caused it. */
#include "analysis/causal/results.h"
#include "analysis/causal/stretch.h"

/* The cost that later waits pass back to each nanosecond of a wait. Passing it to a whole range of
 * one thread's waits changes only the ends of the range; the walk keeps a running sum. */
typedef struct {
    double waiting, closing;
} cost_rate;

typedef struct {
    trf_results *results;
    trf_history *history;
    trf_stretches stretches;
    trf_paged changes; /* of the rate, by wait */
    cost_rate *rates;  /* by location */
} walk;

static void change_rate(walk *job, uint32_t wait, double waiting, double closing)
{
    cost_rate *change = trf_paged_write(&job->changes, wait);
    change->waiting += waiting;
    change->closing += closing;
}

static int64_t waited_by(trf_history *history, uint32_t wait)
{
    return wait ? ((const trf_wait *)trf_paged_read(&history->waits, wait))->waited : 0;
}

/* Leaves in the stretches' times how much longer the cause spent in each function, and returns the
 * sum of those that are positive. */
static int64_t find_delay(walk *job, const trf_wait *wait)
{
    const trf_times *times = &job->stretches.times;
    trf_add_stretch(&job->stretches, wait->cause, wait->cause_from.slice, wait->cause_to.slice, 1);
    trf_add_stretch(&job->stretches, wait->waiter, wait->waiter_from, wait->waiter_to, -1);
    int64_t delay = 0;
    for (uint32_t i = 0; i < times->count; i++)
        delay += TRF_MAX(times->time[times->listed[i]], 0);
    return delay;
}

static void charge_wait(walk *job, const trf_wait *wait, bool is_closing)
{
    trf_history *history = job->history;
    const cost_rate *rate = &job->rates[wait->waiter];
    int64_t cause_waited =
        waited_by(history, wait->cause_to.wait) - waited_by(history, wait->cause_from.wait);
    double explained = (double)(find_delay(job, wait) + cause_waited);
    double scale = explained > 0 ? (double)wait->duration / explained : 0;
    double short_term = is_closing ? 0 : scale;
    double long_term = scale * TRF_MAX(rate->waiting, 0);
    double closing = scale * (is_closing ? 1 : TRF_MAX(rate->closing, 0));
    if (explained <= 0 && !is_closing)
        job->results->unattributed += (double)wait->duration * (1 + rate->waiting);
    trf_times *times = &job->stretches.times;
    for (uint32_t i = 0; i < times->count; i++) {
        double delay = (double)times->time[times->listed[i]];
        if (delay <= 0)
            continue;
        trf_sum *sum = trf_ledger_at(history->log, &job->results->costs,
                                     history->threads[wait->cause].rank, times->listed[i], 0);
        sum->short_term += delay * short_term;
        sum->long_term += delay * long_term;
        sum->closing += delay * closing;
    }
    trf_times_clear(times);
    if (cause_waited) {
        change_rate(job, wait->cause_to.wait, short_term + long_term, closing);
        change_rate(job, wait->cause_from.wait, -(short_term + long_term), -closing);
    }
}

static void walk_waits(walk *job)
{
    trf_history *history = job->history;
    for (uint32_t i = history->waits.count - 1; i && !trf_failed(history->log); i--) {
        const trf_wait wait = *(const trf_wait *)trf_paged_read(&history->waits, i);
        const cost_rate *change = trf_paged_read(&job->changes, i);
        job->rates[wait.waiter].waiting += change->waiting;
        job->rates[wait.waiter].closing += change->closing;
        trf_paged_drop(&job->changes, (i >> job->changes.shift) + 1);
        charge_wait(job, &wait, i >= history->first_closing_wait);
    }
}

const trf_ledger *trf_root_causes(trf_results *results)
{
    if (results->has_costs)
        return &results->costs;
    results->has_costs = true;
    trf_history *history = results->history;
    walk job = {.results = results,
                .history = history,
                .changes = trf_paged_new(&history->pager, sizeof(cost_rate)),
                .rates = TRF_NEW(history->log, cost_rate, history->thread_count)};
    if (trf_stretches_init(&job.stretches, history) && job.rates)
        walk_waits(&job);
    trf_paged_free(&job.changes);
    trf_stretches_free(&job.stretches);
    free(job.rates);
    return &results->costs;
}

static int compare_costs(const void *left, const void *right)
{
    const trf_sum *a = left;
    const trf_sum *b = right;
    int order = TRF_COMPARE(b->short_term + b->long_term, a->short_term + a->long_term);
    order = order ? order : TRF_COMPARE(a->rank, b->rank);
    return order ? order : TRF_COMPARE(a->function, b->function);
}

void trf_add_root_causes(trf_results *results, trf_report *report, bool by_function)
{
    static const trf_column columns[] = {{"rank", TRF_COLUMN_ID},
                                         {"function", TRF_COLUMN_TEXT},
                                         {"short_term_s", TRF_COLUMN_TIME},
                                         {"long_term_s", TRF_COLUMN_TIME},
                                         {0}};
    const trf_history *history = results->history;
    trf_table *table = trf_report_add_table(
        report, "rootcause", "Root causes: the waiting that each caused, at once and further on",
        columns + by_function);
    trf_ledger costs = trf_ledger_grouped(history->log, trf_root_causes(results), by_function);
    TRF_SORT(costs.sums, compare_costs);
    for (size_t i = 0; i < costs.sums.count; i++) {
        const trf_sum *sum = &costs.sums.items[i];
        trf_cell row[] = {trf_known_cell(sum->rank),
                          TRF_TEXT_CELL(trf_activity_name(&history->activities, sum->function)),
                          TRF_INTEGER_CELL(trf_whole_nanoseconds(sum->short_term)),
                          TRF_INTEGER_CELL(trf_whole_nanoseconds(sum->long_term))};
        if (row[2].integer || row[3].integer)
            trf_table_add_row(table, row + by_function);
    }
    trf_ledger_free(&costs);
    if (results->unattributed >= 1)
        trf_note(history->log, "%s of waiting has no root cause, because the clocks disagree",
                 trf_show_time(trf_whole_nanoseconds(results->unattributed)).text);
}
