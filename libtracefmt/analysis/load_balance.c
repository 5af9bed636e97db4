/* Computation and MPI time, and how evenly they are shared among ranks and over time. */
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

#include "analysis/analysis.h"
#include "analysis/load.h"

enum { BY_RANK, BY_THREAD, BY_NODE, BY_FUNCTION, BY_TIME };
enum { MAX_NAMED_OUTLIERS = 8 };

/* An outlier is this many robust deviations from the median, and this share of it. */
static const double outlier_deviations = 3.5, outlier_share = 0.1;

static void *create(trf_trace *trace, const trf_request *requests, size_t count)
{
    (void)count;
    return trf_load_new(trace, requests->grouping == BY_FUNCTION, requests->grouping == BY_TIME);
}

/* Of any other thread the load is unknown, not 0. */
static bool is_recorded(const trf_load *load, uint32_t location)
{
    return load->activities.of[location].phase == TRF_RUNNING ||
           load->activities.of[location].phase == TRF_FINALIZED;
}

/* Among the ranks that have a host thread. */
static size_t count_ranks(const trf_load *load, bool recorded_only)
{
    const trf_definitions *defs = &load->trace->defs;
    bool *is_counted = TRF_NEW(defs->log, bool, defs->ranks.count);
    size_t count = 0;
    for (uint32_t i = 0; is_counted && i < defs->locations.count; i++) {
        if (recorded_only ? is_recorded(load, i) : defs->locations.items[i].kind == TRF_THREAD) {
            count += !is_counted[trf_rank_of(defs, i)];
            is_counted[trf_rank_of(defs, i)] = true;
        }
    }
    free(is_counted);
    return count;
}

/* A rank, a thread or a node. */
typedef struct {
    trf_cell name[2];
    int64_t computation, mpi;
} party;

typedef TRF_VECTOR(party) parties;

static parties parties_by(const trf_load *load, size_t grouping)
{
    trf_trace *trace = load->trace;
    parties list = {0};
    trf_index ids = {0};
    for (uint32_t i = 0; i < trace->defs.locations.count; i++) {
        const trf_location *location = &trace->defs.locations.items[i];
        if (!is_recorded(load, i))
            continue;
        party one = {.name = {TRF_INTEGER_CELL(location->rank),
                              TRF_INTEGER_CELL(grouping == BY_THREAD ? location->thread : 0)}};
        if (grouping == BY_NODE)
            one.name[0] = TRF_TEXT_CELL(trf_node_of_rank(&trace->defs, location->rank));
        trf_slot *slot = trf_index_claim(
            &trace->log, &ids,
            (trf_key){(uint64_t)one.name[0].integer, (uint64_t)one.name[1].integer});
        party *sum = TRF_ITEM_OF_SLOT(&trace->log, slot, list, one);
        if (!sum)
            break;
        sum->computation = trf_add_clamped(sum->computation, load->threads[i].computation);
        sum->mpi = trf_add_clamped(sum->mpi, load->threads[i].mpi);
        if (grouping == BY_NODE)
            sum->name[1].integer += trf_main_location(&trace->defs, location->rank) == i;
    }
    trf_index_free(&ids);
    return list;
}

static trf_quantity show(double time)
{
    return trf_show_time(trf_whole_nanoseconds(time));
}

static void remark_on_outliers(trf_table *table, const double *times, double *work)
{
    size_t count = trf_table_rows(table);
    double deviation = gsl_stats_mad(times, 1, count, work);
    memcpy(work, times, count * sizeof *work);
    double median = gsl_stats_median(work, 1, count);
    double bound = fmax(outlier_deviations * deviation, outlier_share * median);
    size_t outliers = 0;
    for (size_t i = 0; i < count; i++)
        outliers += (work[i] = fabs(times[i] - median)) > bound;
    size_t farthest[MAX_NAMED_OUTLIERS];
    size_t named = TRF_MIN(outliers, (size_t)MAX_NAMED_OUTLIERS);
    gsl_sort_largest_index(farthest, named, work, 1, count);
    for (size_t i = 0; i < named; i++)
        trf_table_remark(table, "Outlier: rank %jd computes for %s; the median is %s.",
                         (intmax_t)trf_table_row(table, farthest[i])[0].integer,
                         show(times[farthest[i]]).text, show(median).text);
    if (outliers > named)
        trf_table_remark(table, "There are %zu outliers in all.", outliers);
}

