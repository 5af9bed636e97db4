/* A hash table from 128-bit keys to 32-bit ids, fast enough to ask once an event. */
#ifndef TRF_BASE_INDEX_H
#define TRF_BASE_INDEX_H

#include "base/memory.h"

typedef struct {
    uint64_t high, low;
} trf_key;

typedef struct {
    trf_key key;
    uint32_t id;
    bool used;
} trf_slot;

/* Starts zeroed. */
typedef struct {
    trf_slot *slots;
    size_t count, capacity; /* the capacity is 0 or a power of two */
} trf_index;

/* A key that stands for any number of bytes. */
trf_key trf_key_of(const void *bytes, size_t size);

static inline size_t trf_index_home(const trf_index *index, trf_key key)
{
    uint64_t hash = key.high * 0x9E3779B97F4A7C15 + key.low;
    hash = (hash ^ (hash >> 32)) * 0xD6E8FEB86659FD93;
    return (size_t)(hash >> 32) & (index->capacity - 1);
}

/* The slot that holds the key, or the unused one where it belongs. */
static inline trf_slot *trf_index_probe(const trf_index *index, trf_key key)
{
    for (size_t at = trf_index_home(index, key);; at = (at + 1) & (index->capacity - 1)) {
        trf_slot *slot = &index->slots[at];
        if (!slot->used || (slot->key.high == key.high && slot->key.low == key.low))
            return slot;
    }
}

/* TRF_NONE if absent. */
static inline uint32_t trf_index_find(const trf_index *index, trf_key key)
{
    if (!index->count)
        return TRF_NONE;
    const trf_slot *slot = trf_index_probe(index, key);
    return slot->used ? slot->id : TRF_NONE;
}

bool trf_index_grow(trf_log *log, trf_index *index);
/* For a few keys that are asked for all the time: room enough that they seldom collide. */
bool trf_index_spread(trf_log *log, trf_index *index);

/* Finds the key's slot, or adds one whose id is TRF_NONE for the caller to set. The slot is good
 * until the index next changes. NULL when out of memory. */
static inline trf_slot *trf_index_claim(trf_log *log, trf_index *index, trf_key key)
{
    if (2 * index->count >= index->capacity && !trf_index_grow(log, index))
        return NULL;
    trf_slot *slot = trf_index_probe(index, key);
    if (!slot->used) {
        *slot = (trf_slot){key, TRF_NONE, true};
        index->count++;
    }
    return slot;
}

static inline bool trf_index_put(trf_log *log, trf_index *index, trf_key key, uint32_t id)
{
    trf_slot *slot = trf_index_claim(log, index, key);
    if (slot)
        slot->id = id;
    return slot != NULL;
}

/* For an index whose ids are places in a vector: the item of a claimed slot, which is pushed with
 * the last argument as its value if the slot is new. NULL when out of memory. */
#define TRF_ITEM_OF_SLOT(log, slot, vector, ...)                                    \
    __extension__({                                                                 \
        if ((slot) && (slot)->id == TRF_NONE && TRF_PUSH(log, vector, __VA_ARGS__)) \
            (slot)->id = (uint32_t)(vector).count - 1;                              \
        (slot) && (slot)->id != TRF_NONE ? &(vector).items[(slot)->id] : NULL;      \
    })

void trf_index_remove(trf_index *index, trf_slot *slot);
/* Removes the key and returns its id, or TRF_NONE. */
uint32_t trf_index_take(trf_index *index, trf_key key);
void trf_index_clear(trf_index *index);
void trf_index_free(trf_index *index);

#endif
