#include "transform/selection.h"

#include "transform/criteria.h"

/* Opening does not change it, so a second reading of the same inputs can share it. */
typedef struct {
    trf_choices choices;
    bool some_select_by_themselves, all_select_by_themselves;
} settings;

static bool has_choice(const settings *chosen, trf_criterion what)
{
    for (size_t i = 0; i < chosen->choices.count; i++)
        if (chosen->choices.items[i].what == what)
            return true;
    return false;
}

static bool may_cut_messages(const settings *chosen)
{
    return has_choice(chosen, TRF_SELECT_TIME) || has_choice(chosen, TRF_SELECT_RANKS) ||
           has_choice(chosen, TRF_SELECT_THREADS) || has_choice(chosen, TRF_SELECT_SIZE) ||
           has_choice(chosen, TRF_SELECT_TAGS);
}

static trf_needs needs(const void *context, trf_needs after)
{
    const settings *chosen = context;
    trf_range window;
    const char *culprit;
    if (!trf_window_of(&chosen->choices, &window, &culprit))
        return (trf_needs){TRF_EVERYTHING, TRF_ORDER_LOCATION}; /* to tell the trace's span */
    if (chosen->all_select_by_themselves)
        return after;
    static const uint32_t families[] = {TRF_MESSAGES | TRF_KIND_BIT(TRF_SEND_COMPLETED),
                                        TRF_COLLECTIVES, TRF_COMMANDS};
    uint32_t cut = may_cut_messages(chosen) ? TRF_COMMUNICATION : TRF_COMMANDS;
    for (size_t i = 0; i < TRF_COUNT_OF(families); i++)
        if (after.kinds & cut & families[i])
            after = (trf_needs){after.kinds | families[i], TRF_ORDER_TIME};
    return after;
}

static void free_selection(void *object)
{
    trf_selection *selection = object;
    trf_free_spare_stacks(selection);
    free(selection->spare_stacks.items);
    free(selection->keeps_location);
    free(selection->keeps_function);
    free(selection->sizes.items);
    free(selection->tags.items);
    free(selection->new_location);
    free(selection->old_nodes);
    trf_run_free(&selection->cut);
    pthread_mutex_destroy(&selection->lock);
    free(selection);
}

static bool refuse_window(trf_trace *trace, const char *text)
{
    trf_range range;
    const char *fault = trf_parse_time_range(text, &range)
                            ? "leaves no time in the window"
                            : "is not a time window such as 1.5s:2s, 40ms: or :10";
    if (trace->is_divided) /* no member can tell the span */
        return trf_fail(&trace->log, "\"%s\" %s", text, fault);
    int64_t last = trace->start;
    for (size_t i = 0; i < trace->strands.count; i++) {
        trf_strand *strand = trace->strands.items[i];
        for (size_t count; (count = strand->read(strand, trace->batch, TRF_BATCH));)
            last = TRF_MAX(last, trace->batch[count - 1].time);
        trf_close_strand(strand);
    }
    trace->strands.count = 0;
    return trf_fail(&trace->log, "\"%s\" %s; the trace runs from 0 to %s", text, fault,
                    trf_show_time(last - trace->start).text);
}

static bool choose_window(trf_selection *selection, const settings *chosen)
{
    trf_trace *trace = selection->trace;
    trf_range window;
    const char *culprit;
    if (!trf_window_of(&chosen->choices, &window, &culprit))
        return refuse_window(trace, culprit);
    selection->start = window.low ? trace->start + window.low : INT64_MIN;
    selection->end = window.high != INT64_MAX ? trace->start + window.high : INT64_MAX;
    return true;
}

static bool cuts_communication(const trf_selection *selection)
{
    const trf_trace *trace = selection->trace;
    if (trf_has_window(selection) || selection->drops_locations || selection->sizes.count ||
        selection->tags.count)
        return trf_needs_any(trace, TRF_COMMUNICATION);
    return (selection->drops_functions || selection->least_duration) &&
           trf_needs_any(trace, TRF_COMMANDS) && trf_has_devices(&trace->defs);
}

