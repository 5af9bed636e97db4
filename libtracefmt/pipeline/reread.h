/* A second pass over a trace, for a consumer that learns only from the first that it needs one.
 * Files are opened again, so only a pipe pays for the chance. */
#ifndef TRF_PIPELINE_REREAD_H
#define TRF_PIPELINE_REREAD_H

#include "order/run.h"

typedef struct {
    trf_trace *trace;
    bool spools;
    trf_run spool;
} trf_reread;

/* The trace must be open, in time order. */
void trf_reread_init(trf_reread *again, trf_trace *trace);
void trf_reread_free(trf_reread *again);

/* Give it every batch of the first pass. */
static inline void trf_reread_keep(trf_reread *again, const trf_event *events, size_t count)
{
    if (again->spools)
        trf_run_append(&again->trace->files, &again->spool, events, count);
}

/* The same events again; close it before trf_reread_free. NULL on failure. */
trf_strand *trf_reread_events(trf_reread *again);

#endif
