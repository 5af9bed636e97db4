/* Selects calls, marks and counters by time, location and function. Communication passes as it is.
 *
 * Calls that are open at the window's start are entered again there. Those open at its end are left
 * there, but only once their timeline is seen to go on: a call that never returned stays so. A
 * rank that is in no call at an edge gets a mark there, or it would seem to start late or end
 * early. */
#include "transform/filter.h"
#include "transform/selection.h"

typedef struct {
    trf_filter filter;
    trf_selection *selection;
    trf_stacks stacks;
    TRF_VECTOR(uint32_t) locations; /* with calls in this strand */
    TRF_VECTOR(uint32_t) marked;    /* with a mark before the window, and no call before that */
    trf_index is_marked;
    bool has_reached_start;
    int64_t last_time;
} timeline_filter;

static void begin(trf_filter *filter)
{
    timeline_filter *cutter = (timeline_filter *)filter;
    if (trf_has_window(cutter->selection))
        cutter->stacks = trf_borrow_stacks(cutter->selection);
}

static void release(trf_filter *filter)
{
    timeline_filter *cutter = (timeline_filter *)filter;
    trf_return_stacks(cutter->selection, &cutter->stacks);
    free(cutter->locations.items);
    free(cutter->marked.items);
    trf_index_free(&cutter->is_marked);
}

static void add_edge(trf_filter *filter, trf_kind kind, int64_t time, uint32_t location,
                     const trf_frame *frame)
{
    TRF_PUSH(&filter->trace->log, filter->out,
             (trf_event){.time = time,
                         .kind = (uint8_t)kind,
                         .flags = TRF_CONTINUED,
                         .location = location,
                         .ref = frame->function});
}

static bool is_main_thread(const trf_definitions *defs, uint32_t location)
{
    return defs->locations.items[location].kind == TRF_THREAD &&
           trf_main_location(defs, trf_rank_of(defs, location)) == location;
}

static void mark_edge(timeline_filter *cutter, int64_t time, uint32_t location)
{
    const trf_selection *selection = cutter->selection;
    trf_trace *trace = selection->trace;
    if (selection->edge_mark != TRF_NONE && !cutter->stacks.of[location].frames.count &&
        is_main_thread(&trace->defs, location) && trf_needs_any(trace, TRF_KIND_BIT(TRF_MARK)))
        TRF_PUSH(
            &trace->log, cutter->filter.out,
            (trf_event){
                .time = time, .kind = TRF_MARK, .location = location, .ref = selection->edge_mark});
}

static void reopen_calls(timeline_filter *cutter)
{
    cutter->has_reached_start = true;
    for (size_t i = 0; i < cutter->marked.count; i++)
        if (!cutter->stacks.of[cutter->marked.items[i]].frames.capacity)
            mark_edge(cutter, cutter->selection->start, cutter->marked.items[i]);
    for (size_t i = 0; i < cutter->locations.count; i++) {
        uint32_t location = cutter->locations.items[i];
        const trf_stack *stack = &cutter->stacks.of[location];
        mark_edge(cutter, cutter->selection->start, location);
        for (size_t depth = 0; depth < stack->frames.count; depth++)
            add_edge(&cutter->filter, TRF_ENTER, cutter->selection->start, location,
                     &stack->frames.items[depth]);
    }
}

static void close_calls(timeline_filter *cutter)
{
    for (size_t i = 0; i < cutter->locations.count; i++) {
        uint32_t location = cutter->locations.items[i];
        const trf_stack *stack = &cutter->stacks.of[location];
        if (stack->time >= cutter->selection->end)
            mark_edge(cutter, cutter->selection->end, location);
        for (size_t depth = stack->frames.count; stack->time >= cutter->selection->end && depth;)
            add_edge(&cutter->filter, TRF_LEAVE, cutter->selection->end, location,
                     &stack->frames.items[--depth]);
    }
}

