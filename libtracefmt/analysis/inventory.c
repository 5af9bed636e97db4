/* What is in a trace: a summary, its timelines and its metadata. */
#include "analysis/analysis.h"

typedef struct {
    int64_t first, last;
    uint64_t events, calls;
} timeline;

typedef struct {
    trf_trace *trace;
    timeline *timelines; /* by location */
    uint64_t by_kind[TRF_KIND_COUNT];
    uint64_t copies;
    int64_t bytes_sent;
} inventory;

static void destroy(void *state)
{
    free(((inventory *)state)->timelines);
    free(state);
}

static void *create(trf_trace *trace, const trf_request *requests, size_t count)
{
    (void)requests, (void)count;
    inventory *stock = TRF_NEW(&trace->log, inventory, 1);
    if (!stock)
        return NULL;
    stock->trace = trace;
    stock->timelines = TRF_NEW(&trace->log, timeline, trace->defs.locations.count);
    if (!stock->timelines) {
        destroy(stock);
        return NULL;
    }
    for (size_t i = 0; i < trace->defs.locations.count; i++)
        stock->timelines[i] = (timeline){.first = INT64_MAX, .last = INT64_MIN};
    return stock;
}

static void add_timeline(timeline *sum, timeline part)
{
    sum->first = TRF_MIN(sum->first, part.first);
    sum->last = TRF_MAX(sum->last, part.last);
    sum->events += part.events;
    sum->calls += part.calls;
}

static void feed(void *state, const trf_event *events, size_t count)
{
    inventory *stock = state;
    for (const trf_event *event = events; event < events + count; event++) {
        add_timeline(&stock->timelines[event->location],
                     (timeline){event->time, event->time, 1, event->kind == TRF_ENTER});
        stock->by_kind[event->kind]++;
        stock->copies += event->kind == TRF_COMMAND && trf_is_copy(event->operation);
        if (event->kind == TRF_SEND && event->value > 0)
            stock->bytes_sent = trf_add_clamped(stock->bytes_sent, event->value);
    }
}

static void absorb(void *state, void *other)
{
    inventory *stock = state;
    const inventory *part = other;
    for (size_t i = 0; i < stock->trace->defs.locations.count; i++)
        add_timeline(&stock->timelines[i], part->timelines[i]);
    for (size_t kind = 0; kind < TRF_KIND_COUNT; kind++)
        stock->by_kind[kind] += part->by_kind[kind];
    stock->copies += part->copies;
    stock->bytes_sent = trf_add_clamped(stock->bytes_sent, part->bytes_sent);
}

typedef struct {
    timeline whole;
    size_t by_kind[TRF_SENSOR + 1];
    size_t ranks, nodes;
} census;

static census count_locations(const inventory *stock)
{
    const trf_definitions *defs = &stock->trace->defs;
    census found = {.whole = {.first = INT64_MAX, .last = INT64_MIN}};
    trf_index nodes = {0};
    for (uint32_t i = 0; i < defs->locations.count; i++) {
        const trf_location *location = &defs->locations.items[i];
        add_timeline(&found.whole, stock->timelines[i]);
        found.by_kind[location->kind]++;
        found.ranks += trf_main_location(defs, location->rank) == i;
        if (location->node)
            trf_index_put(defs->log, &nodes, (trf_key){0, trf_string_id(location->node)}, 0);
    }
    found.nodes = nodes.count;
    trf_index_free(&nodes);
    return found;
}

