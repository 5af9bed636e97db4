/* Takes events from the members of a team that read them to those that answer for their ranks. */
#ifndef TRF_PIPELINE_EXCHANGE_H
#define TRF_PIPELINE_EXCHANGE_H

#include "order/run.h"

/* The rank that an event goes to, or TRF_UNKNOWN if it is of no use. */
typedef int32_t trf_home_fn(const void *context, const trf_event *event);

typedef struct {
    trf_trace *trace;
    trf_run *runs; /* by member; NULL until it is started */
    size_t unflushed;
} trf_exchange;

bool trf_exchange_init(trf_exchange *exchange, trf_trace *trace);
void trf_exchange_free(trf_exchange *exchange);

void trf_exchange_add(trf_exchange *exchange, const trf_event *events, size_t count,
                      trf_home_fn *home, const void *context);

/* All members call it, also after a failure. Returns this one's events, or NULL. Those of one
 * reader keep their order, and those of different readers are merged by time. */
trf_strand *trf_exchange_finish(trf_exchange *exchange);

#endif
