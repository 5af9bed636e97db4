/* The POP factors. */
#include "analysis/causal/results.h"

/* Shares of the run. A factor is withheld if what the trace leaves open could move it this far. */
static const double max_unknown = 0.05, max_ideal_range = 0.1;

static void add_rank(trf_efficiency *result, const trf_thread *thread)
{
    result->ranks++;
    result->mean_computation += (double)thread->computation;
    result->max_computation = TRF_MAX(result->max_computation, thread->computation);
}

static void find_ideal_times(trf_efficiency *result, const trf_history *history)
{
    for (uint32_t i = 0; i < history->thread_count; i++) {
        const trf_thread *thread = &history->threads[i];
        int64_t real = trf_activity_of(history, i)->time - history->start;
        int64_t own[TRF_CLOCKS] = {
            [TRF_HOPEFUL] = thread->outside_mpi, [TRF_WARY] = real - thread->in_calls};
        for (int clock = 0; thread->takes_part && clock < TRF_CLOCKS; clock++) {
            int64_t end = trf_add_clamped(own[clock], thread->replay.lag[clock]);
            result->ideal[clock] = TRF_MAX(result->ideal[clock], TRF_MIN(end, result->runtime));
        }
    }
}

static trf_doubt find_doubt(const trf_efficiency *result, const trf_history *history,
                            double missing)
{
    double runtime = (double)result->runtime;
    if (!result->max_computation)
        return TRF_NO_RUN;
    if (missing > max_unknown * runtime * result->ranks)
        return history->loose_ends ? TRF_HIDDEN_MPI : TRF_CUT_SHORT;
    if ((double)history->maybe_waiting > max_unknown * runtime * result->ranks)
        return TRF_HIDDEN_MPI;
    double range = (double)(result->ideal[TRF_WARY] - result->ideal[TRF_HOPEFUL]);
    return range > max_ideal_range * runtime ? TRF_UNSURE_IDEAL : TRF_NO_DOUBT;
}

trf_efficiency trf_efficiency_of(const trf_history *history)
{
    trf_efficiency result = {.runtime = history->end - history->start};
    double missing = 0;
    for (uint32_t i = 0; i < history->thread_count; i++) {
        if (!history->threads[i].stands_for_rank)
            continue;
        add_rank(&result, &history->threads[i]);
        if (trf_is_cut_short(history, i)) {
            result.ranks_cut_short++;
            missing += (double)(history->end - trf_activity_of(history, i)->time);
        }
    }
    result.mean_computation /= TRF_MAX(result.ranks, 1);
    find_ideal_times(&result, history);
    result.doubt = find_doubt(&result, history, missing);
    bool has_ideal = result.doubt == TRF_NO_DOUBT;
    double most =
        has_ideal || result.doubt == TRF_UNSURE_IDEAL ? (double)result.max_computation : NAN;
    double ideal = has_ideal ? (double)result.ideal[TRF_HOPEFUL] : NAN;
    result.load_balance = result.mean_computation / most;
    result.communication = most / (double)result.runtime;
    result.serialisation = most / ideal;
    result.transfer = ideal / (double)result.runtime;
    result.parallel = result.load_balance * result.communication;
    return result;
}

const char *trf_explain_doubt(trf_table *table, const trf_history *history,
                              const trf_efficiency *efficiency)
{
    switch (efficiency->doubt) {
    case TRF_NO_RUN:
        return history->has_mpi ? "the threads that call MPI record no work of their own"
                                : "no host thread has recorded computation";
    case TRF_CUT_SHORT:
        return trf_table_printf(table, "the records of %u of %u ranks stop before their runs did",
                                efficiency->ranks_cut_short, efficiency->ranks);
    case TRF_HIDDEN_MPI:
        return trf_table_printf(
            table,
            "%ju receive%s or collective%s outside any recorded MPI call, so waiting cannot be "
            "told from computation",
            (uintmax_t)history->loose_ends, trf_plural(history->loose_ends),
            history->loose_ends == 1 ? " is" : "s are");
    default:
        return trf_table_printf(table,
                                "the trace does not tell what some MPI calls waited for, so an "
                                "ideal network would take from %s to %s",
                                trf_show_time(efficiency->ideal[TRF_HOPEFUL]).text,
                                trf_show_time(efficiency->ideal[TRF_WARY]).text);
    }
}

void trf_add_efficiency(trf_results *results, trf_report *report)
{
    static const trf_column columns[] = {
        {"metric", TRF_COLUMN_TEXT}, {"value", TRF_COLUMN_REAL}, {0}};
    const trf_history *history = results->history;
    trf_efficiency factors = trf_efficiency_of(history);
    const struct {
        const char *name;
        double value;
    } metrics[] = {
        {"runtime_s", history->participants ? (double)factors.runtime / 1e9 : NAN},
        {"ideal_runtime_s", factors.doubt ? NAN : (double)factors.ideal[TRF_HOPEFUL] / 1e9},
        {"load_balance", factors.load_balance},
        {"communication", factors.communication},
        {"serialisation", factors.serialisation},
        {"transfer", factors.transfer},
        {"parallel", factors.parallel}};
    trf_table *table = trf_report_add_table(report, "efficiency", "Efficiency", columns);
    for (size_t i = 0; i < TRF_COUNT_OF(metrics); i++)
        trf_table_add_figure(
            table, trf_ends_with(metrics[i].name, "_s") ? TRF_COLUMN_TIME : TRF_COLUMN_SHARE,
            (trf_cell[]){TRF_TEXT_CELL(metrics[i].name), TRF_REAL_CELL(metrics[i].value)});
    if (table && factors.doubt)
        trf_note(history->log, "some factors of efficiency are left empty: %s",
                 trf_explain_doubt(table, history, &factors));
}