static const char dropped_key[] = "Selection drops";

static void record_choices(trf_trace *trace, const trf_choices *choices)
{
    static const char *const names[] = {[TRF_SELECT_TIME] = "time",
                                        [TRF_SELECT_RANKS] = "ranks",
                                        [TRF_SELECT_THREADS] = "threads",
                                        [TRF_SELECT_FUNCTION] = "function",
                                        [TRF_DROP_FUNCTION] = "drop-function",
                                        [TRF_SELECT_GROUP] = "group",
                                        [TRF_DROP_GROUP] = "drop-group",
                                        [TRF_SELECT_DURATION] = "min-duration",
                                        [TRF_SELECT_SIZE] = "size",
                                        [TRF_SELECT_TAGS] = "tags"};
    for (const trf_choice *one = choices->items; one < choices->items + choices->count; one++) {
        const char *text = trf_arena_printf(&trace->log, &trace->files.arena, "--%s %s",
                                            names[one->what], one->text);
        if (text)
            trf_define_metadata(&trace->defs, TRF_UNKNOWN, trf_span_of(TRF_SELECTION_KEY),
                                trf_span_of(text));
    }
}

/* The time of a dropped MPI call looks like computation, so later tools must know. */
static void record_dropped_mpi(const trf_selection *selection)
{
    trf_definitions *defs = &selection->trace->defs;
    for (size_t i = 0; i < defs->functions.count; i++) {
        if (defs->functions.items[i].role == TRF_ROLE_MPI &&
            (selection->least_duration || !selection->keeps_function[i])) {
            trf_define_metadata(defs, TRF_UNKNOWN, trf_span_of(dropped_key),
                                trf_span_of("MPI calls"));
            return;
        }
    }
}

/* Only beside MPI calls does the time outside any call tell something. */
static uint32_t define_edge_mark(const trf_selection *selection)
{
    static const trf_function mark = {
        .name = "(edge of the window)", .group = "TRACER", .role = TRF_ROLE_MARK};
    trf_definitions *defs = &selection->trace->defs;
    for (size_t i = 0; trf_has_window(selection) && i < defs->functions.count; i++)
        if (defs->functions.items[i].role == TRF_ROLE_MPI && selection->keeps_function[i])
            return trf_define_function(defs, mark);
    return TRF_NONE;
}

static bool has_metadata(const trf_definitions *defs, const char *key)
{
    for (size_t i = 0; i < defs->metadata.count; i++)
        if (strcmp(defs->metadata.items[i].key, key) == 0)
            return true;
    return false;
}

bool trf_is_selected_part(const trf_definitions *defs)
{
    return has_metadata(defs, TRF_SELECTION_KEY);
}

bool trf_selection_drops_mpi(const trf_definitions *defs)
{
    return has_metadata(defs, dropped_key);
}

static bool apply(trf_trace *trace, void *context)
{
    const settings *chosen = context;
    trf_selection *selection = TRF_NEW(&trace->log, trf_selection, 1);
    if (!selection)
        return false;
    *selection = (trf_selection){.trace = trace,
                                 .saves_cut = chosen->some_select_by_themselves,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .last_time = trace->start};
    if (!trf_defer(trace, free_selection, selection) || !choose_window(selection, chosen) ||
        !trf_resolve_choices(selection, &chosen->choices))
        return false;
    trace->selection = selection;
    record_choices(trace, &chosen->choices);
    record_dropped_mpi(selection);
    selection->edge_mark = define_edge_mark(selection);
    for (size_t i = 0; i < trace->strands.count; i++) {
        if ((selection->sizes.count || selection->tags.count) &&
            trf_needs_any(trace, TRF_MESSAGES) && !trace->is_divided)
            trf_watch_messages(selection, &trace->strands.items[i]);
        if (selection->least_duration && trf_needs_any(trace, TRF_CALLS))
            trf_drop_short_calls(selection, &trace->strands.items[i]);
        if (trf_has_window(selection) || selection->drops_locations || selection->drops_functions)
            trf_cut_timelines(selection, &trace->strands.items[i]);
    }
    if (!chosen->all_select_by_themselves && cuts_communication(selection) &&
        !trf_failed(&trace->log))
        trf_keep_communication_whole(selection, &trace->strands.items[0]);
    return !trf_failed(&trace->log);
}

