/* The end of a pass that the members of a team have shared. */
#include "analysis/pass.h"
#include "pipeline/team.h"
#include "transform/selection.h"

static void feed_exchanged(trf_log *log, trf_running_analysis *one)
{
    trf_strand *strand = trf_exchange_finish(&one->exchange);
    trf_event batch[TRF_BATCH];
    for (size_t count; !trf_failed(log) && (count = strand->read(strand, batch, TRF_BATCH));)
        one->analysis->feed(one->states[0], batch, count);
    trf_close_strand(strand);
}

static void absorb_member(trf_trace *trace, const trf_running_analysis *one, trf_wire *wire)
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
    const trf_pass *job = context;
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

void trf_join_members(trf_pass *job)
{
    trf_trace *trace = job->trace;
    for (trf_running_analysis *one = job->running; one < job->running + job->running_count; one++) {
        if (one->exchange.runs)
            feed_exchanged(&trace->log, one);
        if (one->analysis->settle && !trf_failed(&trace->log))
            one->analysis->settle(one->states[0]);
    }
    trf_team_gather(trace, carry_results, job);
    if (trace->selection && !trace->team->member)
        trf_refuse_late_window(trace->selection);
}
