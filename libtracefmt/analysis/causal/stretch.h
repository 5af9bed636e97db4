/* Time by function over stretches of a thread, without its waits. A thread that is summed over and
 * over, as one is that many others wait for, gets milestones: its running totals at fixed
 * intervals.
 */
#ifndef TRF_ANALYSIS_CAUSAL_STRETCH_H
#define TRF_ANALYSIS_CAUSAL_STRETCH_H

#include "analysis/causal/history.h"

typedef struct {
    int64_t *time; /* by function */
    bool *is_listed;
    uint32_t *listed; /* the functions that were added to */
    uint32_t count;
} trf_times;

typedef struct {
    uint64_t slices_read;
    uint32_t *functions; /* that a milestone has totals for; NULL until there are milestones */
    uint32_t function_count;
    uint32_t shift; /* there is one before every 1 << shift slices */
    uint32_t first; /* in `totals` */
} trf_milestones;

typedef struct {
    trf_history *history;
    trf_times times; /* the result */
    trf_times running;
    trf_milestones *milestones; /* by location */
    trf_paged totals;
} trf_stretches;

bool trf_stretches_init(trf_stretches *stretches, trf_history *history);
void trf_stretches_free(trf_stretches *stretches);

/* Adds slices to `times`, multiplied by `sign`. From 0, that includes the lead-in. */
void trf_add_stretch(trf_stretches *stretches, uint32_t location, uint32_t from, uint32_t to,
                     int sign);
void trf_times_clear(trf_times *times);

#endif
