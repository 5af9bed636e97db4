/* Runs the analyses behind the requested reports, in one pass. */
#include <stdio.h>
#include <strings.h>

#include "analysis/analysis.h"
#include "base/workers.h"
#include "order/merge.h"
#include "order/tap.h"
#include "pipeline/exchange.h"
#include "pipeline/pipeline.h"
#include "pipeline/team.h"
#include "table/render.h"
#include "transform/selection.h"

enum { MAX_REQUESTS = 32 };

typedef struct {
    const trf_analysis *analysis;
    trf_request requests[MAX_REQUESTS];
    size_t request_count;
    void *states[TRF_MAX_TAP_THREADS]; /* by thread; the unused come last */
    bool is_tapped;                    /* it is fed before the merge */
    trf_exchange exchange;             /* if its events go to other members first */
} running_analysis;

typedef struct {
    trf_trace *trace;
    trf_request requests[MAX_REQUESTS];
    size_t request_count;
    running_analysis running[MAX_REQUESTS];
    size_t running_count;
    unsigned workers;
    trf_tap tap; /* in use if it passes any kinds */
    const trf_observer *observer;
    bool skips_timed_reports; /* if the trace is untimed */
} pass;

static running_analysis *running_for(pass *job, const trf_request *request)
{
    size_t i = 0;
    while (i < job->running_count && job->running[i].analysis != request->type->analysis)
        i++;
    if (i == job->running_count)
        job->running[job->running_count++].analysis = request->type->analysis;
    return &job->running[i];
}

static bool choose_grouping(trf_request *request, const char *by)
{
    for (size_t i = 0; by && request->type->groupings && request->type->groupings[i]; i++) {
        if (strcasecmp(request->type->groupings[i], by) == 0) {
            request->grouping = i;
            return true;
        }
    }
    return false;
}

static void append_word(char *list, size_t capacity, const char *word)
{
    size_t used = strlen(list);
    snprintf(list + used, capacity - used, "%s%s", used ? ", " : "", word);
}

static bool refuse_grouping(trf_log *log, const trf_report_type *type, const char *by)
{
    char offered[256] = "";
    for (const char *const *name = type->groupings; name && *name; name++)
        append_word(offered, sizeof offered, *name);
    return trf_fail(log, "%s cannot be grouped by \"%s\"%s%s", type->about.name, by,
                    *offered ? "; it can by " : "", offered);
}

static bool is_requested(const pass *job, const trf_report_type *type)
{
    for (size_t i = 0; i < job->request_count; i++)
        if (job->requests[i].type == type)
            return true;
    return false;
}

static bool refuse_team(trf_log *log, const trf_report_type *refused)
{
    char offered[512] = "";
    for (const trf_report_type *const *type = trf_report_types; *type; type++)
        if ((*type)->analysis->carry && (*type)->about.summary)
            append_word(offered, sizeof offered, (*type)->about.name);
    return trf_fail(log, "%s cannot run in several processes yet, so use trreport; these can: %s",
                    refused->about.name, offered);
}

static bool plan(pass *job, const char *const *names, const char *by)
{
    trf_log *log = &job->trace->log;
    bool regrouped = !by;
    for (; *names && job->request_count < MAX_REQUESTS; names++) {
        const trf_report_type *const *type = trf_report_types;
        while (*type && strcmp((*type)->about.name, *names) != 0)
            type++;
        if (!*type)
            return trf_fail(log, "no report is called \"%s\"", *names);
        if (job->trace->team && !(*type)->analysis->carry)
            return refuse_team(log, *type);
        if (is_requested(job, *type))
            continue;
        trf_request request = {.type = *type, .observer = job->observer};
        regrouped |= choose_grouping(&request, by);
        const size_t choice[] = {(size_t)(type - trf_report_types), request.grouping};
        trf_add_to_fingerprint(job->trace, choice, sizeof choice);
        running_analysis *running = running_for(job, &request);
        running->requests[running->request_count++] = job->requests[job->request_count++] = request;
    }
    if (!job->request_count)
        return trf_fail(log, "no report was asked for");
    return regrouped || refuse_grouping(log, job->requests[0].type, by);
}

