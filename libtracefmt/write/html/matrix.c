/* The bytes from each rank to each other, as a heat map. */
#include "write/html/pictures.h"

enum { SIDE = 400, LEFT = 72, MAX_CELLS = 100, TICKS = 10 };
enum { MAX_CELLS_WITH_TIPS = 16, MAX_CELLS_WITH_NUMBERS = 6, LEGEND_STEPS = 5 };
enum { LOGARITHMIC_RATIO = 50, LIGHTEST = 0xDEEBF7, DARKEST = 0x08306B, NO_MESSAGES = -1 };

typedef struct {
    trf_markup *page;
    int64_t first_rank, ranks, ranks_in_cell;
    int cells; /* on a side */
    int64_t bytes[MAX_CELLS * MAX_CELLS];
    uint32_t pixels[MAX_CELLS * MAX_CELLS];
    int64_t least, most; /* of those above 0 */
} heat_map;

static void choose_cells(heat_map *map, const trf_table *messages)
{
    int64_t last = 0;
    map->first_rank = INT64_MAX;
    for (size_t i = 0; i < 2 * trf_table_rows(messages); i++) {
        int64_t rank = trf_table_integer(messages, i / 2, i % 2 ? "receiver" : "sender");
        if (rank >= 0) {
            map->first_rank = TRF_MIN(map->first_rank, rank);
            last = TRF_MAX(last, rank);
        }
    }
    map->ranks = last - map->first_rank + 1;
    map->ranks_in_cell = 1;
    while (map->ranks > map->ranks_in_cell * MAX_CELLS)
        map->ranks_in_cell *= 2;
    map->cells = (int)((map->ranks + map->ranks_in_cell - 1) / map->ranks_in_cell);
}

static void add_up(heat_map *map, const trf_table *messages)
{
    for (int i = 0; i < map->cells * map->cells; i++)
        map->bytes[i] = NO_MESSAGES;
    for (size_t row = 0; row < trf_table_rows(messages); row++) {
        int64_t sender = trf_table_integer(messages, row, "sender");
        int64_t receiver = trf_table_integer(messages, row, "receiver");
        if (sender < 0 || receiver < 0)
            continue;
        int64_t *sum = &map->bytes[(sender - map->first_rank) / map->ranks_in_cell * map->cells +
                                   (receiver - map->first_rank) / map->ranks_in_cell];
        *sum = trf_add_clamped(TRF_MAX(*sum, 0), trf_table_integer(messages, row, "bytes"));
    }
    map->least = INT64_MAX;
    for (int i = 0; i < map->cells * map->cells; i++) {
        map->least = map->bytes[i] > 0 ? TRF_MIN(map->least, map->bytes[i]) : map->least;
        map->most = TRF_MAX(map->most, map->bytes[i]);
    }
}

static bool is_logarithmic(const heat_map *map)
{
    return map->most / LOGARITHMIC_RATIO >= map->least;
}

static double heat_of(const heat_map *map, int64_t bytes)
{
    if (bytes <= 0)
        return 0;
    if (!is_logarithmic(map))
        return (double)bytes / (double)map->most;
    return log((double)bytes / (double)map->least) / log((double)map->most / (double)map->least);
}

/* One hue from light to dark reads the same to everyone, and in print. */
static uint32_t colour_of(double heat)
{
    uint32_t colour = 0;
    heat = 0.1 + 0.9 * heat;
    for (unsigned shift = 0; shift < 24; shift += 8)
        colour |= (uint32_t)lround((1 - heat) * (LIGHTEST >> shift & 255) +
                                   heat * (DARKEST >> shift & 255))
                  << shift;
    return colour;
}

static int place_of(const heat_map *map, int half_cells)
{
    return half_cells * SIDE / (2 * map->cells);
}

static void annotate_cell(const heat_map *map, int row, int column)
{
    int64_t bytes = map->bytes[row * map->cells + column];
    trf_box box = {place_of(map, 2 * column), place_of(map, 2 * row), place_of(map, 2),
                   place_of(map, 2)};
    if (map->cells <= MAX_CELLS_WITH_NUMBERS)
        trf_label_at(map->page, heat_of(map, bytes) > 0.5 ? "light" : "dark", box.x + box.width / 2,
                     box.y + box.height / 2, "%s", trf_show_bytes(bytes).text);
    trf_begin_box(map->page, "rect", "cell", box);
    trf_element(map->page, "title", NULL, "rank %jd to rank %jd: %s",
                (intmax_t)map->first_rank + row, (intmax_t)map->first_rank + column,
                trf_show_bytes(bytes).text);
    trf_end_tag(map->page);
}

static void draw_axes(const heat_map *map)
{
    int step = (int)trf_round_step(map->cells, TICKS);
    trf_begin_box(map->page, "rect", "axis", (trf_box){0, 0, SIDE, SIDE});
    trf_end_tag(map->page);
    for (int cell = 0; cell < map->cells; cell += step) {
        intmax_t rank = map->first_rank + cell * map->ranks_in_cell;
        trf_label_at(map->page, "end", -8, place_of(map, 2 * cell + 1), "%jd", rank);
        trf_label_at(map->page, NULL, place_of(map, 2 * cell + 1), SIDE + 14, "%jd", rank);
    }
    trf_label_at(map->page, NULL, SIDE / 2, SIDE + 32, "receiver");
    trf_label_at(map->page, "upright", -SIDE / 2, 10 - LEFT, "sender");
}

static void write_caption(const heat_map *map)
{
    trf_begin_caption(map->page);
    for (int i = map->most ? 0 : LEGEND_STEPS - 1; i < LEGEND_STEPS; i++) {
        double heat = is_logarithmic(map) ? i / (LEGEND_STEPS - 1.0) : (i + 1.0) / LEGEND_STEPS;
        double bytes = is_logarithmic(map)
                           ? (double)map->least * pow((double)map->most / (double)map->least, heat)
                           : heat * (double)map->most;
        trf_legend_entry(map->page, colour_of(map->most ? heat : 0),
                         trf_show_bytes(llround(fmin(bytes, 9e18))).text);
    }
    trf_tag(map->page, "p", NULL);
    trf_words(map->page, "The scale is %s, and white means no message.",
              is_logarithmic(map) ? "logarithmic" : "linear");
    if (map->ranks_in_cell > 1)
        trf_words(map->page, " A cell adds up %jd senders and %jd receivers.",
                  (intmax_t)map->ranks_in_cell, (intmax_t)map->ranks_in_cell);
    trf_end_tag(map->page);
    trf_end_chart(map->page);
}

void trf_draw_matrix(trf_markup *page, const trf_table *messages)
{
    heat_map *map = trf_table_rows(messages) ? TRF_NEW(page->log, heat_map, 1) : NULL;
    if (!map)
        return;
    map->page = page;
    choose_cells(map, messages);
    add_up(map, messages);
    for (int i = 0; i < map->cells * map->cells; i++)
        map->pixels[i] =
            map->bytes[i] == NO_MESSAGES ? TRF_WHITE : colour_of(heat_of(map, map->bytes[i]));
    trf_begin_chart(page, "matrix", "Bytes sent", (trf_box){LEFT, 8, SIDE, SIDE});
    trf_bitmap(page, (trf_box){0, 0, SIDE, SIDE}, map->pixels, map->cells, map->cells);
    for (int i = 0; map->cells <= MAX_CELLS_WITH_TIPS && i < map->cells * map->cells; i++)
        if (map->bytes[i] != NO_MESSAGES)
            annotate_cell(map, i / map->cells, i % map->cells);
    draw_axes(map);
    write_caption(map);
    free(map);
}
