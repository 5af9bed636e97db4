/* What writers and analyses use: an open trace, its events, and a safe place for the result. */
#ifndef TRF_PIPELINE_PIPELINE_H
#define TRF_PIPELINE_PIPELINE_H

#include "io/output.h"
#include "model/trace.h"

/* Opens the inputs. Unless the order is TRF_ORDER_LOCATION, the trace then has one strand. */
bool trf_start(trf_trace *trace, trf_needs needs);
/* Its first half, which leaves the strands as the readers gave them, and applies no transform. */
bool trf_start_unmerged(trf_trace *trace, trf_needs needs);

/* As trf_read, but may give kinds that were not asked for. */
size_t trf_pull(trf_trace *trace, const trf_event **events);

/* Counts events that were read from a strand directly. Only worker 0 reports them. */
void trf_count_progress(trf_trace *trace, unsigned worker, size_t events);

/* Call it once the trace is open, so that its files are known and none is replaced. */
trf_output *trf_create_output(trf_trace *trace, const char *path, trf_output_kind kind);
/* Closes the output, which may be NULL, and gives the status of the whole job. */
trf_status trf_finish(trf_trace *trace, trf_output *output);

#endif
