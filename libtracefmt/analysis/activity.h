/* What each thread is doing at each moment: which function is charged, and whether that is
 * computation. Load balance and the causal analyses share these rules.
 *
 * An MPI call is charged for all that runs inside it, except the tracer's own work. A thread's run
 * lasts from its exit from MPI_Init, or else its first event, to its entry into MPI_Finalize, or
 * else its last event. */
#ifndef TRF_ANALYSIS_ACTIVITY_H
#define TRF_ANALYSIS_ACTIVITY_H

#include "replay/stacks.h"

typedef enum {
    TRF_IS_MPI = 1 << 0,
    TRF_IS_TRACER = 1 << 1,
    TRF_IS_FILLER = 1 << 2, /* computation on a rank's main thread, idleness on any other */
    TRF_IS_INIT = 1 << 3,
    TRF_IS_FINALIZE = 1 << 4,
    TRF_IS_TEST = 1 << 5,        /* returns whether or not anything has completed */
    TRF_IS_WAIT = 1 << 6,        /* completes what another call started */
    TRF_IS_LOCAL = 1 << 7,       /* returns whatever other ranks do, as MPI_Isend does */
    TRF_IS_SYNCHRONOUS = 1 << 8, /* a send that always needs its receiver */
    TRF_IS_BUFFERED = 1 << 9,    /* a send that never waits for it */
    TRF_IS_SENDRECV = 1 << 10,
    TRF_AWAITS_THREADS = 1 << 11 /* as a filler, but it has a name */
} trf_trait;

uint16_t trf_traits_of(const trf_function *function);

typedef struct {
    int64_t time;      /* up to which it has been charged */
    int64_t start;     /* of its run */
    uint32_t function; /* charged from `time` on */
    uint32_t mpi_function, mpi_depth;
    uint16_t idle_traits; /* of functions that are not computation here */
    enum { TRF_UNSEEN, TRF_RUNNING, TRF_FINALIZED, TRF_NOT_A_THREAD } phase;
    bool has_called_init;
} trf_activity;

typedef struct {
    trf_stacks stacks;
    trf_activity *of; /* by location */
    /* Two ids after the trace's own functions stand for time that belongs to none. */
    uint32_t outside, not_started, function_count;
    uint16_t *traits; /* by function */
} trf_activities;

typedef enum {
    TRF_NO_CHANGE,
    TRF_MPI_BEGAN,
    TRF_MPI_ENDED,
    TRF_RUN_BEGAN, /* MPI_Init ended: what was charged so far does not count */
    TRF_RUN_ENDED
} trf_change;

bool trf_activities_init(trf_activities *all, trf_trace *trace);
void trf_activities_free(trf_activities *all);
const char *trf_activity_name(const trf_activities *all, uint32_t function);
/* Whether the tracer's throttling or a selection has left out MPI calls. */
bool trf_lacks_mpi_calls(const trf_definitions *defs);
void trf_note_lacking_mpi_calls(trf_trace *trace);

static inline bool trf_is_computation(const trf_activities *all, const trf_activity *thread,
                                      uint32_t function)
{
    return !(all->traits[function] & thread->idle_traits);
}

/* Whether the thread's run is on. Its first event starts it. */
static inline bool trf_activity_is_on(trf_activity *thread, int64_t time)
{
    if (thread->phase == TRF_UNSEEN) {
        thread->phase = TRF_RUNNING;
        thread->start = thread->time = time;
    }
    return thread->phase == TRF_RUNNING;
}

static inline trf_change trf_activity_enter(trf_activities *all, trf_activity *thread,
                                            const trf_event *event)
{
    unsigned traits = all->traits[event->ref];
    trf_enter(&all->stacks, event, 0);
    if (!thread->mpi_depth || (traits & TRF_IS_TRACER))
        thread->function = event->ref;
    if (!(traits & TRF_IS_MPI) || thread->mpi_depth++)
        return TRF_NO_CHANGE;
    thread->mpi_function = event->ref;
    if (!(traits & TRF_IS_FINALIZE))
        return TRF_MPI_BEGAN;
    thread->phase = TRF_FINALIZED;
    return TRF_RUN_ENDED;
}

static inline trf_change trf_activity_leave(trf_activities *all, trf_activity *thread,
                                            const trf_event *event)
{
    trf_call call;
    if (!trf_leave(&all->stacks, event, &call))
        return TRF_NO_CHANGE;
    bool ends_mpi = (all->traits[event->ref] & TRF_IS_MPI) && !--thread->mpi_depth;
    const trf_frame *top = trf_top(&all->stacks, event->location);
    thread->function = top ? top->function : all->outside;
    if (thread->mpi_depth && !(all->traits[thread->function] & TRF_IS_TRACER))
        thread->function = thread->mpi_function;
    if (!ends_mpi)
        return TRF_NO_CHANGE;
    if (!(all->traits[thread->mpi_function] & TRF_IS_INIT) || thread->has_called_init)
        return TRF_MPI_ENDED;
    thread->has_called_init = true;
    thread->start = event->time;
    return TRF_RUN_BEGAN;
}

/* For an enter or leave while the run is on, once the time up to it has been charged. */
static inline trf_change trf_activity_apply(trf_activities *all, trf_activity *thread,
                                            const trf_event *event)
{
    thread->time = event->time;
    return event->kind == TRF_ENTER ? trf_activity_enter(all, thread, event)
                                    : trf_activity_leave(all, thread, event);
}

#endif