static void remark_on_spread(trf_table *table, size_t grouping)
{
    size_t count = trf_table_rows(table);
    double *times = TRF_NEW(table->log, double, 2 * count);
    for (size_t i = 0; times && i < count; i++)
        times[i] = (double)trf_table_cell(table, i, "compute")->integer;
    double most = times && count > 1 ? gsl_stats_max(times, 1, count) : 0;
    if (most > 0) {
        double mean = gsl_stats_mean(times, 1, count);
        trf_table_remark(table, "Computation: least %s, mean %s, most %s, standard deviation %s.",
                         show(gsl_stats_min(times, 1, count)).text, show(mean).text,
                         show(most).text,
                         show(gsl_stats_sd_with_fixed_mean(times, 1, count, mean)).text);
        trf_table_remark(table, "The mean is %.0f%% of the most.", 100 * mean / most);
        if (grouping == BY_RANK)
            remark_on_outliers(table, times, times + count);
    }
    free(times);
}

static void add_parties(const trf_load *load, size_t grouping, trf_report *report)
{
    static const trf_column names[][2] = {
        [BY_RANK] = {{0}, {"rank", TRF_COLUMN_ID}},
        [BY_THREAD] = {{"rank", TRF_COLUMN_ID}, {"thread", TRF_COLUMN_ID}},
        [BY_NODE] = {{"node", TRF_COLUMN_TEXT}, {"ranks", TRF_COLUMN_COUNT}}};
    const trf_column columns[] = {names[grouping][0],
                                  names[grouping][1],
                                  {"compute_s", TRF_COLUMN_TIME},
                                  {"mpi_s", TRF_COLUMN_TIME},
                                  {0}};
    bool has_one_name = grouping == BY_RANK;
    trf_table *table =
        trf_report_add_table(report, "loadbalance", "Load balance", columns + has_one_name);
    parties list = parties_by(load, grouping);
    for (size_t i = 0; i < list.count; i++) {
        const party *one = &list.items[i];
        trf_cell row[] = {one->name[0], one->name[!has_one_name],
                          TRF_INTEGER_CELL(one->computation), TRF_INTEGER_CELL(one->mpi)};
        trf_table_add_row(table, row + has_one_name);
    }
    free(list.items);
    trf_table_sort(table, 0);
    if (table && grouping != BY_THREAD) /* idle helpers would swamp it */
        remark_on_spread(table, grouping);
}

/* A time of some ranks. The others of `all` count as 0. */
typedef struct {
    double *times;
    int32_t *ranks;
    size_t count, all;
} sample;

typedef struct {
    double mean, deviation, balance;
    int64_t least, most;
    int32_t busiest;
} spread;

/* Empties the sample. */
static spread take_spread(sample *values)
{
    const double *times = values->times;
    size_t count = values->count;
    values->count = 0;
    size_t busiest = count ? gsl_stats_max_index(times, 1, count) : 0;
    if (!count || times[busiest] <= 0)
        return (spread){.balance = NAN, .busiest = TRF_UNKNOWN};
    double absent = (double)(values->all - count);
    double mean = gsl_stats_mean(times, 1, count) * (double)count / (double)values->all;
    double squares = gsl_stats_tss_m(times, 1, count, mean) + absent * mean * mean;
    return (spread){.mean = mean,
                    .deviation = sqrt(squares / (double)values->all),
                    .balance = mean / times[busiest],
                    .least = absent > 0 ? 0 : trf_whole_nanoseconds(gsl_stats_min(times, 1, count)),
                    .most = trf_whole_nanoseconds(times[busiest]),
                    .busiest = values->ranks[busiest]};
}

/* Ranks must come in order; the parts of one are added up. */
static void add_to_sample(sample *values, int32_t rank, int64_t time)
{
    if (!values->count || values->ranks[values->count - 1] != rank) {
        values->ranks[values->count] = rank;
        values->times[values->count++] = 0;
    }
    values->times[values->count - 1] += (double)time;
}

static int compare_by_function(const void *left, const void *right)
{
    const trf_sum *a = left;
    const trf_sum *b = right;
    return a->function != b->function ? TRF_COMPARE(a->function, b->function)
                                      : TRF_COMPARE(a->rank, b->rank);
}

