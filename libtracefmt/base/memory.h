/* Allocation that reports its own failure, so that a caller only has to stop. */
#ifndef TRF_BASE_MEMORY_H
#define TRF_BASE_MEMORY_H

#include <stdlib.h>

#include "base/log.h"

#define TRF_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define TRF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TRF_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for qsort. */
#define TRF_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Zeroed. Not NULL for a count of 0. */
void *trf_allocate(trf_log *log, size_t count, size_t size) __attribute__((malloc));
#define TRF_NEW(log, type, count) ((type *)trf_allocate(log, count, sizeof(type)))

/* A growing array. Starts zeroed; free its `items`. */
#define TRF_VECTOR(type)         \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

/* Returns `items`, perhaps moved. On failure `capacity` stays below `wanted`. */
void *trf_grow(trf_log *log, void *items, size_t *capacity, size_t wanted, size_t size);

/* These are false when out of memory. */
#define TRF_RESERVE(log, vector, more)                                                            \
    ((vector).count + (more) <= (vector).capacity ||                                              \
     ((vector).items = trf_grow(log, (vector).items, &(vector).capacity, (vector).count + (more), \
                                sizeof *(vector).items),                                          \
      (vector).items && (vector).count + (more) <= (vector).capacity))
#define TRF_PUSH(log, vector, ...)                                          \
    __extension__({                                                         \
        bool pushed = (vector).items && (vector).count < (vector).capacity; \
        if (__builtin_expect(pushed, 1) ||                                  \
            (pushed = TRF_RESERVE(log, vector, 1) && (vector).items)) {     \
            (vector).items[(vector).count] = (__VA_ARGS__);                 \
            (vector).count++;                                               \
        }                                                                   \
        pushed;                                                             \
    })

#define TRF_SORT(vector, compare)                                                                \
    ((vector).count > 1 ? qsort((vector).items, (vector).count, sizeof *(vector).items, compare) \
                        : (void)0)

typedef TRF_VECTOR(uint8_t) trf_bytes;
bool trf_append(trf_log *log, trf_bytes *bytes, const void *data, size_t size);

/* Many small things that are freed together. Starts zeroed. */
typedef struct {
    struct trf_arena_chunk *newest;
    size_t unused;
} trf_arena;

void *trf_arena_allocate(trf_log *log, trf_arena *arena, size_t size); /* zeroed */
/* With a zero byte after it, so that a copy of text is a string. */
void *trf_arena_copy(trf_log *log, trf_arena *arena, const void *data, size_t size);
char *trf_arena_printf(trf_log *log, trf_arena *arena, const char *format, ...) TRF_PRINTF(3);
void trf_arena_free(trf_arena *arena);

#endif
