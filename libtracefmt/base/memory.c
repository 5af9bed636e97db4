#include "base/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { ARENA_CHUNK_BYTES = 32 << 10 };

struct trf_arena_chunk {
    struct trf_arena_chunk *older;
    alignas(max_align_t) uint8_t bytes[];
};

void *trf_allocate(trf_log *log, size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        trf_fail(log, "out of memory");
    return memory;
}

void *trf_grow(trf_log *log, void *items, size_t *capacity, size_t wanted, size_t size)
{
    size_t grown = TRF_MAX(wanted, TRF_MAX(*capacity + *capacity / 2, 4));
    void *moved = reallocarray(items, grown, size);
    if (!moved) {
        trf_fail(log, "out of memory");
        return items;
    }
    *capacity = grown;
    return moved;
}

bool trf_append(trf_log *log, trf_bytes *bytes, const void *data, size_t size)
{
    if (!size)
        return true;
    if (!TRF_RESERVE(log, *bytes, size))
        return false;
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
    return true;
}

void *trf_arena_allocate(trf_log *log, trf_arena *arena, size_t size)
{
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (!arena->newest || size > arena->unused) {
        size_t room = TRF_MAX(size, (size_t)ARENA_CHUNK_BYTES);
        struct trf_arena_chunk *chunk = trf_allocate(log, 1, sizeof *chunk + room);
        if (!chunk)
            return NULL;
        chunk->older = arena->newest;
        *arena = (trf_arena){chunk, room};
    }
    arena->unused -= size;
    return arena->newest->bytes + arena->unused;
}

void *trf_arena_copy(trf_log *log, trf_arena *arena, const void *data, size_t size)
{
    void *copy = trf_arena_allocate(log, arena, size + 1);
    return copy && size ? memcpy(copy, data, size) : copy;
}

char *trf_arena_printf(trf_log *log, trf_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = trf_arena_allocate(log, arena, size);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

void trf_arena_free(trf_arena *arena)
{
    while (arena->newest) {
        struct trf_arena_chunk *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    arena->unused = 0;
}
