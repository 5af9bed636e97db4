/* The records of a TAU .trc file. See tau-trace(5). */
#ifndef TRF_READ_TAU_RECORD_H
#define TRF_READ_TAU_RECORD_H

#include "io/blob.h"

/* As a little-endian machine writes it today. */
typedef struct {
    int32_t id;
    uint16_t node, thread;
    int64_t parameter;
    uint64_t microseconds;
} trf_tau_record;

typedef struct {
    uint8_t bytes; /* 24 or 32; 0 if the file is not TAU's */
    bool big_endian;
} trf_tau_layout;

enum {
    TRF_TAU_INIT_ID = 60000,
    TRF_TAU_INIT_PARAMETER = 3,
    TRF_TAU_SEND_TAG = -7,
    TRF_TAU_RECEIVE_TAG = -8,
    TRF_TAU_LENGTH_MASK = (1 << 26) - 1,
    TRF_TAU_MAX_RECORDS = 2048 /* in one read */
};

#define TRF_TAU_SIZE_SENT "Message size sent to all nodes"
#define TRF_TAU_SIZE_RECEIVED "Message size received from all nodes"
#define TRF_TAU_KERNEL_GROUP "TAU_GPU_KERNEL"
#define TRF_TAU_COPY_GROUP "TAU_GPU_MEMORY_COPY"
#define TRF_TAU_LIFETIME_GROUP "TAU_LIFETIME" /* ours, for what other tracers call such states */
#define TRF_TAU_THROTTLED "[THROTTLED]"

/* The layout under which the first bytes of a file make most sense. */
trf_tau_layout trf_tau_guess_layout(const uint8_t *head, size_t size);

/* Reads up to `count` whole records, starting with record `first`, and returns how many. */
size_t trf_tau_read_records(trf_blob *blob, trf_tau_layout layout, uint64_t first,
                            trf_tau_record *records, size_t count);

typedef struct {
    int32_t peer, tag;
    int64_t bytes;
} trf_tau_message;

/* Each field was widened after the first release, so it lies in two places. */
static inline trf_tau_message trf_tau_unpack_message(int64_t parameter)
{
    uint64_t bits = (uint64_t)parameter;
    return (trf_tau_message){.peer = (int32_t)((bits >> 24 & 0xFF) | (bits >> 56) << 8),
                             .tag = (int32_t)((bits >> 16 & 0xFF) | (bits >> 48 & 0xFF) << 8),
                             .bytes = (int64_t)((bits & 0xFFFF) | (bits >> 32 & 0x3FF) << 16)};
}

static inline int64_t trf_tau_pack_message(trf_tau_message message)
{
    uint64_t peer = (uint16_t)message.peer;
    uint64_t tag = (uint16_t)message.tag;
    uint64_t bytes = (uint64_t)message.bytes & TRF_TAU_LENGTH_MASK;
    return (int64_t)((bytes & 0xFFFF) | (tag & 0xFF) << 16 | (peer & 0xFF) << 24 |
                     (bytes >> 16) << 32 | (tag >> 8) << 48 | (peer >> 8) << 56);
}

#endif
