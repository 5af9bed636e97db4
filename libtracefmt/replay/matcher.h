/* Pairs each send with its receive, and each launch with its device command.
 *
 * Either end may come first. Messages pair first in, first out on (sender, receiver, communicator,
 * tag), with receives taken in the order they were posted, unless their flags say better. Events
 * must come in time order within each rank. */
#ifndef TRF_REPLAY_MATCHER_H
#define TRF_REPLAY_MATCHER_H

#include "io/pile.h"
#include "model/trace.h"

typedef struct {
    trf_event event;         /* its kind is TRF_NO_EVENT if this end never came */
    uint64_t cookie;         /* the consumer's own */
    uint64_t posting_cookie; /* that of a receive's posting; else the same as `cookie` */
} trf_end;

typedef struct {
    trf_end from; /* the send or launch */
    trf_end to;   /* the receive or command */
} trf_pair;

typedef struct {
    trf_end end;
    uint32_t next;
    uint32_t last; /* of its queue; kept in the first node */
} trf_end_node;

typedef struct {
    uint32_t first, last;
    uint32_t count;
} trf_posting_queue;

typedef struct {
    /* The results, which the consumer takes and resets whenever it likes. Cancelled sends are not
     * among them; ends that find no partner are. */
    TRF_VECTOR(trf_pair) pairs;
    uint64_t lone_sends, lone_receives, lone_copies;
    int32_t absent_rank; /* one that messages name and the trace does not hold, or TRF_UNKNOWN */

    trf_trace *trace;
    TRF_VECTOR(trf_end_node) nodes;
    uint32_t free_node;
    trf_pile shelf;   /* bundles of waiting ends */
    size_t shelve_at; /* this many nodes in use */
    trf_index channels;
    trf_index requests;
    trf_posting_queue *postings; /* by rank */
    size_t held;
    enum { TRF_MATCHING, TRF_DRAINING } phase;
    size_t drained;
} trf_matcher;

bool trf_matcher_init(trf_matcher *matcher, trf_trace *trace);
void trf_matcher_free(trf_matcher *matcher);

/* For the kinds in TRF_MESSAGES and TRF_COMMANDS. */
void trf_match(trf_matcher *matcher, const trf_event *event, uint64_t cookie);
/* After the last event: adds some of what is left to `pairs`. Call it until it is false. */
bool trf_matcher_drain(trf_matcher *matcher);

/* At least as many as have ever waited at once. */
static inline uint64_t trf_most_waiting(const trf_matcher *matcher)
{
    return matcher->nodes.count + trf_pile_size(&matcher->shelf) / sizeof(trf_end);
}

/* Whether two events are the ends of one message that its reader has paired. A consumer that meets
 * them side by side may take them as they are, and keep both from the matcher. */
static inline bool trf_are_paired_ends(const trf_definitions *defs, const trf_event *send,
                                       const trf_event *receive)
{
    return (send->flags & receive->flags & TRF_PAIRED) && send->kind == TRF_SEND &&
           receive->kind == TRF_RECEIVE && send->link == receive->link &&
           send->ref == receive->ref && send->peer == trf_rank_of(defs, receive->location) &&
           receive->peer == trf_rank_of(defs, send->location);
}

static inline bool trf_is_whole(const trf_pair *pair)
{
    return pair->from.event.kind && pair->to.event.kind;
}

static inline bool trf_is_message(const trf_pair *pair)
{
    return pair->from.event.kind == TRF_SEND || pair->to.event.kind == TRF_RECEIVE;
}

typedef struct {
    int64_t from_time, to_time;
    uint32_t from, to; /* locations */
    int64_t bytes;
} trf_arrow;

/* The way that the data of a whole pair went. False for a command that is not a copy. A message
 * keeps its recorded times; a copy always points forward. */
bool trf_arrow_of(const trf_pair *pair, trf_arrow *arrow);

/* Notes how many messages have one end only. `consequence` says what became of them. */
void trf_note_unmatched(const trf_matcher *matcher, const char *consequence);

#endif
