#include "analysis/diff/runs.h"

static bool can_compare(trf_trace *trace, const trf_diff_options *options, const trf_limits *limits)
{
    size_t piped = 0;
    for (size_t i = 0; i < trace->paths.count; i++)
        piped += strcmp(trace->paths.items[i], "-") == 0;
    if (trace->is_open)
        return trf_fail(&trace->log, "a trf_trace serves one job, and this one is already open");
    if (trace->paths.count < 2)
        return trf_fail(&trace->log, "a comparison needs two runs or more");
    if (piped > 1)
        return trf_fail(&trace->log, "only one run can come from standard input");
    if (trace->paths.count > 2 && limits->list.count)
        return trf_fail(&trace->log, "a limit is for two runs, and %zu were given",
                        trace->paths.count);
    if (trace->paths.count == 2 && options->weak)
        return trf_fail(&trace->log, "scaling needs runs at three numbers of ranks or more");
    trace->is_open = true;
    return true;
}

trf_report *trf_diff(trf_trace *trace, const trf_diff_options *options)
{
    static const trf_diff_options defaults;
    options = options ? options : &defaults;
    trf_report *report = TRF_NEW(&trace->log, trf_report, 1);
    trf_runs runs = {0};
    trf_limits limits = {0};
    if (report && trf_limits_parse(&limits, trace, options) &&
        can_compare(trace, options, &limits) && trf_runs_read(&runs, trace, options)) {
        report->trace = trace;
        (runs.count == 2 ? trf_add_changes : trf_add_scaling)(&runs, report);
        if (limits.list.count)
            trf_add_limits(&runs, &limits, report);
    }
    free(limits.list.items);
    trf_runs_free(&runs);
    if (!trf_failed(&trace->log))
        return report;
    trf_report_free(report);
    return NULL;
}
