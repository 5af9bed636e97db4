/* Makes the history of a run, on clocks that are good enough for it.
 *
 * One pass does if the clocks agree, or if lines fitted to the opening of a long trace make them.
 * Otherwise the trace is read again and fully repaired. */
#ifndef TRF_ANALYSIS_CAUSAL_RECORDER_H
#define TRF_ANALYSIS_CAUSAL_RECORDER_H

#include "analysis/analysis.h"
#include "analysis/causal/history.h"
#include "pipeline/reread.h"
#include "transform/clock_forecast.h"

typedef struct {
    trf_trace *trace;
    trf_history *history; /* NULL once the first pass is given up */
    trf_reread again;
    trf_run opening;
    size_t opening_left; /* events of communication */
    trf_forecast forecast;
    const trf_observer *follower; /* sees what the history records; or NULL */
} trf_recorder;

bool trf_recorder_init(trf_recorder *recorder, trf_trace *trace, const trf_observer *observer);
void trf_recorder_free(trf_recorder *recorder);

void trf_recorder_feed(trf_recorder *recorder, const trf_event *events, size_t count);
/* Notes what limits the results. The recorder keeps the history. NULL on failure. */
trf_history *trf_recorder_finish(trf_recorder *recorder);

#endif
