/* One pass over a trace, which counts its irregularities and keeps the state in which it ends. */
#ifndef TRF_ANALYSIS_CHECK_INSPECTION_H
#define TRF_ANALYSIS_CHECK_INSPECTION_H

#include "analysis/check/findings.h"
#include "replay/collectives.h"
#include "replay/matcher.h"
#include "replay/stacks.h"
#include "transform/clock/devices.h"

/* The cases of one kind on one timeline. */
typedef struct {
    trf_finding_kind kind;
    uint32_t location;
    uint64_t count;
    int64_t amount;  /* the total time of flushes; else the worst error */
    trf_event first; /* its time and what else describes it */
} trf_cases;

typedef struct {
    int64_t last_time;
    uint32_t last_mpi_call; /* that returned: a function, or TRF_NONE */
    uint64_t collectives;   /* that it began */
    bool has_events, has_initialized, has_finalized;
    bool is_paused; /* recording was switched off after its last MPI call */
    bool is_named;  /* by a message or collective */
    /* The latest sends from it and to it that were never received; kind TRF_NO_EVENT if none. */
    trf_event unreceived, uncollected;
} trf_rank_record;

typedef struct {
    trf_trace *trace;
    trf_stacks stacks;
    trf_matcher matcher;
    trf_collectives collectives;
    trf_device_survey *devices;        /* or NULL */
    uint8_t *traits;                   /* by function */
    bool *has_named_members;           /* by communicator, then one for none */
    TRF_VECTOR(trf_rank_record) ranks; /* also those that are only named */
    TRF_VECTOR(trf_cases) cases;
    trf_index case_ids;
} trf_inspection;

/* Reads the open trace to its end. False on failure; free it in any case. */
bool trf_inspect(trf_inspection *inspection, trf_trace *trace);
void trf_inspection_free(trf_inspection *inspection);

/* If the job did not finish: says so, where each rank was and who waited for whom. */
bool trf_find_last_places(const trf_inspection *inspection, trf_findings *findings);

#endif
