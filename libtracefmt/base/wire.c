#include "base/wire.h"

#include <string.h>

static void start(trf_wire *wire, const trf_team *team, trf_log *log, uint32_t peer,
                  bool is_incoming)
{
    wire->team = team;
    wire->log = log;
    wire->peer = peer;
    wire->is_incoming = is_incoming;
    wire->size = TRF_PIECE_BYTES;
    wire->at = is_incoming ? wire->size : 0;
}

void trf_wire_to(trf_wire *wire, const trf_team *team, trf_log *log, uint32_t peer)
{
    start(wire, team, log, peer, false);
}

void trf_wire_from(trf_wire *wire, const trf_team *team, trf_log *log, uint32_t peer)
{
    start(wire, team, log, peer, true);
}

static void send_piece(trf_wire *wire)
{
    wire->team->send(wire->team->context, wire->peer, wire->piece, wire->at);
    wire->at = 0;
}

/* False after the last. */
static bool receive_piece(trf_wire *wire)
{
    if (wire->size < TRF_PIECE_BYTES)
        return false;
    wire->size = wire->team->receive(wire->team->context, wire->peer, wire->piece);
    wire->at = 0;
    return true;
}

void trf_wire_close(trf_wire *wire)
{
    if (wire->is_incoming)
        while (receive_piece(wire))
            continue;
    else
        send_piece(wire);
}

void trf_carry(trf_wire *wire, void *data, size_t size)
{
    for (uint8_t *next = data; size;) {
        if (wire->is_incoming && wire->at == wire->size && !receive_piece(wire)) {
            memset(next, 0, size);
            return;
        }
        size_t some = TRF_MIN(size, wire->size - wire->at);
        if (wire->is_incoming)
            memcpy(next, wire->piece + wire->at, some);
        else
            memcpy(wire->piece + wire->at, next, some);
        wire->at += some;
        next += some;
        size -= some;
        if (!wire->is_incoming && wire->at == wire->size)
            send_piece(wire);
    }
}

void *trf_carry_array(trf_wire *wire, void *items, size_t count, size_t size)
{
    bool exists = items;
    TRF_CARRY(wire, exists);
    if (wire->is_incoming) {
        free(items);
        items = exists ? trf_allocate(wire->log, count, size) : NULL;
    }
    if (items) {
        trf_carry(wire, items, count * size);
    } else if (exists) { /* what follows would be out of step */
        trf_wire_close(wire);
        wire->at = wire->size;
    }
    return items;
}
