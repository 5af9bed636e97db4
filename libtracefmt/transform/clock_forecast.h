/* Sets clocks by lines fitted to the opening of a long trace. Most clocks are off by an offset and
 * a steady drift, so this spares an analysis the many passes of a full repair. It promises nothing:
 * the consumer gauges what error is left. */
#ifndef TRF_TRANSFORM_CLOCK_FORECAST_H
#define TRF_TRANSFORM_CLOCK_FORECAST_H

#include "order/run.h"
#include "transform/clock/fit.h"

/* Starts zeroed. */
typedef struct {
    trf_correction *of; /* by location; NULL if there is no forecast */
    int64_t worst;      /* violation in the opening */
} trf_forecast;

/* The first event keeps its time. False if no line does better than the recorded clocks. */
bool trf_forecast_clocks(trf_forecast *forecast, trf_trace *trace, trf_run *opening);
void trf_forecast_free(trf_forecast *forecast);

/* The results are in time order within each rank. */
void trf_apply_forecast(const trf_forecast *forecast, const trf_event *events, size_t count,
                        trf_event *results);
/* Says how far it has moved times, of which `end` is the last. */
void trf_note_forecast(const trf_forecast *forecast, trf_trace *trace, int64_t end);

#endif
