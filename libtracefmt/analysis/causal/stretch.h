/* Time by function over stretches of a thread, without its waits. Long stretches use remembered
 * sums of blocks, so that a master that many workers wait for is not summed anew for each. */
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
    uint32_t function; /* TRF_NONE ends a block's */
    int64_t time;
} trf_block_part;

enum { TRF_BLOCK_LEVELS = 3 };

typedef struct {
    trf_history *history;
    trf_times times; /* the result */
    trf_times of_block[TRF_BLOCK_LEVELS];
    trf_index blocks;
    TRF_VECTOR(trf_block_part) parts;
} trf_stretches;

bool trf_stretches_init(trf_stretches *stretches, trf_history *history);
void trf_stretches_free(trf_stretches *stretches);

/* Adds slices to `times`, multiplied by `sign`. From 0, that includes the lead-in. */
void trf_add_stretch(trf_stretches *stretches, uint32_t location, uint32_t from, uint32_t to,
                     int sign);
void trf_times_clear(trf_times *times);

#endif
