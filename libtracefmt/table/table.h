/* Every result is a table. */
#ifndef TRF_TABLE_TABLE_H
#define TRF_TABLE_TABLE_H

#include <math.h>

#include "base/index.h"
#include "base/memory.h"

typedef enum {
    TRF_COLUMN_TEXT,
    TRF_COLUMN_ID, /* an integer that names something, and so sorts upwards */
    TRF_COLUMN_COUNT,
    TRF_COLUMN_TIME, /* nanoseconds; its name ends in _s */
    TRF_COLUMN_BYTES,
    TRF_COLUMN_REAL,
    TRF_COLUMN_SHARE /* a real, which people see as a percentage */
} trf_column_type;

typedef struct {
    const char *name;
    trf_column_type type;
} trf_column;

enum { TRF_MAX_COLUMNS = 32 };

struct trf_table {
    trf_log *log;
    const char *name;  /* its key in JSON */
    const char *title; /* for people */
    trf_column columns[TRF_MAX_COLUMNS];
    size_t column_count; /* 0 for a table that is all remarks */
    TRF_VECTOR(trf_cell) cells;
    TRF_VECTOR(const char *) remarks; /* lines under it, for people only */
    bool for_people_only;             /* it repeats another table in a friendlier shape */
    bool sideways;                    /* it has one row, which people see as a list */
    trf_index units; /* of the rows of trf_table_add_figure, by the address of their names */
    trf_arena arena; /* for texts that no definition holds */
};

#define TRF_INTEGER_CELL(value) ((trf_cell){.integer = (int64_t)(value)})
#define TRF_REAL_CELL(value) ((trf_cell){.real = (value)})
#define TRF_TEXT_CELL(value) ((trf_cell){.text = (value)})
/* Empty for TRF_UNKNOWN. */
static inline trf_cell trf_known_cell(int64_t value)
{
    return TRF_INTEGER_CELL(value == TRF_UNKNOWN ? TRF_NO_INTEGER : value);
}

/* Strings are borrowed. The columns end with one that has no name. */
trf_table *trf_table_new(trf_log *log, const char *name, const char *title,
                         const trf_column *columns);
void trf_table_free(trf_table *table);

/* These do nothing to a NULL table. A row has one cell for each column. */
void trf_table_add_row(trf_table *table, const trf_cell *cells);
/* For a table of unlike figures, each named in its first cell. People see the row's TRF_COLUMN_REAL
 * cells as `unit`: a time, for which they hold seconds, a count or a share. */
void trf_table_add_figure(trf_table *table, trf_column_type unit, trf_cell *cells);
#define trf_table_printf(table, ...) trf_arena_printf((table)->log, &(table)->arena, __VA_ARGS__)
#define trf_table_remark(table, ...) \
    trf_table_add_remark(table, (table) ? trf_table_printf(table, __VA_ARGS__) : NULL)
void trf_table_add_remark(trf_table *table, const char *remark);

/* These three take a NULL table as an empty one, and a missing cell as an empty one. */
size_t trf_table_rows(const trf_table *table);
int64_t trf_table_integer(const trf_table *table, size_t row, const char *column);
const char *trf_table_text(const trf_table *table, size_t row, const char *column);

static inline const trf_cell *trf_table_row(const trf_table *table, size_t row)
{
    return table->cells.items + row * table->column_count;
}

bool trf_cell_is_empty(trf_cell cell, trf_column_type type);
/* Takes a time column with or without its _s. TRF_NONE if there is none. */
uint32_t trf_table_column(const trf_table *table, const char *name);

/* Names and ids ascend, amounts descend, and empty cells come last. Ties go by the other columns
 * from the left, so the order never depends on that of the inputs. */
void trf_table_sort(trf_table *table, uint32_t column);
/* The same, among rows that agree in the `leading` columns, which are sorted first. */
void trf_table_sort_within(trf_table *table, size_t leading, uint32_t column);
void trf_table_keep_first(trf_table *table, size_t rows);

#endif
