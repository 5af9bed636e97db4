/* The chain of activity without waiting that sets the length of the run. */
#include "analysis/causal/results.h"
#include "analysis/causal/stretch.h"

enum { MAX_STEPS = 200000 };

/* A part of the path that stays on one thread, and ends at `end`. */
typedef struct {
    uint32_t location;
    uint32_t from, to; /* slices; from 0 for the part with which the path starts */
    int64_t end;
} leg;

typedef void leg_fn(void *context, const leg *part);

static void walk_back(trf_history *history, leg_fn *visit, void *context)
{
    if (!history->participants)
        return;
    const trf_thread *last = &history->threads[history->last_thread];
    leg part = {.location = history->last_thread, .to = last->slices.count, .end = history->end};
    for (uint32_t next = last->replay.last_wait; next && !trf_failed(history->log);) {
        const trf_wait wait = *(const trf_wait *)trf_paged_read(&history->waits, next);
        part.from = wait.waiter_to;
        visit(context, &part);
        part = (leg){.location = wait.cause, .to = wait.cause_to.slice, .end = wait.cause_time};
        next = wait.cause_to.wait;
    }
    visit(context, &part);
}

/* The part of MPI_Init before the window, which the path includes. */
static int64_t early_init(const trf_history *history, uint32_t location)
{
    return trf_activity_of(history, location)->has_called_init
               ? history->start - history->threads[location].init_enter
               : 0;
}

typedef struct {
    trf_stretches stretches;
    trf_ledger *ledger;
} summer;

static void sum_stretch(summer *sums, uint32_t location, uint32_t from, uint32_t to)
{
    trf_history *history = sums->stretches.history;
    trf_times *times = &sums->stretches.times;
    trf_add_stretch(&sums->stretches, location, from, to, 1);
    if (!from)
        times->time[trf_lead_in_function(history, location)] += early_init(history, location);
    for (uint32_t i = 0; i < times->count; i++) {
        trf_sum *sum = trf_ledger_at(history->log, sums->ledger, history->threads[location].rank,
                                     times->listed[i], 0);
        sum->time = trf_add_clamped(sum->time, times->time[times->listed[i]]);
    }
    trf_times_clear(times);
}

static void sum_leg(void *context, const leg *part)
{
    sum_stretch(context, part->location, part->from, part->to);
}

const trf_ledger *trf_activity_totals(trf_results *results)
{
    if (results->has_activity)
        return &results->activity;
    results->has_activity = true;
    trf_history *history = results->history;
    summer sums = {.ledger = &results->activity};
    if (trf_stretches_init(&sums.stretches, history))
        for (uint32_t i = 0; i < history->thread_count; i++)
            if (history->threads[i].takes_part)
                sum_stretch(&sums, i, 0, history->threads[i].slices.count);
    trf_stretches_free(&sums.stretches);
    return &results->activity;
}

static trf_ledger sum_path(trf_history *history, bool by_function)
{
    trf_ledger by_rank = {0};
    summer sums = {.ledger = &by_rank};
    if (trf_stretches_init(&sums.stretches, history))
        walk_back(history, sum_leg, &sums);
    trf_stretches_free(&sums.stretches);
    trf_ledger path = trf_ledger_grouped(history->log, &by_rank, by_function);
    trf_ledger_free(&by_rank);
    return path;
}

void trf_add_critical_path(trf_results *results, trf_report *report, bool by_function)
{
    trf_history *history = results->history;
    const trf_column columns[] = {{"rank", TRF_COLUMN_ID},
                                  {"function", TRF_COLUMN_TEXT},
                                  {"time_s", TRF_COLUMN_TIME},
                                  {"share", TRF_COLUMN_SHARE},
                                  {by_function ? "imbalance_s" : NULL, TRF_COLUMN_TIME},
                                  {0}};
    trf_table *table =
        trf_report_add_table(report, "criticalpath", "Critical path", columns + by_function);
    trf_ledger path = sum_path(history, by_function);
    trf_ledger totals = {0};
    if (by_function)
        totals = trf_ledger_grouped(history->log, trf_activity_totals(results), true);
    int64_t length = 0;
    for (size_t i = 0; i < path.sums.count; i++)
        length = trf_add_clamped(length, path.sums.items[i].time);
    for (size_t i = 0; i < path.sums.count; i++) {
        const trf_sum *sum = &path.sums.items[i];
        int64_t mean = trf_ledger_at(history->log, &totals, TRF_UNKNOWN, sum->function, 0)->time /
                       history->participants;
        trf_cell row[] = {trf_known_cell(sum->rank),
                          TRF_TEXT_CELL(trf_activity_name(&history->activities, sum->function)),
                          TRF_INTEGER_CELL(sum->time),
                          TRF_REAL_CELL((double)sum->time / (double)TRF_MAX(length, 1)),
                          TRF_INTEGER_CELL(TRF_MAX(sum->time - mean, 0))};
        if (sum->time)
            trf_table_add_row(table, row + by_function);
    }
    trf_table_sort(table, 2U - by_function);
    if (length)
        trf_table_remark(table, "The path is %s long.", trf_show_time(length).text);
    trf_ledger_free(&path);
    trf_ledger_free(&totals);
}

