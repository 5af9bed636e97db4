#include "transform/clock/fit.h"

#include <gsl/gsl_statistics_double.h>
#include <inttypes.h>
#include <math.h>

#include "transform/clock/offsets.h"
#include "transform/clock/spanning.h"
#include "transform/clock_gauge.h"

/* Ranks that share a processor leave a barrier far apart. So ends that differ show an offset only
 * if they differ steadily, and if violations prove an error of about that size. */
enum { STEADINESS = 3 };

enum { LIKE_ERRORS = 4 }; /* of two estimates differ by this factor at most */

static const double drift_unit = 1e-15;

typedef struct {
    trf_log *log;
    const trf_series *series;
    size_t count, clocks;
    int64_t worst; /* violation, in the recorded times */
    trf_correction *trial;
    /* Room for each step's input and result. */
    trf_estimate *estimates;
    trf_bound *bounds;
    int64_t *values;
} fitting;

typedef struct {
    double early; /* the sum of the violations */
    int64_t margin;
} score;

static int64_t delay_of(const trf_correction *of, const trf_series *series, size_t reading)
{
    return trf_corrected(&of[series->to], series->readings[reading].to) -
           trf_corrected(&of[series->from], series->readings[reading].from);
}

static score score_of(const fitting *job, const trf_correction *of)
{
    score result = {0, INT64_MAX};
    for (const trf_series *series = job->series; series < job->series + job->count; series++) {
        for (size_t i = 0; i < series->count && series->relation == TRF_CAUSES; i++) {
            int64_t delay = delay_of(of, series, i);
            result.early -= (double)TRF_MIN(delay, 0);
            result.margin = TRF_MIN(result.margin, delay);
        }
    }
    return result;
}

/* Delays that grow in both directions show a busier network, not a drift. So the estimates from the
 * two directions of a pair make one. Returns whether the last has joined an earlier one. */
static bool join_directions(const fitting *job, trf_index *by_pair, uint32_t last)
{
    const trf_estimate *own = &job->estimates[last];
    uint32_t id = trf_index_find(by_pair, (trf_key){own->to, own->from});
    if (id == TRF_NONE) {
        trf_index_put(job->log, by_pair, (trf_key){own->from, own->to}, last);
        return false;
    }
    trf_estimate *other = &job->estimates[id];
    bool is_close = fmax(own->error, other->error) <= LIKE_ERRORS * fmin(own->error, other->error);
    if (is_close) {
        other->difference = (other->difference - own->difference) / 2;
        other->error = hypot(own->error, other->error) / 2;
    }
    return is_close;
}

/* False if no clock drifts. */
static bool fit_drifts(const fitting *job)
{
    uint32_t count = 0;
    trf_index by_pair = {0};
    for (const trf_series *series = job->series; series < job->series + job->count; series++) {
        trf_trend trend;
        if (!trf_series_trend(series, &trend))
            continue;
        job->trial[series->from].origin = series->readings->from;
        job->trial[series->to].origin = series->readings->to;
        job->estimates[count] = (trf_estimate){
            series->from, series->to, llround(-log1p(trend.slope) / drift_unit), trend.error};
        count += series->relation != TRF_CAUSES || !join_directions(job, &by_pair, count);
    }
    trf_index_free(&by_pair);
    trf_span_clocks(job->log, job->estimates, count, job->values, job->clocks);
    for (size_t i = 0; i < job->clocks; i++)
        job->trial[i].drift = expm1(fmax(-0.1, fmin((double)job->values[i] * drift_unit, 0.1)));
    return count > 0;
}

static bool estimate_offset(const fitting *job, const trf_series *series, trf_estimate *estimate)
{
    double gaps[TRF_SERIES_SLOTS];
    double work[TRF_SERIES_SLOTS];
    int64_t first = delay_of(job->trial, series, 0);
    for (size_t i = 0; i < series->count; i++)
        gaps[i] = (double)trf_shifted(delay_of(job->trial, series, i), -first);
    double spread = gsl_stats_mad0(gaps, 1, series->count, work);
    int64_t gap = trf_add_clamped(first, llround(gsl_stats_median(gaps, 1, series->count)));
    *estimate = (trf_estimate){series->from, series->to, -gap,
                               series->count >= STEADINESS ? spread : INFINITY};
    if (fabs((double)gap) <= STEADINESS * spread)
        estimate->difference = 0;
    return imaxabs(estimate->difference) / TRF_PROOF <= job->worst;
}

static void add_offsets(const fitting *job)
{
    for (size_t i = 0; i < job->clocks; i++)
        job->trial[i].offset = trf_add_clamped(job->trial[i].offset, job->values[i]);
}

/* Returns how far the clocks may still be off. */
static double align_barriers(const fitting *job)
{
    size_t count = 0;
    for (const trf_series *series = job->series; series < job->series + job->count; series++)
        if (series->relation == TRF_COINCIDES && series->count)
            count += estimate_offset(job, series, &job->estimates[count]);
    double error = count + 1 < job->clocks ? INFINITY : 0;
    for (size_t i = 0; i < count; i++)
        error = fmax(error, STEADINESS * job->estimates[i].error);
    trf_span_clocks(job->log, job->estimates, count, job->values, job->clocks);
    add_offsets(job);
    return error;
}

/* Gives each delay a margin, but no more than the clocks may be off: where one rank always waits
 * for another, sharing their round trip equally would hide half of the wait. */
static void satisfy_bounds(const fitting *job, double error)
{
    size_t count = 0;
    for (const trf_series *series = job->series; series < job->series + job->count; series++) {
        trf_bound bound = {series->from, series->to, INT64_MAX};
        for (size_t i = 0; i < series->count && series->relation == TRF_CAUSES; i++)
            bound.delay = TRF_MIN(bound.delay, delay_of(job->trial, series, i));
        if (bound.delay != INT64_MAX)
            job->bounds[count++] = bound;
    }
    int64_t margin = TRF_MIN(job->worst, llround(fmin(error, TRF_MAX_LATENCY)));
    trf_solve_offsets(job->log, job->bounds, count, margin, job->values, job->clocks);
    add_offsets(job);
}

/* Tries offsets alone and then with drift, and keeps what does best. */
static void choose(const fitting *job, score best, trf_fit *fit)
{
    for (int round = 0; round < 2 && !trf_failed(job->log); round++) {
        memset(job->trial, 0, job->clocks * sizeof *job->trial);
        if (round && !fit_drifts(job))
            return;
        satisfy_bounds(job, align_barriers(job));
        score trial = score_of(job, job->trial);
        if (trial.early < best.early || (trial.early == 0 && trial.margin >= best.margin)) {
            best = trial;
            fit->margin = trial.margin;
            memcpy(fit->of, job->trial, job->clocks * sizeof *job->trial);
        }
    }
}

void trf_fit_clocks(trf_log *log, const trf_series *series, size_t count, trf_fit *fit)
{
    fitting job = {.log = log, .series = series, .count = count, .clocks = fit->clocks};
    score recorded = count ? score_of(&job, fit->of) : (score){0, INT64_MAX};
    fit->margin = recorded.margin;
    if (recorded.margin >= 0)
        return;
    job.worst = -recorded.margin;
    job.trial = TRF_NEW(log, trf_correction, job.clocks);
    job.estimates = TRF_NEW(log, trf_estimate, count);
    job.bounds = TRF_NEW(log, trf_bound, count);
    job.values = TRF_NEW(log, int64_t, job.clocks);
    if (job.trial && job.estimates && job.bounds && job.values)
        choose(&job, recorded, fit);
    free(job.trial);
    free(job.estimates);
    free(job.bounds);
    free(job.values);
}
