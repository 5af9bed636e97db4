#include "transform/clock/series.h"

#include <gsl/gsl_fit.h>
#include <math.h>

enum { MIN_POINTS = 4, SIGNIFICANCE = 5 };

/* Quartz is good to 100 parts in a million, and NTP slews by 500 at most. */
static const double max_drift = 2e-3;

static int64_t stretch_of(const trf_series *series, trf_time_pair reading)
{
    return (reading.from - series->origin) >> series->width_bits;
}

/* Whether the two stand for the same stretch of time, and so `kept` may have changed. */
static bool absorb(const trf_series *series, trf_time_pair *kept, trf_time_pair reading)
{
    if (stretch_of(series, reading) > stretch_of(series, *kept))
        return false;
    if (series->relation == TRF_CAUSES && reading.to - reading.from < kept->to - kept->from)
        *kept = reading;
    return true;
}

static void widen(trf_series *series)
{
    uint8_t last = 0;
    series->width_bits++;
    for (uint8_t i = 1; i < series->count; i++)
        if (!absorb(series, &series->readings[last], series->readings[i]))
            series->readings[++last] = series->readings[i];
    series->count = last + 1;
}

void trf_series_add(trf_series *series, trf_time_pair reading)
{
    while (series->count && !absorb(series, &series->readings[series->count - 1], reading)) {
        if (series->count < TRF_SERIES_SLOTS) {
            series->readings[series->count++] = reading;
            return;
        }
        widen(series);
    }
    if (!series->count) {
        series->origin = reading.from;
        series->readings[series->count++] = reading;
    }
}

/* Fits a line, and again without the point furthest from it, until half are left: a delay is often
 * much longer than the shortest possible. GSL's error handler has no part in these fits. */
bool trf_series_trend(const trf_series *series, trf_trend *trend)
{
    double times[TRF_SERIES_SLOTS];
    double delays[TRF_SERIES_SLOTS];
    const trf_time_pair *first = series->readings;
    size_t count = series->count;
    if (count < MIN_POINTS)
        return false;
    for (size_t i = 0; i < count; i++) {
        times[i] = (double)(first[i].from - first->from);
        delays[i] = (double)(first[i].to - first->to) - times[i];
    }
    for (;; count--) {
        double base, base_variance, covariance, variance, squares;
        gsl_fit_linear(times, 1, delays, 1, count, &base, &trend->slope, &base_variance,
                       &covariance, &variance, &squares);
        trend->error = sqrt(variance);
        if (count <= TRF_MAX((size_t)MIN_POINTS, series->count / 2U))
            break;
        size_t furthest = 0;
        double most = 0;
        for (size_t i = 0; i < count; i++) {
            double off = delays[i] - base - trend->slope * times[i];
            off = series->relation == TRF_CAUSES ? off : fabs(off);
            furthest = off > most ? i : furthest;
            most = fmax(most, off);
        }
        times[furthest] = times[count - 1];
        delays[furthest] = delays[count - 1];
    }
    return fabs(trend->slope) > SIGNIFICANCE * trend->error && fabs(trend->slope) <= max_drift;
}
