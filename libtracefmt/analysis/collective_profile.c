/* How often each rank took part in each collective operation, for how long and with what data. */
#include "analysis/tally.h"
#include "transform/selection.h"

enum { BY_RANK, BY_THREAD, BY_NODE, BY_OPERATION, BY_FUNCTION };
enum { TIME, SENT, RECEIVED };

/* An empty tally this far past an operation shows that the tracer recorded its size. */
enum { WITH_SENT = TRF_COLLECTIVE_COUNT, WITH_RECEIVED = 2 * TRF_COLLECTIVE_COUNT };

typedef struct {
    int64_t time;
    bool is_open;
} beginning;

typedef struct {
    trf_trace *trace;
    beginning *begun; /* by location */
    trf_tallies tallies;
} profile;

static void destroy(void *state)
{
    profile *collectives = state;
    free(collectives->begun);
    trf_tallies_free(&collectives->tallies);
    free(collectives);
}

static void *create(trf_trace *trace, const trf_request *requests, size_t count)
{
    (void)count;
    static const trf_division divisions[] = {[BY_RANK] = TRF_BY_RANK,
                                             [BY_THREAD] = TRF_BY_THREAD,
                                             [BY_NODE] = TRF_BY_NODE,
                                             [BY_OPERATION] = TRF_BY_WHOLE,
                                             [BY_FUNCTION] = TRF_BY_WHOLE};
    profile *collectives = TRF_NEW(&trace->log, profile, 1);
    if (!collectives)
        return NULL;
    collectives->trace = trace;
    collectives->begun = TRF_NEW(&trace->log, beginning, trace->defs.locations.count);
    if (trf_tallies_init(&collectives->tallies, trace, divisions[requests->grouping]))
        return collectives;
    destroy(collectives);
    return NULL;
}

/* Its time is cut at a window's edges; its count and bytes go to the window in which it begins. */
static void add_operation(profile *collectives, const trf_event *end)
{
    const trf_selection *selection = collectives->trace->selection;
    beginning *begun = &collectives->begun[end->location];
    int64_t begin = begun->is_open ? begun->time : end->time;
    int64_t from = selection ? TRF_MAX(begin, selection->start) : begin;
    int64_t to = selection ? TRF_MIN(end->time, selection->end) : end->time;
    begun->is_open = false;
    /* Only some versions of Score-P count MPI_Init, or the making of a communicator, as one. */
    if (end->operation == TRF_OTHER_COLLECTIVE && !end->value && !end->received)
        return;
    if (selection &&
        (!selection->keeps_location[end->location] || from > to || from == selection->end))
        return;
    trf_tally one = {.part = end->location, .item = end->operation, .sums[TIME] = to - from};
    if (from == begin) {
        one.count = 1;
        one.sums[SENT] = TRF_MAX(end->value, 0);
        one.sums[RECEIVED] = TRF_MAX(end->received, 0);
    }
    trf_tallies_add(&collectives->tallies, one);
    if (end->value >= 0)
        trf_tally_of(&collectives->tallies, end->location, WITH_SENT + one.item);
    if (end->received >= 0)
        trf_tally_of(&collectives->tallies, end->location, WITH_RECEIVED + one.item);
}

static void feed(void *state, const trf_event *events, size_t count)
{
    profile *collectives = state;
    for (const trf_event *event = events; event < events + count; event++) {
        if (event->kind == TRF_COLLECTIVE_BEGIN)
            collectives->begun[event->location] = (beginning){event->time, true};
        else if (event->kind == TRF_COLLECTIVE_END)
            add_operation(collectives, event);
    }
}

static void absorb(void *state, void *other)
{
    trf_tallies_absorb(&((profile *)state)->tallies, &((profile *)other)->tallies);
}

static void carry(void *state, trf_wire *wire)
{
    TRF_CARRY_VECTOR(wire, ((profile *)state)->tallies.list);
}

static trf_cell size_cell(const trf_tallies *tallies, const trf_tally *sum, uint32_t witness,
                          int64_t bytes)
{
    bool known =
        trf_index_find(&tallies->ids, (trf_key){sum->part, witness + sum->item}) != TRF_NONE;
    return TRF_INTEGER_CELL(known ? bytes : TRF_NO_INTEGER);
}

static void add_row(const trf_tallies *tallies, trf_table *table, const trf_tally *sum)
{
    trf_cell cells[TRF_MAX_COLUMNS] = {
        TRF_TEXT_CELL(trf_collective_name((trf_collective)sum->item))};
    trf_cell *cell = trf_put_part_cells(cells + 1, tallies, sum->part);
    *cell++ = TRF_INTEGER_CELL(sum->count);
    *cell++ = TRF_INTEGER_CELL(sum->sums[TIME]);
    *cell++ = size_cell(tallies, sum, WITH_SENT, sum->sums[SENT]);
    *cell = size_cell(tallies, sum, WITH_RECEIVED, sum->sums[RECEIVED]);
    trf_table_add_row(table, cells);
}

static void finish(void *state, const trf_request *request, trf_report *report)
{
    (void)request;
    trf_feed_cut(report->trace, feed, state);
    const trf_tallies *tallies = &((profile *)state)->tallies;
    trf_column columns[TRF_MAX_COLUMNS] = {{"operation", TRF_COLUMN_TEXT}};
    trf_column *column = trf_put_part_columns(columns + 1, tallies->division);
    *column++ = (trf_column){"count", TRF_COLUMN_COUNT};
    *column++ = (trf_column){"total_s", TRF_COLUMN_TIME};
    *column++ = (trf_column){"bytes_sent", TRF_COLUMN_BYTES};
    *column = (trf_column){"bytes_received", TRF_COLUMN_BYTES};
    trf_table *table =
        trf_report_add_table(report, "collopprofile", "Collective operations", columns);
    for (size_t i = 0; i < tallies->list.count; i++)
        if (!trf_tally_is_zero(&tallies->list.items[i]))
            add_row(tallies, table, &tallies->list.items[i]);
    trf_table_sort(table, 0);
}

static const trf_analysis analysis = {
    .needs = {TRF_COLLECTIVES, TRF_ORDER_LOCATION},
    .durations_suffice = true,
    .ignores_start = true,
    .selects_by_itself = true,
    .create = create,
    .feed = feed,
    .absorb = absorb,
    .finish = finish,
    .destroy = destroy,
    .carry = carry,
};

const trf_report_type trf_collective_report = {
    .about = {"collopprofile", "Count, time and bytes of each collective operation"},
    .analysis = &analysis,
    .groupings = (const char *const[]){[BY_RANK] = "rank",
                                       [BY_THREAD] = "thread",
                                       [BY_NODE] = "node",
                                       [BY_OPERATION] = "operation",
                                       [BY_FUNCTION] = "function",
                                       NULL},
};
