/* Puts any number of events in time order, in bounded memory. Equal times keep their order. */
#ifndef TRF_ORDER_SORT_H
#define TRF_ORDER_SORT_H

#include "model/trace.h"

/* Start with `trf_sorter sorter = {.trace = trace}`. */
typedef struct {
    trf_trace *trace;
    TRF_VECTOR(trf_event) unsorted;
    trf_strands runs;
} trf_sorter;

bool trf_sorter_add(trf_sorter *sorter, const trf_event *events, size_t count);
/* Adds all that the strand has left, and closes it. */
void trf_sorter_drain(trf_sorter *sorter, trf_strand *strand);
/* Frees the sorter, also after a failure. */
trf_strand *trf_sorter_finish(trf_sorter *sorter);

/* For one that may not have been finished. */
void trf_sorter_free(trf_sorter *sorter);

/* Gives each event to `visit` in order, until the job fails, and frees the sorter. */
void trf_sorter_visit(trf_sorter *sorter, void (*visit)(void *context, const trf_event *event),
                      void *context);

/* Drains and closes a strand that is not in order, and returns one that is. */
trf_strand *trf_sort(trf_trace *trace, trf_strand *unsorted);

#endif
