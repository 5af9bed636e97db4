#include "table/pivot.h"

#include "table/render.h"

/* The number of rows if it has none with this key. Texts are interned, so their addresses do. */
static size_t row_of(const trf_table *table, trf_cell key)
{
    size_t row = 0;
    while (row < trf_table_rows(table) && trf_table_row(table, row)->integer != key.integer)
        row++;
    return row;
}

/* The values of the first two columns, sorted; NULL if there are none or too many. */
static trf_table *list_parties(const trf_table *pairs, size_t limit)
{
    trf_table *parties =
        trf_table_new(pairs->log, "", NULL, (trf_column[]){pairs->columns[0], {0}});
    for (size_t i = 0; parties && i < 2 * trf_table_rows(pairs) && trf_table_rows(parties) <= limit;
         i++) {
        const trf_cell *key = trf_table_row(pairs, i / 2) + i % 2;
        if (row_of(parties, *key) == trf_table_rows(parties))
            trf_table_add_row(parties, key);
    }
    if (!parties || !trf_table_rows(parties) || trf_table_rows(parties) > limit) {
        trf_table_free(parties);
        return NULL;
    }
    trf_table_sort(parties, 0);
    return parties;
}

static void fill(trf_table *matrix, const trf_table *parties, const trf_table *pairs,
                 uint32_t amount)
{
    size_t side = trf_table_rows(parties);
    trf_cell cells[TRF_MAX_COLUMNS];
    for (size_t i = 0; i < side; i++) {
        trf_quantity room;
        const char *name = trf_table_printf(
            matrix, "%s", trf_show_cell(parties->cells.items[i], pairs->columns[0].type, &room));
        matrix->columns[matrix->column_count++] =
            (trf_column){name ? name : "", pairs->columns[amount].type};
    }
    for (size_t i = 0; i < side; i++) {
        cells[0] = parties->cells.items[i];
        for (size_t j = 1; j <= side; j++)
            cells[j].integer = TRF_NO_INTEGER;
        for (size_t row = 0; row < trf_table_rows(pairs); row++) {
            const trf_cell *pair = trf_table_row(pairs, row);
            if (pair[0].integer == cells[0].integer)
                cells[1 + row_of(parties, pair[1])] = pair[amount];
        }
        trf_table_add_row(matrix, cells);
    }
}

trf_table *trf_table_pivot(const trf_table *pairs, const char *amount, size_t max_side,
                           const char *title)
{
    trf_table *parties = list_parties(pairs, TRF_MIN(max_side, TRF_MAX_COLUMNS - 1));
    trf_table *matrix =
        parties ? trf_table_new(pairs->log, "matrix", title, (trf_column[]){pairs->columns[0], {0}})
                : NULL;
    if (matrix) {
        matrix->for_people_only = true;
        fill(matrix, parties, pairs, trf_table_column(pairs, amount));
    }
    trf_table_free(parties);
    return matrix;
}
