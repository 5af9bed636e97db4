#include "analysis/diff/runs.h"

#include "analysis/activity.h"
#include "transform/selection.h"

typedef struct {
    trf_runs *runs;
    size_t run;
    const trf_report *report;
} reader;

static trf_key key_of(const trf_figure *figure)
{
    uint64_t first = figure->name ? trf_string_id(figure->name) : (uint32_t)figure->sender;
    uint64_t second = figure->detail ? trf_string_id(figure->detail) : (uint32_t)figure->receiver;
    return (trf_key){figure->subject, first << 32 | second};
}

/* Never NULL, so that a caller need not stop at once when memory runs out. */
static trf_reading *reading_of(const reader *in, trf_figure figure)
{
    static _Thread_local trf_reading discarded;
    trf_runs *runs = in->runs;
    trf_log *log = &runs->trace->log;
    figure.name = trf_intern_text(&runs->trace->defs, figure.name);
    figure.detail = trf_intern_text(&runs->trace->defs, figure.detail);
    trf_slot *slot = trf_index_claim(log, &runs->ids, key_of(&figure));
    if (slot && slot->id == TRF_NONE) {
        figure.readings = trf_arena_allocate(log, &runs->arena, runs->count * sizeof(trf_reading));
        if (figure.readings && TRF_PUSH(log, runs->figures, figure))
            slot->id = (uint32_t)runs->figures.count - 1;
    }
    return slot && slot->id != TRF_NONE ? &runs->figures.items[slot->id].readings[in->run]
                                        : &discarded;
}

static trf_reading *named(const reader *in, trf_subject subject, const char *name)
{
    return reading_of(in, (trf_figure){.subject = subject, .name = name});
}

static void add_cell(int64_t *sum, const trf_table *table, size_t row, const char *column)
{
    int64_t value = trf_table_integer(table, row, column);
    *sum = trf_add_clamped(*sum, value == TRF_NO_INTEGER ? 0 : value);
}

static int64_t mean_of(const trf_table *table, const char *column, int64_t parts)
{
    int64_t sum = 0;
    for (size_t row = 0; row < trf_table_rows(table); row++)
        add_cell(&sum, table, row, column);
    return table ? sum / parts : TRF_NO_INTEGER;
}

/* NaN if the trace does not tell. */
static double metric_of(const reader *in, const char *name)
{
    const trf_table *table = trf_report_table(in->report, "efficiency");
    for (size_t row = 0; row < trf_table_rows(table); row++)
        if (strcmp(trf_table_text(table, row, "metric"), name) == 0)
            return trf_table_cell(table, row, "value")->real;
    return NAN;
}

static void read_seconds(const reader *in, const char *metric, int64_t otherwise)
{
    double seconds = metric_of(in, metric);
    named(in, TRF_OF_TIME, metric)->amount =
        fabs(seconds) < 9e9 ? llround(seconds * 1e9) : otherwise;
}

static void read_totals(const reader *in)
{
    static const char *const shares[] = {"parallel", "load_balance", "communication",
                                         "serialisation", "transfer"};
    const trf_table *summary = trf_report_table(in->report, "summary");
    const trf_table *load = trf_report_table(in->report, "loadbalance");
    const trf_table *waits = trf_report_table(in->report, "waitstates");
    const trf_table *messages = trf_report_table(in->report, "messageprofile");
    int64_t ranks = TRF_MAX(trf_table_integer(summary, 0, "ranks"), 1);
    int64_t span = trf_table_integer(summary, 0, "span_s");
    in->runs->facts[in->run].ranks = ranks;
    read_seconds(in, "runtime_s", span);
    named(in, TRF_OF_TIME, "compute_s")->amount = mean_of(load, "compute_s", ranks);
    named(in, TRF_OF_TIME, "mpi_s")->amount = mean_of(load, "mpi_s", ranks);
    named(in, TRF_OF_TIME, "wait_s")->amount = mean_of(waits, "wait_s", ranks);
    read_seconds(in, "ideal_runtime_s", TRF_NO_INTEGER);
    named(in, TRF_OF_TIME, "span_s")->amount = span;
    for (size_t i = 0; i < TRF_COUNT_OF(shares); i++)
        named(in, TRF_OF_EFFICIENCY, shares[i])->share = metric_of(in, shares[i]);
    named(in, TRF_OF_VOLUME, "messages")->amount = mean_of(messages, "count", 1);
    named(in, TRF_OF_VOLUME, "bytes")->amount = mean_of(messages, "bytes", 1);
}

