/* Groups the collective calls of all ranks into instances, and says who depends on whom.
 *
 * The n-th call of each member of a communicator is one instance. Where the tracer recorded no
 * communicator, calls are world-wide while all ranks show the same sequence and none creates a
 * communicator; otherwise only if all ranks were in that operation at one moment. Events must come
 * in time order within each rank. */
#ifndef TRF_REPLAY_COLLECTIVES_H
#define TRF_REPLAY_COLLECTIVES_H

#include "model/trace.h"

typedef struct {
    int64_t begin, end;
    int64_t sent, received;            /* bytes, or TRF_UNKNOWN */
    uint64_t begin_cookie, end_cookie; /* the consumer's own */
    uint32_t location;
    /* Of the members that it depends on, the one that began last (perhaps itself), counted from
     * the instance's first. TRF_NONE if it depends on none. */
    uint32_t awaited;
    int32_t root;
    uint8_t operation;
    bool gives, takes; /* others depend on its begin; its end depends on others */
    uint8_t side;      /* 1 in the second group of an inter-communicator */
} trf_member;

typedef enum {
    TRF_INSTANCE_WHOLE,
    TRF_INSTANCE_PARTIAL,    /* some members' calls are not in the trace */
    TRF_INSTANCE_MISMATCHED, /* the members called different operations */
    TRF_INSTANCE_UNPLACED,   /* one call whose partners cannot be told */
    TRF_INSTANCE_OPEN,       /* one call that never ended; only its begin is known */
    TRF_INSTANCE_STATE_COUNT
} trf_instance_state;

/* Across an inter-communicator, a member depends on the other side only. */
typedef enum {
    TRF_FLOW_NONE, /* nothing is certain: not whole, no root recorded, or MPI_Alltoallv */
    TRF_FLOW_ALL,  /* also any operation into which the tracer put a barrier */
    TRF_FLOW_FROM_ROOT,
    TRF_FLOW_TO_ROOT,
    TRF_FLOW_PREFIX /* each depends on the members up to itself */
} trf_flow;

typedef struct {
    trf_instance_state state;
    trf_collective operation;
    trf_flow flow;
    uint32_t communicator; /* or TRF_NONE */
    int32_t root;          /* a world rank, or TRF_UNKNOWN */
    uint32_t first, count; /* in `members`, in the communicator's order */
    bool has_sides;
} trf_instance;

typedef struct {
    /* The results. The consumer takes them when it likes, and then sets both counts to 0. Every
     * call is in exactly one instance. */
    TRF_VECTOR(trf_instance) instances;
    TRF_VECTOR(trf_member) members;
    uint64_t calls[TRF_INSTANCE_STATE_COUNT];
    /* Calls were taken for world-wide by their sequence alone, and then the sequences turned out to
     * differ. For sure results, go over the events again with `by_timing` set after init. */
    bool misjudged;
    bool by_timing;

    trf_trace *trace;
    struct trf_circle *circles;  /* by communicator, then one for calls that name none */
    struct trf_open_calls *open; /* by location */
    TRF_VECTOR(struct trf_held_call) nodes;
    trf_index seats;
    uint32_t free_node;
    size_t held, drained;
    bool adds_barriers, has_unconfirmed;
} trf_collectives;

bool trf_collectives_init(trf_collectives *collectives, trf_trace *trace);
void trf_collectives_free(trf_collectives *collectives);

/* For the kinds in TRF_COLLECTIVES. An end without a begin also stands for its begin. */
void trf_collect(trf_collectives *collectives, const trf_event *event, uint64_t cookie);
/* After the last event: adds some of what is left to the results. Call it until it is false. */
bool trf_collectives_drain(trf_collectives *collectives);

/* Whether so many calls wait for their partners that some will soon be given up. Clocks that are
 * far apart do that. */
bool trf_collectives_pile_up(const trf_collectives *collectives);

static inline trf_member *trf_members_of(const trf_collectives *collectives,
                                         const trf_instance *instance)
{
    return collectives->members.items + instance->first;
}

#endif
