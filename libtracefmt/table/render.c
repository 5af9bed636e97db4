#include "table/render.h"

#include "table/quote.h"

/* One long C++ name must not push the numbers of every row off the screen. */
enum { MAX_PADDED_WIDTH = 48 };

const char *trf_show_cell(trf_cell cell, trf_column_type type, trf_quantity *room)
{
    if (trf_cell_is_empty(cell, type))
        return "-";
    switch (type) {
    case TRF_COLUMN_TEXT:
        return cell.text;
    case TRF_COLUMN_TIME:
        *room = trf_show_time(cell.integer);
        break;
    case TRF_COLUMN_BYTES:
        *room = trf_show_bytes(cell.integer);
        break;
    case TRF_COLUMN_REAL:
        trf_put_real(room->text,
                     fabs(cell.real) >= 1e12 || (cell.real != 0 && fabs(cell.real) < 0.001)
                         ? "%.3g"
                         : "%.3f",
                     cell.real);
        break;
    case TRF_COLUMN_SHARE:
        trf_put_real(room->text, "%.1f%%", 100 * cell.real);
        break;
    default:
        *trf_put_integer(room->text, cell.integer) = '\0';
    }
    return room->text;
}

const char *trf_show_cell_at(const trf_table *table, size_t row, size_t column, trf_quantity *room)
{
    const trf_cell *cells = trf_table_row(table, row);
    trf_column_type type = table->columns[column].type;
    uint32_t unit = type == TRF_COLUMN_REAL && table->columns[0].type == TRF_COLUMN_TEXT
                        ? trf_index_find(&table->units, (trf_key){0, (uintptr_t)cells[0].text})
                        : TRF_NONE;
    if (unit == TRF_NONE || unit == TRF_COLUMN_SHARE)
        return trf_show_cell(cells[column], unit == TRF_NONE ? type : TRF_COLUMN_SHARE, room);
    double amount = cells[column].real * (unit == TRF_COLUMN_TIME ? 1e9 : 1);
    return fabs(amount) < 9e18
               ? trf_show_cell(TRF_INTEGER_CELL(llround(amount)), (trf_column_type)unit, room)
               : trf_show_cell(cells[column], type, room);
}

trf_span trf_show_heading(const trf_column *column)
{
    bool has_suffix = column->type == TRF_COLUMN_TIME && trf_ends_with(column->name, "_s");
    return (trf_span){column->name, strlen(column->name) - (has_suffix ? 2 : 0)};
}

static size_t characters_in(trf_span text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += (text.start[i] & 0xC0) != 0x80;
    return count;
}

/* Row 0 is the heading. */
static trf_span text_at(const trf_table *table, size_t row, size_t column, trf_quantity *room)
{
    if (!row)
        return trf_show_heading(&table->columns[column]);
    return trf_span_of(trf_show_cell_at(table, row - 1, column, room));
}

static void write_blanks(trf_output *output, size_t count)
{
    output->at = (uint8_t *)memset(trf_output_room(output, count), ' ', count) + count;
}

static void write_text_row(trf_output *output, const trf_table *table, size_t row,
                           const size_t *widths)
{
    size_t used = 0;
    size_t column_start = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        trf_quantity room;
        trf_span text = text_at(table, row, column, &room);
        size_t width = characters_in(text);
        bool on_right = table->columns[column].type != TRF_COLUMN_TEXT && width < widths[column];
        size_t start = column_start + (on_right ? widths[column] - width : 0);
        if (column && used + 2 > column_start && used + 2 > start) { /* after an overlong cell */
            trf_output_text(output, "\n");
            used = 0;
        }
        write_blanks(output, start - used);
        trf_output_write(output, text.start, text.length);
        used = start + width;
        column_start += widths[column] + 2;
    }
    trf_output_text(output, "\n");
}

static void write_list(trf_output *output, const trf_table *table)
{
    size_t width = 0;
    for (size_t column = 0; column < table->column_count; column++)
        width = TRF_MAX(width, trf_show_heading(&table->columns[column]).length);
    for (size_t column = 0; column < table->column_count; column++) {
        trf_quantity room;
        trf_span heading = trf_show_heading(&table->columns[column]);
        trf_output_printf(output, "%-*.*s  %s\n", (int)width, (int)heading.length, heading.start,
                          text_at(table, 1, column, &room).start);
    }
}

