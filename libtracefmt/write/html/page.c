/* All the main reports on one page, which needs no other file and runs no script. */
#include "analysis/analysis.h"
#include "pipeline/pipeline.h"
#include "table/render.h"
#include "write/html/pictures.h"

enum { DEFAULT_ROWS = 25, MAX_NOTICES = 20, MAX_REPORTS = 32 };

static const char style[] =
    "body{font:15px/1.45 system-ui,sans-serif;color:#1b1f24;background:#fff;max-width:1192px;"
    "margin:24px auto;padding:0 20px;overflow-wrap:anywhere;print-color-adjust:exact}\n"
    "h1{font-size:24px;margin:0}h2{font-size:17px;margin:22px 0 8px}p{margin:4px 0}\n"
    "dl{display:flex;flex-wrap:wrap;gap:4px 18px;margin:10px 0}dd{margin:0;font-weight:600}\n"
    "dt,figcaption p,.remark,.note{color:#525a65;font-size:13px}\n"
    "#verdict,.damage{border-left:4px solid #0072b2;background:#f3f7fa;padding:8px 14px}\n"
    "#verdict p{white-space:pre-wrap}.damage{border-color:#c24e00;background:#fdf1e8}\n"
    ".tiles{display:flex;flex-wrap:wrap;column-gap:40px}figure{margin:0}\n"
    "svg{max-width:100%;display:block}image{image-rendering:pixelated}\n"
    "text{font-size:12px;fill:#444c56;text-anchor:middle;dominant-baseline:central}\n"
    ".end{text-anchor:end}.upright{transform:rotate(-90deg)}.light{fill:#fff}.dark{fill:#000}\n"
    "path,.axis{fill:none;stroke:#000}.axis{stroke:#8a929c}.cell{fill:transparent;stroke:#fff}\n"
    ".halo{stroke:#fff;stroke-width:5}.critical{stroke-width:3}.jumps{stroke-opacity:.4}\n"
    ".mean{stroke-dasharray:6 4}\n"
    ".key{display:inline-block;border-left:14px solid;line-height:14px;padding-left:5px;"
    "margin-right:16px;font-size:13px}\n"
    ".stroke{border:0;padding:0}.stroke::before{content:'';display:inline-block;width:18px;"
    "border-top:3px solid #000;margin:0 5px 3px 0}.dashed::before{border-top:2px dashed #000}\n"
    "section{overflow-x:auto}.tiles "
    ".remark{max-width:60ch}#efficiency{width:100%}table{border-collapse:collapse;font-size:14px;"
    "margin:6px 0}\n"
    "th,td{padding:3px 12px;text-align:left;vertical-align:top}td{min-width:4em}\n"
    "th{border-bottom:1px solid #8a929c;white-space:nowrap}tr:nth-child(even){background:#f5f6f8}\n"
    ".n{text-align:right;white-space:nowrap;min-width:0;font-variant-numeric:tabular-nums}\n";

/* In the order of the page. */
static const char *const standard_reports[] = {
    "summary",     "diagnosis",    "criticalsteps", "efficiency",      "deviceprofile",
    "deviceusage", "devicewaits",  "devicegaps",    "functionprofile", "waitstates",
    "rootcause",   "criticalpath", "loadbalance",   "messageprofile",  "collopprofile"};

/* Where not all rows fit, these tables would otherwise show just the lowest ranks. */
static const struct {
    const char *table, *column;
} largest_first[] = {{"messageprofile", "bytes"},  {"loadbalance", "compute_s"},
                     {"collopprofile", "total_s"}, {"deviceprofile", "total_s"},
                     {"deviceusage", "busy_s"},    {"devicewaits", "blocked_s"}};

static void write_cell(trf_markup *page, const char *tag, trf_column_type type, trf_span text)
{
    trf_element(page, tag, type == TRF_COLUMN_TEXT ? NULL : "n", "%.*s", (int)text.length,
                text.start);
}

static void write_heading(trf_markup *page, const char *tag, trf_column_type type, trf_span name)
{
    char words[64];
    size_t length = TRF_MIN(name.length, sizeof words);
    for (size_t i = 0; i < length; i++)
        words[i] = (char)(name.start[i] == '_' ? ' ' : name.start[i]);
    write_cell(page, tag, type, (trf_span){words, length});
}

