/* Many strands as one, in time order. */
#ifndef TRF_ORDER_MERGE_H
#define TRF_ORDER_MERGE_H

#include "model/trace.h"

/* Takes over the strands, even when it fails, and leaves the list empty. At equal times the earlier
 * strand goes first, so events of one strand and one time stay together. */
trf_strand *trf_merge(trf_trace *trace, trf_strands *strands);

#endif
