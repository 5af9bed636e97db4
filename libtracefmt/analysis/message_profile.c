/* Who sent how much to whom, and how long it took to arrive. */
#include "analysis/latency.h"
#include "replay/matcher.h"
#include "table/pivot.h"
#include "transform/selection.h"

enum { BY_RANK, BY_NODE, BY_SIZE, BY_TAG };
enum { MAX_MATRIX_SIDE = 8 }; /* fits 100 columns */

extern const trf_report_type trf_latency_report;

typedef struct {
    int32_t first, second; /* sender and receiver; or a size class or a tag, and 0 */
    uint64_t count, matched;
    int64_t bytes, total, min, max;
} traffic;

typedef struct {
    TRF_VECTOR(traffic) list;
    trf_index ids;
} traffic_set;

typedef struct {
    trf_trace *trace;
    trf_matcher matcher;
    size_t grouping;
    traffic_set sums;     /* by rank if the table is by node */
    trf_latency *latency; /* NULL unless it is asked for */
    uint64_t backward;
    trf_event cut_receive;
    bool is_complete;
} profile;

static void free_set(traffic_set *set)
{
    free(set->list.items);
    trf_index_free(&set->ids);
}

static void destroy(void *state)
{
    profile *messages = state;
    trf_matcher_free(&messages->matcher);
    free_set(&messages->sums);
    free(messages->latency);
    free(messages);
}

static void *create(trf_trace *trace, const trf_request *requests, size_t count)
{
    profile *messages = TRF_NEW(&trace->log, profile, 1);
    if (!messages)
        return NULL;
    messages->trace = trace;
    for (size_t i = 0; i < count; i++) {
        if (requests[i].type == &trf_latency_report)
            messages->latency = TRF_NEW(&trace->log, trf_latency, 1);
        else
            messages->grouping = requests[i].grouping;
    }
    if (trf_matcher_init(&messages->matcher, trace) &&
        trf_index_spread(&trace->log, &messages->sums.ids))
        return messages;
    destroy(messages);
    return NULL;
}

/* NULL when out of memory. */
static traffic *new_traffic(trf_log *log, traffic_set *set, trf_key key, int32_t first,
                            int32_t second)
{
    traffic none = {first, second, .min = INT64_MAX, .max = INT64_MIN};
    return TRF_PUSH(log, set->list, none) &&
                   trf_index_put(log, &set->ids, key, (uint32_t)set->list.count - 1)
               ? &set->list.items[set->list.count - 1]
               : NULL;
}

__attribute__((always_inline)) static inline void add_traffic(trf_log *log, traffic_set *set,
                                                              trf_key key, traffic part)
{
    uint32_t id = trf_index_find(&set->ids, key);
    traffic *sum =
        id != TRF_NONE ? &set->list.items[id] : new_traffic(log, set, key, part.first, part.second);
    if (!sum)
        return;
    sum->count += part.count;
    sum->matched += part.matched;
    sum->bytes = trf_add_clamped(sum->bytes, part.bytes);
    sum->total = trf_add_clamped(sum->total, part.total);
    sum->min = TRF_MIN(sum->min, part.min);
    sum->max = TRF_MAX(sum->max, part.max);
}

static inline traffic name_traffic(const profile *messages, const trf_event *send)
{
    if (__builtin_expect(messages->grouping <= BY_NODE, 1))
        return (traffic){.first = trf_rank_of(&messages->trace->defs, send->location),
                         .second = send->peer};
    if (messages->grouping == BY_TAG)
        return (traffic){.first = send->tag};
    return (traffic){.first = send->value < 0 ? TRF_UNKNOWN : (int32_t)trf_size_class(send->value)};
}

/* `receive` is of no kind if it never came. */
__attribute__((always_inline)) static inline void
add_message(profile *messages, const trf_event *send, const trf_event *receive)
{
    traffic one = name_traffic(messages, send);
    one.count = 1;
    one.matched = receive->kind != TRF_NO_EVENT;
    one.bytes = TRF_MAX(send->value, 0);
    one.total = one.matched ? receive->time - send->time : 0;
    one.min = one.matched ? one.total : INT64_MAX;
    one.max = one.matched ? one.total : INT64_MIN;
    messages->backward += one.total < 0;
    if (messages->latency && one.matched)
        trf_latency_add(messages->latency, messages->trace, send, one.total);
    add_traffic(&messages->trace->log, &messages->sums,
                (trf_key){(uint32_t)one.first, (uint32_t)one.second}, one);
}

