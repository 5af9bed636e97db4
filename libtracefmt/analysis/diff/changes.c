/* What changed from one run to another, the largest change first. */
#include "analysis/diff/runs.h"

#define TIME_COLUMNS                                                                            \
    {"before_s", TRF_COLUMN_TIME}, {"after_s", TRF_COLUMN_TIME}, {"change_s", TRF_COLUMN_TIME}, \
    {                                                                                           \
        "growth", TRF_COLUMN_SHARE                                                              \
    }

static int64_t difference(int64_t before, int64_t after)
{
    return before == TRF_NO_INTEGER || after == TRF_NO_INTEGER ? TRF_NO_INTEGER
                                                               : trf_add_clamped(after, -before);
}

static trf_cell *put_amounts(trf_cell *cell, const trf_reading *readings)
{
    *cell++ = TRF_INTEGER_CELL(readings[0].amount);
    *cell++ = TRF_INTEGER_CELL(readings[1].amount);
    *cell++ = TRF_INTEGER_CELL(difference(readings[0].amount, readings[1].amount));
    *cell++ = TRF_REAL_CELL(trf_growth(readings[0].amount, readings[1].amount));
    return cell;
}

/* A table takes as many of the cells as it has columns. */
static void add_row(trf_table *table, const trf_figure *figure)
{
    const trf_reading *readings = figure->readings;
    trf_cell cells[TRF_MAX_COLUMNS];
    trf_cell *cell = cells;
    *cell++ = figure->name ? TRF_TEXT_CELL(figure->name) : trf_known_cell(figure->sender);
    if (figure->detail || !figure->name)
        *cell++ = figure->name ? TRF_TEXT_CELL(figure->detail) : trf_known_cell(figure->receiver);
    if (figure->subject == TRF_OF_EFFICIENCY) {
        *cell++ = TRF_REAL_CELL(readings[0].share);
        *cell++ = TRF_REAL_CELL(readings[1].share);
        *cell++ = TRF_REAL_CELL(readings[1].share - readings[0].share);
    }
    cell = put_amounts(cell, readings);
    *cell++ = TRF_INTEGER_CELL(readings[0].count);
    *cell++ = TRF_INTEGER_CELL(readings[1].count);
    *cell = TRF_INTEGER_CELL(difference(readings[0].inclusive, readings[1].inclusive));
    trf_table_add_row(table, cells);
}

static double size_of_change(const trf_figure *figure)
{
    const trf_reading *readings = figure->readings;
    double size = figure->subject == TRF_OF_EFFICIENCY
                      ? readings[1].share - readings[0].share
                      : (double)readings[1].amount - (double)readings[0].amount;
    return isnan(size) ? -1 : fabs(size);
}

static int compare_changes(const void *left, const void *right)
{
    const trf_figure *a = left;
    const trf_figure *b = right;
    int order = TRF_COMPARE(size_of_change(b), size_of_change(a));
    order = order ? order : trf_compare_names(a->name, b->name);
    order = order ? order : trf_compare_names(a->detail, b->detail);
    order = order ? order : TRF_COMPARE(a->sender, b->sender);
    return order ? order : TRF_COMPARE(a->receiver, b->receiver);
}

static bool has_changed(const trf_reading *readings)
{
    return readings[0].amount != readings[1].amount || readings[0].count != readings[1].count ||
           readings[0].inclusive != readings[1].inclusive;
}

typedef struct {
    trf_subject subject;
    const char *name, *title;
    trf_column columns[10];
} change_table;

static const change_table tables[] = {
    {TRF_OF_TIME, "times", "Times, for the mean rank", {{"figure", TRF_COLUMN_TEXT}, TIME_COLUMNS}},
    {TRF_OF_FUNCTION,
     "functions",
     "Functions that changed: exclusive time of the mean rank",
     {{"function", TRF_COLUMN_TEXT},
      TIME_COLUMNS,
      {"calls_before", TRF_COLUMN_COUNT},
      {"calls_after", TRF_COLUMN_COUNT},
      {"inclusive_change_s", TRF_COLUMN_TIME}}},
    {TRF_OF_WAITING,
     "waiting",
     "Waiting that changed, for the mean rank",
     {{"pattern", TRF_COLUMN_TEXT}, {"function", TRF_COLUMN_TEXT}, TIME_COLUMNS}},
    {TRF_OF_EFFICIENCY,
     "efficiency",
     "Efficiency",
     {{"figure", TRF_COLUMN_TEXT},
      {"before", TRF_COLUMN_SHARE},
      {"after", TRF_COLUMN_SHARE},
      {"change", TRF_COLUMN_SHARE}}},
    {TRF_OF_VOLUME,
     "volume",
     "All messages",
     {{"figure", TRF_COLUMN_TEXT},
      {"before", TRF_COLUMN_COUNT},
      {"after", TRF_COLUMN_COUNT},
      {"change", TRF_COLUMN_COUNT},
      {"growth", TRF_COLUMN_SHARE}}},
    {TRF_OF_PAIR,
     "traffic",
     "Traffic that changed",
     {{"sender", TRF_COLUMN_ID},
      {"receiver", TRF_COLUMN_ID},
      {"bytes_before", TRF_COLUMN_BYTES},
      {"bytes_after", TRF_COLUMN_BYTES},
      {"change", TRF_COLUMN_BYTES},
      {"growth", TRF_COLUMN_SHARE},
      {"count_before", TRF_COLUMN_COUNT},
      {"count_after", TRF_COLUMN_COUNT}}},
};

static void add_table(const trf_runs *runs, trf_report *report, const change_table *shape)
{
    trf_table *table = trf_report_add_table(report, shape->name, shape->title, shape->columns);
    bool is_list = shape->subject >= TRF_OF_FUNCTION;
    TRF_VECTOR(trf_figure) rows = {0};
    for (size_t i = 0; i < runs->figures.count; i++) {
        const trf_figure *figure = &runs->figures.items[i];
        if (figure->subject == shape->subject && (!is_list || has_changed(figure->readings)))
            TRF_PUSH(&runs->trace->log, rows, *figure);
    }
    if (is_list || shape->subject == TRF_OF_EFFICIENCY)
        TRF_SORT(rows, compare_changes);
    for (size_t i = 0; i < rows.count; i++)
        add_row(table, &rows.items[i]);
    if (table && is_list && runs->options->top)
        trf_table_keep_first(table, runs->options->top);
    free(rows.items);
}

void trf_add_changes(const trf_runs *runs, trf_report *report)
{
    trf_table *heading = trf_report_add_table(report, "runs", NULL, NULL);
    for (size_t i = 0; i < 2; i++)
        trf_table_remark(
            heading, "%s %s, %jd rank%s", i ? "After: " : "Before:", runs->facts[i].name,
            (intmax_t)runs->facts[i].ranks, trf_plural((uint64_t)runs->facts[i].ranks));
    for (size_t i = 0; i < TRF_COUNT_OF(tables); i++)
        add_table(runs, report, &tables[i]);
}