static void write_grid(trf_markup *page, const trf_table *table)
{
    trf_quantity room;
    trf_tag(page, "table", NULL);
    for (size_t row = 0; row <= trf_table_rows(table); row++) {
        trf_tag(page, "tr", NULL);
        for (size_t i = 0; i < table->column_count; i++)
            if (row)
                write_cell(page, "td", table->columns[i].type,
                           trf_span_of(trf_show_cell_at(table, row - 1, i, &room)));
            else
                write_heading(page, "th", table->columns[i].type,
                              trf_show_heading(&table->columns[i]));
        trf_end_tag(page);
        trf_verbatim(page, "\n");
    }
    trf_end_tag(page);
}

static void write_fact(trf_markup *page, trf_column column, const char *value)
{
    trf_tag(page, "div", NULL);
    write_heading(page, "dt", TRF_COLUMN_TEXT, trf_show_heading(&column));
    trf_element(page, "dd", NULL, "%s", value);
    trf_end_tag(page);
}

static void write_efficiency(trf_markup *page, const trf_table *table)
{
    trf_quantity room;
    trf_tag(page, "dl", NULL);
    for (size_t row = 0; row < trf_table_rows(table); row++) {
        const trf_cell *cells = trf_table_row(table, row);
        if (!isnan(cells[1].real)) /* as the heading of a time, a name loses its _s */
            write_fact(page, (trf_column){cells[0].text, TRF_COLUMN_TIME},
                       trf_show_cell_at(table, row, 1, &room));
    }
    trf_end_tag(page);
}

static void write_list(trf_markup *page, const trf_table *table)
{
    trf_quantity room;
    trf_tag(page, "dl", NULL);
    for (size_t i = 0; i < table->column_count; i++) {
        trf_cell cell = trf_table_row(table, 0)[i];
        trf_column_type type = table->columns[i].type;
        if (!trf_cell_is_empty(cell, type) && (type >= TRF_COLUMN_REAL || cell.integer))
            write_fact(page, table->columns[i], trf_show_cell(cell, type, &room));
    }
    trf_end_tag(page);
}

static bool is_named(const trf_table *table, const char *name)
{
    return strcmp(table->name, name) == 0;
}

static void write_table(trf_markup *page, trf_table *table, size_t max_rows)
{
    for (size_t i = 0; i < TRF_COUNT_OF(largest_first) && trf_table_rows(table) > max_rows; i++)
        if (is_named(table, largest_first[i].table))
            trf_table_sort(table, trf_table_column(table, largest_first[i].column));
    if (!is_named(table, "efficiency"))
        trf_table_keep_first(table, max_rows);
    trf_tag(page, "section", NULL);
    trf_attribute(page, "id", "%s", table->name);
    if (table->title && table->column_count)
        trf_element(page, "h2", NULL, "%s", table->title);
    if (is_named(table, "efficiency"))
        write_efficiency(page, table);
    else if (trf_table_rows(table))
        (table->sideways ? write_list : write_grid)(page, table);
    for (size_t i = 0; i < table->remarks.count; i++)
        trf_element(page, "p", table->column_count ? "remark" : NULL, "%s",
                    table->remarks.items[i]);
    trf_end_tag(page);
    trf_verbatim(page, "\n");
}

static bool comes_first(const trf_table *table)
{
    return is_named(table, "summary") || is_named(table, "verdict") || is_named(table, "diagnosis");
}

/* Those before the pictures, or those after them. */
static void write_tables(trf_markup *page, const trf_report *report, size_t max_rows, bool first)
{
    for (size_t i = 0; i < report->tables.count; i++) {
        trf_table *table = report->tables.items[i];
        bool is_repeated = table->for_people_only && table->column_count;
        if (comes_first(table) == first && !is_repeated && !is_named(table, "criticalsteps") &&
            (trf_table_rows(table) || (first && table->remarks.count)))
            write_table(page, table, max_rows);
    }
}

