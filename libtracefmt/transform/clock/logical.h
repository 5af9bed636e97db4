/* The controlled logical clock, which moves events forward until none precedes its cause. All its
 * times have had their linear correction. */
#ifndef TRF_TRANSFORM_CLOCK_LOGICAL_H
#define TRF_TRANSFORM_CLOCK_LOGICAL_H

#include "transform/clock/fit.h"
#include "transform/clock/records.h"

/* A shift builds up over 100 times its size, and fades over 100,000 times. */
enum { TRF_RAMP = 100, TRF_FADE = 100000 };

/* Takes over a strand of points by place, and returns one of knots. NULL on failure. `cyclic`
 * counts effects that are left before their causes, because they also lead to them. */
trf_strand *trf_forward_pass(trf_trace *trace, trf_strand *points, const trf_fit *fit,
                             uint64_t *cyclic);
/* Takes over the knots, and returns stretches by position. NULL on failure. */
trf_strand *trf_backward_pass(trf_trace *trace, trf_strand *knots);

/* The time of an event in a stretch, whose first point was at `start`. */
int64_t trf_stretched(const trf_stretch *stretch, int64_t start, int64_t time);

#endif
