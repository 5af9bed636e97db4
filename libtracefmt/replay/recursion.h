/* Measures the spells in which any call of a function is open on a location, so that recursion
 * counts once. Takes constant time, and memory that does not grow with locations times functions.
 */
#ifndef TRF_REPLAY_RECURSION_H
#define TRF_REPLAY_RECURSION_H

#include "model/trace.h"

enum { TRF_SPELL_SLOTS = 16 };

typedef struct {
    int64_t since;
    uint32_t function;
    uint32_t open_calls;
} trf_spell;

/* Functions share a location's slots. One that finds its slot taken is a guest, and is hashed. */
typedef struct {
    trf_spell owner;
    uint32_t guests;
} trf_spell_slot;

typedef struct {
    trf_log *log;
    trf_spell_slot *slots;
    TRF_VECTOR(trf_spell) guests; /* in an unused one, `function` is the next unused */
    uint32_t unused_guest;
    trf_index guest_ids;
} trf_recursion;

bool trf_recursion_init(trf_recursion *recursion, trf_trace *trace);
void trf_recursion_free(trf_recursion *recursion);

void trf_guest_enters(trf_recursion *recursion, const trf_event *event, uint32_t function);
int64_t trf_guest_leaves(trf_recursion *recursion, uint32_t location, uint32_t function,
                         int64_t time);

static inline trf_spell_slot *trf_spell_slot_of(const trf_recursion *recursion, uint32_t location,
                                                uint32_t function)
{
    return &recursion->slots[(size_t)location * TRF_SPELL_SLOTS + function % TRF_SPELL_SLOTS];
}

/* `function` may stand for several, which then count as one. */
static inline void trf_recursion_enter(trf_recursion *recursion, const trf_event *event,
                                       uint32_t function)
{
    trf_spell_slot *slot = trf_spell_slot_of(recursion, event->location, function);
    if (!slot->owner.open_calls && (!slot->guests || slot->owner.function == function))
        slot->owner = (trf_spell){event->time, function, 1};
    else if (slot->owner.function == function)
        slot->owner.open_calls++;
    else
        trf_guest_enters(recursion, event, function);
}

/* For a call that was entered. The length of the spell that this ends, or 0 if it goes on. */
static inline int64_t trf_recursion_leave(trf_recursion *recursion, uint32_t location,
                                          uint32_t function, int64_t time)
{
    trf_spell *owner = &trf_spell_slot_of(recursion, location, function)->owner;
    if (owner->function != function)
        return trf_guest_leaves(recursion, location, function, time);
    return --owner->open_calls ? 0 : time - owner->since;
}

#endif
