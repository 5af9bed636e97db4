/* Sums by rank and function. */
#ifndef TRF_ANALYSIS_LEDGER_H
#define TRF_ANALYSIS_LEDGER_H

#include "base/index.h"
#include "base/memory.h"

typedef struct {
    int32_t rank; /* TRF_UNKNOWN: all */
    uint32_t function;
    uint32_t pattern;
    uint64_t count;
    int64_t time;
    /* Costs are fractions of waits, in nanoseconds. `closing` is for idleness at the run's end. */
    double short_term, long_term, closing;
} trf_sum;

/* Starts zeroed. */
typedef struct {
    TRF_VECTOR(trf_sum) sums;
    trf_index ids;
    trf_sum spare; /* is handed out when memory fails */
} trf_ledger;

/* Good until the next call. */
static inline trf_sum *trf_ledger_at(trf_log *log, trf_ledger *ledger, int32_t rank,
                                     uint32_t function, uint32_t pattern)
{
    trf_slot *slot = trf_index_claim(log, &ledger->ids,
                                     (trf_key){(uint32_t)rank, (uint64_t)pattern << 32 | function});
    trf_sum *sum = TRF_ITEM_OF_SLOT(
        log, slot, ledger->sums, (trf_sum){.rank = rank, .function = function, .pattern = pattern});
    return sum ? sum : &ledger->spare;
}

/* A new ledger, in which the ranks are added up if `by_function`. */
trf_ledger trf_ledger_grouped(trf_log *log, const trf_ledger *ledger, bool by_function);
void trf_ledger_free(trf_ledger *ledger);

/* Rounds, and never overflows. */
int64_t trf_whole_nanoseconds(double time);

#endif