static void write_grid(trf_output *output, const trf_table *table)
{
    size_t rows = trf_table_rows(table);
    size_t widths[TRF_MAX_COLUMNS] = {0};
    for (size_t row = 0; row <= rows; row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            trf_quantity room;
            size_t width = characters_in(text_at(table, row, column, &room));
            if (width <= MAX_PADDED_WIDTH)
                widths[column] = TRF_MAX(widths[column], width);
        }
    }
    for (size_t row = 0; row <= rows; row++)
        write_text_row(output, table, row, widths);
}

static void write_text(trf_output *output, const trf_table *table)
{
    size_t rows = trf_table_rows(table);
    if (table->title)
        trf_output_printf(output, "%s\n\n", table->title);
    if (rows)
        (table->sideways ? write_list : write_grid)(output, table);
    if (!rows && !table->remarks.count)
        trf_output_text(output, "None.\n");
    for (size_t i = 0; i < table->remarks.count; i++)
        trf_output_printf(output, "%s%s\n", rows && !i ? "\n" : "", table->remarks.items[i]);
}

static void write_exact(trf_output *output, trf_cell cell, trf_column_type type, trf_style style)
{
    if (trf_cell_is_empty(cell, type)) {
        trf_output_text(output, style == TRF_JSON ? "null" : "");
        return;
    }
    char *at = (char *)trf_output_room(output, type == TRF_COLUMN_TEXT ? trf_quoted_room(cell.text)
                                                                       : TRF_NUMBER_ROOM);
    if (type == TRF_COLUMN_TEXT)
        at = style == TRF_JSON ? trf_put_json(at, cell.text) : trf_put_csv(at, cell.text);
    else if (type == TRF_COLUMN_TIME)
        at = trf_put_seconds(at, cell.integer);
    else if (type >= TRF_COLUMN_REAL)
        at = trf_put_real(at, fabs(cell.real) < 1e15 ? "%.9f" : "%.9e", cell.real);
    else
        at = trf_put_integer(at, cell.integer);
    output->at = (uint8_t *)at;
}

static void write_csv(trf_output *output, const trf_table *table)
{
    for (size_t row = 0; row <= trf_table_rows(table); row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            if (row)
                write_exact(output, trf_table_row(table, row - 1)[i], table->columns[i].type,
                            TRF_CSV);
            else
                write_exact(output, TRF_TEXT_CELL(table->columns[i].name), TRF_COLUMN_TEXT,
                            TRF_CSV);
            trf_output_text(output, i + 1 < table->column_count ? "," : "\n");
        }
    }
}

static void write_json_key(trf_output *output, const char *before, const char *key)
{
    trf_output_text(output, before);
    write_exact(output, TRF_TEXT_CELL(key), TRF_COLUMN_TEXT, TRF_JSON);
    trf_output_text(output, ": ");
}

static void write_json(trf_output *output, const trf_table *table)
{
    size_t rows = trf_table_rows(table);
    write_json_key(output, "\n  ", table->name);
    trf_output_text(output, "[");
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < table->column_count; i++) {
            write_json_key(output, i ? ", " : "\n    {", table->columns[i].name);
            write_exact(output, trf_table_row(table, row)[i], table->columns[i].type, TRF_JSON);
        }
        trf_output_text(output, row + 1 < rows ? "}," : "}\n  ");
    }
    trf_output_text(output, "]");
}

void trf_render(trf_output *output, trf_table *const *tables, size_t count, trf_style style)
{
    bool first = true;
    trf_output_text(output, style == TRF_JSON ? "{" : "");
    for (size_t i = 0; i < count; i++) {
        if (style != TRF_TEXT && (tables[i]->for_people_only || !tables[i]->column_count))
            continue;
        if (!first)
            trf_output_text(output, style == TRF_JSON ? "," : "\n");
        first = false;
        (style == TRF_JSON  ? write_json
         : style == TRF_CSV ? write_csv
                            : write_text)(output, tables[i]);
    }
    trf_output_text(output, style == TRF_JSON ? "\n}\n" : "");
}
