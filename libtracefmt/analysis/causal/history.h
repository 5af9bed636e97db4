/* The record of a run that the causal analyses share. tracefmt-analyses(7) has the definitions.
 *
 *   record.c    cuts each thread's time into slices, and notes what each MPI call needs
 *   replay.c    follows behind in causal order, finds the waits and keeps the ideal clocks
 *   waits.c     lists each wait with the stretches of time that can explain it
 *   history.c   settles the window of the run once the events have ended
 *
 * The critical path and the root causes then walk the waits backwards. All that grows with the
 * trace is in paged arrays. */
#ifndef TRF_ANALYSIS_CAUSAL_HISTORY_H
#define TRF_ANALYSIS_CAUSAL_HISTORY_H

#include "analysis/activity.h"
#include "analysis/ledger.h"
#include "io/paged.h"
#include "replay/collectives.h"
#include "replay/matcher.h"
#include "transform/clock_gauge.h"

#define TRF_MPI_EVENTS (TRF_MESSAGES | TRF_KIND_BIT(TRF_SEND_COMPLETED) | TRF_COLLECTIVES)

typedef enum {
    TRF_LATE_SENDER,
    TRF_LATE_RECEIVER,
    TRF_WAIT_BARRIER,
    TRF_WAIT_NXN,
    TRF_LATE_BROADCAST,
    TRF_EARLY_REDUCE,
    TRF_EARLY_SCAN,
    TRF_WAIT_FINALIZE,
    TRF_PATTERN_COUNT
} trf_pattern;

/* A stretch of one thread's time in one function, less any waiting: a duration above
 * TRF_FUNCTION_BITS of function. With the top bit set, it holds an index into `long_slices`. */
typedef uint64_t trf_slice;
enum { TRF_FUNCTION_BITS = 22 };
#define TRF_LONG_SLICE (UINT64_C(1) << 63)

/* The run on an ideal network is replayed twice over, because the trace may not tell why some MPI
 * calls took their time. On one clock those take none; on the other they take as long as they did.
 */
enum { TRF_HOPEFUL, TRF_WARY, TRF_CLOCKS };

/* A point on a thread: before this slice, and after this wait (0 for none). */
typedef struct {
    uint32_t slice, wait;
} trf_thread_point;

typedef struct {
    trf_thread_point of[2];
} trf_two_points;

/* An MPI call that communicates. */
typedef struct {
    int64_t enter, leave;
    int64_t ideal[TRF_CLOCKS]; /* of its entry; without the thread's lag until the replay is here */
    trf_thread_point point;
    uint32_t function;
    uint32_t needs_end; /* its needs follow those of the call before */
} trf_mpi_call;

typedef struct {
    uint32_t location, index;
} trf_reference;

typedef enum {
    TRF_NEED_UNMATCHED, /* so far */
    TRF_NEED_NOTHING,
    TRF_NEED_UNKNOWN, /* the trace does not tell */
    TRF_NEED_CALL,    /* the entry of `other` */
    TRF_NEED_GROUP,   /* the entries of a group, of which `other` came last */
    TRF_NEED_AS_START /* what the start of this send needs; `other` is that need */
} trf_need_kind;

enum { TRF_NO_MEETING, TRF_SOME_MEET, TRF_ALL_MEET };

/* What must happen elsewhere before a call can end. */
typedef struct {
    trf_reference other;
    uint32_t group, group_size; /* in `arrivals` */
    uint8_t kind;
    uint8_t pattern;
    bool is_deferred; /* to the call that completes this send */
    bool is_eager;    /* a send that an ideal network takes at once */
    uint8_t meeting;
    bool follows_posting; /* a receive: another may have been posted since the one before */
} trf_need;

/* One of the calls that others depend on in a collective operation. */
typedef struct {
    trf_reference call;
    int64_t ideal[TRF_CLOCKS]; /* the latest entry of the group up to this one */
    uint32_t arrived;          /* in the first of a group: how many the replay has seen */
} trf_arrival;

/* Waits are kept in causal order. Each has the stretches of both threads since they last met;
 * one that starts at slice 0 includes the thread's lead-in. */
typedef struct {
    uint32_t waiter, cause; /* locations */
    uint32_t waiter_from, waiter_to;
    trf_thread_point cause_from, cause_to;
    int64_t cause_time;
    int64_t duration;
    int64_t waited; /* by the waiter in all, with this one */
} trf_wait;

typedef struct {
    uint32_t group; /* plus 1 */
    trf_thread_point point;
} trf_meeting;

enum { TRF_FULL_MEETINGS = 2, TRF_PARTIAL_MEETINGS = 8 };

typedef struct {
    trf_pattern pattern;
    int64_t duration; /* 0 if there is none */
    uint32_t location;
    trf_thread_point point;
    int64_t time;
} trf_cause;

