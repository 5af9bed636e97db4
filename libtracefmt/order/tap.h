/* Shows the events of strands to a consumer in whichever threads read them, and passes on only
 * some kinds. Work that needs no order is then done side by side, and a merge has less to do. */
#ifndef TRF_ORDER_TAP_H
#define TRF_ORDER_TAP_H

#include "base/workers.h"
#include "model/trace.h"

/* More than the threads in which one merge reads its strands. */
enum { TRF_MAX_TAP_THREADS = 2 * TRF_MAX_WORKERS };

typedef struct {
    uint32_t passed_kinds;
    /* Threads are numbered from 0 as they come, and one at a time is welcomed. False on failure. */
    bool (*welcome)(void *context, unsigned thread);
    /* A strand is shown whole, to one thread. */
    void (*show)(void *context, unsigned thread, const trf_event *events, size_t count);
    void *context;

    pthread_mutex_t lock;
    pthread_t threads[TRF_MAX_TAP_THREADS];
    unsigned thread_count;
} trf_tap;

/* Wraps each of the trace's strands, which the tap must outlive. */
bool trf_tap_strands(trf_trace *trace, trf_tap *tap);

#endif
