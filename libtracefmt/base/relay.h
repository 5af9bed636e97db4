/* A ring of buffers that one thread fills and another empties. */
#ifndef TRF_BASE_RELAY_H
#define TRF_BASE_RELAY_H

#include "base/log.h"

enum { TRF_RELAY_BUFFERS = 4 };

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint8_t *memory;
    size_t buffer_bytes;
    size_t sizes[TRF_RELAY_BUFFERS];
    uint64_t filled, emptied;
    bool closed;
} trf_relay;

bool trf_relay_init(trf_log *log, trf_relay *relay, size_t buffer_bytes);
void trf_relay_free(trf_relay *relay);
/* Either side may close it. What is already filled can still be taken. */
void trf_relay_close(trf_relay *relay);

/* Waits for a buffer to fill; NULL once closed. */
void *trf_relay_empty_buffer(trf_relay *relay);
void trf_relay_pass(trf_relay *relay, size_t size);

/* Waits for a filled buffer; NULL once closed and drained. */
void *trf_relay_full_buffer(trf_relay *relay, size_t *size);
void trf_relay_give_back(trf_relay *relay);

#endif