typedef struct {
    uint32_t done, arrived, need; /* counts of calls and needs */
    int64_t lag[TRF_CLOCKS];      /* the waiting so far on the ideal network */
    int64_t until[TRF_CLOCKS];    /* of the present call */
    trf_cause cause;
    bool is_unexplained;
    uint8_t meeting;
    uint32_t group;
    uint32_t last_wait;
    uint32_t wait_count;
    int64_t waited;
    uint32_t goal; /* while it is on the replay's stack: the call to reach */
    bool is_on_stack;
    uint64_t stalled_in;                 /* a round */
    trf_meeting full[TRF_FULL_MEETINGS]; /* with all ranks, the latest first */
    trf_meeting some[TRF_PARTIAL_MEETINGS];
} trf_replay_state;

/* A receive whose posting the trace does not record. */
typedef struct {
    int32_t peer, tag;
    uint32_t call, function;
    int64_t size;
    int64_t from, to; /* the part of its call that would pass for transfer */
} trf_unposted;

typedef struct {
    trf_paged slices, calls, needs;
    int32_t rank;
    uint32_t first_slice; /* of its run */
    int64_t computation;  /* in its run */
    int64_t outside_mpi;
    int64_t in_calls; /* MPI time in those that are kept or local */
    /* The latest MPI call. It is among `calls` once it is seen to communicate. */
    trf_mpi_call call;
    bool call_is_kept;
    bool may_have_posted; /* since its latest receive */
    trf_unposted last_receive;
    int64_t init_enter, finalize_leave;
    uint32_t init_function;
    bool takes_part, stands_for_rank;
    trf_replay_state replay;
} trf_thread;

typedef struct {
    trf_trace *trace;
    trf_log *log;
    trf_activities activities;
    trf_thread *threads; /* by location */
    uint32_t thread_count, rank_count;
    trf_pager pager;
    trf_paged arrivals, waits; /* waits count from 1 */
    TRF_VECTOR(int64_t) long_slices;

    trf_matcher matcher;
    trf_collectives collectives;
    trf_index send_requests;
    trf_clock_gauge gauge;
    uint64_t communications, next_replay; /* counts of events */
    bool has_thrashed;                    /* the replay lags so far behind that it keeps paging */
    uint64_t waiting_receives;            /* for their sends to be read */

    uint32_t *stack;
    uint64_t round;
    bool is_complete;
    trf_index pair_ids;
    TRF_VECTOR(trf_two_points) pairs; /* where two threads last met in a wait */

    /* Results. The window is from the first start of a run to the last end. */
    int64_t start, end;
    uint32_t participants;
    uint32_t last_thread; /* to end its run; TRF_NONE if none takes part */
    uint32_t first_closing_wait;
    trf_ledger wait_states;
    int64_t *unexplained;  /* by function: MPI time whose cause the trace does not tell */
    int64_t maybe_waiting; /* time just before receives and collectives end outside MPI calls */
    uint32_t most_waits;   /* of one thread */
    uint64_t cycles, loose_ends;
    bool has_mpi;
} trf_history;

/* history.c. NULL on failure. */
trf_history *trf_history_new(trf_trace *trace);
void trf_history_free(trf_history *history);
void trf_history_finish(trf_history *history);
/* Whether the thread's record stops before its run did. */
bool trf_is_cut_short(const trf_history *history, uint32_t location);

/* record.c */
void trf_history_record(trf_history *history, const trf_event *events, size_t count);
void trf_history_end_records(trf_history *history);

/* replay.c: goes as far as the records allow. */
void trf_history_replay(trf_history *history);

/* waits.c */
void trf_add_wait(trf_history *history, uint32_t waiter, uint32_t slice, const trf_cause *cause);
/* Adds the wait that the replay found in a call, and takes it out of the call's slices. */
void trf_settle_wait(trf_history *history, uint32_t waiter, const trf_mpi_call *call);
void trf_count_wait(trf_history *history, int32_t rank, uint32_t function, trf_pattern pattern,
                    int64_t duration);
void trf_note_meeting(trf_replay_state *state, uint32_t slice);

static inline uint32_t trf_slice_function(trf_slice slice)
{
    return (uint32_t)slice & ((1U << TRF_FUNCTION_BITS) - 1);
}

static inline int64_t trf_slice_duration(const trf_history *history, trf_slice slice)
{
    uint64_t rest = (slice & ~TRF_LONG_SLICE) >> TRF_FUNCTION_BITS;
    return slice & TRF_LONG_SLICE ? history->long_slices.items[rest] : (int64_t)rest;
}

static inline trf_slice trf_make_slice(trf_history *history, uint32_t function, int64_t duration)
{
    if ((uint64_t)duration < TRF_LONG_SLICE >> TRF_FUNCTION_BITS)
        return (uint64_t)duration << TRF_FUNCTION_BITS | function;
    if (!TRF_PUSH(history->log, history->long_slices, duration))
        return function;
    return TRF_LONG_SLICE | (history->long_slices.count - 1) << TRF_FUNCTION_BITS | function;
}

static inline const trf_activity *trf_activity_of(const trf_history *history, uint32_t location)
{
    return &history->activities.of[location];
}

/* The function of a thread's lead-in: the time from the window's start to that of its own run. */
static inline uint32_t trf_lead_in_function(const trf_history *history, uint32_t location)
{
    return trf_activity_of(history, location)->has_called_init
               ? history->threads[location].init_function
               : history->activities.not_started;
}

#endif
