#include "pipeline/pipeline.h"

#include "order/merge.h"
#include "order/prefetch.h"
#include "pipeline/team.h"
#include "read/detect.h"

enum { PROGRESS_EVENTS = 1 << 18 };

static trf_needs needs_of_readers(const trf_trace *trace, trf_needs needs)
{
    for (size_t i = trace->transforms.count; i-- > 0;)
        needs = trace->transforms.items[i].needs(trace->transforms.items[i].settings, needs);
    return needs;
}

/* Strands can be divided unless a transform must see them together. */
static bool open_share(trf_trace *trace)
{
    trf_needs unordered = {trace->wanted_kinds, TRF_ORDER_LOCATION};
    bool may_divide =
        trace->team->size > 1 && needs_of_readers(trace, unordered).order == TRF_ORDER_LOCATION;
    if (may_divide && trace->needs.order == TRF_ORDER_TIME)
        trace->needs.order = TRF_ORDER_LOCATION; /* so that no reader merges them first */
    if (!trf_team_can_read(trace) || !trf_open_inputs(trace))
        return false;
    trf_keep_own_strands(trace, may_divide);
    return true;
}

bool trf_start_unmerged(trf_trace *trace, trf_needs needs)
{
    if (trace->is_open)
        return trf_fail(&trace->log, "a trf_trace serves one job, and this one is already open");
    trace->is_open = true;
    trace->wanted_kinds = needs.kinds;
    trace->needs = needs_of_readers(trace, needs);
    trace->batch = TRF_NEW(&trace->log, trf_event, TRF_BATCH);
    if (!(trace->team ? open_share(trace) : trf_open_inputs(trace)))
        return false;
    if (trace->untimed && (!trace->durations_suffice || trace->transforms.count))
        return trf_fail(
            &trace->log,
            "%s: has durations but no timestamps, so it gives no timeline; use trreport "
            "--deviceprofile or --functionprofile on all of it, or record it again with timestamps",
            trace->untimed);
    return true;
}

bool trf_start(trf_trace *trace, trf_needs needs)
{
    if (!trf_start_unmerged(trace, needs))
        return false;
    if (trace->team && trace->team->member && !trace->is_divided)
        return true; /* it has nothing to read */
    if (needs_of_readers(trace, needs).order != TRF_ORDER_LOCATION) {
        trf_strand *merged = trf_merge(trace, &trace->strands);
        /* Transforms take about as long as reading, so the two get a thread each. */
        if (merged && trace->transforms.count && trace->threads > 1 && !trace->team)
            merged = trf_prefetch(&trace->log, merged);
        trf_add_strand(trace, merged);
    }
    for (size_t i = 0; i < trace->transforms.count; i++)
        if (trf_failed(&trace->log) ||
            !trace->transforms.items[i].apply(trace, trace->transforms.items[i].settings))
            return false;
    return !trf_failed(&trace->log);
}

void trf_count_progress(trf_trace *trace, unsigned worker, size_t events)
{
    if (!trace->progress)
        return;
    uint64_t before = atomic_fetch_add(&trace->events_read, events);
    if (!worker && before / PROGRESS_EVENTS != (before + events) / PROGRESS_EVENTS)
        trace->progress(trace->progress_context, before + events);
}

size_t trf_pull(trf_trace *trace, const trf_event **events)
{
    *events = trace->batch;
    if (!trace->strands.count || trf_failed(&trace->log))
        return 0;
    trf_strand *strand = trace->strands.items[0];
    size_t count = strand->read(strand, trace->batch, TRF_BATCH);
    if (!count) {
        trf_close_strand(strand);
        trace->strands.count = 0;
    }
    trf_count_progress(trace, 0, count);
    return trf_failed(&trace->log) ? 0 : count;
}

trf_status trf_open(trf_trace *trace, uint32_t kinds)
{
    trf_start(trace, (trf_needs){kinds, TRF_ORDER_TIME});
    return trf_trace_status(trace);
}

size_t trf_read(trf_trace *trace, const trf_event **events)
{
    size_t kept = 0;
    if (!trace->is_open)
        trf_fail(&trace->log, "trf_read needs trf_open first");
    for (size_t count; !kept && (count = trf_pull(trace, events));) {
        if (trace->wanted_kinds == TRF_EVERYTHING)
            return count;
        for (size_t i = 0; i < count; i++) {
            trace->batch[kept] = trace->batch[i];
            kept += trace->wanted_kinds >> trace->batch[i].kind & 1;
        }
    }
    return kept;
}

trf_output *trf_create_output(trf_trace *trace, const char *path, trf_output_kind kind)
{
    /* "-o tautrace.*.trc" makes an output of the first file that was meant as an input. */
    struct stat file;
    const char *tracer =
        path && stat(path, &file) == 0 && file.st_size ? trf_tracer_of_name(path) : NULL;
    if (tracer && !trf_is_protected(&trace->files, &file))
        trf_fail(
            &trace->log,
            "%s: is named like a file of a %s trace, so it is not overwritten; name another output",
            path, tracer);
    return trf_failed(&trace->log) ? NULL
                                   : trf_output_open(&trace->files, path, kind, trace->threads > 1);
}

trf_status trf_finish(trf_trace *trace, trf_output *output)
{
    trf_output_close(output);
    return trf_trace_status(trace);
}
