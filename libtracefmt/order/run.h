/* Events kept in the job's temporary file, to be read back as often as needed. */
#ifndef TRF_ORDER_RUN_H
#define TRF_ORDER_RUN_H

#include "io/blob.h"
#include "model/trace.h"

typedef struct {
    trf_blob *blob;
    trf_bytes unwritten;
    int64_t clock;
} trf_run;

/* Starts zeroed. Different runs may be written from different threads. */
bool trf_run_append(trf_files *files, trf_run *run, const trf_event *events, size_t count);
/* Writes what is buffered and frees the buffer, for a caller that has many runs. */
bool trf_run_flush(trf_files *files, trf_run *run);
/* Appends all that the strand has left, and closes it. */
bool trf_run_drain(trf_files *files, trf_run *run, trf_strand *strand);
void trf_run_free(trf_run *run);

/* A strand over all that was appended. It holds no buffer between reads. The run must outlive it.
 */
trf_strand *trf_run_read(trf_files *files, trf_run *run);
/* The same, but the strand takes over the run. */
trf_strand *trf_run_to_strand(trf_files *files, trf_run *run);

#endif
