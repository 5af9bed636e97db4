/* How often each function was called, and how long it took with and without its callees. */
#include "analysis/tally.h"
#include "replay/recursion.h"
#include "replay/stacks.h"

enum { BY_GROUP = TRF_BY_NODE + 1 };
enum { INCLUSIVE, EXCLUSIVE };

typedef struct {
    trf_trace *trace;
    bool by_group;
    uint32_t *item_of; /* by function: itself, or the first of its group */
    trf_stacks stacks; /* a frame's cookie is 1 if the call counts, else 0 */
    trf_recursion recursion;
    trf_tallies tallies; /* for the whole machine, `list` is indexed by item */
} profile;

static void destroy(void *state)
{
    profile *functions = state;
    free(functions->item_of);
    trf_stacks_free(&functions->stacks);
    trf_recursion_free(&functions->recursion);
    trf_tallies_free(&functions->tallies);
    free(functions);
}

static bool choose_items(profile *functions)
{
    trf_log *log = &functions->trace->log;
    const trf_definitions *defs = &functions->trace->defs;
    trf_index firsts = {0};
    functions->item_of = TRF_NEW(log, uint32_t, defs->functions.count);
    for (uint32_t id = 0; functions->item_of && id < defs->functions.count; id++) {
        trf_key group = {0, (uintptr_t)defs->functions.items[id].group};
        uint32_t first = trf_index_find(&firsts, group);
        if (functions->by_group && first == TRF_NONE)
            trf_index_put(log, &firsts, group, id);
        functions->item_of[id] = TRF_MIN(first, id);
        if (functions->tallies.division == TRF_BY_WHOLE && defs->locations.count)
            trf_tally_of(&functions->tallies, 0, id);
    }
    trf_index_free(&firsts);
    return !trf_failed(log);
}

static void *create(trf_trace *trace, const trf_request *requests, size_t count)
{
    (void)count;
    profile *functions = TRF_NEW(&trace->log, profile, 1);
    if (!functions)
        return NULL;
    functions->trace = trace;
    functions->by_group = requests->grouping == BY_GROUP;
    trf_division division = functions->by_group ? TRF_BY_WHOLE : (trf_division)requests->grouping;
    if (trf_stacks_init(&functions->stacks, trace) &&
        trf_recursion_init(&functions->recursion, trace) &&
        trf_tallies_init(&functions->tallies, trace, division) && choose_items(functions))
        return functions;
    destroy(functions);
    return NULL;
}

static inline void add_call(profile *functions, const trf_call *call)
{
    trf_tallies *tallies = &functions->tallies;
    uint32_t item = functions->item_of[call->frame.function];
    trf_tally *sum = tallies->division == TRF_BY_WHOLE
                         ? &tallies->list.items[item]
                         : trf_tally_of(tallies, call->location, item);
    if (!sum)
        return;
    sum->count += call->frame.cookie;
    sum->sums[EXCLUSIVE] = trf_add_clamped(sum->sums[EXCLUSIVE], call->frame.exclusive);
    sum->sums[INCLUSIVE] =
        trf_add_clamped(sum->sums[INCLUSIVE], trf_recursion_leave(&functions->recursion,
                                                                  call->location, item, call->end));
}

static void feed(void *state, const trf_event *events, size_t count)
{
    profile *functions = state;
    for (const trf_event *event = events; event < events + count; event++) {
        trf_call call;
        if (event->kind == TRF_ENTER) {
            trf_enter(&functions->stacks, event, !(event->flags & TRF_CONTINUED));
            trf_recursion_enter(&functions->recursion, event, functions->item_of[event->ref]);
        } else if (event->kind == TRF_LEAVE && trf_leave(&functions->stacks, event, &call)) {
            add_call(functions, &call);
        }
    }
}

static void end_open_calls(void *state)
{
    profile *functions = state;
    trf_call call;
    for (uint32_t location = 0; location < functions->trace->defs.locations.count; location++)
        while (trf_leave_unfinished(&functions->stacks, location, &call))
            add_call(functions, &call);
}

