#include "replay/recursion.h"

bool trf_recursion_init(trf_recursion *recursion, trf_trace *trace)
{
    size_t slots = trace->defs.locations.count * TRF_SPELL_SLOTS;
    *recursion = (trf_recursion){.log = &trace->log,
                                 .slots = TRF_NEW(&trace->log, trf_spell_slot, slots),
                                 .unused_guest = TRF_NONE};
    return recursion->slots != NULL;
}

void trf_recursion_free(trf_recursion *recursion)
{
    free(recursion->slots);
    free(recursion->guests.items);
    trf_index_free(&recursion->guest_ids);
}

static uint32_t new_guest(trf_recursion *recursion, trf_spell spell)
{
    uint32_t id = recursion->unused_guest;
    if (id == TRF_NONE)
        return TRF_PUSH(recursion->log, recursion->guests, spell)
                   ? (uint32_t)recursion->guests.count - 1
                   : TRF_NONE;
    recursion->unused_guest = recursion->guests.items[id].function;
    recursion->guests.items[id] = spell;
    return id;
}

void trf_guest_enters(trf_recursion *recursion, const trf_event *event, uint32_t function)
{
    trf_slot *guest = trf_index_claim(recursion->log, &recursion->guest_ids,
                                      (trf_key){event->location, function});
    if (guest && guest->id != TRF_NONE) {
        recursion->guests.items[guest->id].open_calls++;
    } else if (guest) {
        guest->id = new_guest(recursion, (trf_spell){event->time, function, 1});
        trf_spell_slot_of(recursion, event->location, function)->guests++;
    }
}

int64_t trf_guest_leaves(trf_recursion *recursion, uint32_t location, uint32_t function,
                         int64_t time)
{
    if (trf_failed(recursion->log))
        return 0;
    trf_slot *guest = trf_index_probe(&recursion->guest_ids, (trf_key){location, function});
    trf_spell *spell = &recursion->guests.items[guest->id];
    if (--spell->open_calls)
        return 0;
    spell->function = recursion->unused_guest;
    recursion->unused_guest = guest->id;
    trf_index_remove(&recursion->guest_ids, guest);
    trf_spell_slot_of(recursion, location, function)->guests--;
    return time - spell->since;
}
