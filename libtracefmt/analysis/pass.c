#include "analysis/pass.h"

#include "base/workers.h"
#include "order/merge.h"
#include "pipeline/pipeline.h"
#include "transform/selection.h"

static trf_needs joint_needs(const trf_pass *job)
{
    trf_needs needs = job->running[0].analysis->needs;
    for (size_t i = 1; i < job->running_count; i++) {
        trf_needs own = job->running[i].analysis->needs;
        needs.kinds |= own.kinds;
        needs.order = own.order == needs.order ? own.order : TRF_ORDER_TIME;
    }
    return job->observer ? (trf_needs){needs.kinds | job->observer->kinds, TRF_ORDER_TIME} : needs;
}

static bool create_state(trf_trace *trace, trf_running_analysis *one, unsigned thread)
{
    if (!one->states[thread])
        one->states[thread] = one->analysis->create(trace, one->requests, one->request_count);
    return one->states[thread] != NULL;
}

static bool create_tapped(void *context, unsigned thread)
{
    trf_pass *job = context;
    for (trf_running_analysis *one = job->running; one < job->running + job->running_count; one++)
        if (one->is_tapped && !create_state(job->trace, one, thread))
            return false;
    return true;
}

static void feed_tapped(void *context, unsigned thread, const trf_event *events, size_t count)
{
    const trf_pass *job = context;
    for (const trf_running_analysis *one = job->running; one < job->running + job->running_count;
         one++)
        if (one->is_tapped)
            one->analysis->feed(one->states[thread], events, count);
}

/* If messages alone need an order, only they are merged. */
static bool plan_tap(trf_pass *job, trf_needs needs)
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
    for (trf_running_analysis *one = job->running; one < job->running + job->running_count; one++)
        one->is_tapped = one->analysis->needs.order == TRF_ORDER_LOCATION;
    job->tap = (trf_tap){
        .passed_kinds = paired, .welcome = create_tapped, .show = feed_tapped, .context = job};
    return true;
}

static void prepare_selection(const trf_pass *job)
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

static void feed(trf_running_analysis *one, unsigned worker, const trf_event *events, size_t count)
{
    if (one->exchange.runs)
        trf_exchange_add(&one->exchange, events, count, one->analysis->home, one->states[0]);
    else if (!one->is_tapped)
        one->analysis->feed(one->states[worker], events, count);
}

static void fold_strand(void *context, unsigned worker, size_t task)
{
    trf_pass *job = context;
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

static void skip_timed_reports(trf_pass *job)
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

static bool open_trace(trf_pass *job)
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

bool trf_start_pass(trf_pass *job)
{
    trf_trace *trace = job->trace;
    prepare_selection(job);
    if (!open_trace(job))
        return false;
    /* The merge starts threads at once, so the first states are made before it. */
    for (trf_running_analysis *one = job->running; one < job->running + job->running_count; one++)
        if (!create_state(trace, one, 0))
            return false;
    if (job->tap.passed_kinds && trf_tap_strands(trace, &job->tap))
        trf_add_strand(trace, trf_merge(trace, &trace->strands));
    job->workers = (unsigned)TRF_MAX(1, TRF_MIN(trace->threads, trace->strands.count));
    for (trf_running_analysis *one = job->running; one < job->running + job->running_count; one++)
        if (trace->is_divided && one->analysis->home && trf_exchange_init(&one->exchange, trace))
            job->workers = 1;
    for (trf_running_analysis *one = job->running; one < job->running + job->running_count; one++)
        for (unsigned worker = 1; worker < job->workers; worker++)
            if (!create_state(trace, one, worker))
                return false;
    return !trf_failed(&trace->log);
}

bool trf_run_pass(trf_pass *job)
{
    trf_trace *trace = job->trace;
    trf_share_tasks(trace->strands.count, job->workers, fold_strand, job);
    trace->strands.count = 0;
    for (trf_running_analysis *one = job->running; one < job->running + job->running_count; one++)
        for (size_t i = 1; i < TRF_COUNT_OF(one->states) && !trf_failed(&trace->log); i++)
            if (one->states[i])
                one->analysis->absorb(one->states[0], one->states[i]);
    if (trace->is_divided)
        trf_join_members(job);
    return !trf_failed(&trace->log);
}

void trf_free_pass(trf_pass *job)
{
    /* After a failure, threads may still be feeding the states. */
    if (job && job->tap.passed_kinds)
        trf_close_strands(&job->trace->strands);
    for (size_t i = 0; job && i < job->running_count; i++) {
        trf_running_analysis *one = &job->running[i];
        for (size_t thread = 0; thread < TRF_COUNT_OF(one->states) && one->states[thread]; thread++)
            one->analysis->destroy(one->states[thread]);
        trf_exchange_free(&one->exchange);
    }
    free(job);
}
