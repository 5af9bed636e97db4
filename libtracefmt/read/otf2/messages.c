/* Records of MPI messages, requests and collectives. */
#include "read/otf2/decoder.h"

/* A send whose request is freed never completes. Past this many, the open ones are forgotten. */
enum { MAX_OPEN_SENDS = 1 << 16 };

/* Ids are small numbers or addresses; the first stay as they are. */
static uint32_t link_of(uint64_t request)
{
    return (uint32_t)request ^ (uint32_t)(request >> 32) * UINT32_C(0x9E3779B1);
}

static bool is_in(struct otf2_peers group, int32_t rank)
{
    for (uint32_t i = 0; i < group.count; i++)
        if (group.ranks[i] == rank)
            return true;
    return false;
}

/* TRF_UNKNOWN if the communicator has no such rank. */
static inline int32_t world_rank(otf2_decoder *decoder, const otf2_comm *comm, uint32_t rank)
{
    int32_t own = decoder->source->model.rank;
    struct otf2_peers peers = comm->peers[0];
    if (comm->peers[1].count) {
        if (decoder->inter_comm != comm)
            decoder->remote_group = is_in(peers, own);
        decoder->inter_comm = comm;
        peers = comm->peers[decoder->remote_group];
    }
    if (rank < peers.count)
        return peers.ranks[rank];
    return !peers.count && !rank && comm->communicator != TRF_NONE ? own : TRF_UNKNOWN;
}

static void apply_notes(otf2_decoder *decoder, const OTF2_AttributeList *attributes,
                        trf_event *event)
{
    uint64_t flags =
        trf_otf2_attribute(decoder, attributes, TRF_OTF2_FLAGS, decoder->message_flags);
    decoder->message_flags = flags;
    event->flags = flags & (TRF_PAIRED | TRF_EXACT_SIZE);
    if (flags & TRF_PAIRED)
        event->link = (uint32_t)trf_otf2_attribute(decoder, attributes, TRF_OTF2_LINK, 0);
    if (flags & TRF_OTF2_NO_SIZE)
        event->value = TRF_UNKNOWN;
    if (flags & TRF_OTF2_NO_PEER)
        event->peer = TRF_UNKNOWN;
}

typedef struct {
    uint32_t peer;
    OTF2_CommRef comm;
    uint32_t tag;
    uint64_t bytes;
} envelope;

/* NULL if it is no message, as one to MPI_PROC_NULL, which is negative in every MPI. */
static inline trf_event *emit_message(otf2_decoder *decoder, uint64_t ticks, trf_kind kind,
                                      const OTF2_AttributeList *attributes, envelope sent)
{
    if (sent.peer > INT32_MAX)
        return NULL;
    const otf2_comm *comm = OTF2_FIND(decoder->archive, comms, sent.comm);
    trf_event *event = trf_otf2_emit(decoder, ticks, kind, comm ? comm->communicator : TRF_NONE);
    event->peer = comm ? world_rank(decoder, comm, sent.peer) : TRF_UNKNOWN;
    event->tag = (int32_t)sent.tag; /* undefined becomes TRF_UNKNOWN */
    event->value = trf_otf2_size(sent.bytes);
    if (decoder->archive->is_ours)
        apply_notes(decoder, attributes, event);
    return event;
}