/* Functions go by name alone, as tracers group them differently. Those that only span a timeline
 * say nothing that the run time does not. */
static void read_functions(const reader *in)
{
    const trf_table *table = trf_report_table(in->report, "functionprofile");
    const trf_function *function;
    trf_index lifetimes = {0};
    for (uint32_t id = 0; (function = trf_function_at(in->report->trace, id)); id++)
        if (function->role == TRF_ROLE_LIFETIME)
            trf_index_put(table->log, &lifetimes, (trf_key){0, (uintptr_t)function->name}, id);
    for (size_t row = 0; row < trf_table_rows(table); row++) {
        const char *name = trf_table_text(table, row, "function");
        if (trf_index_find(&lifetimes, (trf_key){0, (uintptr_t)name}) != TRF_NONE)
            continue;
        trf_reading *sum = named(in, TRF_OF_FUNCTION, name);
        add_cell(&sum->amount, table, row, "exclusive_s");
        add_cell(&sum->inclusive, table, row, "inclusive_s");
        add_cell(&sum->count, table, row, "calls");
    }
    trf_index_free(&lifetimes);
}

static void read_waits(const reader *in)
{
    const trf_table *table = trf_report_table(in->report, "waitstates");
    for (size_t row = 0; row < trf_table_rows(table); row++) {
        trf_reading *sum =
            reading_of(in, (trf_figure){.subject = TRF_OF_WAITING,
                                        .name = trf_table_text(table, row, "pattern"),
                                        .detail = trf_table_text(table, row, "function")});
        add_cell(&sum->amount, table, row, "wait_s");
    }
}

static void read_pairs(const reader *in)
{
    const trf_table *table = trf_report_table(in->report, "messageprofile");
    for (size_t row = 0; row < trf_table_rows(table); row++) {
        int64_t receiver = TRF_MAX(trf_table_integer(table, row, "receiver"), TRF_UNKNOWN);
        trf_reading *sum =
            reading_of(in, (trf_figure){.subject = TRF_OF_PAIR,
                                        .sender = (int32_t)trf_table_integer(table, row, "sender"),
                                        .receiver = (int32_t)receiver});
        add_cell(&sum->amount, table, row, "bytes");
        add_cell(&sum->count, table, row, "count");
    }
}

static void read_report(const reader *in)
{
    trf_runs *runs = in->runs;
    read_totals(in);
    read_functions(in);
    if (runs->count == 2) {
        read_waits(in);
        read_pairs(in);
    }
    for (size_t i = 0; i < runs->figures.count; i++) {
        const trf_figure *figure = &runs->figures.items[i];
        if (figure->subject == TRF_OF_FUNCTION || figure->subject == TRF_OF_WAITING) {
            figure->readings[in->run].amount /= runs->facts[in->run].ranks;
            figure->readings[in->run].inclusive /= runs->facts[in->run].ranks;
        }
    }
}

/* What a run's own trace learned: its notices, and which files no output may replace. */
static void pass_on(trf_trace *trace, const trf_trace *run, const char *name)
{
    const trf_notice *notice;
    for (size_t i = 0; (notice = trf_notice_at(run, i)); i++) {
        bool is_named = trf_starts_with(notice->text, name);
        trf_say(&trace->log, notice->severity, "%s%s%s", is_named ? "" : name, is_named ? "" : ": ",
                notice->text);
    }
    for (size_t i = 0; i < run->files.inputs.capacity; i++)
        if (run->files.inputs.slots[i].used)
            trf_index_put(&trace->log, &trace->files.inputs, run->files.inputs.slots[i].key, 0);
}

/* A run that died early is short, and must not pass for a fast one. */
typedef struct {
    trf_trace *run;
    uint16_t *traits; /* by function */
    uint64_t inits, finalizes;
    bool has_paused;
} ending;

