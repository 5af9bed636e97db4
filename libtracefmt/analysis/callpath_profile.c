/* The function profile, split by the chain of callers. */
#include "analysis/tally.h"
#include "replay/callpaths.h"

enum { INCLUSIVE, EXCLUSIVE };

typedef struct {
    trf_trace *trace;
    trf_stacks stacks;
    trf_callpaths paths;
    trf_tallies tallies; /* of paths; a path's parent has its tally before it */
} profile;

static void destroy(void *state)
{
    profile *tree = state;
    trf_stacks_free(&tree->stacks);
    trf_callpaths_free(&tree->paths);
    trf_tallies_free(&tree->tallies);
    free(tree);
}

static void *create(trf_trace *trace, const trf_request *requests, size_t count)
{
    (void)count;
    profile *tree = TRF_NEW(&trace->log, profile, 1);
    if (!tree)
        return NULL;
    tree->trace = trace;
    if (trf_stacks_init(&tree->stacks, trace) && trf_callpaths_init(&tree->paths, trace) &&
        trf_tallies_init(&tree->tallies, trace, (trf_division)requests->grouping))
        return tree;
    destroy(tree);
    return NULL;
}

static void add_time(profile *tree, const trf_call *call)
{
    trf_tally *sum = trf_tally_of(&tree->tallies, call->location, call->frame.cookie);
    if (sum)
        sum->sums[EXCLUSIVE] = trf_add_clamped(sum->sums[EXCLUSIVE], call->frame.exclusive);
}

static void feed(void *state, const trf_event *events, size_t count)
{
    profile *tree = state;
    for (const trf_event *event = events; event < events + count; event++) {
        trf_call call;
        if (event->kind == TRF_ENTER) {
            uint32_t path = trf_enter_path(&tree->paths, &tree->stacks, event);
            trf_tally *sum = trf_tally_of(&tree->tallies, event->location, path);
            if (sum && !(event->flags & TRF_CONTINUED))
                sum->count++;
        } else if (event->kind == TRF_LEAVE && trf_leave(&tree->stacks, event, &call)) {
            add_time(tree, &call);
        }
    }
}

static void end_open_calls(void *state)
{
    profile *tree = state;
    trf_call call;
    for (uint32_t location = 0; location < tree->trace->defs.locations.count; location++)
        while (trf_leave_unfinished(&tree->stacks, location, &call))
            add_time(tree, &call);
}

static void absorb(void *state, void *other_state)
{
    profile *tree = state;
    profile *other = other_state;
    end_open_calls(other);
    uint32_t *path_here = trf_callpaths_absorb(&tree->paths, &other->paths);
    for (size_t i = 0; path_here && i < other->tallies.list.count; i++) {
        trf_tally amount = other->tallies.list.items[i];
        amount.item = path_here[amount.item];
        trf_tallies_add(&tree->tallies, amount);
    }
    free(path_here);
}

static void carry(void *state, trf_wire *wire)
{
    profile *tree = state;
    TRF_CARRY_VECTOR(wire, tree->paths.nodes);
    TRF_CARRY_VECTOR(wire, tree->tallies.list);
}

/* A path's inclusive time is that of its subtree, so the tree adds up at every level. */
static void add_up_subtrees(profile *tree)
{
    for (size_t i = tree->tallies.list.count; i-- > 0;) {
        trf_tally *sum = &tree->tallies.list.items[i];
        sum->sums[INCLUSIVE] = trf_add_clamped(sum->sums[INCLUSIVE], sum->sums[EXCLUSIVE]);
        uint32_t parent = tree->paths.nodes.items[sum->item].parent;
        if (parent != TRF_ROOT_PATH)
            trf_tallies_add(&tree->tallies, (trf_tally){.part = sum->part,
                                                        .item = parent,
                                                        .sums[INCLUSIVE] = sum->sums[INCLUSIVE]});
    }
}

static void add_rows(const profile *tree, trf_table *table)
{
    const char **texts = TRF_NEW(table->log, const char *, tree->paths.nodes.count);
    for (size_t i = 0; texts && i < tree->tallies.list.count; i++) {
        const trf_tally *sum = &tree->tallies.list.items[i];
        if (trf_tally_is_zero(sum))
            continue;
        if (!texts[sum->item])
            texts[sum->item] = trf_callpath_text(&tree->paths, sum->item, &table->arena);
        trf_cell cells[TRF_MAX_COLUMNS];
        trf_cell *cell = trf_put_part_cells(cells, &tree->tallies, sum->part);
        *cell++ = TRF_INTEGER_CELL(sum->count);
        *cell++ = TRF_INTEGER_CELL(sum->sums[INCLUSIVE]);
        *cell++ = TRF_INTEGER_CELL(sum->sums[EXCLUSIVE]);
        *cell = TRF_TEXT_CELL(texts[sum->item]);
        trf_table_add_row(table, cells);
    }
    free(texts);
}

static void finish(void *state, const trf_request *request, trf_report *report)
{
    (void)request;
    profile *tree = state;
    end_open_calls(tree);
    trf_column columns[TRF_MAX_COLUMNS] = {{0}};
    trf_column *column = trf_put_part_columns(columns, tree->tallies.division);
    *column++ = (trf_column){"calls", TRF_COLUMN_COUNT};
    *column++ = (trf_column){"inclusive_s", TRF_COLUMN_TIME};
    *column++ = (trf_column){"exclusive_s", TRF_COLUMN_TIME};
    *column = (trf_column){"path", TRF_COLUMN_TEXT};
    trf_table *table = trf_report_add_table(report, "callpaths", "Time on each call path", columns);
    if (trf_failed(&tree->trace->log))
        return;
    add_up_subtrees(tree);
    add_rows(tree, table);
    trf_table_sort_within(table, trf_part_column_count(tree->tallies.division),
                          trf_table_column(table, "path"));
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

const trf_report_type trf_callpath_report = {
    .about = {"callpaths", "Calls and time of each chain of callers"},
    .analysis = &analysis,
    .groupings = (const char *const[]){TRF_DIVISION_NAMES("path"), NULL},
};
