/* One screen on why the run was slow.
 *
 *   diagnosis.c       the verdict on the ranks
 *   losses.c          the table of what took the time, and what to do about the largest
 *   device_verdict.c  the verdict on their devices */
#ifndef TRF_ANALYSIS_CAUSAL_DIAGNOSIS_H
#define TRF_ANALYSIS_CAUSAL_DIAGNOSIS_H

#include "analysis/causal/results.h"
#include "analysis/device/device.h"
#include "transform/ranges.h"

/* POP's bound for an efficiency that is good enough. */
#define TRF_ACCEPTABLE 0.8
/* The share of the run that is worth a mention. */
#define TRF_NOTABLE 0.02

enum { TRF_MAX_FINDINGS = 5 };

/* What is to blame for a loss. */
typedef enum {
    TRF_LOST_TO_WORK,
    TRF_LOST_TO_MPI,
    TRF_LOST_TO_START,
    TRF_LOST_TO_TRACER,
    TRF_CULPRIT_COUNT
} trf_culprit;

typedef struct {
    trf_results *results;
    trf_history *history;
    const trf_devices *devices; /* NULL if none has worked */
    trf_efficiency efficiency;
    trf_table *verdict, *findings;
    /* Of each rank in each function: `time` is its own, and the costs are what it made others lose.
     * Together they are all of the run that is not computation. */
    trf_ledger losses;
    double lost_to[TRF_CULPRIT_COUNT];
    trf_culprit to_advise_on; /* the one that costs most, unless the verdict names another */
    bool is_parallel, needs_advice, is_uneven;
} trf_diagnosis;

/* `devices` may be NULL. */
void trf_add_diagnosis(trf_results *results, const trf_devices *devices, trf_report *report);

/* These three texts are kept in the verdict. */
const char *trf_percent(const trf_diagnosis *job, double share);
const char *trf_duration(const trf_diagnosis *job, double nanoseconds);
/* "0-3,8". Frees the ranks. */
const char *trf_rank_list(const trf_diagnosis *job, trf_ranges *ranks);

static inline double trf_share_of_run(const trf_diagnosis *job, double time_of_all_ranks)
{
    return time_of_all_ranks / job->history->participants / (double)job->efficiency.runtime;
}

/* losses.c */
void trf_find_losses(trf_diagnosis *job);
void trf_list_losses(trf_diagnosis *job);
/* For a run without waiting between ranks. */
void trf_list_activity(trf_diagnosis *job);

/* device_verdict.c */
bool trf_devices_idle_much(const trf_diagnosis *job);
void trf_judge_devices(const trf_diagnosis *job);
void trf_list_device_work(const trf_diagnosis *job);

#endif
