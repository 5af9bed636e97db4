#include "analysis/ledger.h"

#include <math.h>

#include "model/vocabulary.h"

trf_ledger trf_ledger_grouped(trf_log *log, const trf_ledger *ledger, bool by_function)
{
    trf_ledger grouped = {0};
    for (size_t i = 0; i < ledger->sums.count; i++) {
        const trf_sum *part = &ledger->sums.items[i];
        trf_sum *sum = trf_ledger_at(log, &grouped, by_function ? TRF_UNKNOWN : part->rank,
                                     part->function, part->pattern);
        sum->count += part->count;
        sum->time = trf_add_clamped(sum->time, part->time);
        sum->short_term += part->short_term;
        sum->long_term += part->long_term;
        sum->closing += part->closing;
    }
    return grouped;
}

void trf_ledger_free(trf_ledger *ledger)
{
    free(ledger->sums.items);
    trf_index_free(&ledger->ids);
    *ledger = (trf_ledger){0};
}

int64_t trf_whole_nanoseconds(double time)
{
    return llround(fmin(time, (double)TRF_TIME_LIMIT));
}