static bool start_ending(void *context, trf_trace *run)
{
    ending *end = context;
    end->traits = TRF_NEW(&run->log, uint16_t, run->defs.functions.count);
    for (size_t i = 0; end->traits && i < run->defs.functions.count; i++)
        end->traits[i] = trf_traits_of(&run->defs.functions.items[i]);
    return end->traits != NULL;
}

static void watch_ending(void *context, const trf_event *events, size_t count)
{
    ending *end = context;
    for (const trf_event *event = events; event < events + count; event++) {
        if (event->kind == TRF_ENTER) {
            end->inits += (end->traits[event->ref] & TRF_IS_INIT) != 0;
            end->finalizes += (end->traits[event->ref] & TRF_IS_FINALIZE) != 0;
        } else if (event->kind == TRF_MARK) {
            end->has_paused |= !strcmp(trf_function_at(end->run, event->ref)->name, TRF_PAUSE_MARK);
        }
    }
}

static void judge_ending(const ending *end)
{
    uint64_t ranks = TRF_MIN(end->inits, end->run->defs.ranks.count);
    if (end->finalizes < ranks && !end->has_paused && !trf_is_selected_part(&end->run->defs))
        trf_damage(&end->run->log,
                   "ends before its job did: %ju of %ju ranks never reached MPI_Finalize; trcheck "
                   "says where they were",
                   (uintmax_t)(ranks - end->finalizes), (uintmax_t)ranks);
}

static void read_run(trf_runs *runs, size_t index)
{
    static const char *const reports[] = {"summary",     "functionprofile", "messageprofile",
                                          "loadbalance", "waitstates",      "efficiency",
                                          NULL};
    const char *path = runs->trace->paths.items[index];
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    trf_trace *run = trf_trace_like(runs->trace);
    if (!run)
        return;
    runs->facts[index].name = trf_intern_text(&runs->trace->defs, name);
    trf_add_input(run, path);
    trf_set_progress(run, runs->trace->progress, runs->trace->progress_context);
    ending end = {.run = run};
    const trf_observer observer = {.kinds = TRF_CALLS | TRF_KIND_BIT(TRF_MARK),
                                   .durations_suffice = true,
                                   .start = start_ending,
                                   .feed = watch_ending,
                                   .context = &end};
    trf_report *report = trf_report_gather(run, reports, &observer);
    if (report)
        judge_ending(&end);
    free(end.traits);
    if (report && run->untimed && runs->count > 2)
        trf_fail(&run->log, "has no timestamps, so it has no run time to scale");
    else if (report)
        read_report(&(reader){runs, index, report});
    trf_report_free(report);
    pass_on(runs->trace, run, name);
    trf_trace_free(run);
}

bool trf_runs_read(trf_runs *runs, trf_trace *trace, const trf_diff_options *options)
{
    *runs = (trf_runs){.trace = trace,
                       .options = options,
                       .facts = TRF_NEW(&trace->log, trf_run_facts, trace->paths.count),
                       .count = trace->paths.count};
    for (size_t i = 0; runs->facts && i < runs->count && !trf_failed(&trace->log); i++)
        read_run(runs, i);
    return !trf_failed(&trace->log);
}

void trf_runs_free(trf_runs *runs)
{
    free(runs->facts);
    free(runs->figures.items);
    trf_index_free(&runs->ids);
    trf_arena_free(&runs->arena);
}

const trf_figure *trf_find_figure(const trf_runs *runs, trf_subject subject, const char *name)
{
    trf_figure wanted = {.subject = subject, .name = trf_intern_text(&runs->trace->defs, name)};
    uint32_t id = trf_index_find(&runs->ids, key_of(&wanted));
    return id == TRF_NONE ? NULL : &runs->figures.items[id];
}

double trf_growth(int64_t before, int64_t after)
{
    if (before == TRF_NO_INTEGER || after == TRF_NO_INTEGER)
        return NAN;
    if (!before)
        return after ? INFINITY : 0;
    return (double)trf_add_clamped(after, -before) / (double)before;
}
