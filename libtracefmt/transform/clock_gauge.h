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

/* No network is taken to be slower than TRF_MAX_LATENCY nanoseconds, however loosely a trace bounds
 * it; and a violation is taken to prove an error of up to TRF_PROOF times its size. */
enum { TRF_MAX_LATENCY = 100000, TRF_PROOF = 100 };

/* How far clocks may be off. A violation shows only the part of an error that exceeds the message's
 * latency; a fit has already shared that latency out. */
static inline int64_t trf_clock_error(const trf_clock_gauge *gauge, bool is_fitted)
{
    int64_t hidden = TRF_MIN(gauge->worst, TRF_MAX_LATENCY / TRF_PROOF) * TRF_PROOF;
    return trf_add_clamped(gauge->worst, is_fitted ? 0 : hidden);
}

#endif
