/* Who sent how much to whom, and how long it took to arrive. */
#include "analysis/analysis.h"
#include "replay/matcher.h"
#include "table/pivot.h"

enum { BY_RANK, BY_NODE };
enum { MAX_MATRIX_SIDE = 8 }; /* fits 100 columns */

typedef struct {
    int32_t sender, receiver;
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
    traffic_set by_rank;
    uint64_t backward;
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
    free_set(&messages->by_rank);
    free(messages);
}

static void *create(trf_trace *trace, const trf_request *requests, size_t count)
{
    (void)requests, (void)count;
    profile *messages = TRF_NEW(&trace->log, profile, 1);
    if (!messages)
        return NULL;
    messages->trace = trace;
    if (trf_matcher_init(&messages->matcher, trace))
        return messages;
    destroy(messages);
    return NULL;
}

/* NULL when out of memory. */
static traffic *new_traffic(trf_log *log, traffic_set *set, trf_key key, int32_t sender,
                            int32_t receiver)
{
    traffic none = {sender, receiver, .min = INT64_MAX, .max = INT64_MIN};
    return TRF_PUSH(log, set->list, none) &&
                   trf_index_put(log, &set->ids, key, (uint32_t)set->list.count - 1)
               ? &set->list.items[set->list.count - 1]
               : NULL;
}

__attribute__((always_inline)) static inline void add_traffic(trf_log *log, traffic_set *set,
                                                              trf_key key, traffic part)
{
    uint32_t id = trf_index_find(&set->ids, key);
    traffic *sum = id != TRF_NONE ? &set->list.items[id]
                                  : new_traffic(log, set, key, part.sender, part.receiver);
    if (!sum)
        return;
    sum->count += part.count;
    sum->matched += part.matched;
    sum->bytes = trf_add_clamped(sum->bytes, part.bytes);
    sum->total = trf_add_clamped(sum->total, part.total);
    sum->min = TRF_MIN(sum->min, part.min);
    sum->max = TRF_MAX(sum->max, part.max);
}

/* `receive` is NULL if it never came. */
__attribute__((always_inline)) static inline void
add_message(profile *messages, const trf_event *send, const trf_event *receive)
{
    int64_t time = receive ? receive->time - send->time : 0;
    traffic one = {.sender = trf_rank_of(&messages->trace->defs, send->location),
                   .receiver = send->peer,
                   .count = 1,
                   .matched = receive != NULL,
                   .bytes = TRF_MAX(send->value, 0),
                   .total = time,
                   .min = receive ? time : INT64_MAX,
                   .max = receive ? time : INT64_MIN};
    messages->backward += time < 0;
    add_traffic(&messages->trace->log, &messages->by_rank,
                (trf_key){(uint32_t)one.sender, (uint32_t)one.receiver}, one);
}

static void take_pairs(profile *messages)
{
    for (size_t i = 0; i < messages->matcher.pairs.count; i++) {
        const trf_pair *pair = &messages->matcher.pairs.items[i];
        if (pair->from.event.kind)
            add_message(messages, &pair->from.event, pair->to.event.kind ? &pair->to.event : NULL);
    }
    messages->matcher.pairs.count = 0;
}

static void feed(void *state, const trf_event *events, size_t count)
{
    profile *messages = state;
    for (const trf_event *event = events, *end = events + count; event < end; event++) {
        if (event + 1 < end && trf_are_paired_ends(&messages->trace->defs, event, event + 1)) {
            add_message(messages, event, event + 1);
            event++;
        } else if (TRF_MESSAGES >> event->kind & 1) {
            trf_match(&messages->matcher, event, 0);
        }
    }
    take_pairs(messages);
}

static trf_cell party(const profile *messages, size_t grouping, int32_t rank)
{
    return grouping == BY_NODE ? TRF_TEXT_CELL(trf_node_of_rank(&messages->trace->defs, rank))
                               : trf_known_cell(rank);
}

static trf_table *add_table(const profile *messages, size_t grouping, trf_report *report)
{
    trf_column_type party_type = grouping == BY_NODE ? TRF_COLUMN_TEXT : TRF_COLUMN_ID;
    const trf_column columns[] = {{"sender", party_type},       {"receiver", party_type},
                                  {"count", TRF_COLUMN_COUNT},  {"bytes", TRF_COLUMN_BYTES},
                                  {"total_s", TRF_COLUMN_TIME}, {"min_s", TRF_COLUMN_TIME},
                                  {"max_s", TRF_COLUMN_TIME},   {0}};
    trf_table *table = trf_report_add_table(report, "messageprofile",
                                            "Messages, timed from send to receive", columns);
    traffic_set grouped = {0};
    for (size_t i = 0; i < messages->by_rank.list.count; i++) {
        const traffic *one = &messages->by_rank.list.items[i];
        trf_key key = {(uint64_t)party(messages, grouping, one->sender).integer,
                       (uint64_t)party(messages, grouping, one->receiver).integer};
        add_traffic(&messages->trace->log, &grouped, key, *one);
    }
    for (size_t i = 0; i < grouped.list.count; i++) {
        const traffic *sum = &grouped.list.items[i];
        trf_table_add_row(table,
                          (trf_cell[]){party(messages, grouping, sum->sender),
                                       party(messages, grouping, sum->receiver),
                                       TRF_INTEGER_CELL(sum->count), TRF_INTEGER_CELL(sum->bytes),
                                       TRF_INTEGER_CELL(sum->matched ? sum->total : TRF_NO_INTEGER),
                                       TRF_INTEGER_CELL(sum->matched ? sum->min : TRF_NO_INTEGER),
                                       TRF_INTEGER_CELL(sum->matched ? sum->max : TRF_NO_INTEGER)});
    }
    free_set(&grouped);
    trf_table_sort(table, 0);
    return table;
}

static void finish(void *state, const trf_request *request, trf_report *report)
{
    profile *messages = state;
    while (trf_matcher_drain(&messages->matcher))
        take_pairs(messages);
    trf_note_unmatched(&messages->matcher,
                       "counts and bytes are those of the sends, times those of whole messages");
    if (messages->backward)
        trf_note(&messages->trace->log,
                 "%ju message%s a negative time, because the clocks of the ranks disagree",
                 (uintmax_t)messages->backward, messages->backward == 1 ? " has" : "s have");
    const trf_table *table = add_table(messages, request->grouping, report);
    if (table)
        trf_report_keep(report,
                        trf_table_pivot(table, "bytes", MAX_MATRIX_SIDE,
                                        "Bytes from each sender (row) to each receiver (column)"));
}

static const trf_analysis analysis = {
    .needs = {TRF_MESSAGES, TRF_ORDER_PAIRS},
    .durations_suffice = true,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
};

const trf_report_type trf_message_report = {
    .about = {"messageprofile", "Who sent how much to whom"},
    .analysis = &analysis,
    .groupings = (const char *const[]){[BY_RANK] = "rank", [BY_NODE] = "node", NULL},
};