static trf_needs joint_needs(const pass *job)
{
    trf_needs needs = job->running[0].analysis->needs;
    for (size_t i = 1; i < job->running_count; i++) {
        trf_needs own = job->running[i].analysis->needs;
        needs.kinds |= own.kinds;
        needs.order = own.order == needs.order ? own.order : TRF_ORDER_TIME;
    }
    return job->observer ? (trf_needs){needs.kinds | job->observer->kinds, TRF_ORDER_TIME} : needs;
}

static bool create_state(trf_trace *trace, running_analysis *one, unsigned thread)
{
    if (!one->states[thread])
        one->states[thread] = one->analysis->create(trace, one->requests, one->request_count);
    return one->states[thread] != NULL;
}

static bool create_tapped(void *context, unsigned thread)
{
    pass *job = context;
    for (running_analysis *one = job->running; one < job->running + job->running_count; one++)
        if (one->is_tapped && !create_state(job->trace, one, thread))
            return false;
    return true;
}

static void feed_tapped(void *context, unsigned thread, const trf_event *events, size_t count)
{
    const pass *job = context;
    for (const running_analysis *one = job->running; one < job->running + job->running_count; one++)
        if (one->is_tapped)
            one->analysis->feed(one->states[thread], events, count);
}

/* If messages alone need an order, only they are merged. */
static bool plan_tap(pass *job, trf_needs needs)
{
    uint32_t paired = 0;
    if (needs.order != TRF_ORDER_TIME || job->observer || job->trace->team ||
        job->trace->transforms.count)
        return false;
    for (size_t i = 0; i < job->running_count; i++) {
        trf_needs own = job->running[i].analysis->needs;
        if (own.order == TRF_ORDER_TIME)
            return false;
        paired |= own.order == TRF_ORDER_PAIRS ? own.kinds : 0;
    }
    for (running_analysis *one = job->running; one < job->running + job->running_count; one++)
        one->is_tapped = one->analysis->needs.order == TRF_ORDER_LOCATION;
    job->tap = (trf_tap){
        .passed_kinds = paired, .welcome = create_tapped, .show = feed_tapped, .context = job};
    return true;
}

static void prepare_selection(const pass *job)
{
    bool some = false;
    bool all = !job->observer || !(job->observer->kinds & TRF_COMMUNICATION);
    for (size_t i = 0; i < job->running_count; i++) {
        const trf_analysis *analysis = job->running[i].analysis;
        some |= analysis->selects_by_itself;
        all &= analysis->selects_by_itself || !(analysis->needs.kinds & TRF_COMMUNICATION);
    }
    if (some)
        trf_expect_own_selection(job->trace, all);
}

static void feed(running_analysis *one, unsigned worker, const trf_event *events, size_t count)
{
    if (one->exchange.runs)
        trf_exchange_add(&one->exchange, events, count, one->analysis->home, one->states[0]);
    else if (!one->is_tapped)
        one->analysis->feed(one->states[worker], events, count);
}

static void fold_strand(void *context, unsigned worker, size_t task)
{
    pass *job = context;
    trf_strand *strand = job->trace->strands.items[task];
    trf_event batch[TRF_BATCH];
    for (size_t count;
         !trf_failed(&job->trace->log) && (count = strand->read(strand, batch, TRF_BATCH));) {
        for (size_t i = 0; i < job->running_count; i++)
            feed(&job->running[i], worker, batch, count);
        if (job->observer && !job->observer->restart)
            job->observer->feed(job->observer->context, batch, count);
        trf_count_progress(job->trace, worker, count);
    }
    trf_close_strand(strand);
    job->trace->strands.items[task] = NULL;
}

static void skip_timed_reports(pass *job)
{
    size_t requests = 0;
    size_t running = 0;
    for (size_t i = 0; i < job->request_count; i++)
        if (job->requests[i].type->analysis->durations_suffice)
            job->requests[requests++] = job->requests[i];
    for (size_t i = 0; i < job->running_count; i++)
        if (job->running[i].analysis->durations_suffice)
            job->running[running++] = job->running[i];
    job->request_count = requests;
    job->running_count = running;
}

