/* One transfer between two processes of a team. The same code describes it at both ends: what
 * trf_carry sends from one process's variable, it stores in the other's. */
#ifndef TRF_BASE_WIRE_H
#define TRF_BASE_WIRE_H

#include "base/memory.h"

/* It allocates nothing, so that even a process that is out of memory can say so. */
typedef struct {
    const trf_team *team;
    trf_log *log;
    uint32_t peer;
    bool is_incoming;
    size_t at, size; /* in `piece`; one that is not full is the last */
    uint8_t piece[TRF_PIECE_BYTES];
} trf_wire;

void trf_wire_to(trf_wire *wire, const trf_team *team, trf_log *log, uint32_t peer);
void trf_wire_from(trf_wire *wire, const trf_team *team, trf_log *log, uint32_t peer);
/* Either end may stop early: the receiver gets zeros past the end, and here skips what is left. */
void trf_wire_close(trf_wire *wire);

void trf_carry(trf_wire *wire, void *data, size_t size);
#define TRF_CARRY(wire, variable) trf_carry(wire, &(variable), sizeof(variable))

/* An array whose length both ends know, or NULL. Returns the sender's own, or the receiver's copy
 * of it, which replaces and frees `items`. */
void *trf_carry_array(trf_wire *wire, void *items, size_t count, size_t size);

/* Replaces the receiver's items. */
#define TRF_CARRY_VECTOR(wire, vector)                                                     \
    do {                                                                                   \
        TRF_CARRY(wire, (vector).count);                                                   \
        (vector).items =                                                                   \
            trf_carry_array(wire, (vector).items, (vector).count, sizeof *(vector).items); \
        if ((wire)->is_incoming)                                                           \
            (vector).count = (vector).capacity = (vector).items ? (vector).count : 0;      \
    } while (0)

#endif
