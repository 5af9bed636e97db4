/* A report: the tables that one pass gives. */
#include "analysis/pass.h"
#include "pipeline/pipeline.h"
#include "pipeline/team.h"
#include "table/render.h"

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
            trf_append_word(offered, sizeof offered, table->columns[j].name);
    }
    if (!sorted)
        trf_fail(&report->trace->log, "there is no column \"%s\" to sort by; there are: %s",
                 options->sort, offered);
}

static trf_report *run(trf_trace *trace, const char *const *names,
                       const trf_report_options *options, const trf_observer *observer,
                       bool skips_timed_reports)
{
    static const trf_report_options defaults;
    options = options ? options : &defaults;
    trf_pass *job = TRF_NEW(&trace->log, trf_pass, 1);
    trf_report *report = TRF_NEW(&trace->log, trf_report, 1);
    bool is_ready = job && report;
    if (is_ready) {
        job->trace = report->trace = trace;
        job->observer = observer;
        job->skips_timed_reports = skips_timed_reports;
        is_ready = trf_plan_pass(job, names, options->by) && trf_start_pass(job);
    }
    if (trace->team)
        is_ready &= trf_team_agree(trace);
    bool gets_report = !trace->team || !trace->team->member;
    if (is_ready && trf_run_pass(job) && gets_report) {
        for (const trf_request *request = job->requests;
             request < job->requests + job->request_count; request++)
            request->type->analysis->finish(trf_running_for(job, request)->states[0], request,
                                            report);
        arrange_rows(report, options);
    }
    trf_free_pass(job);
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
