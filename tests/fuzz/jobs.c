/* The consumers. They trust the readers, so what a reader lets through must not break them. */
#include <unistd.h>

#include "fuzz/harness.h"

#define NOWHERE "/dev/null"

enum { MAX_REPORTS = 31, MAX_OTF2_RANKS = 100 };

static void check_event(const trf_trace *trace, const trf_event *event)
{
    trf_referent referent = trf_referent_of(event->kind);
    FUZZ_REQUIRE(event->kind > TRF_NO_EVENT && event->kind < TRF_KIND_COUNT);
    FUZZ_REQUIRE(trf_location_at(trace, event->location));
    FUZZ_REQUIRE(referent != TRF_REFERS_TO_FUNCTION || trf_function_at(trace, event->ref));
    FUZZ_REQUIRE(referent != TRF_REFERS_TO_COUNTER || trf_counter_at(trace, event->ref));
    FUZZ_REQUIRE(referent != TRF_REFERS_TO_COMMUNICATOR || event->ref == TRF_NONE ||
                 trf_communicator_at(trace, event->ref));
}

static void read_events(trf_trace *trace)
{
    if (trf_open(trace, TRF_EVERYTHING) == TRF_FAILED)
        return;
    int64_t time = trf_start_time(trace);
    FUZZ_REQUIRE(time >= -TRF_TIME_LIMIT);
    const trf_event *events;
    for (size_t count; (count = trf_read(trace, &events));) {
        for (size_t i = 0; i < count; time = events[i++].time) {
            FUZZ_REQUIRE(events[i].time >= time && events[i].time <= TRF_TIME_LIMIT);
            check_event(trace, &events[i]);
        }
    }
}

/* What one tool writes, the next must accept. */
static void read_back(trf_status written, const char *path)
{
    if (written == TRF_FAILED)
        return;
    trf_trace *again = trf_trace_new();
    FUZZ_REQUIRE(again);
    trf_set_threads(again, 1);
    trf_add_input(again, path);
    read_events(again);
    if (trf_failed(&again->log))
        fuzz_fail("an output can be read:", again->log.error.text);
    trf_trace_free(again);
    unlink(path);
}

static void write_stream(trf_trace *trace)
{
    read_back(trf_write_stream(trace, "out.trs"), "out.trs");
}

static void repair_clocks(trf_trace *trace)
{
    trf_repair_clocks(trace);
    write_stream(trace);
}

static void select_window(trf_trace *trace)
{
    trf_select(trace, TRF_SELECT_TIME, "100us:50ms");
    trf_select(trace, TRF_SELECT_DURATION, "2us");
    write_stream(trace);
}

static void select_parts(trf_trace *trace)
{
    trf_select(trace, TRF_SELECT_RANKS, "0");
    trf_select(trace, TRF_DROP_FUNCTION, "*e*");
    write_stream(trace);
}

static void write_dump(trf_trace *trace)
{
    FUZZ_REQUIRE(trf_write_dump(trace, NOWHERE, true) == trf_trace_status(trace));
}

static void write_slog2(trf_trace *trace)
{
    const trf_slog2_options small_leaves = {.leaf_bytes = 1024};
    FUZZ_REQUIRE(trf_write_slog2(trace, NOWHERE, &small_leaves) == trf_trace_status(trace));
}

static void write_tau(trf_trace *trace)
{
    FUZZ_REQUIRE(trf_write_tau(trace, "out.trc", &(trf_tau_options){0}) == trf_trace_status(trace));
}

static int64_t highest_rank(trf_trace *trace)
{
    int64_t highest = 0;
    const trf_event *events;
    bool is_open = trf_open(trace, TRF_EVERYTHING) != TRF_FAILED;
    for (size_t count; is_open && (count = trf_read(trace, &events));)
        for (const trf_event *event = events; event < events + count; event++)
            if (TRF_KIND_BIT(event->kind) & (TRF_MESSAGES | TRF_COLLECTIVES))
                highest =
                    TRF_MAX(highest, event->kind == TRF_COLLECTIVE_END ? event->root : event->peer);
    const trf_communicator *group;
    for (uint32_t id = 0; is_open && (group = trf_communicator_at(trace, id)); id++)
        for (uint32_t i = 0; i < group->size; i++)
            highest = TRF_MAX(highest, group->members[i]);
    return TRF_MAX(highest, (int64_t)trace->defs.ranks.count - 1);
}

