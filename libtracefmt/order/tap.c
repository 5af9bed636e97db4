#include "order/tap.h"

typedef struct {
    trf_strand strand;
    trf_strand *source;
    trf_log *log;
    trf_tap *tap;
    bool has_thread, has_ended;
    unsigned thread;
} tapped;

static bool find_thread(tapped *self)
{
    trf_tap *tap = self->tap;
    pthread_mutex_lock(&tap->lock);
    while (self->thread < tap->thread_count &&
           !pthread_equal(tap->threads[self->thread], pthread_self()))
        self->thread++;
    if (self->thread == TRF_MAX_TAP_THREADS)
        trf_fail(self->log, "more than %d threads read the trace", TRF_MAX_TAP_THREADS);
    else if (self->thread == tap->thread_count && tap->welcome(tap->context, self->thread))
        tap->threads[tap->thread_count++] = pthread_self();
    self->has_thread = self->thread < tap->thread_count;
    pthread_mutex_unlock(&tap->lock);
    return self->has_thread;
}

static size_t read_tapped(trf_strand *strand, trf_event *events, size_t capacity)
{
    tapped *self = (tapped *)strand;
    const trf_tap *tap = self->tap;
    uint32_t passed_kinds = tap->passed_kinds;
    size_t kept = 0;
    if (!self->has_thread && !find_thread(self))
        return 0;
    while (!self->has_ended && capacity - kept >= TRF_MAX(capacity / 2, (size_t)TRF_MIN_BATCH)) {
        const trf_event *fresh = events + kept;
        size_t count = self->source->read(self->source, events + kept, capacity - kept);
        self->has_ended = !count || trf_failed(self->log);
        tap->show(tap->context, self->thread, fresh, count);
        for (const trf_event *event = fresh; event < fresh + count; event++)
            if (passed_kinds >> event->kind & 1)
                events[kept++] = *event;
    }
    return kept;
}

static void close_tapped(trf_strand *strand)
{
    trf_close_strand(((tapped *)strand)->source);
    free(strand);
}

bool trf_tap_strands(trf_trace *trace, trf_tap *tap)
{
    pthread_mutex_init(&tap->lock, NULL);
    for (size_t i = 0; i < trace->strands.count; i++) {
        trf_strand *source = trace->strands.items[i];
        tapped *wrapper = TRF_NEW(&trace->log, tapped, 1);
        if (!wrapper)
            return false;
        *wrapper = (tapped){.strand = {read_tapped, close_tapped, source->held_bytes},
                            .source = source,
                            .log = &trace->log,
                            .tap = tap};
        trace->strands.items[i] = &wrapper->strand;
    }
    return true;
}