static void add_functions(const trf_load *load, sample *values, trf_report *report)
{
    static const trf_column columns[] = {
        {"function", TRF_COLUMN_TEXT}, {"mean_s", TRF_COLUMN_TIME},
        {"min_s", TRF_COLUMN_TIME},    {"max_s", TRF_COLUMN_TIME},
        {"stddev_s", TRF_COLUMN_TIME}, {"busiest_rank", TRF_COLUMN_ID},
        {"balance", TRF_COLUMN_SHARE}, {0}};
    trf_table *table = trf_report_add_table(
        report, "loadbalance", "Load balance: each function's own time, over the ranks", columns);
    trf_ledger ledger = trf_load_by_function(load);
    TRF_SORT(ledger.sums, compare_by_function);
    for (size_t i = 0; i < ledger.sums.count; i++) {
        const trf_sum *sum = &ledger.sums.items[i];
        add_to_sample(values, sum->rank, sum->time);
        if (i + 1 < ledger.sums.count && sum[1].function == sum->function)
            continue;
        spread of = take_spread(values);
        trf_table_add_row(
            table, (trf_cell[]){TRF_TEXT_CELL(trf_activity_name(&load->activities, sum->function)),
                                TRF_INTEGER_CELL(trf_whole_nanoseconds(of.mean)),
                                TRF_INTEGER_CELL(of.least), TRF_INTEGER_CELL(of.most),
                                TRF_INTEGER_CELL(trf_whole_nanoseconds(of.deviation)),
                                trf_known_cell(of.busiest), TRF_REAL_CELL(of.balance)});
    }
    trf_ledger_free(&ledger);
    trf_table_sort(table, 3);
}

static void add_periods(trf_load *load, sample *values, trf_report *report)
{
    static const trf_column columns[] = {{"start_s", TRF_COLUMN_TIME},
                                         {"end_s", TRF_COLUMN_TIME},
                                         {"mean_compute_s", TRF_COLUMN_TIME},
                                         {"max_compute_s", TRF_COLUMN_TIME},
                                         {"busiest_rank", TRF_COLUMN_ID},
                                         {"balance", TRF_COLUMN_SHARE},
                                         {0}};
    const trf_definitions *defs = &load->trace->defs;
    trf_table *table =
        trf_report_add_table(report, "loadbalance", "Load balance over time", columns);
    uint32_t *order = trf_locations_in_order(defs);
    for (int64_t period = load->first_period; order && period <= load->last_period; period++) {
        for (size_t i = 0; i < defs->locations.count; i++)
            if (load->threads[order[i]].periods)
                add_to_sample(values, trf_rank_of(defs, order[i]),
                              load->threads[order[i]].periods[period]);
        spread of = take_spread(values);
        int64_t start = period * load->period;
        trf_table_add_row(table,
                          (trf_cell[]){TRF_INTEGER_CELL(start),
                                       TRF_INTEGER_CELL(trf_add_clamped(start, load->period)),
                                       TRF_INTEGER_CELL(trf_whole_nanoseconds(of.mean)),
                                       TRF_INTEGER_CELL(of.most), trf_known_cell(of.busiest),
                                       TRF_REAL_CELL(of.balance)});
    }
    free(order);
}

static void finish(void *state, const trf_request *request, trf_report *report)
{
    trf_load *load = state;
    trf_trace *trace = load->trace;
    trf_load_finish(load);
    size_t grouping = request->grouping;
    sample values = {.times = TRF_NEW(&trace->log, double, trace->defs.ranks.count),
                     .ranks = TRF_NEW(&trace->log, int32_t, trace->defs.ranks.count)};
    values.all = count_ranks(load, true);
    size_t all = count_ranks(load, false);
    if (values.all < all)
        trf_note(&trace->log,
                 "the load balance leaves out %zu of %zu ranks: no call of theirs is recorded",
                 all - values.all, all);
    if (grouping < BY_FUNCTION)
        add_parties(load, grouping, report);
    else if (grouping == BY_FUNCTION && values.times && values.ranks)
        add_functions(load, &values, report);
    else if (values.times && values.ranks)
        add_periods(load, &values, report);
    free(values.times);
    free(values.ranks);
}

static const trf_analysis analysis = {
    .needs = {TRF_CALLS | TRF_KIND_BIT(TRF_MARK), TRF_ORDER_LOCATION},
    .create = create,
    .feed = trf_load_feed,
    .absorb = trf_load_absorb,
    .finish = finish,
    .destroy = trf_load_free,
    .carry = trf_load_carry,
};

const trf_report_type trf_load_balance_report = {
    .about = {"loadbalance", "Computation and MPI time of each rank"},
    .analysis = &analysis,
    .groupings = (const char *const[]){[BY_RANK] = "rank",
                                       [BY_THREAD] = "thread",
                                       [BY_NODE] = "node",
                                       [BY_FUNCTION] = "function",
                                       [BY_TIME] = "time",
                                       NULL},
};
