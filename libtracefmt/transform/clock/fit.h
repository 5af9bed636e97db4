/* Estimates each clock's offset and drift. */
#ifndef TRF_TRANSFORM_CLOCK_FIT_H
#define TRF_TRANSFORM_CLOCK_FIT_H

#include "transform/clock/series.h"

/* Zeroed, it changes nothing. */
typedef struct {
    int64_t origin, offset;
    double drift;
} trf_correction;

static inline bool trf_corrects(const trf_correction *correction)
{
    return correction->offset || correction->drift != 0;
}

static inline int64_t trf_shifted(int64_t time, int64_t shift)
{
    time = trf_add_clamped(time, shift);
    return TRF_MAX(-TRF_TIME_LIMIT, TRF_MIN(time, TRF_TIME_LIMIT));
}

/* Never changes the order of two times. */
static inline int64_t trf_corrected(const trf_correction *correction, int64_t time)
{
    int64_t gained = (int64_t)(correction->drift * (double)(time - correction->origin));
    return trf_shifted(time, trf_add_clamped(correction->offset, gained));
}

typedef struct {
    trf_correction *of; /* by clock; the caller gives them zeroed */
    size_t clocks;
    int64_t margin; /* the shortest delay from a cause to its effect afterwards; may be negative */
} trf_fit;

/* Leaves the corrections zeroed unless some effect precedes its cause and they lessen that. */
void trf_fit_clocks(trf_log *log, const trf_series *series, size_t count, trf_fit *fit);

#endif
