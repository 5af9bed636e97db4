/* Sums each thread's computation and MPI time during its run. */
#ifndef TRF_ANALYSIS_LOAD_H
#define TRF_ANALYSIS_LOAD_H

#include "analysis/activity.h"
#include "analysis/ledger.h"
#include "base/wire.h"

enum { TRF_PERIODS = 64 };

typedef struct {
    int64_t computation, mpi;
    int64_t *periods; /* computation in each, from the origin; NULL if there is none */
    int64_t period;   /* their length, which grows as the thread goes on */
    int64_t first_mark, last_mark;
    bool has_marks;
} trf_thread_load;

typedef struct {
    trf_trace *trace;
    trf_activities activities;
    trf_thread_load *threads; /* by location */
    int64_t origin;           /* of the periods */
    bool by_function, by_time, is_finished;
    /* By location in place of the rank, and with a pattern of 1 after MPI_Init. */
    trf_ledger functions;
    int64_t period, first_period, last_period; /* of all threads, once finished */
} trf_load;

/* NULL on failure. */
trf_load *trf_load_new(trf_trace *trace, bool by_function, bool by_time);
/* As in trf_analysis. */
void trf_load_feed(void *state, const trf_event *events, size_t count);
void trf_load_absorb(void *state, void *other);
void trf_load_carry(void *state, trf_wire *wire);
void trf_load_free(void *state);

void trf_load_finish(trf_load *load);
/* The time of each rank in each function. The caller frees it. */
trf_ledger trf_load_by_function(const trf_load *load);

#endif
