/* Which timelines are one queue, and which queues are of one device. Only their names tell. */
#include "analysis/device/device.h"

static trf_key key_in_rank(const trf_location *location, trf_span text)
{
    trf_key key = trf_key_of(text.start, text.length);
    key.low += (uint64_t)location->rank;
    return key;
}

static void join_overlaps(trf_devices *devices)
{
    const trf_definitions *defs = &devices->trace->defs;
    const trf_location *locations = defs->locations.items;
    trf_index by_name = {0};
    for (uint32_t i = 0; i < defs->locations.count; i++)
        if (locations[i].kind == TRF_DEVICE && locations[i].name)
            trf_index_put(defs->log, &by_name,
                          key_in_rank(&locations[i], trf_span_of(locations[i].name)), i);
    for (uint32_t i = 0; i < defs->locations.count; i++) {
        const char *name = locations[i].name;
        uint32_t plain = TRF_NONE;
        if (name && trf_ends_with(name, TRF_OVERLAP_SUFFIX))
            plain = trf_index_find(
                &by_name, key_in_rank(&locations[i],
                                      (trf_span){name, strlen(name) - strlen(TRF_OVERLAP_SUFFIX)}));
        devices->queue_of[i] = locations[i].kind != TRF_DEVICE ? TRF_NONE
                               : plain != TRF_NONE             ? plain
                                                               : i;
    }
    trf_index_free(&by_name);
}

typedef struct {
    uint32_t count, last;
} named_devices;

/* Queues that name no device are of their rank's only one, or else count as one more. */
static void group_queues(trf_devices *devices, named_devices *of_rank, bool named)
{
    const trf_definitions *defs = &devices->trace->defs;
    trf_index by_name = {0};
    for (uint32_t i = 0; i < defs->locations.count; i++) {
        const trf_location *queue = &defs->locations.items[i];
        trf_span name = trf_device_of_queue(queue->name);
        if (devices->queue_of[i] != i || (name.length > 0) != named)
            continue;
        named_devices *known = &of_rank[queue->rank];
        trf_slot *slot = trf_index_claim(defs->log, &by_name, key_in_rank(queue, name));
        if (!slot)
            break;
        if (slot->id == TRF_NONE)
            slot->id = !named && known->count == 1 ? known->last : i;
        if (named && slot->id == i)
            *known = (named_devices){known->count + 1, i};
        devices->device_of[i] = slot->id;
    }
    trf_index_free(&by_name);
}

void trf_find_queues(trf_devices *devices)
{
    const trf_definitions *defs = &devices->trace->defs;
    join_overlaps(devices);
    named_devices *of_rank = TRF_NEW(defs->log, named_devices, defs->ranks.count);
    if (!of_rank)
        return;
    group_queues(devices, of_rank, true);
    group_queues(devices, of_rank, false);
    for (uint32_t i = 0; i < defs->locations.count; i++)
        devices->shares_rank[i] = of_rank[trf_rank_of(defs, i)].count > 1;
    free(of_rank);
}