/* An archive has two files for each rank, so a wide one takes long by right. */
static void write_otf2(trf_trace *trace)
{
    trf_trace *twin = trf_trace_like(trace);
    FUZZ_REQUIRE(twin);
    for (size_t i = 0; i < trace->paths.count; i++)
        trf_add_input(twin, trace->paths.items[i]);
    bool is_narrow = highest_rank(twin) < MAX_OTF2_RANKS;
    trf_trace_free(twin);
    FUZZ_REQUIRE(!is_narrow || trf_write_otf2(trace, "out.otf2") == trf_trace_status(trace));
}

static void write_perfetto(trf_trace *trace)
{
    const trf_perfetto_options options = {.critical_path = true};
    FUZZ_REQUIRE(trf_write_perfetto(trace, NOWHERE, &options) == trf_trace_status(trace));
}

static void write_chrome(trf_trace *trace)
{
    const trf_perfetto_options options = {.json = true};
    FUZZ_REQUIRE(trf_write_perfetto(trace, NOWHERE, &options) == trf_trace_status(trace));
}

static void check(trf_trace *trace)
{
    FUZZ_REQUIRE(trf_check(trace, NOWHERE, NULL) >= trf_trace_status(trace));
}

static void write_reports(trf_trace *trace, const char *const *names, const char *by,
                          trf_style style)
{
    trf_report *report = trf_report_run(trace, names, &(trf_report_options){.by = by});
    FUZZ_REQUIRE(report ? trf_report_write(report, NOWHERE, style) != TRF_FAILED
                        : trf_failed(&trace->log));
    trf_report_free(report);
}

static void write_all_reports(trf_trace *trace, const char *by, trf_style style)
{
    const char *names[MAX_REPORTS + 1] = {NULL};
    for (size_t i = 0; i < MAX_REPORTS && trf_report_description_at(i); i++)
        names[i] = trf_report_description_at(i)->name;
    write_reports(trace, names, by, style);
}

static void report_all(trf_trace *trace)
{
    write_all_reports(trace, NULL, TRF_TEXT);
}

static void report_by_node(trf_trace *trace)
{
    write_all_reports(trace, "node", TRF_JSON);
}

/* Alone, these two take the readers' shortcuts: other orders, and parts left unopened. */
static void report_messages(trf_trace *trace)
{
    write_reports(trace, (const char *const[]){"messageprofile", NULL}, NULL, TRF_TEXT);
}

static void report_functions(trf_trace *trace)
{
    write_reports(trace, (const char *const[]){"functionprofile", NULL}, "thread", TRF_CSV);
}

static void report_devices(trf_trace *trace)
{
    write_reports(trace, (const char *const[]){"deviceprofile", NULL}, NULL, TRF_TEXT);
}

static void write_html(trf_trace *trace)
{
    FUZZ_REQUIRE(trf_write_html(trace, NOWHERE, NULL, 0) == trf_trace_status(trace));
}

static void compare_with_itself(trf_trace *trace)
{
    static const char *const limits[] = {"10%", NULL};
    trf_add_input(trace, trace->paths.items[0]);
    trf_report *report = trf_diff(trace, &(trf_diff_options){.limits = limits});
    FUZZ_REQUIRE(!report || trf_report_write(report, NOWHERE, TRF_TEXT) != TRF_FAILED);
    trf_report_free(report);
}

static void (*const jobs[])(trf_trace *trace) = {
    write_stream,   repair_clocks, select_window,  select_parts,       write_dump,
    write_slog2,    write_tau,     write_otf2,     write_perfetto,     write_chrome,
    check,          report_all,    report_by_node, report_messages,    report_functions,
    report_devices, read_events,   write_html,     compare_with_itself};

unsigned fuzz_job_count(void)
{
    return TRF_COUNT_OF(jobs);
}

void fuzz_do_job(trf_trace *trace, unsigned job)
{
    jobs[job](trace);
}