/* A message counts where and when it was sent, even if it arrives outside the selection. */
static void take_pairs(profile *messages)
{
    const trf_selection *selection = messages->trace->selection;
    trf_matcher *matcher = &messages->matcher;
    for (size_t i = 0; i < matcher->pairs.count; i++) {
        const trf_event *send = &matcher->pairs.items[i].from.event;
        const trf_event *receive = &matcher->pairs.items[i].to.event;
        if (selection && !trf_selects_message(selection, send->kind ? send : receive)) {
            matcher->lone_sends -= !receive->kind;
            matcher->lone_receives -= !send->kind;
        } else if (send->kind) {
            add_message(messages, send, receive);
        }
    }
    matcher->pairs.count = 0;
}

static void feed(void *state, const trf_event *events, size_t count)
{
    profile *messages = state;
    const trf_selection *selection = messages->trace->selection;
    for (const trf_event *event = events, *end = events + count; event < end; event++) {
        if (event + 1 < end && trf_are_paired_ends(&messages->trace->defs, event, event + 1)) {
            if (!selection || trf_selects_message(selection, event))
                add_message(messages, event, event + 1);
            event++;
        } else if (TRF_MESSAGES >> event->kind & 1) {
            trf_match(&messages->matcher, event, 0);
        }
    }
    take_pairs(messages);
}

static void feed_cut(void *state, const trf_event *events, size_t count)
{
    profile *messages = state;
    for (const trf_event *event = events; event < events + count; event++) {
        if (event->kind == TRF_RECEIVE) {
            messages->cut_receive = *event;
        } else if (event->kind == TRF_SEND) {
            add_message(messages, event, &messages->cut_receive);
            messages->cut_receive.kind = TRF_NO_EVENT;
        }
    }
}

/* A message is paired at its receiver, where the order of postings is known. */
static int32_t home(const void *state, const trf_event *event)
{
    const profile *messages = state;
    bool is_of_send =
        event->kind == TRF_SEND || (event->kind == TRF_CANCELLED && (event->flags & TRF_OF_SEND));
    if (is_of_send && event->peer != TRF_UNKNOWN)
        return event->peer;
    return TRF_MESSAGES >> event->kind & 1 ? trf_rank_of(&messages->trace->defs, event->location)
                                           : TRF_UNKNOWN;
}

static void settle(void *state)
{
    profile *messages = state;
    while (trf_matcher_drain(&messages->matcher))
        take_pairs(messages);
}

static void carry(void *state, trf_wire *wire)
{
    profile *messages = state;
    TRF_CARRY_VECTOR(wire, messages->sums.list);
    TRF_CARRY(wire, messages->backward);
    TRF_CARRY(wire, messages->matcher.lone_sends);
    TRF_CARRY(wire, messages->matcher.lone_receives);
    TRF_CARRY(wire, messages->matcher.absent_rank);
    if (messages->latency)
        TRF_CARRY(wire, *messages->latency);
}

/* Of settled states. */
static void absorb(void *state, void *other_state)
{
    profile *messages = state;
    const profile *other = other_state;
    for (size_t i = 0; i < other->sums.list.count; i++) {
        traffic part = other->sums.list.items[i];
        add_traffic(&messages->trace->log, &messages->sums,
                    (trf_key){(uint32_t)part.first, (uint32_t)part.second}, part);
    }
    messages->backward += other->backward;
    messages->matcher.lone_sends += other->matcher.lone_sends;
    messages->matcher.lone_receives += other->matcher.lone_receives;
    if ((uint32_t)other->matcher.absent_rank < (uint32_t)messages->matcher.absent_rank)
        messages->matcher.absent_rank = other->matcher.absent_rank;
    if (messages->latency)
        trf_latency_absorb(messages->latency, other->latency);
}

static void complete(profile *messages)
{
    messages->is_complete = true;
    settle(messages);
    trf_feed_cut(messages->trace, feed_cut, messages);
    trf_note_unmatched(&messages->matcher,
                       "counts and bytes are those of the sends, times those of whole messages");
    if (messages->backward)
        trf_note(&messages->trace->log,
                 "%ju message%s a negative time, because the clocks of the ranks disagree",
                 (uintmax_t)messages->backward, messages->backward == 1 ? " has" : "s have");
}

/* Writes the cells that name a row, and returns their end. */
static trf_cell *put_names(trf_cell *cells, const profile *messages, const traffic *sum)
{
    if (messages->grouping == BY_NODE) {
        *cells++ = TRF_TEXT_CELL(trf_node_of_any_rank(messages->trace, sum->first));
        *cells++ = TRF_TEXT_CELL(trf_node_of_any_rank(messages->trace, sum->second));
    } else if (messages->grouping == BY_SIZE && sum->first != TRF_UNKNOWN) {
        uint64_t limit = UINT64_C(1) << sum->first;
        *cells++ = TRF_INTEGER_CELL(limit / 2);
        *cells++ = TRF_INTEGER_CELL(limit - 1);
    } else {
        *cells++ = trf_known_cell(sum->first);
        if (messages->grouping != BY_TAG)
            *cells++ = trf_known_cell(messages->grouping == BY_RANK ? sum->second : TRF_UNKNOWN);
    }
    return cells;
}

