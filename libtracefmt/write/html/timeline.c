/* The overview as a picture, with the critical path on it. */
#include "write/html/pictures.h"

enum { WIDTH = 1000, MAX_HEIGHT = 520, MAX_ROW_HEIGHT = 36, LABEL_HEIGHT = 16, LEFT = 156 };
enum { MIN_SEPARATED_HEIGHT = 8, TIME_TICKS = 8 };
enum { MAX_JUMPS = 60 }; /* of the critical path; more lines would hide the rows */
enum { SHADES = 32 };    /* of a blend; few, so that the picture packs well */

static const struct {
    uint32_t colour;
    const char *meaning;
} legend[TRF_IDLE] = {[TRF_COMPUTING] = {TRF_PALE_BLUE, "computation"},
                      [TRF_IN_DEVICE_API] = {TRF_PURPLE, "device API and control"},
                      [TRF_IN_KERNEL] = {TRF_BLUE, "kernels"},
                      [TRF_COPYING] = {TRF_YELLOW, "copies"},
                      [TRF_IN_COLLECTIVE] = {TRF_ORANGE, "MPI collectives"},
                      [TRF_IN_OTHER_MPI] = {TRF_VERMILION, "other MPI"},
                      [TRF_IN_TRACER] = {TRF_GREY, "tracer"}};

typedef struct {
    trf_markup *page;
    const trf_overview *view;
    const trf_overview_row *shown[TRF_OVERVIEW_ROWS]; /* those that were ever busy */
    int top_of[TRF_OVERVIEW_ROWS];                    /* by row of the overview */
    int rows, row_height, columns;
    int64_t span;
    unsigned used; /* a bit for each occupation */
} picture;

/* A row stacks the shares of its occupations from the bottom up, and a pixel blends those that it
 * covers. So a tall row is a bar chart, and a thin one a heat map. */
static uint32_t blend(const double *shares, double low, double high)
{
    double channels[3] = {255, 255, 255};
    double below = 0;
    for (size_t i = 0; i < TRF_IDLE; below += shares[i++]) {
        double part = (fmin(below + shares[i], high) - fmax(below, low)) / (high - low);
        for (size_t channel = 0; part > 0 && channel < 3; channel++)
            channels[channel] -=
                round(part * SHADES) / SHADES * (255 - (legend[i].colour >> 8 * channel & 255));
    }
    uint32_t colour = 0;
    for (size_t channel = 0; channel < 3; channel++)
        colour |= (uint32_t)lround(fmax(channels[channel], 0)) << 8 * channel;
    return colour;
}

static void paint_cell(picture *out, uint32_t *pixels, int row, int column)
{
    const trf_overview_row *source = out->shown[row];
    int64_t start = (int64_t)column << out->view->shift;
    int64_t width = TRF_MIN(INT64_C(1) << out->view->shift, out->span - start);
    int gap = out->row_height >= MIN_SEPARATED_HEIGHT ? out->row_height / MIN_SEPARATED_HEIGHT : 0;
    int height = out->row_height - gap;
    double shares[TRF_IDLE];
    for (size_t i = 0; i < TRF_IDLE; i++) {
        shares[i] = (double)source->cells[column].time[i] / (double)width / source->busy_locations;
        out->used |= (unsigned)(shares[i] > 0) << i;
    }
    for (int y = 0; y < out->row_height; y++) {
        uint32_t *pixel = &pixels[(row * out->row_height + y) * out->columns + column];
        if (y >= height)
            *pixel = TRF_WHITE;
        else if (gap)
            *pixel = blend(shares, (height - y - 1.0) / height, (height - y + 0.0) / height);
        else
            *pixel = y ? pixel[-out->columns] : blend(shares, 0, 1);
    }
}

static void paint(picture *out)
{
    int height = out->rows * out->row_height;
    uint32_t *pixels = TRF_NEW(out->page->log, uint32_t, (size_t)height * (size_t)out->columns);
    if (!pixels)
        return;
    for (int row = 0; row < out->rows; row++)
        for (int column = 0; column < out->columns; column++)
            paint_cell(out, pixels, row, column);
    trf_bitmap(out->page, (trf_box){0, 0, WIDTH, height}, pixels, out->columns, height);
    free(pixels);
}

static void label_row(const picture *out, int row)
{
    const trf_definitions *defs = &out->view->trace->defs;
    const trf_location *first = out->shown[row]->first;
    const trf_location *last = out->shown[row]->last;
    bool is_main = first == &defs->locations.items[trf_main_location(defs, first->rank)];
    trf_begin_label(out->page, "end", -8, row * out->row_height + out->row_height / 2);
    trf_words(out->page, "%s", trf_show_ranks(first->rank, last->rank).text);
    if (first == last && (!is_main || first->kind == TRF_DEVICE))
        trf_words(out->page, ", %s %u", trf_location_kind_name(first->kind), first->thread);
    else if (first->kind == TRF_DEVICE)
        trf_words(out->page, ", GPU");
    if (first == last && first->name)
        trf_element(out->page, "title", NULL, "%s", first->name);
    trf_end_tag(out->page);
}

/* Labels have four digits, too few for the ticks of a short window late in a run. */
static bool has_own_origin(const picture *out)
{
    return (out->view->end - out->view->trace->start) / trf_round_step(out->span, TIME_TICKS) >=
           1000;
}

