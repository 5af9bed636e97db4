#include "transform/clock_forecast.h"

#include <inttypes.h>

#include "transform/clock/survey.h"

static void keep_first_time(trf_forecast *forecast, trf_trace *trace, trf_run *opening)
{
    trf_stepper reader = {.strand = trf_run_read(&trace->files, opening)};
    int64_t recorded = TRF_TIME_LIMIT;
    int64_t corrected = TRF_TIME_LIMIT;
    for (const trf_event *event; (event = trf_step(&reader));) {
        if (!(TRF_CALLS >> event->kind & 1))
            continue;
        recorded = TRF_MIN(recorded, event->time);
        corrected = TRF_MIN(corrected, trf_corrected(&forecast->of[event->location], event->time));
    }
    for (size_t i = 0; i < trace->defs.locations.count; i++)
        forecast->of[i].offset = trf_add_clamped(forecast->of[i].offset, recorded - corrected);
}

bool trf_forecast_clocks(trf_forecast *forecast, trf_trace *trace, trf_run *opening)
{
    trf_survey survey = {.trace = trace};
    trf_survey_events(&survey, opening);
    forecast->worst = survey.gauge.worst;
    forecast->of = TRF_NEW(&trace->log, trf_correction, trace->defs.locations.count);
    trf_fit fit = trf_fit_survey(&survey, forecast->of);
    trf_survey_clear(&survey);
    bool corrects = false;
    for (size_t i = 0; fit.of && i < fit.clocks; i++)
        corrects |= trf_corrects(&fit.of[i]);
    free(fit.of);
    if (corrects)
        keep_first_time(forecast, trace, opening);
    else
        trf_forecast_free(forecast);
    return corrects;
}

void trf_forecast_free(trf_forecast *forecast)
{
    free(forecast->of);
    *forecast = (trf_forecast){0};
}

void trf_apply_forecast(const trf_forecast *forecast, const trf_event *events, size_t count,
                        trf_event *results)
{
    for (size_t i = 0; i < count; i++) {
        results[i] = events[i];
        results[i].time = trf_corrected(&forecast->of[events[i].location], events[i].time);
    }
}

void trf_note_forecast(const trf_forecast *forecast, trf_trace *trace, int64_t end)
{
    int64_t largest = 0;
    uint32_t most_shifted = 0;
    const int64_t times[] = {trace->start, end};
    for (uint32_t i = 0; i < trace->defs.locations.count; i++) {
        for (size_t j = 0; j < TRF_COUNT_OF(times); j++) {
            int64_t shift = imaxabs(trf_corrected(&forecast->of[i], times[j]) - times[j]);
            most_shifted = shift > largest ? i : most_shifted;
            largest = TRF_MAX(largest, shift);
        }
    }
    trf_note(&trace->log,
             "clocks were repaired: early in the run, receives or collectives ended before their "
             "cause by up to %s; offset and drift moved times by up to %s (rank %d)",
             trf_show_time(forecast->worst).text, trf_show_time(largest).text,
             trf_rank_of(&trace->defs, most_shifted));
}