static void absorb(void *state, void *other_state)
{
    profile *functions = state;
    profile *other = other_state;
    end_open_calls(other);
    trf_tallies_absorb(&functions->tallies, &other->tallies);
    functions->stacks.stray_leaves += other->stacks.stray_leaves;
    functions->stacks.unfinished += other->stacks.unfinished;
}

static void carry(void *state, trf_wire *wire)
{
    profile *functions = state;
    TRF_CARRY_VECTOR(wire, functions->tallies.list);
    TRF_CARRY(wire, functions->stacks.stray_leaves);
    TRF_CARRY(wire, functions->stacks.unfinished);
}

static trf_table *new_table(const profile *functions, trf_report *report)
{
    trf_column columns[TRF_MAX_COLUMNS] = {{0}};
    trf_column *column = trf_put_part_columns(columns, functions->tallies.division);
    if (!functions->by_group)
        *column++ = (trf_column){"function", TRF_COLUMN_TEXT};
    *column++ = (trf_column){"group", TRF_COLUMN_TEXT};
    *column++ = (trf_column){"calls", TRF_COLUMN_COUNT};
    *column++ = (trf_column){"inclusive_s", TRF_COLUMN_TIME};
    *column = (trf_column){"exclusive_s", TRF_COLUMN_TIME};
    return trf_report_add_table(report, "functionprofile",
                                "Time in functions, with and without their callees", columns);
}

static void add_row(const profile *functions, trf_table *table, const trf_tally *sum)
{
    const trf_function *function = &functions->trace->defs.functions.items[sum->item];
    trf_cell cells[TRF_MAX_COLUMNS];
    trf_cell *cell = trf_put_part_cells(cells, &functions->tallies, sum->part);
    if (!functions->by_group)
        *cell++ = TRF_TEXT_CELL(function->name);
    *cell++ = TRF_TEXT_CELL(function->group);
    *cell++ = TRF_INTEGER_CELL(sum->count);
    *cell++ = TRF_INTEGER_CELL(sum->sums[INCLUSIVE]);
    *cell = TRF_INTEGER_CELL(sum->sums[EXCLUSIVE]);
    trf_table_add_row(table, cells);
}

static void note_throttled(trf_trace *trace)
{
    const char *first = NULL;
    size_t count = 0;
    for (size_t id = 0; id < trace->defs.functions.count; id++) {
        const trf_function *function = &trace->defs.functions.items[id];
        count += function->throttled;
        if (function->throttled && trf_compare_names(function->name, first) < 0)
            first = function->name;
    }
    if (count)
        trf_note(&trace->log,
                 "the tracer stopped recording %zu function%s part-way, such as %s; later calls "
                 "count as time of their callers",
                 count, trf_plural(count), first);
}

static void finish(void *state, const trf_request *request, trf_report *report)
{
    (void)request;
    profile *functions = state;
    end_open_calls(functions);
    trf_note_unbalanced(&functions->trace->log, functions->stacks.stray_leaves,
                        functions->stacks.unfinished);
    note_throttled(functions->trace);
    trf_table *table = new_table(functions, report);
    if (!table)
        return;
    for (size_t i = 0; i < functions->tallies.list.count; i++)
        if (!trf_tally_is_zero(&functions->tallies.list.items[i]))
            add_row(functions, table, &functions->tallies.list.items[i]);
    trf_table_sort_within(table, trf_part_column_count(functions->tallies.division),
                          trf_table_column(table, "exclusive"));
}

static const trf_analysis analysis = {
    .needs = {TRF_CALLS, TRF_ORDER_LOCATION},
    .durations_suffice = true,
    .ignores_start = true,
    .create = create,
    .feed = feed,
    .absorb = absorb,
    .finish = finish,
    .destroy = destroy,
    .carry = carry,
    .settle = end_open_calls,
};

const trf_report_type trf_function_report = {
    .about = {"functionprofile", "Calls and time of each function"},
    .analysis = &analysis,
    .groupings = (const char *const[]){TRF_DIVISION_NAMES("function"), [BY_GROUP] = "group", NULL},
};
