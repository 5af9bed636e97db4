/* The reports that reason about cause. They share one history of the run. */
#include "analysis/causal/diagnosis.h"
#include "analysis/causal/recorder.h"

enum { BY_RANK, BY_FUNCTION, BY_STEP };

typedef struct {
    trf_recorder recorder;
    trf_results results;
    void *devices; /* the state of their analysis, if the diagnosis has any to cover */
} causal;

extern const trf_report_type trf_diagnosis_report, trf_efficiency_report, trf_wait_states_report,
    trf_critical_path_report, trf_critical_steps_report, trf_root_cause_report;

static void destroy(void *state)
{
    causal *job = state;
    trf_recorder_free(&job->recorder);
    trf_ledger_free(&job->results.costs);
    trf_ledger_free(&job->results.activity);
    if (job->devices)
        trf_device_report.analysis->destroy(job->devices);
    free(job);
}

static void *create(trf_trace *trace, const trf_request *requests, size_t count)
{
    causal *job = TRF_NEW(&trace->log, causal, 1);
    if (!job)
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (requests[i].type == &trf_diagnosis_report && trf_has_devices(&trace->defs))
            job->devices = trf_device_report.analysis->create(trace, NULL, 0);
    if (trf_recorder_init(&job->recorder, trace, requests->observer))
        return job;
    destroy(job);
    return NULL;
}

static void feed(void *state, const trf_event *events, size_t count)
{
    causal *job = state;
    trf_recorder_feed(&job->recorder, events, count);
    if (job->devices)
        trf_device_report.analysis->feed(job->devices, events, count);
}

static void finish(void *state, const trf_request *request, trf_report *report)
{
    causal *job = state;
    if (!job->results.history)
        job->results.history = trf_recorder_finish(&job->recorder);
    if (trf_failed(&report->trace->log))
        return;
    const trf_report_type *type = request->type;
    bool by_function = request->grouping == BY_FUNCTION;
    if (type == &trf_efficiency_report)
        trf_add_efficiency(&job->results, report);
    else if (type == &trf_wait_states_report)
        trf_add_wait_states(&job->results, report, by_function);
    else if (type == &trf_critical_steps_report || request->grouping == BY_STEP)
        trf_add_critical_steps(&job->results, report);
    else if (type == &trf_critical_path_report)
        trf_add_critical_path(&job->results, report, by_function);
    else if (type == &trf_root_cause_report)
        trf_add_root_causes(&job->results, report, by_function);
    else
        trf_add_diagnosis(&job->results, job->devices ? trf_settled_devices(job->devices) : NULL,
                          report);
}

static const trf_analysis analysis = {
    .needs = {TRF_CALLS | TRF_MPI_EVENTS | TRF_COMMANDS | TRF_KIND_BIT(TRF_MARK), TRF_ORDER_TIME},
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
};

static const char *const groupings[] = {[BY_RANK] = "rank", [BY_FUNCTION] = "function", NULL};

const trf_report_type trf_diagnosis_report = {
    .about = {"diagnosis", "Why the run was slow, on one screen (the default)"},
    .durations_suffice = true,
    .analysis = &analysis,
};

const trf_report_type trf_efficiency_report = {
    .about = {"efficiency", "Load balance, serialisation and transfer: the POP factors"},
    .analysis = &analysis,
};

const trf_report_type trf_wait_states_report = {
    .about = {"waitstates", "Who waited in which MPI call, and for what"},
    .analysis = &analysis,
    .groupings = groupings,
};

const trf_report_type trf_critical_path_report = {
    .about = {"criticalpath", "The chain of work that set the length of the run"},
    .analysis = &analysis,
    .groupings =
        (const char *const[]){
            [BY_RANK] = "rank", [BY_FUNCTION] = "function", [BY_STEP] = "step", NULL},
};

const trf_report_type trf_critical_steps_report = {
    .about = {"criticalsteps", NULL},
    .analysis = &analysis,
};

const trf_report_type trf_root_cause_report = {
    .about = {"rootcause", "Whose work caused the waiting"},
    .analysis = &analysis,
    .groupings = groupings,
};
