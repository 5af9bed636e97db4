#include "table/table.h"

#include <strings.h>

#include "base/text.h"

trf_table *trf_table_new(trf_log *log, const char *name, const char *title,
                         const trf_column *columns)
{
    trf_table *table = TRF_NEW(log, trf_table, 1);
    if (!table)
        return NULL;
    *table = (trf_table){.log = log, .name = name, .title = title};
    for (; columns && columns->name && table->column_count < TRF_MAX_COLUMNS; columns++)
        table->columns[table->column_count++] = *columns;
    return table;
}

void trf_table_free(trf_table *table)
{
    if (!table)
        return;
    free(table->cells.items);
    free(table->remarks.items);
    trf_index_free(&table->units);
    trf_arena_free(&table->arena);
    free(table);
}

void trf_table_add_row(trf_table *table, const trf_cell *cells)
{
    if (!table || !TRF_RESERVE(table->log, table->cells, table->column_count))
        return;
    memcpy(table->cells.items + table->cells.count, cells, table->column_count * sizeof *cells);
    table->cells.count += table->column_count;
}

void trf_table_add_figure(trf_table *table, trf_column_type unit, trf_cell *cells)
{
    if (!table)
        return;
    cells[0].text = trf_table_printf(table, "%s", cells[0].text);
    trf_index_put(table->log, &table->units, (trf_key){0, (uintptr_t)cells[0].text}, unit);
    trf_table_add_row(table, cells);
}

void trf_table_add_remark(trf_table *table, const char *remark)
{
    if (table && remark)
        TRF_PUSH(table->log, table->remarks, remark);
}

size_t trf_table_rows(const trf_table *table)
{
    return table && table->column_count ? table->cells.count / table->column_count : 0;
}

bool trf_cell_is_empty(trf_cell cell, trf_column_type type)
{
    if (type == TRF_COLUMN_TEXT)
        return !cell.text;
    return type >= TRF_COLUMN_REAL ? !isfinite(cell.real) : cell.integer == TRF_NO_INTEGER;
}

uint32_t trf_table_column(const trf_table *table, const char *name)
{
    size_t length = strlen(name);
    for (uint32_t i = 0; i < table->column_count; i++) {
        const char *own = table->columns[i].name;
        if (strncasecmp(own, name, length) == 0 &&
            (!own[length] || strcmp(own + length, "_s") == 0))
            return i;
    }
    return TRF_NONE;
}

const trf_cell *trf_table_cell(const trf_table *table, size_t row, const char *column)
{
    uint32_t index = table ? trf_table_column(table, column) : TRF_NONE;
    return index != TRF_NONE && row < trf_table_rows(table) ? trf_table_row(table, row) + index
                                                            : NULL;
}

int64_t trf_table_integer(const trf_table *table, size_t row, const char *column)
{
    const trf_cell *cell = trf_table_cell(table, row, column);
    return cell ? cell->integer : TRF_NO_INTEGER;
}

const char *trf_table_text(const trf_table *table, size_t row, const char *column)
{
    const trf_cell *cell = trf_table_cell(table, row, column);
    return cell ? cell->text : NULL;
}

static int compare_cells(trf_cell a, trf_cell b, trf_column_type type)
{
    bool a_empty = trf_cell_is_empty(a, type);
    bool b_empty = trf_cell_is_empty(b, type);
    if (a_empty || b_empty)
        return a_empty - b_empty;
    if (type == TRF_COLUMN_TEXT)
        return trf_compare_names(a.text, b.text);
    if (type == TRF_COLUMN_ID)
        return TRF_COMPARE(a.integer, b.integer);
    return type >= TRF_COLUMN_REAL ? TRF_COMPARE(b.real, a.real)
                                   : TRF_COMPARE(b.integer, a.integer);
}

typedef struct {
    const trf_table *table;
    size_t leading;
    uint32_t column;
} sort_order;

static int compare_rows(const void *left, const void *right, void *context)
{
    const sort_order *by = context;
    const trf_column *columns = by->table->columns;
    const trf_cell *a = left;
    const trf_cell *b = right;
    int order = 0;
    for (size_t i = 0; !order && i < by->leading; i++)
        order = compare_cells(a[i], b[i], columns[i].type);
    if (!order)
        order = compare_cells(a[by->column], b[by->column], columns[by->column].type);
    for (size_t i = 0; !order && i < by->table->column_count; i++)
        order = compare_cells(a[i], b[i], columns[i].type);
    return order;
}

void trf_table_sort(trf_table *table, uint32_t column)
{
    trf_table_sort_within(table, 0, column);
}

void trf_table_sort_within(trf_table *table, size_t leading, uint32_t column)
{
    sort_order by = {table, leading, column};
    if (table && table->cells.count && column < table->column_count)
        qsort_r(table->cells.items, trf_table_rows(table), table->column_count * sizeof(trf_cell),
                compare_rows, &by);
}

void trf_table_keep_first(trf_table *table, size_t rows)
{
    size_t all = trf_table_rows(table);
    if (rows >= all)
        return;
    table->cells.count = rows * table->column_count;
    trf_table_remark(table, "The first %zu of %zu rows.", rows, all);
}