static trf_table *new_table(size_t grouping, trf_report *report)
{
    static const trf_column names[][2] = {
        [BY_RANK] = {{"sender", TRF_COLUMN_ID}, {"receiver", TRF_COLUMN_ID}},
        [BY_NODE] = {{"sender", TRF_COLUMN_TEXT}, {"receiver", TRF_COLUMN_TEXT}},
        [BY_SIZE] = {{"from_bytes", TRF_COLUMN_ID}, {"to_bytes", TRF_COLUMN_ID}},
        [BY_TAG] = {[1] = {"tag", TRF_COLUMN_ID}}};
    const trf_column columns[] = {names[grouping][0],           names[grouping][1],
                                  {"count", TRF_COLUMN_COUNT},  {"bytes", TRF_COLUMN_BYTES},
                                  {"total_s", TRF_COLUMN_TIME}, {"min_s", TRF_COLUMN_TIME},
                                  {"max_s", TRF_COLUMN_TIME},   {0}};
    return trf_report_add_table(report, "messageprofile", "Messages, timed from send to receive",
                                columns + (grouping == BY_TAG));
}

/* Each sum then stands for all the pairs of ranks on its two nodes. */
static void group_by_node(profile *messages)
{
    traffic_set grouped = {0};
    for (size_t i = 0; i < messages->sums.list.count; i++) {
        const traffic *sum = &messages->sums.list.items[i];
        trf_key nodes = {(uintptr_t)trf_node_of_any_rank(messages->trace, sum->first),
                         (uintptr_t)trf_node_of_any_rank(messages->trace, sum->second)};
        add_traffic(&messages->trace->log, &grouped, nodes, *sum);
    }
    free_set(&messages->sums);
    messages->sums = grouped;
}

static trf_table *add_table(profile *messages, trf_report *report)
{
    trf_table *table = new_table(messages->grouping, report);
    trf_index_free(&messages->sums.ids); /* with a million pairs it is as large as the table */
    if (messages->grouping == BY_NODE)
        group_by_node(messages);
    for (size_t i = 0; i < messages->sums.list.count; i++) {
        const traffic *sum = &messages->sums.list.items[i];
        trf_cell cells[TRF_MAX_COLUMNS];
        trf_cell *cell = put_names(cells, messages, sum);
        *cell++ = TRF_INTEGER_CELL(sum->count);
        *cell++ = TRF_INTEGER_CELL(sum->bytes);
        *cell++ = TRF_INTEGER_CELL(sum->matched ? sum->total : TRF_NO_INTEGER);
        *cell++ = TRF_INTEGER_CELL(sum->matched ? sum->min : TRF_NO_INTEGER);
        *cell = TRF_INTEGER_CELL(sum->matched ? sum->max : TRF_NO_INTEGER);
        trf_table_add_row(table, cells);
    }
    trf_table_sort(table, 0);
    return table;
}

static void finish(void *state, const trf_request *request, trf_report *report)
{
    profile *messages = state;
    if (!messages->is_complete)
        complete(messages);
    if (request->type == &trf_latency_report) {
        trf_add_latency_table(messages->latency, report);
        return;
    }
    const trf_table *table = add_table(messages, report);
    if (table && messages->grouping <= BY_NODE)
        trf_report_keep(report,
                        trf_table_pivot(table, "bytes", MAX_MATRIX_SIDE,
                                        "Bytes from each sender (row) to each receiver (column)"));
}

static const trf_analysis analysis = {
    .needs = {TRF_MESSAGES, TRF_ORDER_PAIRS},
    .durations_suffice = true,
    .ignores_start = true,
    .selects_by_itself = true,
    .create = create,
    .feed = feed,
    .absorb = absorb,
    .finish = finish,
    .destroy = destroy,
    .carry = carry,
    .settle = settle,
    .home = home,
};

const trf_report_type trf_message_report = {
    .about = {"messageprofile", "Who sent how much to whom"},
    .analysis = &analysis,
    .groupings =
        (const char *const[]){
            [BY_RANK] = "rank", [BY_NODE] = "node", [BY_SIZE] = "size", [BY_TAG] = "tag", NULL},
};

const trf_report_type trf_latency_report = {
    .about = {"latency", "A fit of latency and bandwidth to the messages"},
    .analysis = &analysis,
};
