/* What the passes of clock repair hand to each other. They are as large as events and start with
 * their sort key, so that runs and sorters can hold any number of them. Packing needs a valid kind
 * where an event has its own, so each has TRF_RECORD_KIND there. */
#ifndef TRF_TRANSFORM_CLOCK_RECORDS_H
#define TRF_TRANSFORM_CLOCK_RECORDS_H

#include "order/run.h"
#include "order/sort.h"
#include "order/stepper.h"

/* An event is known by its position in the trace, and its rank and position make a place. */
enum { TRF_POSITION_BITS = 42, TRF_RECORD_KIND = TRF_MARK };

static inline int64_t trf_place(int32_t rank, uint64_t position)
{
    return (int64_t)((uint64_t)rank << TRF_POSITION_BITS | position);
}

static inline uint32_t trf_rank_at(int64_t place)
{
    return (uint32_t)(place >> TRF_POSITION_BITS);
}

static inline int64_t trf_position_at(int64_t place)
{
    return place & ((INT64_C(1) << TRF_POSITION_BITS) - 1);
}

/* An event that is a cause or an effect. A gate stands for a message or a collective: none of its
 * effects may come before any of its causes. */
typedef struct {
    int64_t place;
    int64_t time;
    uint64_t gate;
    uint32_t causes; /* of the gate */
    uint32_t kind;
    uint32_t effects;
    uint16_t is_effect;
    uint16_t leads_on; /* the gate is itself a cause of the next, as in a scan */
} trf_point;

/* A point after the forward pass. */
typedef struct {
    int64_t negated_place; /* so that they sort from last to first */
    int64_t time, shift;
    uint32_t unused, kind;
    int64_t room; /* the largest shift that keeps it before its effects */
} trf_knot;

/* How a rank's shift goes from one of its points to the next. */
typedef struct {
    int64_t position; /* of the first; -1 for the stretch before a rank's first point */
    int64_t end;      /* the time of the next */
    int64_t shift;
    uint32_t rank, kind;
    int64_t end_shift;
} trf_stretch;

typedef union {
    trf_event event;
    trf_point point;
    trf_knot knot;
    trf_stretch stretch;
} trf_record;

_Static_assert(sizeof(trf_record) == sizeof(trf_event) &&
                   offsetof(trf_point, kind) == offsetof(trf_event, kind) &&
                   offsetof(trf_knot, kind) == offsetof(trf_event, kind) &&
                   offsetof(trf_stretch, kind) == offsetof(trf_event, kind),
               "records travel as events");

/* As trf_step, on a strand of records. */
static inline trf_record *trf_next_record(trf_stepper *records)
{
    return (trf_record *)trf_step(records);
}

#endif
