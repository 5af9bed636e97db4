/* What the other reports say of several runs, lined up by name. */
#ifndef TRF_ANALYSIS_DIFF_RUNS_H
#define TRF_ANALYSIS_DIFF_RUNS_H

#include "analysis/analysis.h"

typedef enum {
    TRF_OF_TIME,       /* of the whole run */
    TRF_OF_EFFICIENCY, /* a share; more is better */
    TRF_OF_VOLUME,     /* all messages, or all their bytes */
    TRF_OF_FUNCTION,
    TRF_OF_WAITING, /* a pattern in a function */
    TRF_OF_PAIR     /* the traffic from one rank to another */
} trf_subject;

/* Times are means over the ranks, so that they compare with the run time at any number of ranks.
 * What a run does not have is 0; what its trace cannot tell is TRF_NO_INTEGER or NaN. */
typedef struct {
    int64_t amount; /* nanoseconds (a function's exclusive ones), bytes or messages */
    int64_t inclusive;
    int64_t count;
    double share;
} trf_reading;

typedef struct {
    trf_subject subject;
    const char *name, *detail;
    int32_t sender, receiver;
    trf_reading *readings; /* by run */
} trf_figure;

typedef struct {
    const char *name;
    int64_t ranks;
} trf_run_facts;

typedef struct {
    trf_trace *trace; /* holds the names and the log, and is never opened */
    const trf_diff_options *options;
    trf_run_facts *facts;
    size_t count;
    TRF_VECTOR(trf_figure) figures;
    trf_index ids;
    trf_arena arena;
} trf_runs;

/* Reads each input of the trace as a run. */
bool trf_runs_read(trf_runs *runs, trf_trace *trace, const trf_diff_options *options);
void trf_runs_free(trf_runs *runs);
/* NULL if there is none. */
const trf_figure *trf_find_figure(const trf_runs *runs, trf_subject subject, const char *name);

/* Growth as a share of `before`: infinite from 0, and NaN if either is unknown. */
double trf_growth(int64_t before, int64_t after);

typedef struct {
    const char *name; /* of a figure or a function */
    double growth;
} trf_limit;

typedef struct {
    TRF_VECTOR(trf_limit) list;
    int64_t noise_floor;
} trf_limits;

/* The caller frees the list, also after a failure. */
bool trf_limits_parse(trf_limits *limits, trf_trace *trace, const trf_diff_options *options);

/* For two runs. */
void trf_add_changes(const trf_runs *runs, trf_report *report);
void trf_add_limits(const trf_runs *runs, const trf_limits *limits, trf_report *report);
/* For more. */
void trf_add_scaling(const trf_runs *runs, trf_report *report);

#endif
