/* The table of wait states. */
#include "analysis/causal/results.h"

const char *trf_pattern_name(trf_pattern pattern)
{
    static const char *const names[TRF_PATTERN_COUNT] = {
        [TRF_LATE_SENDER] = "late_sender",       [TRF_LATE_RECEIVER] = "late_receiver",
        [TRF_WAIT_BARRIER] = "wait_barrier",     [TRF_WAIT_NXN] = "wait_nxn",
        [TRF_LATE_BROADCAST] = "late_broadcast", [TRF_EARLY_REDUCE] = "early_reduce",
        [TRF_EARLY_SCAN] = "early_scan",         [TRF_WAIT_FINALIZE] = "wait_finalize"};
    return names[pattern];
}

void trf_add_wait_states(trf_results *results, trf_report *report, bool by_function)
{
    const trf_history *history = results->history;
    trf_column columns[] = {{"pattern", TRF_COLUMN_TEXT},  {"rank", TRF_COLUMN_ID},
                            {"function", TRF_COLUMN_TEXT}, {"count", TRF_COLUMN_COUNT},
                            {"wait_s", TRF_COLUMN_TIME},   {0}};
    columns[by_function] = columns[0];
    trf_table *table =
        trf_report_add_table(report, "waitstates", "Wait states", columns + by_function);
    trf_ledger waits = trf_ledger_grouped(history->log, &history->wait_states, by_function);
    for (size_t i = 0; i < waits.sums.count; i++) {
        const trf_sum *sum = &waits.sums.items[i];
        trf_cell row[] = {TRF_TEXT_CELL(trf_pattern_name(sum->pattern)), trf_known_cell(sum->rank),
                          TRF_TEXT_CELL(trf_activity_name(&history->activities, sum->function)),
                          TRF_INTEGER_CELL(sum->count), TRF_INTEGER_CELL(sum->time)};
        row[by_function] = row[0];
        trf_table_add_row(table, row + by_function);
    }
    trf_table_sort(table, 4U - by_function);
    trf_ledger_free(&waits);
}
