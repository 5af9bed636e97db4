/* Gives events their new times. */
#ifndef TRF_TRANSFORM_CLOCK_RETIME_H
#define TRF_TRANSFORM_CLOCK_RETIME_H

#include "transform/clock/logical.h"

typedef struct {
    const trf_correction *corrections; /* by location */
    trf_strand *stretches;             /* or NULL; it is taken over */
    int64_t largest_shift;             /* these two are results */
    uint32_t most_shifted;             /* a location */
} trf_retiming;

/* Returns the events in their new order; NULL on failure. */
trf_strand *trf_retime(trf_trace *trace, trf_run *events, trf_retiming *retiming);

#endif
