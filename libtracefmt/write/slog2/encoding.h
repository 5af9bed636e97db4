/* The values of a SLOG-2 file, which are big-endian and unaligned. See slog2(5). */
#ifndef TRF_WRITE_SLOG2_ENCODING_H
#define TRF_WRITE_SLOG2_ENCODING_H

#include "base/bytes.h"
#include "base/memory.h"
#include "base/text.h"

typedef enum { TRF_SLOG2_EVENT, TRF_SLOG2_STATE, TRF_SLOG2_ARROW } trf_slog2_topology;

static inline int32_t trf_slog2_preview_category(trf_slog2_topology topology)
{
    return topology == TRF_SLOG2_EVENT ? -1 : topology == TRF_SLOG2_ARROW ? -2 : -3;
}

/* Sums over a long run of many ranks pass 64 bits. */
__extension__ typedef __int128 trf_slog2_sum;

static inline uint8_t *trf_slog2_put_seconds(uint8_t *out, double nanoseconds)
{
    return trf_store_be64(out, trf_bits_of_double(nanoseconds / 1e9));
}

static inline uint8_t *trf_slog2_put_time(uint8_t *out, int64_t nanoseconds)
{
    return trf_slog2_put_seconds(out, (double)nanoseconds);
}

/* 0 for an instant, where the reference writer spreads NaN through the file. */
static inline uint8_t *trf_slog2_put_ratio(uint8_t *out, trf_slog2_sum part, int64_t whole)
{
    float ratio = whole ? (float)((double)part / (double)whole) : 0;
    uint32_t bits;
    memcpy(&bits, &ratio, sizeof bits);
    return trf_store_be32(out, bits);
}

static inline uint8_t *trf_slog2_put_text(uint8_t *out, trf_span text)
{
    return mempcpy(trf_store_be16(out, (uint16_t)text.length), text.start, text.length);
}

/* Where to write at most `size` more bytes of a block; NULL when out of memory. */
static inline uint8_t *trf_slog2_room(trf_log *log, trf_bytes *block, size_t size)
{
    return TRF_RESERVE(log, *block, size) && block->items ? block->items + block->count : NULL;
}

static inline void trf_slog2_written(trf_bytes *block, const uint8_t *end)
{
    block->count = (size_t)(end - block->items);
}

static inline void trf_slog2_add_int(trf_log *log, trf_bytes *block, uint32_t value)
{
    uint8_t bytes[4];
    trf_store_be32(bytes, value);
    trf_append(log, block, bytes, sizeof bytes);
}

#endif