static void draw_axes(const picture *out)
{
    int height = out->rows * out->row_height;
    int every = 1;
    while (every * out->row_height < LABEL_HEIGHT * (every > 1 ? 2 : 1))
        every *= 2;
    for (int row = 0; row < out->rows; row += every)
        label_row(out, row);
    int64_t offset = has_own_origin(out) ? 0 : out->view->start - out->view->trace->start;
    int64_t step = trf_round_step(out->span, TIME_TICKS);
    trf_line(out->page, "axis", 0, height, WIDTH, height);
    for (int64_t tick = 0; tick <= out->span / step; tick++) {
        int64_t time = tick * step + (step - offset % step) % step;
        int x = trf_pixel_of(time, out->span, WIDTH);
        if (time > out->span)
            break;
        trf_line(out->page, "axis", x, height, x, height + 5);
        trf_label_at(out->page, NULL, x, height + 16, "%s%s", has_own_origin(out) ? "+" : "",
                     trf_show_time(trf_add_clamped(offset, time)).text);
    }
}

/* Where the path is at that time, or -1. Times must not decrease from one call to the next. */
static int height_of_path(const picture *out, const trf_table *steps, size_t *step, int64_t time)
{
    while (*step < trf_table_rows(steps) && trf_table_integer(steps, *step, "end_s") <= time)
        ++*step;
    if (*step == trf_table_rows(steps) || trf_table_integer(steps, *step, "start_s") > time)
        return -1;
    uint32_t location =
        trf_find_location(&out->view->trace->defs, (int32_t)trf_table_integer(steps, *step, "rank"),
                          (uint32_t)trf_table_integer(steps, *step, "thread"));
    return location == TRF_NONE
               ? -1
               : out->top_of[out->view->places[location].row] + out->row_height * 4 / 9;
}

/* Returns how often it changes rows. */
static int draw_path(const picture *out, const trf_table *steps, const char *class, bool jumps)
{
    int64_t offset = out->view->start - out->view->trace->start;
    size_t step = 0;
    int before = -1;
    int changes = 0;
    trf_tag(out->page, "path", class);
    trf_begin_attribute(out->page, "d");
    for (int x = 0; x <= WIDTH; x++) {
        int64_t time = trf_add_clamped(
            offset, (int64_t)(fmin(x + 0.5, WIDTH - 0.5) / WIDTH * (double)out->span));
        int y = x < WIDTH ? height_of_path(out, steps, &step, time) : -1;
        if (y != before && before >= 0)
            trf_words(out->page, "H%d", x);
        if (y != before && y >= 0)
            trf_words(out->page, "%c%d %d", jumps && before >= 0 ? 'L' : 'M', x, y);
        changes += y != before;
        before = y;
    }
    trf_end_attribute(out->page);
    trf_end_tag(out->page);
    return changes;
}

static void write_caption(const picture *out, bool has_path)
{
    trf_begin_caption(out->page);
    for (size_t i = 0; i < TRF_IDLE; i++)
        if (out->used >> i & 1)
            trf_legend_entry(out->page, legend[i].colour, legend[i].meaning);
    if (has_path)
        trf_element(out->page, "span", "key stroke", "critical path");
    trf_element(out->page, "p", NULL,
                "A row shows the share of each activity in every %s, %s. White is idle.%s%s",
                trf_show_time(INT64_C(1) << out->view->shift).text,
                out->row_height >= MIN_SEPARATED_HEIGHT ? "stacked" : "as a blend of their colours",
                has_path ? " The critical path is sampled once a pixel." : "",
                out->view->skips_init ? " The picture starts when the first rank leaves MPI_Init."
                                      : "");
    if (has_own_origin(out)) {
        trf_quantity origin;
        *trf_put_seconds(origin.text, out->view->start - out->view->trace->start) = '\0';
        trf_element(out->page, "p", NULL, "Its times count from %s s.", origin.text);
    }
    trf_end_chart(out->page);
}

void trf_draw_timeline(trf_markup *page, const trf_overview *view, const trf_table *steps)
{
    picture out = {.page = page, .view = view, .span = view->end - view->start};
    for (size_t row = 0; row < view->row_count; row++) {
        out.top_of[row] = out.rows;
        if (view->rows[row].cells)
            out.shown[out.rows++] = &view->rows[row];
    }
    if (!out.rows || out.span <= 0)
        return;
    out.row_height = TRF_MIN(MAX_HEIGHT / out.rows, (int)MAX_ROW_HEIGHT);
    out.columns = (int)((out.span - 1) >> view->shift) + 1;
    for (size_t row = 0; row < view->row_count; row++)
        out.top_of[row] *= out.row_height;
    trf_begin_chart(page, "timeline", "Timeline",
                    (trf_box){LEFT, 8, WIDTH, out.rows * out.row_height - 16});
    paint(&out);
    draw_axes(&out);
    if (trf_table_rows(steps)) {
        if (draw_path(&out, steps, "halo", false) <= MAX_JUMPS)
            draw_path(&out, steps, "jumps", true);
        draw_path(&out, steps, "critical", false);
    }
    write_caption(&out, trf_table_rows(steps) > 0);
}