/* From the window's end on, a stack stays as it is and only its time moves. */
static inline void follow_call(timeline_filter *cutter, const trf_event *event)
{
    trf_stack *stack = &cutter->stacks.of[event->location];
    trf_call call;
    if (event->time >= cutter->selection->end) {
        stack->time = event->time;
    } else if (event->kind == TRF_LEAVE) {
        trf_leave(&cutter->stacks, event, &call);
    } else {
        if (!stack->frames.capacity)
            TRF_PUSH(&cutter->filter.trace->log, cutter->locations, event->location);
        trf_enter(&cutter->stacks, event, 0);
    }
}

/* A mark, too, shows that a timeline has begun or goes on. */
static void follow_mark(timeline_filter *cutter, const trf_event *event)
{
    trf_log *log = &cutter->filter.trace->log;
    trf_stack *stack = &cutter->stacks.of[event->location];
    trf_key key = {event->location, 0};
    if (event->time >= cutter->selection->end)
        stack->time = event->time;
    else if (!cutter->has_reached_start && !stack->frames.capacity &&
             trf_index_find(&cutter->is_marked, key) == TRF_NONE &&
             trf_index_put(log, &cutter->is_marked, key, 0))
        TRF_PUSH(log, cutter->marked, event->location);
}

static inline void take_event(timeline_filter *cutter, const trf_event *event)
{
    const trf_selection *selection = cutter->selection;
    uint32_t kind = TRF_KIND_BIT(event->kind);
    if (kind & TRF_COMMUNICATION) {
        trf_filter_keep(&cutter->filter, event);
        return;
    }
    if (!selection->keeps_location[event->location])
        return;
    if (kind & (TRF_CALLS | TRF_KIND_BIT(TRF_MARK)) && !selection->keeps_function[event->ref]) {
        trf_filter_drop_info(&cutter->filter);
        return;
    }
    if (kind & TRF_CALLS && cutter->stacks.of)
        follow_call(cutter, event);
    else if (event->kind == TRF_MARK && cutter->stacks.of)
        follow_mark(cutter, event);
    if (event->time >= selection->start && event->time < selection->end)
        trf_filter_keep(&cutter->filter, event);
}

static void take(trf_filter *filter, const trf_event *events, size_t count)
{
    timeline_filter *cutter = (timeline_filter *)filter;
    int64_t last_time = cutter->last_time;
    for (const trf_event *event = events; event < events + count; event++) {
        if (!cutter->has_reached_start && event->time >= cutter->selection->start) {
            reopen_calls(cutter);
            if (!TRF_RESERVE(&filter->trace->log, filter->out, count))
                return;
        }
        last_time = TRF_MAX(last_time, event->time);
        take_event(cutter, event);
    }
    cutter->last_time = last_time;
}

/* Without its calls, the end of the trace is not known. */
void trf_refuse_late_window(const trf_selection *selection)
{
    trf_trace *trace = selection->trace;
    if (selection->last_time >= selection->start)
        return;
    bool knows_end = trf_needs_any(trace, TRF_CALLS);
    trf_say(&trace->log, knows_end ? TRF_ERROR : TRF_NOTE, "the window starts at %s, but %s %s",
            trf_show_time(selection->start - trace->start).text,
            knows_end ? "the trace runs from 0 to" : "the events that this report needs end by",
            trf_show_time(selection->last_time - trace->start).text);
}

static void end(trf_filter *filter)
{
    timeline_filter *cutter = (timeline_filter *)filter;
    trf_selection *selection = cutter->selection;
    close_calls(cutter);
    trf_reach_time(selection, cutter->last_time);
    pthread_mutex_lock(&selection->lock);
    if (!--selection->open_strands && !filter->trace->is_divided)
        trf_refuse_late_window(selection);
    pthread_mutex_unlock(&selection->lock);
}

void trf_cut_timelines(trf_selection *selection, trf_strand **strand)
{
    static const trf_filter_type type = {.size = sizeof(timeline_filter),
                                         .begin = begin,
                                         .take = take,
                                         .end = end,
                                         .release = release};
    timeline_filter *cutter = (timeline_filter *)trf_wrap_strand(selection->trace, strand, &type);
    if (!cutter)
        return;
    cutter->selection = selection;
    cutter->last_time = INT64_MIN;
    selection->open_strands++;
}
