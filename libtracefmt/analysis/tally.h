/* Sums for each item (a function, a call path, an operation) in each part of the machine. */
#ifndef TRF_ANALYSIS_TALLY_H
#define TRF_ANALYSIS_TALLY_H

#include "analysis/analysis.h"

typedef enum { TRF_BY_WHOLE, TRF_BY_RANK, TRF_BY_THREAD, TRF_BY_NODE } trf_division;

/* A report's groupings in that order; `whole` is what it calls the first. */
#define TRF_DIVISION_NAMES(whole) whole, "rank", "thread", "node"

enum { TRF_TALLY_SUMS = 3 };

typedef struct {
    uint32_t part; /* a location that stands for all in its part */
    uint32_t item;
    int64_t count;
    int64_t sums[TRF_TALLY_SUMS];
} trf_tally;

typedef struct {
    trf_trace *trace;
    trf_division division;
    uint32_t *part_of; /* by location */
    TRF_VECTOR(trf_tally) list;
    trf_index ids;
} trf_tallies;

bool trf_tallies_init(trf_tallies *tallies, trf_trace *trace, trf_division division);
void trf_tallies_free(trf_tallies *tallies);

/* Finds or adds one. It is good until the next is added. NULL when out of memory. */
static inline trf_tally *trf_tally_of(trf_tallies *tallies, uint32_t location, uint32_t item)
{
    trf_log *log = &tallies->trace->log;
    uint32_t part = tallies->part_of[location];
    trf_slot *slot = trf_index_claim(log, &tallies->ids, (trf_key){part, item});
    return TRF_ITEM_OF_SLOT(log, slot, tallies->list, (trf_tally){.part = part, .item = item});
}

/* Adds to the tally with the same part and item. */
void trf_tallies_add(trf_tallies *tallies, trf_tally amount);
void trf_tallies_absorb(trf_tallies *tallies, const trf_tallies *other);
bool trf_tally_is_zero(const trf_tally *tally);

size_t trf_part_column_count(trf_division division);
/* These write the columns or cells that name a part, and return their end. */
trf_column *trf_put_part_columns(trf_column *columns, trf_division division);
trf_cell *trf_put_part_cells(trf_cell *cells, const trf_tallies *tallies, uint32_t part);

#endif
