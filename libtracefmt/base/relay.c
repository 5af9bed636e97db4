#include "base/relay.h"

#include "base/memory.h"

bool trf_relay_init(trf_log *log, trf_relay *relay, size_t buffer_bytes)
{
    *relay = (trf_relay){.lock = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER,
                         .memory = trf_allocate(log, TRF_RELAY_BUFFERS, buffer_bytes),
                         .buffer_bytes = buffer_bytes};
    return relay->memory != NULL;
}

void trf_relay_free(trf_relay *relay)
{
    free(relay->memory);
}

static void unlock_and_wake(trf_relay *relay)
{
    pthread_mutex_unlock(&relay->lock);
    pthread_cond_broadcast(&relay->changed);
}

void trf_relay_close(trf_relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->closed = true;
    unlock_and_wake(relay);
}

static void *buffer_at(const trf_relay *relay, uint64_t turn)
{
    return relay->memory + turn % TRF_RELAY_BUFFERS * relay->buffer_bytes;
}

void *trf_relay_empty_buffer(trf_relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    while (!relay->closed && relay->filled - relay->emptied == TRF_RELAY_BUFFERS)
        pthread_cond_wait(&relay->changed, &relay->lock);
    void *buffer = relay->closed ? NULL : buffer_at(relay, relay->filled);
    pthread_mutex_unlock(&relay->lock);
    return buffer;
}

void trf_relay_pass(trf_relay *relay, size_t size)
{
    pthread_mutex_lock(&relay->lock);
    relay->sizes[relay->filled++ % TRF_RELAY_BUFFERS] = size;
    unlock_and_wake(relay);
}

void *trf_relay_full_buffer(trf_relay *relay, size_t *size)
{
    pthread_mutex_lock(&relay->lock);
    while (!relay->closed && relay->filled == relay->emptied)
        pthread_cond_wait(&relay->changed, &relay->lock);
    void *buffer = relay->filled == relay->emptied ? NULL : buffer_at(relay, relay->emptied);
    *size = buffer ? relay->sizes[relay->emptied % TRF_RELAY_BUFFERS] : 0;
    pthread_mutex_unlock(&relay->lock);
    return buffer;
}

void trf_relay_give_back(trf_relay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->emptied++;
    unlock_and_wake(relay);
}