static OTF2_CallbackCode on_send(OTF2_RECORD, uint32_t peer, OTF2_CommRef comm, uint32_t tag,
                                 uint64_t bytes)
{
    emit_message(data, ticks, TRF_SEND, attributes, (envelope){peer, comm, tag, bytes});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_receive(OTF2_RECORD, uint32_t peer, OTF2_CommRef comm, uint32_t tag,
                                    uint64_t bytes)
{
    emit_message(data, ticks, TRF_RECEIVE, attributes, (envelope){peer, comm, tag, bytes});
    return OTF2_CALLBACK_SUCCESS;
}

/* The send that had this request, until the next is remembered; or NULL. */
static const trf_event *forget_send(otf2_decoder *decoder, uint64_t request)
{
    if (!decoder->open_sends.count)
        return NULL;
    uint32_t at = trf_index_take(&decoder->open_sends, (trf_key){0, request});
    if (at == TRF_NONE)
        return NULL;
    decoder->sends.items[at].location = decoder->free_send;
    decoder->free_send = at + 1;
    return &decoder->sends.items[at];
}

static void remember_send(otf2_decoder *decoder, uint64_t request, const trf_event *send)
{
    trf_log *log = decoder->archive->log;
    if (decoder->open_sends.count == MAX_OPEN_SENDS) {
        trf_index_clear(&decoder->open_sends);
        decoder->sends.count = decoder->free_send = 0;
    }
    trf_slot *slot = TRF_RESERVE(log, decoder->sends, 1)
                         ? trf_index_claim(log, &decoder->open_sends, (trf_key){0, request})
                         : NULL;
    if (!slot)
        return;
    if (slot->id == TRF_NONE && decoder->free_send) {
        slot->id = decoder->free_send - 1;
        decoder->free_send = decoder->sends.items[slot->id].location;
    } else if (slot->id == TRF_NONE) {
        slot->id = (uint32_t)decoder->sends.count++;
    }
    decoder->sends.items[slot->id] = *send;
}

static OTF2_CallbackCode on_isend(OTF2_RECORD, uint32_t peer, OTF2_CommRef comm, uint32_t tag,
                                  uint64_t bytes, uint64_t request)
{
    trf_event *send =
        emit_message(data, ticks, TRF_SEND, attributes, (envelope){peer, comm, tag, bytes});
    if (send) {
        send->flags |= TRF_REQUEST;
        send->link = link_of(request);
        remember_send(data, request, send);
    } else {
        forget_send(data, request);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_isend_complete(OTF2_RECORD, uint64_t request)
{
    otf2_decoder *decoder = data;
    forget_send(decoder, request);
    if (decoder->kinds & TRF_KIND_BIT(TRF_SEND_COMPLETED))
        trf_otf2_emit(decoder, ticks, TRF_SEND_COMPLETED, 0)->link = link_of(request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_irecv_request(OTF2_RECORD, uint64_t request)
{
    forget_send(data, request);
    trf_otf2_emit(data, ticks, TRF_RECEIVE_POSTED, 0)->link = link_of(request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_cancelled(OTF2_RECORD, uint64_t request)
{
    const trf_event *send = forget_send(data, request);
    trf_event *event = trf_otf2_emit(data, ticks, TRF_CANCELLED, send ? send->ref : TRF_NONE);
    event->link = link_of(request);
    if (send) {
        event->flags = send->flags | TRF_OF_SEND;
        event->peer = send->peer;
        event->tag = send->tag;
        event->value = send->value;
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_irecv(OTF2_RECORD, uint32_t peer, OTF2_CommRef comm, uint32_t tag,
                                  uint64_t bytes, uint64_t request)
{
    trf_event *receive =
        emit_message(data, ticks, TRF_RECEIVE, attributes, (envelope){peer, comm, tag, bytes});
    if (!receive) /* its posting must not hold back the later ones */
        return on_cancelled(place, ticks, position, data, attributes, request);
    receive->flags |= TRF_REQUEST;
    receive->link = link_of(request);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_begin(OTF2_RECORD)
{
    trf_otf2_emit(data, ticks, TRF_COLLECTIVE_BEGIN, 0)->flags =
        trf_otf2_continued(data, attributes);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_collective_end(OTF2_RECORD, OTF2_CollectiveOp operation,
                                           OTF2_CommRef id, uint32_t root, uint64_t sent,
                                           uint64_t received)
{
    otf2_decoder *decoder = data;
    const otf2_comm *comm = OTF2_FIND(decoder->archive, comms, id);
    trf_event *event =
        trf_otf2_emit(decoder, ticks, TRF_COLLECTIVE_END, comm ? comm->communicator : TRF_NONE);
    uint64_t flags = trf_otf2_attribute(decoder, attributes, TRF_OTF2_FLAGS, 0);
    event->operation = (uint8_t)trf_otf2_collective(operation);
    event->flags = flags & TRF_CONTINUED;
    event->root = root == OTF2_COLLECTIVE_ROOT_SELF ? decoder->source->model.rank
                  : comm                            ? world_rank(decoder, comm, root)
                                                    : TRF_UNKNOWN;
    event->value = flags & TRF_OTF2_NO_SIZE ? TRF_UNKNOWN : trf_otf2_size(sent);
    event->received = flags & TRF_OTF2_NO_RECEIVED ? TRF_UNKNOWN : trf_otf2_size(received);
    return OTF2_CALLBACK_SUCCESS;
}

void trf_otf2_want_messages(const otf2_decoder *decoder, OTF2_EvtReaderCallbacks *callbacks)
{
    if (decoder->kinds & TRF_COLLECTIVES) {
        OTF2_ON(MpiCollectiveBegin, on_collective_begin);
        OTF2_ON(MpiCollectiveEnd, on_collective_end);
    }
    if (!(decoder->kinds & (TRF_MESSAGES | TRF_KIND_BIT(TRF_SEND_COMPLETED))))
        return;
    OTF2_ON(MpiSend, on_send);
    OTF2_ON(MpiRecv, on_receive);
    OTF2_ON(MpiIsend, on_isend);
    OTF2_ON(MpiIsendComplete, on_isend_complete);
    OTF2_ON(MpiIrecvRequest, on_irecv_request);
    OTF2_ON(MpiIrecv, on_irecv);
    OTF2_ON(MpiRequestCancelled, on_cancelled);
}
