/* The event ids of a merged TAU trace, and the .edf that defines them. */
#ifndef TRF_WRITE_TAU_IDS_H
#define TRF_WRITE_TAU_IDS_H

#include "io/output.h"
#include "model/definitions.h"

/* Merged traces number from 1. */
enum {
    TRF_TAU_ID_INIT = 1,
    TRF_TAU_ID_CLOSE,
    TRF_TAU_ID_WALL_CLOCK,
    TRF_TAU_ID_SEND,
    TRF_TAU_ID_RECEIVE,
    TRF_TAU_ID_COPY_SEND,
    TRF_TAU_ID_COPY_RECEIVE,
    TRF_TAU_ID_COPY_KEY,
    TRF_TAU_ID_COPY_KEY_END,
    TRF_TAU_ID_SIZE_SENT,
    TRF_TAU_ID_SIZE_RECEIVED,
    TRF_TAU_FIXED_IDS
};

/* TAU's tools size their tables by the number of definitions, so ids are given on first use. */
typedef struct {
    const trf_definitions *defs;
    trf_arena arena;
    TRF_VECTOR(const char *) lines;     /* of the .edf, without the id, from TRF_TAU_FIXED_IDS on */
    int32_t *states, *marks, *counters; /* by definition; 0 until used */
    trf_index metadata;
} trf_tau_ids;

bool trf_tau_ids_init(trf_tau_ids *ids, const trf_definitions *defs);
void trf_tau_ids_free(trf_tau_ids *ids);

int32_t trf_tau_new_state(trf_tau_ids *ids, uint32_t function);
int32_t trf_tau_new_counter(trf_tau_ids *ids, uint32_t counter);
int32_t trf_tau_mark_id(trf_tau_ids *ids, uint32_t function);
int32_t trf_tau_metadata_id(trf_tau_ids *ids, const char *key, const char *value);

static inline int32_t trf_tau_state_id(trf_tau_ids *ids, uint32_t function)
{
    return ids->states[function] ? ids->states[function] : trf_tau_new_state(ids, function);
}

static inline int32_t trf_tau_counter_id(trf_tau_ids *ids, uint32_t counter)
{
    return ids->counters[counter] ? ids->counters[counter] : trf_tau_new_counter(ids, counter);
}

void trf_tau_write_edf(const trf_tau_ids *ids, trf_output *output);

#endif
