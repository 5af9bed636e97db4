/* Drops short calls. A call's length is known at its end, so the strand is read twice. */
#include "transform/filter.h"
#include "transform/selection.h"
#include "transform/spool.h"

typedef struct {
    trf_filter filter;
    trf_selection *selection;
} duration_filter;

typedef struct {
    trf_spool spool;
    trf_stacks stacks;           /* a frame's cookie is its place in `enters` */
    TRF_VECTOR(uint64_t) enters; /* the number in the spool, or else the next unused place */
    uint32_t unused;
    int64_t least, longest;
} first_pass;

static void enter(first_pass *pass, const trf_event *event, uint64_t number)
{
    uint32_t place = pass->unused;
    if (place != TRF_NONE) {
        pass->unused = (uint32_t)pass->enters.items[place];
        pass->enters.items[place] = number;
    } else if (TRF_PUSH(&pass->spool.trace->log, pass->enters, number)) {
        place = (uint32_t)pass->enters.count - 1;
    } else {
        return;
    }
    trf_enter(&pass->stacks, event, place);
}

static void leave(first_pass *pass, const trf_event *event, uint64_t number)
{
    trf_call call;
    if (!trf_leave(&pass->stacks, event, &call))
        return;
    pass->longest = TRF_MAX(pass->longest, call.end - call.frame.start);
    if (call.end - call.frame.start < pass->least) {
        trf_spool_mark(&pass->spool, pass->enters.items[call.frame.cookie]);
        trf_spool_mark(&pass->spool, number);
    }
    pass->enters.items[call.frame.cookie] = pass->unused;
    pass->unused = call.frame.cookie;
}

static void end_measuring(trf_selection *selection, int64_t longest)
{
    trf_trace *trace = selection->trace;
    pthread_mutex_lock(&selection->lock);
    selection->longest_call = TRF_MAX(selection->longest_call, longest);
    if (!--selection->unmeasured_strands && !trace->is_divided && !trf_failed(&trace->log) &&
        selection->longest_call < selection->least_duration)
        trf_note(&trace->log, "no call lasts %s; the longest takes %s",
                 trf_show_time(selection->least_duration).text,
                 trf_show_time(selection->longest_call).text);
    pthread_mutex_unlock(&selection->lock);
}

static void mark_short_calls(trf_filter *filter)
{
    trf_selection *selection = ((duration_filter *)filter)->selection;
    first_pass pass = {.spool = {.trace = filter->trace},
                       .stacks = trf_borrow_stacks(selection),
                       .unused = TRF_NONE,
                       .least = selection->least_duration};
    trf_event batch[TRF_BATCH];
    for (size_t count; !trf_failed(&filter->trace->log) &&
                       (count = filter->source->read(filter->source, batch, TRF_BATCH)) &&
                       trf_spool_append(&pass.spool, batch, count);) {
        uint64_t first = pass.spool.count - count;
        trf_reach_time(selection, batch[count - 1].time);
        for (size_t i = 0; i < count; i++) {
            if (batch[i].kind == TRF_ENTER)
                enter(&pass, &batch[i], first + i);
            else if (batch[i].kind == TRF_LEAVE)
                leave(&pass, &batch[i], first + i);
        }
    }
    end_measuring(selection, pass.longest);
    trf_return_stacks(selection, &pass.stacks);
    free(pass.enters.items);
    trf_close_strand(filter->source);
    filter->source = trf_spool_finish(&pass.spool);
}

static void drop_marked(trf_filter *filter, const trf_event *events, size_t count)
{
    for (const trf_event *event = events; event < events + count; event++) {
        if (event->flags & TRF_MARKED)
            trf_filter_drop_info(filter);
        else
            trf_filter_keep(filter, event);
    }
}

void trf_drop_short_calls(trf_selection *selection, trf_strand **strand)
{
    static const trf_filter_type type = {
        .size = sizeof(duration_filter), .begin = mark_short_calls, .take = drop_marked};
    duration_filter *durations =
        (duration_filter *)trf_wrap_strand(selection->trace, strand, &type);
    if (!durations)
        return;
    durations->selection = selection;
    selection->unmeasured_strands++;
}