static void add_summary(const inventory *stock, trf_report *report)
{
    const trf_trace *trace = stock->trace;
    census found = count_locations(stock);
    const struct {
        trf_column column;
        trf_cell cell;
    } facts[] = {
        {{"format", TRF_COLUMN_TEXT}, TRF_TEXT_CELL(trace->format)},
        {{"ranks", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(found.ranks)},
        {{"threads", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(found.by_kind[TRF_THREAD])},
        {{"devices", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(found.by_kind[TRF_DEVICE])},
        {{"nodes", TRF_COLUMN_COUNT},
         trf_known_cell(found.nodes ? (int64_t)found.nodes : TRF_UNKNOWN)},
        {{"span_s", TRF_COLUMN_TIME},
         TRF_INTEGER_CELL(trace->untimed       ? TRF_NO_INTEGER
                          : found.whole.events ? found.whole.last - trace->start
                                               : 0)},
        {{"events", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(found.whole.events)},
        {{"calls", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(found.whole.calls)},
        {{"sends", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(stock->by_kind[TRF_SEND])},
        {{"receives", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(stock->by_kind[TRF_RECEIVE])},
        {{"bytes_sent", TRF_COLUMN_BYTES}, TRF_INTEGER_CELL(stock->bytes_sent)},
        {{"collective_calls", TRF_COLUMN_COUNT},
         TRF_INTEGER_CELL(stock->by_kind[TRF_COLLECTIVE_END])},
        {{"device_copies", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(stock->copies)},
        {{"counter_readings", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(stock->by_kind[TRF_COUNTER])},
        {{"marks", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(stock->by_kind[TRF_MARK])},
        {{"functions", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(trace->defs.functions.count)},
        {{"communicators", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(trace->defs.communicators.count)},
        {{"metadata", TRF_COLUMN_COUNT}, TRF_INTEGER_CELL(trace->defs.metadata.count)},
    };
    trf_column columns[TRF_COUNT_OF(facts) + 1] = {{0}};
    trf_cell cells[TRF_COUNT_OF(facts)];
    for (size_t i = 0; i < TRF_COUNT_OF(facts); i++) {
        columns[i] = facts[i].column;
        cells[i] = facts[i].cell;
    }
    trf_table *table = trf_report_add_table(report, "summary", NULL, columns);
    trf_table_add_row(table, cells);
    if (table)
        table->sideways = true;
}

static void add_locations(const inventory *stock, trf_report *report)
{
    static const trf_column columns[] = {{"rank", TRF_COLUMN_ID},      {"thread", TRF_COLUMN_ID},
                                         {"kind", TRF_COLUMN_TEXT},    {"node", TRF_COLUMN_TEXT},
                                         {"events", TRF_COLUMN_COUNT}, {"calls", TRF_COLUMN_COUNT},
                                         {"first_s", TRF_COLUMN_TIME}, {"last_s", TRF_COLUMN_TIME},
                                         {"name", TRF_COLUMN_TEXT},    {0}};
    const trf_trace *trace = stock->trace;
    trf_table *table = trf_report_add_table(report, "locations", "Timelines", columns);
    for (size_t i = 0; i < trace->defs.locations.count; i++) {
        const trf_location *location = &trace->defs.locations.items[i];
        const timeline *line = &stock->timelines[i];
        bool has_times = line->events && !trace->untimed;
        trf_table_add_row(
            table,
            (trf_cell[]){TRF_INTEGER_CELL(location->rank), TRF_INTEGER_CELL(location->thread),
                         TRF_TEXT_CELL(trf_location_kind_name(location->kind)),
                         TRF_TEXT_CELL(location->node), TRF_INTEGER_CELL(line->events),
                         TRF_INTEGER_CELL(line->calls),
                         TRF_INTEGER_CELL(has_times ? line->first - trace->start : TRF_NO_INTEGER),
                         TRF_INTEGER_CELL(has_times ? line->last - trace->start : TRF_NO_INTEGER),
                         TRF_TEXT_CELL(location->name)});
    }
    trf_table_sort(table, 0);
}

static void add_metadata(const trf_definitions *defs, trf_report *report)
{
    static const trf_column columns[] = {
        {"rank", TRF_COLUMN_ID}, {"key", TRF_COLUMN_TEXT}, {"value", TRF_COLUMN_TEXT}, {0}};
    trf_table *table = trf_report_add_table(report, "metadata", "Metadata", columns);
    for (size_t i = 0; i < defs->metadata.count; i++) {
        const trf_metadata *entry = &defs->metadata.items[i];
        trf_table_add_row(table,
                          (trf_cell[]){trf_known_cell(entry->rank), TRF_TEXT_CELL(entry->key),
                                       TRF_TEXT_CELL(entry->value)});
    }
    trf_table_sort(table, 0);
}

static void finish(void *state, const trf_request *request, trf_report *report)
{
    if (strcmp(request->type->about.name, "summary") == 0)
        add_summary(state, report);
    else if (strcmp(request->type->about.name, "locations") == 0)
        add_locations(state, report);
    else
        add_metadata(&report->trace->defs, report);
}

static const trf_analysis analysis = {
    .needs = {TRF_EVERYTHING, TRF_ORDER_LOCATION},
    .durations_suffice = true,
    .create = create,
    .feed = feed,
    .absorb = absorb,
    .finish = finish,
    .destroy = destroy,
};

const trf_report_type trf_summary_report = {.about.name = "summary", .analysis = &analysis};
const trf_report_type trf_locations_report = {.about.name = "locations", .analysis = &analysis};
const trf_report_type trf_metadata_report = {.about.name = "metadata", .analysis = &analysis};