typedef struct {
    int64_t start, end;
    int64_t longest; /* of those joined in it, which gives it its name */
    uint64_t count;
    uint32_t location, function;
} step;

typedef struct {
    trf_history *history;
    TRF_VECTOR(step) list; /* the last first */
    int64_t grain;         /* steps shorter than this are joined */
} sequence;

/* False if `earlier` must stay a step of its own. */
static bool join(const sequence *steps, step *later, const step *earlier)
{
    bool continues = later->location == earlier->location && later->function == earlier->function;
    if (!continues &&
        TRF_MAX(later->end - later->start, earlier->end - earlier->start) >= steps->grain)
        return false;
    later->start = earlier->start;
    later->count += earlier->count - continues;
    if (earlier->longest > later->longest) {
        later->longest = earlier->longest;
        later->location = earlier->location;
        later->function = earlier->function;
    }
    return true;
}

/* Of two neighbours that stay apart, one lasts a grain; so this halves their number in the end. */
static void coarsen(sequence *steps)
{
    int64_t runtime = steps->history->end - steps->history->start;
    steps->grain = TRF_MAX(2 * steps->grain, runtime / (MAX_STEPS / 4) + 1);
    size_t kept = 1;
    for (size_t i = 1; i < steps->list.count; i++)
        if (!join(steps, &steps->list.items[kept - 1], &steps->list.items[i]))
            steps->list.items[kept++] = steps->list.items[i];
    steps->list.count = kept;
}

static void add_step(sequence *steps, uint32_t location, uint32_t function, int64_t start,
                     int64_t end)
{
    step *later = steps->list.count ? &steps->list.items[steps->list.count - 1] : NULL;
    if (later) /* where clocks disagree, a cause may seem to outlast what waited for it */
        end = TRF_MIN(end, later->start);
    if (start >= end)
        return;
    step one = {start, end, end - start, 1, location, function};
    if (later && join(steps, later, &one))
        return;
    if (TRF_PUSH(steps->history->log, steps->list, one) && steps->list.count >= MAX_STEPS)
        coarsen(steps);
}

static void add_steps_of_leg(void *context, const leg *part)
{
    sequence *steps = context;
    trf_history *history = steps->history;
    trf_thread *thread = &history->threads[part->location];
    int64_t end = part->end;
    for (uint32_t i = part->to; i > TRF_MAX(part->from, thread->first_slice); i--) {
        trf_slice slice = *(const trf_slice *)trf_paged_read(&thread->slices, i - 1);
        int64_t start = end - trf_slice_duration(history, slice);
        add_step(steps, part->location, trf_slice_function(slice), start, end);
        end = start;
    }
    if (!part->from)
        add_step(steps, part->location, trf_lead_in_function(history, part->location),
                 history->start - early_init(history, part->location), end);
}

void trf_add_critical_steps(trf_results *results, trf_report *report)
{
    static const trf_column columns[] = {{"rank", TRF_COLUMN_ID},
                                         {"thread", TRF_COLUMN_ID},
                                         {"function", TRF_COLUMN_TEXT},
                                         {"start_s", TRF_COLUMN_TIME},
                                         {"end_s", TRF_COLUMN_TIME},
                                         {"steps", TRF_COLUMN_COUNT},
                                         {0}};
    trf_history *history = results->history;
    const trf_trace *trace = history->trace;
    trf_table *table =
        trf_report_add_table(report, "criticalsteps", "Critical path, step by step", columns);
    sequence steps = {.history = history};
    walk_back(history, add_steps_of_leg, &steps);
    for (size_t i = steps.list.count; i-- > 0;) {
        const step *one = &steps.list.items[i];
        const trf_location *location = &trace->defs.locations.items[one->location];
        trf_table_add_row(
            table,
            (trf_cell[]){TRF_INTEGER_CELL(location->rank), TRF_INTEGER_CELL(location->thread),
                         TRF_TEXT_CELL(trf_activity_name(&history->activities, one->function)),
                         TRF_INTEGER_CELL(one->start - trace->start),
                         TRF_INTEGER_CELL(one->end - trace->start), TRF_INTEGER_CELL(one->count)});
    }
    if (steps.grain)
        trf_note(history->log,
                 "the critical path has over %d steps, so those shorter than %s are joined, and "
                 "named after the longest",
                 MAX_STEPS, trf_show_time(steps.grain).text);
    free(steps.list.items);
}
