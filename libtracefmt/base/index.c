#include "base/index.h"

#include <string.h>
#include <xxhash.h>

#include "base/memory.h"

enum { LEAST_SLOTS = 16, SPREAD_SLOTS = 1024 };

trf_key trf_key_of(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (trf_key){hash.high64, hash.low64};
}

static bool grow_to(trf_log *log, trf_index *index, size_t capacity)
{
    trf_index grown = {.count = index->count, .capacity = capacity};
    grown.slots = TRF_NEW(log, trf_slot, grown.capacity);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].used)
            *trf_index_probe(&grown, index->slots[i].key) = index->slots[i];
    free(index->slots);
    *index = grown;
    return true;
}

bool trf_index_grow(trf_log *log, trf_index *index)
{
    return grow_to(log, index, TRF_MAX(2 * index->capacity, LEAST_SLOTS));
}

bool trf_index_spread(trf_log *log, trf_index *index)
{
    return index->capacity >= SPREAD_SLOTS || grow_to(log, index, SPREAD_SLOTS);
}

/* Moves later entries back into the hole, so that no tombstones build up. */
void trf_index_remove(trf_index *index, trf_slot *slot)
{
    size_t mask = index->capacity - 1;
    size_t hole = (size_t)(slot - index->slots);
    for (size_t at = (hole + 1) & mask; index->slots[at].used; at = (at + 1) & mask) {
        size_t home = trf_index_home(index, index->slots[at].key);
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            index->slots[hole] = index->slots[at];
            hole = at;
        }
    }
    index->slots[hole].used = false;
    index->count--;
}

uint32_t trf_index_take(trf_index *index, trf_key key)
{
    trf_slot *slot = index->count ? trf_index_probe(index, key) : NULL;
    if (!slot || !slot->used)
        return TRF_NONE;
    uint32_t id = slot->id;
    trf_index_remove(index, slot);
    return id;
}

void trf_index_clear(trf_index *index)
{
    if (index->count)
        memset(index->slots, 0, index->capacity * sizeof *index->slots);
    index->count = 0;
}

void trf_index_free(trf_index *index)
{
    free(index->slots);
    *index = (trf_index){0};
}