static settings *settings_of(const trf_trace *trace)
{
    for (size_t i = 0; i < trace->transforms.count; i++)
        if (trace->transforms.items[i].apply == apply)
            return trace->transforms.items[i].settings;
    return NULL;
}

static void free_settings(void *object)
{
    free(((settings *)object)->choices.items);
    free(object);
}

void trf_select(trf_trace *trace, trf_criterion what, const char *text)
{
    trf_log *log = &trace->log;
    if (trace->is_open) {
        trf_fail(log, "trf_select must come before the trace is opened");
        return;
    }
    settings *chosen = settings_of(trace);
    if (!chosen) {
        chosen = TRF_NEW(log, settings, 1);
        if (!trf_defer(trace, free_settings, chosen))
            return;
        TRF_PUSH(log, trace->transforms,
                 (trf_transform){.needs = needs, .apply = apply, .settings = chosen});
    }
    const char *copy = trf_arena_printf(log, &trace->files.arena, "%s", text);
    if (copy)
        TRF_PUSH(log, chosen->choices, (trf_choice){what, copy});
}

void trf_expect_own_selection(trf_trace *trace, bool all)
{
    settings *chosen = settings_of(trace);
    if (chosen) {
        chosen->some_select_by_themselves = true;
        chosen->all_select_by_themselves = all;
    }
}

void trf_feed_cut(trf_trace *trace, void (*feed)(void *state, const trf_event *, size_t count),
                  void *state)
{
    trf_selection *selection = trace->selection;
    trf_strand *cut = selection ? trf_run_read(&trace->files, &selection->cut) : NULL;
    trf_event batch[TRF_BATCH];
    for (size_t count; cut && (count = cut->read(cut, batch, TRF_BATCH));) {
        for (size_t i = 0; selection->new_location && i < count; i++)
            batch[i].location = selection->new_location[batch[i].location];
        feed(state, batch, count);
    }
    trf_close_strand(cut);
}

const char *trf_node_of_any_rank(const trf_trace *trace, int32_t rank)
{
    const trf_selection *selection = trace->selection;
    return selection && (size_t)rank < selection->old_rank_count
               ? selection->old_nodes[rank]
               : trf_node_of_rank(&trace->defs, rank);
}

void trf_reach_time(trf_selection *selection, int64_t time)
{
    pthread_mutex_lock(&selection->lock);
    selection->last_time = TRF_MAX(selection->last_time, time);
    pthread_mutex_unlock(&selection->lock);
}

trf_stacks trf_borrow_stacks(trf_selection *selection)
{
    trf_stacks stacks = {0};
    pthread_mutex_lock(&selection->lock);
    if (selection->spare_stacks.count)
        stacks = selection->spare_stacks.items[--selection->spare_stacks.count];
    pthread_mutex_unlock(&selection->lock);
    if (!stacks.of)
        trf_stacks_init(&stacks, selection->trace);
    return stacks;
}

void trf_return_stacks(trf_selection *selection, trf_stacks *stacks)
{
    pthread_mutex_lock(&selection->lock);
    if (stacks->of && !TRF_PUSH(&selection->trace->log, selection->spare_stacks, *stacks))
        trf_stacks_free(stacks);
    pthread_mutex_unlock(&selection->lock);
}

void trf_free_spare_stacks(trf_selection *selection)
{
    while (selection->spare_stacks.count)
        trf_stacks_free(&selection->spare_stacks.items[--selection->spare_stacks.count]);
}
