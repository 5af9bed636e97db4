/* Sharing numbered tasks among threads. */
#ifndef TRF_BASE_WORKERS_H
#define TRF_BASE_WORKERS_H

#include <stddef.h>

enum { TRF_MAX_WORKERS = 16 };

/* Processors that this process may use. */
unsigned trf_processor_count(void);

/* Runs each task once and returns when all are done. Worker 0 is the calling thread. */
typedef void trf_task_fn(void *context, unsigned worker, size_t task);
void trf_share_tasks(size_t tasks, unsigned workers, trf_task_fn *run, void *context);

#endif