static void write_notices(trf_markup *page, const trf_trace *trace, trf_severity severity)
{
    const trf_notice *notice;
    bool is_damage = severity == TRF_DAMAGE;
    size_t count = 0;
    for (size_t i = 0; (notice = trf_notice_at(trace, i)); i++)
        if (notice->severity == severity && count++ < MAX_NOTICES)
            trf_element(page, "p", is_damage ? "damage" : "note", "%s: %s",
                        is_damage ? "Damaged" : "Note", notice->text);
    if (count > MAX_NOTICES)
        trf_element(page, "p", "note", "And %zu more.", count - MAX_NOTICES);
}

static void write_name_of_trace(trf_markup *page, const char *tag, const trf_trace *trace)
{
    char name[256];
    const char *path = trace->paths.count ? trace->paths.items[0] : "-";
    trf_make_printable(name, sizeof name, path, strlen(path));
    trf_tag(page, tag, NULL);
    trf_words(page, "Report on %s", strcmp(name, "-") == 0 ? "a piped trace" : name);
    if (trace->paths.count > 1)
        trf_words(page, " and %zu more", trace->paths.count - 1);
    trf_end_tag(page);
}

static void write_head(trf_markup *page, const trf_trace *trace)
{
    trf_tag(page, "head", NULL);
    trf_verbatim(page, "<meta charset=\"utf-8\"/>\n"
                       "<meta name=\"viewport\" content=\"width=device-width\"/>\n"
                       "<meta name=\"generator\" content=\"tracefmt " TRF_VERSION "\"/>\n"
                       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                       "img-src data:; style-src 'unsafe-inline'\"/>\n");
    write_name_of_trace(page, "title", trace);
    trf_tag(page, "style", NULL);
    trf_verbatim(page, style);
    trf_end_tag(page);
    trf_end_tag(page);
}

static void write_page(trf_markup *page, const trf_report *report, const trf_overview *view,
                       size_t max_rows)
{
    trf_verbatim(page, "<!DOCTYPE html>\n");
    trf_tag(page, "html", NULL);
    trf_attribute(page, "lang", "en");
    write_head(page, report->trace);
    trf_tag(page, "body", NULL);
    write_name_of_trace(page, "h1", report->trace);
    write_notices(page, report->trace, TRF_DAMAGE);
    write_tables(page, report, max_rows, true);
    write_notices(page, report->trace, TRF_NOTE);
    if (!report->trace->untimed)
        trf_draw_timeline(page, view, trf_report_table(report, "criticalsteps"));
    trf_tag(page, "div", "tiles");
    trf_draw_matrix(page, trf_report_table(report, "messageprofile"));
    trf_draw_balance(page, trf_report_table(report, "loadbalance"));
    trf_end_tag(page);
    trf_tag(page, "div", "tiles");
    write_tables(page, report, max_rows, false);
    trf_end_tag(page);
    trf_end_tag(page);
    trf_end_tag(page);
    trf_verbatim(page, "\n");
}

trf_status trf_write_html(trf_trace *trace, const char *path, const char *const *more_reports,
                          size_t max_rows)
{
    const char *names[TRF_COUNT_OF(standard_reports) + MAX_REPORTS + 1] = {0};
    memcpy(names, standard_reports, sizeof standard_reports);
    for (size_t i = 0; more_reports && i < MAX_REPORTS && more_reports[i]; i++)
        names[TRF_COUNT_OF(standard_reports) + i] = more_reports[i];
    trf_overview view = {0};
    const trf_observer observer = {.kinds = TRF_CALLS | TRF_COMMANDS,
                                   .durations_suffice = true,
                                   .start = trf_overview_start,
                                   .feed = trf_overview_feed,
                                   .restart = trf_overview_restart,
                                   .context = &view};
    trf_report *report = trf_report_gather(trace, names, &observer);
    trf_output *output = report ? trf_create_output(trace, path, TRF_OUTPUT_TEXT) : NULL;
    trf_markup page;
    if (output && trf_markup_open(&page, output)) {
        write_page(&page, report, &view, max_rows ? max_rows : DEFAULT_ROWS);
        trf_markup_close(&page);
    }
    trf_report_free(report);
    trf_overview_free(&view);
    return trf_finish(trace, output);
}
