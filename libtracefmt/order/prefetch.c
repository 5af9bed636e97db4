#include "order/prefetch.h"

#include "base/relay.h"

/* Large, so that the threads seldom have to wake each other. */
enum { BUFFER_EVENTS = 8 * TRF_BATCH };

typedef struct {
    trf_strand strand;
    trf_strand *source;
    trf_relay relay;
    pthread_t thread;
    const trf_event *at;
    size_t left;
} prefetcher;

static void *fetch(void *argument)
{
    prefetcher *ahead = argument;
    size_t count = 1;
    for (trf_event *buffer; count && (buffer = trf_relay_empty_buffer(&ahead->relay));) {
        size_t filled = 0;
        for (; count && filled + TRF_BATCH <= BUFFER_EVENTS; filled += count)
            count = ahead->source->read(ahead->source, buffer + filled, TRF_BATCH);
        if (filled)
            trf_relay_pass(&ahead->relay, filled);
    }
    trf_relay_close(&ahead->relay);
    return NULL;
}

static size_t read_fetched(trf_strand *strand, trf_event *events, size_t capacity)
{
    prefetcher *ahead = (prefetcher *)strand;
    if (!ahead->left)
        ahead->at = trf_relay_full_buffer(&ahead->relay, &ahead->left);
    if (!ahead->at)
        return 0;
    size_t count = TRF_MIN(capacity, ahead->left);
    memcpy(events, ahead->at, count * sizeof *events);
    ahead->at += count;
    ahead->left -= count;
    if (!ahead->left)
        trf_relay_give_back(&ahead->relay);
    return count;
}

static void close_prefetcher(trf_strand *strand)
{
    prefetcher *ahead = (prefetcher *)strand;
    trf_relay_close(&ahead->relay);
    pthread_join(ahead->thread, NULL);
    trf_close_strand(ahead->source);
    trf_relay_free(&ahead->relay);
    free(ahead);
}

trf_strand *trf_prefetch(trf_log *log, trf_strand *source)
{
    prefetcher *ahead = TRF_NEW(log, prefetcher, 1);
    if (!ahead)
        return source;
    *ahead =
        (prefetcher){.strand = {.read = read_fetched, .close = close_prefetcher}, .source = source};
    if (trf_relay_init(log, &ahead->relay, BUFFER_EVENTS * sizeof(trf_event)) &&
        pthread_create(&ahead->thread, NULL, fetch, ahead) == 0)
        return &ahead->strand;
    trf_relay_free(&ahead->relay);
    free(ahead);
    return source;
}
