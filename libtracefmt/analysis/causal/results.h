/* What is computed from a finished history, and the tables that show it. */
#ifndef TRF_ANALYSIS_CAUSAL_RESULTS_H
#define TRF_ANALYSIS_CAUSAL_RESULTS_H

#include "analysis/analysis.h"
#include "analysis/causal/history.h"

/* Why the factors of efficiency are not given. */
typedef enum {
    TRF_NO_DOUBT,
    TRF_NO_RUN,
    TRF_CUT_SHORT,
    TRF_HIDDEN_MPI,
    TRF_UNSURE_IDEAL /* affects only the ideal run time, serialisation and transfer */
} trf_doubt;

/* Factors that the trace does not support are NaN. */
typedef struct {
    int64_t runtime, ideal[TRF_CLOCKS];
    int64_t max_computation;
    double mean_computation;
    double load_balance, communication, serialisation, transfer, parallel;
    uint32_t ranks, ranks_cut_short;
    trf_doubt doubt;
} trf_efficiency;

/* Each part is computed when it is first asked for. Starts zeroed but for the history. */
typedef struct {
    trf_history *history;
    trf_ledger costs, activity;
    double unattributed; /* waiting that no stretch explains, where clocks disagree */
    bool has_costs, has_activity;
} trf_results;

trf_efficiency trf_efficiency_of(const trf_history *history);
/* A sentence on the doubt, kept in the table. */
const char *trf_explain_doubt(trf_table *table, const trf_history *history,
                              const trf_efficiency *efficiency);
const trf_ledger *trf_root_causes(trf_results *results);
/* The time of each rank in each function during its run, without waits. */
const trf_ledger *trf_activity_totals(trf_results *results);
const char *trf_pattern_name(trf_pattern pattern);

void trf_add_efficiency(trf_results *results, trf_report *report);
void trf_add_wait_states(trf_results *results, trf_report *report, bool by_function);
void trf_add_critical_path(trf_results *results, trf_report *report, bool by_function);
void trf_add_critical_steps(trf_results *results, trf_report *report);
void trf_add_root_causes(trf_results *results, trf_report *report, bool by_function);

#endif
