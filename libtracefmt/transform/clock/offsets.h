/* The least change to a set of offsets that puts every effect after its cause. For fit.c. */
#ifndef TRF_TRANSFORM_CLOCK_OFFSETS_H
#define TRF_TRANSFORM_CLOCK_OFFSETS_H

#include "model/trace.h"

typedef struct {
    uint32_t from, to;
    int64_t delay; /* the shortest seen; negative if the clocks disagree */
} trf_bound;

/* Fills `shifts`, by clock, so that every delay is at least `margin`, or else as much as cycles of
 * bounds allow: what a round trip took is shared equally among its legs. Reorders the bounds. */
void trf_solve_offsets(trf_log *log, trf_bound *bounds, size_t count, int64_t margin,
                       int64_t *shifts, size_t clocks);

#endif
