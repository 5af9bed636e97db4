/* Tables as aligned text, CSV or JSON. */
#ifndef TRF_TABLE_RENDER_H
#define TRF_TABLE_RENDER_H

#include "base/numbers.h"
#include "io/output.h"
#include "table/table.h"

void trf_render(trf_output *output, trf_table *const *tables, size_t count, trf_style style);

/* A cell as people see it. A number is written into `room`. */
const char *trf_show_cell(trf_cell cell, trf_column_type type, trf_quantity *room);
/* The same, in the unit of its row if that has one. */
const char *trf_show_cell_at(const trf_table *table, size_t row, size_t column, trf_quantity *room);
/* A column's name as people see it, since its cells carry their own units. */
trf_span trf_show_heading(const trf_column *column);

#endif
