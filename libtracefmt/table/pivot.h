/* A table of pairs as a matrix. */
#ifndef TRF_TABLE_PIVOT_H
#define TRF_TABLE_PIVOT_H

#include "table/table.h"

/* A table for people, with a row for each value of the first column and a column for each value of
 * the second, which have one type. `amount` names the integer column that fills it. NULL if it
 * would be empty or have more than `max_side` of either. */
trf_table *trf_table_pivot(const trf_table *pairs, const char *amount, size_t max_side,
                           const char *title);

#endif
