/* Values for all clocks, from estimates of the differences between some. For fit.c. */
#ifndef TRF_TRANSFORM_CLOCK_SPANNING_H
#define TRF_TRANSFORM_CLOCK_SPANNING_H

#include "model/trace.h"

typedef struct {
    uint32_t from, to;
    int64_t difference; /* the value of `to` less that of `from` */
    double error;
} trf_estimate;

/* Keeps the most exact estimates that span the clocks, which reorders them. In each connected set
 * the median clock gets 0, so that one bad clock is fitted to the many. */
void trf_span_clocks(trf_log *log, trf_estimate *estimates, size_t count, int64_t *values,
                     size_t clocks);

#endif
