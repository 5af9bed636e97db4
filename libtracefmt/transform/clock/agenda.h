/* The points of every rank, kept in the temporary file, and whose turn it is. For forward.c. */
#ifndef TRF_TRANSFORM_CLOCK_AGENDA_H
#define TRF_TRANSFORM_CLOCK_AGENDA_H

#include "transform/clock/records.h"

typedef struct {
    trf_cursor cursor;
    uint64_t left;  /* points after the next */
    trf_point next; /* its owner may change it */
    enum { TRF_READY, TRF_BLOCKED, TRF_DONE } state;
    int64_t due;
} trf_rank_queue;

typedef struct {
    trf_blob *blob;
    trf_rank_queue *lanes; /* by rank */
    uint32_t *tree;        /* a tournament, with the ranks as its leaves */
    size_t ranks;
} trf_agenda;

/* Takes over a strand of points by place. All ranks start as done, before their first point. */
bool trf_agenda_init(trf_agenda *agenda, trf_trace *trace, trf_strand *points);
void trf_agenda_free(trf_agenda *agenda);

/* Reads the rank's next point. False if it has none left. */
bool trf_agenda_advance(trf_agenda *agenda, uint32_t rank);
/* Call it after a change to the rank's state or due time. */
void trf_agenda_update(trf_agenda *agenda, uint32_t rank);

/* The ready rank that is due first; failing that the blocked one; failing that, one that is done.
 */
static inline uint32_t trf_agenda_first(const trf_agenda *agenda)
{
    return agenda->tree[1];
}

#endif