static bool open_trace(pass *job)
{
    trf_trace *trace = job->trace;
    const trf_observer *observer = job->observer;
    trace->durations_suffice = !observer || observer->durations_suffice;
    for (size_t i = 0; i < job->request_count && !job->skips_timed_reports; i++)
        trace->durations_suffice &= job->requests[i].type->durations_suffice ||
                                    job->requests[i].type->analysis->durations_suffice;
    trace->ignores_start = !observer && !trace->transforms.count;
    for (size_t i = 0; i < job->running_count; i++)
        trace->ignores_start &= job->running[i].analysis->ignores_start;
    trf_needs needs = joint_needs(job);
    if (!(plan_tap(job, needs) ? trf_start_unmerged : trf_start)(trace, needs))
        return false;
    if (trace->untimed && job->skips_timed_reports)
        skip_timed_reports(job);
    return !observer || observer->start(observer->context, trace);
}

static bool start_pass(pass *job)
{
    trf_trace *trace = job->trace;
    prepare_selection(job);
    if (!open_trace(job))
        return false;
    /* The merge starts threads at once, so the first states are made before it. */
    for (running_analysis *one = job->running; one < job->running + job->running_count; one++)
        if (!create_state(trace, one, 0))
            return false;
    if (job->tap.passed_kinds && trf_tap_strands(trace, &job->tap))
        trf_add_strand(trace, trf_merge(trace, &trace->strands));
    job->workers = (unsigned)TRF_MAX(1, TRF_MIN(trace->threads, trace->strands.count));
    for (running_analysis *one = job->running; one < job->running + job->running_count; one++)
        if (trace->is_divided && one->analysis->home && trf_exchange_init(&one->exchange, trace))
            job->workers = 1;
    for (running_analysis *one = job->running; one < job->running + job->running_count; one++)
        for (unsigned worker = 1; worker < job->workers; worker++)
            if (!create_state(trace, one, worker))
                return false;
    return !trf_failed(&trace->log);
}

static void feed_exchanged(trf_log *log, running_analysis *one)
{
    trf_strand *strand = trf_exchange_finish(&one->exchange);
    trf_event batch[TRF_BATCH];
    for (size_t count; !trf_failed(log) && (count = strand->read(strand, batch, TRF_BATCH));)
        one->analysis->feed(one->states[0], batch, count);
    trf_close_strand(strand);
}

static void absorb_member(trf_trace *trace, const running_analysis *one, trf_wire *wire)
{
    void *other = one->analysis->create(trace, one->requests, one->request_count);
    if (!other)
        return;
    one->analysis->carry(other, wire);
    if (!trf_failed(&trace->log))
        one->analysis->absorb(one->states[0], other);
    one->analysis->destroy(other);
}

static void carry_results(void *context, trf_wire *wire)
{
    const pass *job = context;
    trf_selection *selection = job->trace->selection;
    int64_t last_time = selection ? selection->last_time : 0;
    TRF_CARRY(wire, last_time);
    if (selection)
        selection->last_time = TRF_MAX(selection->last_time, last_time);
    for (size_t i = 0; i < job->running_count && !trf_failed(wire->log); i++) {
        if (wire->is_incoming)
            absorb_member(job->trace, &job->running[i], wire);
        else
            job->running[i].analysis->carry(job->running[i].states[0], wire);
    }
}

static void join_members(pass *job)
{
    trf_trace *trace = job->trace;
    for (running_analysis *one = job->running; one < job->running + job->running_count; one++) {
        if (one->exchange.runs)
            feed_exchanged(&trace->log, one);
        if (one->analysis->settle && !trf_failed(&trace->log))
            one->analysis->settle(one->states[0]);
    }
    trf_team_gather(trace, carry_results, job);
    if (trace->selection && !trace->team->member)
        trf_refuse_late_window(trace->selection);
}

static bool run_pass(pass *job)
{
    trf_trace *trace = job->trace;
    trf_share_tasks(trace->strands.count, job->workers, fold_strand, job);
    trace->strands.count = 0;
    for (running_analysis *one = job->running; one < job->running + job->running_count; one++)
        for (size_t i = 1; i < TRF_COUNT_OF(one->states) && !trf_failed(&trace->log); i++)
            if (one->states[i])
                one->analysis->absorb(one->states[0], one->states[i]);
    if (trace->is_divided)
        join_members(job);
    return !trf_failed(&trace->log);
}

