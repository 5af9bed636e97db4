/* The part of a trace that the user chose with trf_select. trfilter(1) gives the rules.
 *
 * Up to three filters apply it. One drops short calls. One cuts calls and all else that belongs to
 * a single timeline, strand by strand. The last, which has to see all ranks, keeps communication
 * whole. Profiles that count a message or a collective where it starts can do without that one. */
#ifndef TRF_TRANSFORM_SELECTION_H
#define TRF_TRANSFORM_SELECTION_H

#include "order/run.h"
#include "replay/stacks.h"
#include "transform/ranges.h"

#define TRF_COMMUNICATION \
    (TRF_MESSAGES | TRF_KIND_BIT(TRF_SEND_COMPLETED) | TRF_COLLECTIVES | TRF_COMMANDS)

typedef struct {
    bool has_match;
    trf_range sizes, tags; /* of the messages, as long as none matches */
} trf_message_survey;

typedef struct trf_selection {
    trf_trace *trace;
    int64_t start, end;   /* on the tracer's clock; `end` is not in the window */
    bool *keeps_location; /* by id */
    bool *keeps_function;
    uint32_t edge_mark; /* a function, or TRF_NONE */
    bool drops_locations, drops_functions;
    int64_t least_duration;
    trf_ranges sizes, tags; /* none: any */

    /* Communication that starts in the selection and is not whole in it, for those profiles. */
    bool saves_cut;
    trf_run cut;
    uint32_t *new_location; /* by old id, once those that are dropped have left the definitions */
    const char **old_nodes; /* by rank, from before that */
    size_t old_rank_count;

    pthread_mutex_t lock; /* for the rest, which the strands share */
    TRF_VECTOR(trf_stacks) spare_stacks;
    size_t open_strands;
    int64_t last_time;
    size_t unsurveyed_strands, unmeasured_strands;
    trf_message_survey messages;
    int64_t longest_call;
} trf_selection;

static inline bool trf_has_window(const trf_selection *selection)
{
    return selection->start != INT64_MIN || selection->end != INT64_MAX;
}

static inline bool trf_is_inside(const trf_selection *selection, const trf_event *event)
{
    return event->time >= selection->start && event->time < selection->end &&
           selection->keeps_location[event->location];
}

static inline bool trf_fits_message(const trf_selection *selection, const trf_event *end)
{
    return (!selection->sizes.count ||
            (end->value != TRF_UNKNOWN && trf_ranges_hold(&selection->sizes, end->value))) &&
           (!selection->tags.count || trf_ranges_hold(&selection->tags, end->tag));
}

/* For the end that decides: the send, or a receive that has none. */
static inline bool trf_selects_message(const trf_selection *selection, const trf_event *end)
{
    return trf_is_inside(selection, end) && trf_fits_message(selection, end);
}

/* Of the metadata that hold the options. */
#define TRF_SELECTION_KEY "Selection"

/* Whether this tool or an earlier one left parts out on purpose, as the metadata tell. */
bool trf_is_selected_part(const trf_definitions *defs);
/* Whether those may include MPI calls, by their function or duration. */
bool trf_selection_drops_mpi(const trf_definitions *defs);

/* ---- For profiles that apply trace->selection to messages or collectives by themselves ---- */

/* Before the trace is opened. If `all` consumers of communication do, it comes unselected.
 * Otherwise they get it whole, as others do, and the rest from trf_feed_cut. */
void trf_expect_own_selection(trf_trace *trace, bool all);
/* After the last event. A collective's begin precedes its end; a receive precedes its send. */
void trf_feed_cut(trf_trace *trace, void (*feed)(void *state, const trf_event *, size_t count),
                  void *state);
/* As trf_node_of_rank, but also for ranks that were not selected. */
const char *trf_node_of_any_rank(const trf_trace *trace, int32_t rank);

/* The filters do this themselves after the last event. For a divided trace, call it once
 * `last_time` is that of all members. */
void trf_refuse_late_window(const trf_selection *selection);

/* ---- For the filters ---- */

/* Stacks for all locations are too large to make for each strand, so strands pass them on. */
trf_stacks trf_borrow_stacks(trf_selection *selection);
void trf_return_stacks(trf_selection *selection, trf_stacks *stacks);
void trf_free_spare_stacks(trf_selection *selection);

/* So that a window is judged by the end of the input, whatever is dropped from it. */
void trf_reach_time(trf_selection *selection, int64_t time);

void trf_watch_messages(trf_selection *selection, trf_strand **strand);
void trf_drop_short_calls(trf_selection *selection, trf_strand **strand);
void trf_cut_timelines(trf_selection *selection, trf_strand **strand);
/* For the one strand of all ranks, which it reads at once. */
void trf_keep_communication_whole(trf_selection *selection, trf_strand **strand);

#endif
