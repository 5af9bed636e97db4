/* How the run time and each function change with the number of ranks. */
#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>

#include "analysis/diff/runs.h"

#define EXPONENT_TOLERANCE 0.2
/* A smaller part of the run time is not worth naming. */
#define NOTABLE_SHARE 0.05

enum { MIN_RANK_COUNTS = 3 };

typedef struct {
    const trf_runs *runs;
    size_t *order; /* of the runs, by ranks */
    double *x, *y; /* room for a fit */
    int64_t fewest, most;
} series;

typedef struct {
    double intercept, slope, r_squared;
} line;

static int compare_ranks(const void *left, const void *right, void *facts)
{
    size_t a = *(const size_t *)left;
    size_t b = *(const size_t *)right;
    const trf_run_facts *of = facts;
    return of[a].ranks != of[b].ranks ? TRF_COMPARE(of[a].ranks, of[b].ranks) : TRF_COMPARE(a, b);
}

static int64_t ranks_at(const series *all, size_t place)
{
    return all->runs->facts[all->order[place]].ranks;
}

/* The x ascend or descend. These two GSL functions are plain arithmetic and never call its error
 * handler, which belongs to the program. */
static line fit(const series *all, size_t points)
{
    line found = {NAN, NAN, NAN};
    size_t distinct = 0;
    for (size_t i = 0; i < points; i++)
        distinct += !i || all->x[i] != all->x[i - 1];
    if (distinct < MIN_RANK_COUNTS)
        return found;
    double covariance[3];
    double residual = 0;
    gsl_fit_linear(all->x, 1, all->y, 1, points, &found.intercept, &found.slope, &covariance[0],
                   &covariance[1], &covariance[2], &residual);
    found.r_squared = 1 - residual / gsl_stats_tss(all->y, 1, points);
    return found;
}

/* time = c * ranks ^ slope */
static line fit_power(const series *all, const trf_figure *figure)
{
    size_t points = 0;
    for (size_t place = 0; place < all->runs->count; place++) {
        int64_t time = figure->readings[all->order[place]].amount;
        if (time > 0) {
            all->x[points] = log((double)ranks_at(all, place));
            all->y[points++] = log((double)time);
        }
    }
    return fit(all, points);
}

/* Amdahl's law: time = intercept + slope / ranks */
static line fit_amdahl(const series *all, const trf_figure *runtime)
{
    for (size_t place = 0; place < all->runs->count; place++) {
        all->x[place] = 1 / (double)ranks_at(all, place);
        all->y[place] = (double)runtime->readings[all->order[place]].amount;
    }
    return fit(all, all->runs->count);
}

/* The mean of the runs with that many ranks. */
static int64_t time_at(const series *all, const trf_figure *figure, int64_t ranks)
{
    int64_t sum = 0;
    int64_t count = 0;
    for (size_t run = 0; run < all->runs->count; run++) {
        if (all->runs->facts[run].ranks == ranks) {
            sum = trf_add_clamped(sum, figure->readings[run].amount);
            count++;
        }
    }
    return sum / TRF_MAX(count, 1);
}

static double ideal_speedup(const series *all, int64_t ranks)
{
    return all->runs->options->weak ? 1 : (double)ranks / (double)all->fewest;
}

static trf_cell efficiency_cell(const series *all, const char *name, size_t run)
{
    const trf_figure *figure = trf_find_figure(all->runs, TRF_OF_EFFICIENCY, name);
    return TRF_REAL_CELL(figure ? figure->readings[run].share : NAN);
}

static void add_speedups(const series *all, const trf_figure *runtime, trf_report *report)
{
    static const trf_column columns[] = {
        {"ranks", TRF_COLUMN_ID},           {"runtime_s", TRF_COLUMN_TIME},
        {"speedup", TRF_COLUMN_REAL},       {"scaling_efficiency", TRF_COLUMN_SHARE},
        {"load_balance", TRF_COLUMN_SHARE}, {"communication", TRF_COLUMN_SHARE},
        {"run", TRF_COLUMN_TEXT},           {0}};
    bool weak = all->runs->options->weak;
    trf_table *table = trf_report_add_table(report, "scaling",
                                            weak ? "Weak scaling: the work grows with the ranks"
                                                 : "Strong scaling: the same work on more ranks",
                                            columns);
    double base = (double)time_at(all, runtime, all->fewest);
    for (size_t place = 0; place < all->runs->count; place++) {
        size_t run = all->order[place];
        int64_t time = runtime->readings[run].amount;
        double speedup = time > 0 ? base / (double)time : NAN;
        trf_table_add_row(
            table, (trf_cell[]){TRF_INTEGER_CELL(ranks_at(all, place)), TRF_INTEGER_CELL(time),
                                TRF_REAL_CELL(speedup),
                                TRF_REAL_CELL(speedup / ideal_speedup(all, ranks_at(all, place))),
                                efficiency_cell(all, "load_balance", run),
                                efficiency_cell(all, "communication", run),
                                TRF_TEXT_CELL(all->runs->facts[run].name)});
    }
    line amdahl = fit_amdahl(all, runtime);
    if (!weak && amdahl.intercept > 0 && amdahl.slope > 0 && amdahl.r_squared > 0.9)
        trf_table_remark(table, "By Amdahl's law, no number of ranks gets the run time below %s.",
                         trf_show_time(llround(amdahl.intercept)).text);
}