static void arrange_rows(const trf_report *report, const trf_report_options *options)
{
    char offered[512] = "";
    bool sorted = !options->sort;
    for (size_t i = 0; i < report->tables.count; i++) {
        trf_table *table = report->tables.items[i];
        if (table->for_people_only)
            continue;
        uint32_t column = options->sort ? trf_table_column(table, options->sort) : TRF_NONE;
        sorted |= column != TRF_NONE;
        trf_table_sort(table, column);
        if (options->top)
            trf_table_keep_first(table, options->top);
        for (size_t j = 0; j < table->column_count; j++)
            append_word(offered, sizeof offered, table->columns[j].name);
    }
    if (!sorted)
        trf_fail(&report->trace->log, "there is no column \"%s\" to sort by; there are: %s",
                 options->sort, offered);
}

static void free_pass(pass *job)
{
    /* After a failure, threads may still be feeding the states. */
    while (job && job->tap.passed_kinds && job->trace->strands.count)
        trf_close_strand(job->trace->strands.items[--job->trace->strands.count]);
    for (size_t i = 0; job && i < job->running_count; i++) {
        running_analysis *one = &job->running[i];
        for (size_t thread = 0; thread < TRF_COUNT_OF(one->states) && one->states[thread]; thread++)
            one->analysis->destroy(one->states[thread]);
        trf_exchange_free(&one->exchange);
    }
    free(job);
}

static trf_report *run(trf_trace *trace, const char *const *names,
                       const trf_report_options *options, const trf_observer *observer,
                       bool skips_timed_reports)
{
    static const trf_report_options defaults;
    options = options ? options : &defaults;
    pass *job = TRF_NEW(&trace->log, pass, 1);
    trf_report *report = TRF_NEW(&trace->log, trf_report, 1);
    bool is_ready = job && report;
    if (is_ready) {
        job->trace = report->trace = trace;
        job->observer = observer;
        job->skips_timed_reports = skips_timed_reports;
        is_ready = plan(job, names, options->by) && start_pass(job);
    }
    if (trace->team)
        is_ready &= trf_team_agree(trace);
    bool gets_report = !trace->team || !trace->team->member;
    if (is_ready && run_pass(job) && gets_report) {
        for (const trf_request *request = job->requests;
             request < job->requests + job->request_count; request++)
            request->type->analysis->finish(running_for(job, request)->states[0], request, report);
        arrange_rows(report, options);
    }
    free_pass(job);
    if (gets_report && !trf_failed(&trace->log))
        return report;
    trf_report_free(report);
    return NULL;
}

trf_report *trf_report_run(trf_trace *trace, const char *const *names,
                           const trf_report_options *options)
{
    return run(trace, names, options, NULL, false);
}

trf_report *trf_report_run_in_team(trf_trace *trace, const char *const *names,
                                   const trf_report_options *options, const trf_team *team)
{
    trace->team = team;
    trf_report *report = trf_report_run(trace, names, options);
    trace->team = NULL;
    return report;
}

trf_report *trf_report_gather(trf_trace *trace, const char *const *names,
                              const trf_observer *observer)
{
    return run(trace, names, NULL, observer, true);
}

trf_table *trf_report_add_table(trf_report *report, const char *name, const char *title,
                                const trf_column *columns)
{
    return trf_report_keep(report, trf_table_new(&report->trace->log, name, title, columns));
}

trf_table *trf_report_keep(trf_report *report, trf_table *table)
{
    if (table && TRF_PUSH(&report->trace->log, report->tables, table))
        return table;
    trf_table_free(table);
    return NULL;
}

const trf_table *trf_report_table(const trf_report *report, const char *name)
{
    for (size_t i = 0; i < report->tables.count; i++)
        if (strcmp(report->tables.items[i]->name, name) == 0)
            return report->tables.items[i];
    return NULL;
}

trf_status trf_report_write(const trf_report *report, const char *path, trf_style style)
{
    trf_output *output = trf_create_output(report->trace, path, TRF_OUTPUT_TEXT);
    if (output)
        trf_render(output, report->tables.items, report->tables.count, style);
    return trf_finish(report->trace, output);
}

void trf_report_free(trf_report *report)
{
    if (!report)
        return;
    for (size_t i = 0; i < report->tables.count; i++)
        trf_table_free(report->tables.items[i]);
    free(report->tables.items);
    free(report);
}
