/* Writes messages and collectives, whose peers and roots OTF2 counts within a communicator. */
#include "write/otf2/writer.h"

typedef struct {
    OTF2_CommRef comm;
    uint32_t rank;
} address;

/* TRF_NONE if it is no member. */
static uint32_t position_in(const otf2_timeline *timeline, uint32_t id, int32_t rank)
{
    const trf_definitions *defs = &timeline->writer->trace->defs;
    const trf_communicator *communicator = &defs->communicators.items[id];
    if (!communicator->size)
        return rank == trf_rank_of(defs, timeline->location) ? 0 : TRF_NONE;
    if ((uint32_t)rank < communicator->size && communicator->members[rank] == rank)
        return (uint32_t)rank;
    trf_slot *slot =
        trf_index_claim(defs->log, &timeline->tally->positions, (trf_key){id, (uint32_t)rank});
    for (uint32_t i = 0; slot && slot->id == TRF_NONE && i < communicator->size; i++)
        if (communicator->members[i] == rank)
            slot->id = i;
    return slot ? slot->id : TRF_NONE;
}

static uint32_t first_group_of(const otf2_timeline *timeline, uint32_t id)
{
    return id == TRF_NONE ? 0 : timeline->writer->trace->defs.communicators.items[id].first_group;
}

static address address_of(const otf2_timeline *timeline, uint32_t id, int32_t rank)
{
    uint32_t position = id == TRF_NONE ? TRF_NONE : position_in(timeline, id, rank);
    if (position == TRF_NONE) {
        timeline->tally->ranks = TRF_MAX(timeline->tally->ranks, rank + 1);
        return (address){TRF_OTF2_UNKNOWN_COMM, (uint32_t)rank};
    }
    uint32_t first_group = first_group_of(timeline, id);
    return (address){id + 1, position < first_group ? position : position - first_group};
}

static bool is_rank(int32_t rank)
{
    return (uint32_t)rank < TRF_MAX_RANKS;
}

static OTF2_AttributeList *notes_on(otf2_timeline *timeline, const trf_event *event)
{
    uint64_t flags = (event->flags & (TRF_PAIRED | TRF_EXACT_SIZE)) |
                     (event->value < 0 ? TRF_OTF2_NO_SIZE : 0U) |
                     (is_rank(event->peer) ? 0U : TRF_OTF2_NO_PEER);
    if (flags == timeline->message_flags && !(flags & TRF_PAIRED))
        return NULL;
    if (flags != timeline->message_flags)
        OTF2_AttributeList_AddUint64(timeline->attributes, TRF_OTF2_FLAGS, flags);
    if (flags & TRF_PAIRED)
        OTF2_AttributeList_AddUint64(timeline->attributes, TRF_OTF2_LINK, event->link);
    timeline->message_flags = flags;
    return timeline->attributes;
}

void trf_otf2_put_message(otf2_timeline *timeline, const trf_event *event)
{
    bool has_peer = is_rank(event->peer);
    int32_t own = trf_rank_of(&timeline->writer->trace->defs, event->location);
    address peer = has_peer ? address_of(timeline, event->ref, event->peer)
                            : (address){TRF_OTF2_UNKNOWN_COMM, (uint32_t)own};
    OTF2_AttributeList *notes = notes_on(timeline, event);
    uint64_t bytes = (uint64_t)TRF_MAX(event->value, 0);
    bool is_send = event->kind == TRF_SEND;
    timeline->tally->unknown_peers += !has_peer;
    if (event->flags & TRF_REQUEST)
        (is_send ? OTF2_EvtWriter_MpiIsend
                 : OTF2_EvtWriter_MpiIrecv)(timeline->events, notes, timeline->now, peer.rank,
                                            peer.comm, (uint32_t)event->tag, bytes, event->link);
    else
        (is_send ? OTF2_EvtWriter_MpiSend
                 : OTF2_EvtWriter_MpiRecv)(timeline->events, notes, timeline->now, peer.rank,
                                           peer.comm, (uint32_t)event->tag, bytes);
}

static OTF2_CollectiveOp operation_of(const trf_event *event)
{
    OTF2_CollectiveOp operation = 0;
    while (operation < OTF2_COLLECTIVE_OP_CREATE_HANDLE &&
           trf_otf2_collective(operation) != event->operation)
        operation++;
    return operation;
}

static bool needs_root(trf_collective operation)
{
    return (operation >= TRF_BCAST && operation <= TRF_SCATTERV) || operation == TRF_REDUCE;
}

static address root_of(const otf2_timeline *timeline, const trf_event *event)
{
    address root = {event->ref == TRF_NONE ? TRF_OTF2_UNKNOWN_COMM : event->ref + 1,
                    OTF2_COLLECTIVE_ROOT_NONE};
    if (first_group_of(timeline, event->ref) && needs_root(event->operation)) {
        if (event->root == trf_rank_of(&timeline->writer->trace->defs, event->location))
            return (address){root.comm, OTF2_COLLECTIVE_ROOT_SELF};
        root.rank = OTF2_COLLECTIVE_ROOT_THIS_GROUP;
    }
    address known = is_rank(event->root) ? address_of(timeline, event->ref, event->root) : root;
    return known.comm == root.comm ? known : root;
}

/* Scalasca aborts on any other, and a made-up root would give it false waits. */
bool trf_otf2_is_plain_collective(const otf2_timeline *timeline, const trf_event *end)
{
    return end->operation != TRF_OTHER_COLLECTIVE &&
           !(needs_root(end->operation) &&
             root_of(timeline, end).rank == OTF2_COLLECTIVE_ROOT_NONE);
}

/* Scalasca looks for no wait in a collective of 0 bytes, so an unknown size must not be that. */
static uint64_t collective_bytes(const trf_event *event, int64_t bytes)
{
    return bytes >= 0 ? (uint64_t)bytes : event->operation != TRF_BARRIER;
}

void trf_otf2_put_collective(otf2_timeline *timeline, const trf_event *event)
{
    uint64_t flags = event->flags | (event->value < 0 ? TRF_OTF2_NO_SIZE : 0U) |
                     (event->received < 0 ? TRF_OTF2_NO_RECEIVED : 0U);
    OTF2_AttributeList *attributes = trf_otf2_flagged(timeline, flags);
    address root = root_of(timeline, event);
    if (timeline->hides_collective) {
        timeline->hides_collective = false;
        timeline->tally->unknown_roots += event->operation != TRF_OTHER_COLLECTIVE;
        OTF2_AttributeList_AddUint64(attributes, TRF_OTF2_OPERATION, event->operation);
        OTF2_AttributeList_AddUint64(attributes, TRF_OTF2_COMM, root.comm);
        OTF2_AttributeList_AddUint64(attributes, TRF_OTF2_RECEIVED, (uint64_t)event->received);
        OTF2_EvtWriter_ParameterInt(timeline->events, attributes, timeline->now,
                                    TRF_OTF2_COLLECTIVE_END, event->value);
        return;
    }
    OTF2_EvtWriter_MpiCollectiveEnd(
        timeline->events, attributes, timeline->now, operation_of(event), root.comm, root.rank,
        collective_bytes(event, event->value), collective_bytes(event, event->received));
}
