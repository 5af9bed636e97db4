/* The computation and MPI time of each rank, as bars. */
#include "write/html/pictures.h"

enum { WIDTH = 512, HEIGHT = 400, LEFT = 80, MAX_BARS = 128, RANK_TICKS = 8, TIME_TICKS = 6 };
enum { MAX_BAR_WIDTH = 96 };

typedef struct {
    int64_t first_rank, last_rank;
    int64_t compute, mpi; /* means */
    int64_t most_compute;
} bar;

typedef struct {
    trf_markup *page;
    bar bars[MAX_BARS];
    int count;
    size_t ranks_in_bar;
    int64_t mean_compute, tallest;
} bar_chart;

/* The rows are in the order of the ranks. */
static void add_up(bar_chart *chart, const trf_table *load)
{
    size_t ranks = trf_table_rows(load);
    int64_t all_compute = 0;
    chart->ranks_in_bar = (ranks + MAX_BARS - 1) / MAX_BARS;
    for (size_t first = 0; first < ranks; first += chart->ranks_in_bar) {
        bar *sum = &chart->bars[chart->count++];
        size_t members = TRF_MAX(TRF_MIN(chart->ranks_in_bar, ranks - first), 1);
        sum->first_rank = trf_table_integer(load, first, "rank");
        sum->last_rank = trf_table_integer(load, first + members - 1, "rank");
        for (size_t row = first; row < first + members; row++) {
            int64_t compute = TRF_MAX(trf_table_integer(load, row, "compute_s"), 0);
            sum->compute = trf_add_clamped(sum->compute, compute);
            sum->mpi = trf_add_clamped(sum->mpi, TRF_MAX(trf_table_integer(load, row, "mpi_s"), 0));
            sum->most_compute = TRF_MAX(sum->most_compute, compute);
        }
        all_compute = trf_add_clamped(all_compute, sum->compute);
        sum->compute /= (int64_t)members;
        sum->mpi /= (int64_t)members;
        chart->tallest = TRF_MAX(TRF_MAX(chart->tallest, sum->most_compute),
                                 trf_add_clamped(sum->compute, sum->mpi));
    }
    chart->mean_compute = all_compute / (int64_t)TRF_MAX(ranks, 1);
}

static int y_of(const bar_chart *chart, int64_t time)
{
    return HEIGHT - trf_pixel_of(time, chart->tallest, HEIGHT);
}

static void fill(trf_markup *page, trf_box box, uint32_t colour)
{
    trf_begin_box(page, "rect", NULL, box);
    trf_attribute(page, "fill", "#%06x", colour);
    trf_end_tag(page);
}

static void draw_bar(const bar_chart *chart, int index)
{
    const bar *one = &chart->bars[index];
    int left = index * WIDTH / chart->count;
    int room = (index + 1) * WIDTH / chart->count - left;
    int width = TRF_MIN(room - room / 5, (int)MAX_BAR_WIDTH);
    int x = left + (room - width) / 2;
    int middle = y_of(chart, one->compute);
    int top = y_of(chart, trf_add_clamped(one->compute, one->mpi));
    trf_tag(chart->page, "g", "bar");
    trf_element(chart->page, "title", NULL, "%s: %s of computation, %s of MPI",
                trf_show_ranks(one->first_rank, one->last_rank).text,
                trf_show_time(one->compute).text, trf_show_time(one->mpi).text);
    fill(chart->page, (trf_box){x, middle, width, HEIGHT - middle}, TRF_PALE_BLUE);
    fill(chart->page, (trf_box){x, top, width, middle - top}, TRF_VERMILION);
    if (chart->ranks_in_bar > 1)
        trf_line(chart->page, "critical", x, y_of(chart, one->most_compute), x + width,
                 y_of(chart, one->most_compute));
    trf_end_tag(chart->page);
    if (index % trf_round_step(chart->count, RANK_TICKS) == 0)
        trf_label_at(chart->page, NULL, x + width / 2, HEIGHT + 14, "%jd",
                     (intmax_t)one->first_rank);
}

static void draw_axes(const bar_chart *chart)
{
    int64_t step = trf_round_step(chart->tallest, TIME_TICKS);
    for (int64_t tick = 0; tick <= chart->tallest / step; tick++) {
        int y = y_of(chart, tick * step);
        trf_line(chart->page, "axis", -5, y, tick ? 0 : WIDTH, y);
        trf_label_at(chart->page, "end", -8, y, "%s", trf_show_time(tick * step).text);
    }
    trf_line(chart->page, "axis", 0, 0, 0, HEIGHT);
    trf_label_at(chart->page, NULL, WIDTH / 2, HEIGHT + 32, "rank");
    trf_line(chart->page, "mean", 0, y_of(chart, chart->mean_compute), WIDTH,
             y_of(chart, chart->mean_compute));
}

void trf_draw_balance(trf_markup *page, const trf_table *load)
{
    bar_chart chart = {.page = page};
    if (trf_table_rows(load) < 2)
        return;
    add_up(&chart, load);
    trf_begin_chart(page, "balance", "Load balance", (trf_box){LEFT, 8, WIDTH, HEIGHT});
    for (int i = 0; i < chart.count; i++)
        draw_bar(&chart, i);
    draw_axes(&chart);
    trf_begin_caption(page);
    trf_legend_entry(page, TRF_PALE_BLUE, "computation");
    trf_legend_entry(page, TRF_VERMILION, "MPI");
    trf_element(page, "span", "key stroke dashed", "mean computation");
    if (chart.ranks_in_bar > 1) {
        trf_element(page, "span", "key stroke", "most computation in the bar");
        trf_element(page, "p", NULL, "A bar is the mean of %zu ranks.", chart.ranks_in_bar);
    }
    trf_end_chart(page);
}
