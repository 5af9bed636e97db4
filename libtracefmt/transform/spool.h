/* For filters that know an event's fate only later: events wait in the temporary file, and any of
 * them can be marked until they are read back. Memory stays small however many there are. */
#ifndef TRF_TRANSFORM_SPOOL_H
#define TRF_TRANSFORM_SPOOL_H

#include "order/run.h"
#include "order/sort.h"

/* A flag of events that are read back. It must not go further than the filter. */
enum { TRF_MARKED = 0x8000 };

/* Start with `trf_spool spool = {.trace = trace}`. */
typedef struct {
    trf_trace *trace;
    trf_run run;
    uint64_t count;        /* also the number that the next event gets */
    uint64_t first_recent; /* the number of the first bit in `recent` */
    trf_bytes recent;      /* a bit for each event */
    trf_blob *older;       /* the bits before those */
    trf_sorter late;       /* marks for them, and new values, with the number as the time */
} trf_spool;

bool trf_spool_append(trf_spool *spool, const trf_event *events, size_t count);
void trf_spool_mark_late(trf_spool *spool, uint64_t number);
/* Gives an event that was appended another `value`. */
void trf_spool_set_value(trf_spool *spool, uint64_t number, int64_t value);

/* For an event that was appended. */
static inline void trf_spool_mark(trf_spool *spool, uint64_t number)
{
    uint64_t bit = number - spool->first_recent;
    if (number < spool->first_recent)
        trf_spool_mark_late(spool, number);
    else
        spool->recent.items[bit / 8] |= (uint8_t)(1U << bit % 8);
}

/* Frees the spool, also after a failure. */
trf_strand *trf_spool_finish(trf_spool *spool);

#endif
