/* One pass over a trace, for all the analyses behind the requested reports. */
#ifndef TRF_ANALYSIS_PASS_H
#define TRF_ANALYSIS_PASS_H

#include "analysis/analysis.h"
#include "order/tap.h"
#include "pipeline/exchange.h"

enum { TRF_MAX_REQUESTS = 32 };

typedef struct {
    const trf_analysis *analysis;
    trf_request requests[TRF_MAX_REQUESTS];
    size_t request_count;
    void *states[TRF_MAX_TAP_THREADS]; /* by thread; the unused come last */
    bool is_tapped;                    /* it is fed before the merge */
    trf_exchange exchange;             /* if its events go to other members first */
} trf_running_analysis;

typedef struct {
    trf_trace *trace;
    trf_request requests[TRF_MAX_REQUESTS];
    size_t request_count;
    trf_running_analysis running[TRF_MAX_REQUESTS];
    size_t running_count;
    unsigned workers;
    trf_tap tap; /* in use if it passes any kinds */
    const trf_observer *observer;
    bool skips_timed_reports; /* if the trace is untimed */
} trf_pass;

/* Turns the names of reports into requests, and those into the analyses to run. */
bool trf_plan_pass(trf_pass *job, const char *const *names, const char *by);
trf_running_analysis *trf_running_for(trf_pass *job, const trf_request *request);

bool trf_start_pass(trf_pass *job);
/* Leaves each analysis with all its results in its first state. */
bool trf_run_pass(trf_pass *job);
/* In a team: adds up the members' states at the first member. */
void trf_join_members(trf_pass *job);
void trf_free_pass(trf_pass *job); /* may be NULL */

#endif