static const char *trend_of(const series *all, double exponent)
{
    if (isnan(exponent))
        return NULL;
    if (exponent <= (all->runs->options->weak ? 0 : -1) + EXPONENT_TOLERANCE)
        return "scales";
    return exponent > EXPONENT_TOLERANCE     ? "grows"
           : exponent >= -EXPONENT_TOLERANCE ? "constant"
                                             : "scales partly";
}

static void name_the_limit(const series *all, const trf_figure *runtime, trf_table *table)
{
    const trf_cell *excess = trf_table_cell(table, 0, "excess_s");
    int64_t whole = time_at(all, runtime, all->most);
    if (!excess || (double)excess->integer <= NOTABLE_SHARE * (double)whole) {
        trf_table_remark(table, "No function holds back scaling up to %jd ranks.",
                         (intmax_t)all->most);
        return;
    }
    trf_table_remark(table,
                     "%s holds back scaling most: at %jd ranks it takes %s more than if it scaled, "
                     "in a run of %s.",
                     trf_table_cell(table, 0, "function")->text, (intmax_t)all->most,
                     trf_show_time(excess->integer).text, trf_show_time(whole).text);
}

static void add_functions(const series *all, const trf_figure *runtime, trf_report *report)
{
    static const trf_column columns[] = {
        {"function", TRF_COLUMN_TEXT}, {"first_s", TRF_COLUMN_TIME},
        {"last_s", TRF_COLUMN_TIME},   {"excess_s", TRF_COLUMN_TIME},
        {"exponent", TRF_COLUMN_REAL}, {"r_squared", TRF_COLUMN_REAL},
        {"trend", TRF_COLUMN_TEXT},    {0}};
    trf_table *table = trf_report_add_table(
        report, "functionscaling", "Exclusive time of the mean rank, fitted to ranks ^ exponent",
        columns);
    for (size_t i = 0; i < all->runs->figures.count; i++) {
        const trf_figure *figure = &all->runs->figures.items[i];
        if (figure->subject != TRF_OF_FUNCTION)
            continue;
        int64_t first = time_at(all, figure, all->fewest);
        int64_t last = time_at(all, figure, all->most);
        int64_t ideal = all->runs->options->weak
                            ? first
                            : llround((double)first / ideal_speedup(all, all->most));
        line power = fit_power(all, figure);
        trf_table_add_row(table,
                          (trf_cell[]){TRF_TEXT_CELL(figure->name), TRF_INTEGER_CELL(first),
                                       TRF_INTEGER_CELL(last), TRF_INTEGER_CELL(last - ideal),
                                       TRF_REAL_CELL(power.slope), TRF_REAL_CELL(power.r_squared),
                                       TRF_TEXT_CELL(trend_of(all, power.slope))});
    }
    if (!table)
        return;
    trf_table_sort(table, trf_table_column(table, "excess_s"));
    if (all->runs->options->top)
        trf_table_keep_first(table, all->runs->options->top);
    name_the_limit(all, runtime, table);
}

static bool arrange(series *all)
{
    const trf_runs *runs = all->runs;
    size_t distinct = 0;
    for (size_t run = 0; run < runs->count; run++)
        all->order[run] = run;
    qsort_r(all->order, runs->count, sizeof *all->order, compare_ranks, runs->facts);
    for (size_t place = 0; place < runs->count; place++)
        distinct += !place || ranks_at(all, place) != ranks_at(all, place - 1);
    all->fewest = ranks_at(all, 0);
    all->most = ranks_at(all, runs->count - 1);
    return distinct >= MIN_RANK_COUNTS ||
           trf_fail(
               &runs->trace->log,
               "these %zu runs have %zu number%s of ranks, and scaling needs %d; to compare two "
               "runs, name each by one file or folder",
               runs->count, distinct, trf_plural(distinct), MIN_RANK_COUNTS);
}

void trf_add_scaling(const trf_runs *runs, trf_report *report)
{
    trf_log *log = &runs->trace->log;
    const trf_figure *runtime = trf_find_figure(runs, TRF_OF_TIME, "runtime_s");
    series all = {.runs = runs,
                  .order = TRF_NEW(log, size_t, runs->count),
                  .x = TRF_NEW(log, double, runs->count),
                  .y = TRF_NEW(log, double, runs->count)};
    if (all.order && all.x && all.y && runtime && arrange(&all)) {
        add_speedups(&all, runtime, report);
        add_functions(&all, runtime, report);
    }
    free(all.order);
    free(all.x);
    free(all.y);
}
