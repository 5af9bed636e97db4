/* Measures how far clocks disagree, from the effects that seem to precede their causes. */
#ifndef TRF_TRANSFORM_CLOCK_GAUGE_H
#define TRF_TRANSFORM_CLOCK_GAUGE_H

#include "model/trace.h"

/* Starts zeroed. */
typedef struct {
    uint64_t violations;
    int64_t worst, total; /* nanoseconds by which they are early */
} trf_clock_gauge;

static inline void trf_gauge_order(trf_clock_gauge *gauge, int64_t cause, int64_t effect)
{
    if (effect >= cause)
        return;
    gauge->violations++;
    gauge->worst = TRF_MAX(gauge->worst, cause - effect);
    gauge->total = trf_add_clamped(gauge->total, cause - effect);
}

/* Whether repair could change an answer about a run of this length. One wait can be wrong by the
 * worst violation, and a rank's waits together by about its share of the total. */
static inline bool trf_clock_error_matters(const trf_clock_gauge *gauge, int64_t span, size_t ranks)
{
    return gauge->worst > span / 1000 || gauge->total / (int64_t)TRF_MAX(ranks, 1) > span / 100;
}

#endif
