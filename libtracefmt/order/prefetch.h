/* Reads a strand ahead, in a thread of its own. */
#ifndef TRF_ORDER_PREFETCH_H
#define TRF_ORDER_PREFETCH_H

#include "model/trace.h"

/* Takes over the strand. If no thread can start, returns it as it is. */
trf_strand *trf_prefetch(trf_log *log, trf_strand *source);

#endif
