/* Repairs clocks, so that no effect precedes its cause. trmerge(1) describes the method. */
#ifndef TRF_TRANSFORM_CLOCK_REPAIR_H
#define TRF_TRANSFORM_CLOCK_REPAIR_H

#include "model/trace.h"

/* Takes over a strand in time order, which may be NULL, and reads it to its end. Returns the same
 * events, in the order of their repaired times, and notes what was done. The trace's start moves
 * with its first event. NULL on failure. */
trf_strand *trf_repaired(trf_trace *trace, trf_strand *events);

#endif
