#include "analysis/analysis.h"

// clang-format off
#define REPORTS(X) \
    X(trf_summary_report) \
    X(trf_locations_report) \
    X(trf_metadata_report) \
    X(trf_message_report) \
    X(trf_latency_report) \
    X(trf_function_report) \
    X(trf_callpath_report) \
    X(trf_collective_report) \
    X(trf_device_report) \
    X(trf_device_usage_report) \
    X(trf_device_waits_report) \
    X(trf_device_gaps_report) \
    X(trf_load_balance_report) \
    X(trf_efficiency_report) \
    X(trf_wait_states_report) \
    X(trf_critical_path_report) \
    X(trf_critical_steps_report) \
    X(trf_root_cause_report) \
    X(trf_diagnosis_report) \
    /* one line a report */
// clang-format on

#define DECLARE(type) extern const trf_report_type type;
#define LIST(type) &(type),

REPORTS(DECLARE)

const trf_report_type *const trf_report_types[] = {REPORTS(LIST) NULL};

const trf_report_description *trf_report_description_at(size_t index)
{
    return index + 1 < TRF_COUNT_OF(trf_report_types) ? &trf_report_types[index]->about : NULL;
}
