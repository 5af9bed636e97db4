/* What the page's pictures are made of. Places are pixels from the top left corner of the plot. */
#ifndef TRF_WRITE_HTML_CHART_H
#define TRF_WRITE_HTML_CHART_H

#include "write/html/markup.h"

/* From Okabe and Ito's palette for colour-blind readers. Neighbours also differ in lightness. */
enum {
    TRF_PALE_BLUE = 0xA6D4F2,
    TRF_BLUE = 0x0072B2,
    TRF_VERMILION = 0xC24E00,
    TRF_ORANGE = 0xF0AE24,
    TRF_PURPLE = 0xCC79A7,
    TRF_YELLOW = 0xF0E442,
    TRF_GREY = 0x555555,
    TRF_WHITE = 0xFFFFFF
};

typedef struct {
    int x, y, width, height;
} trf_box;

/* Opens a figure and its SVG. The place of `plot` gives its left and top margins. */
void trf_begin_chart(trf_markup *page, const char *id, const char *title, trf_box plot);
/* Closes the SVG and opens the caption. */
void trf_begin_caption(trf_markup *page);
void trf_end_chart(trf_markup *page);
void trf_legend_entry(trf_markup *page, uint32_t colour, const char *meaning);

/* Opens an element that has a box. */
void trf_begin_box(trf_markup *page, const char *name, const char *class, trf_box box);
void trf_line(trf_markup *page, const char *class, int x1, int y1, int x2, int y2);
/* Opens a text. It is centred unless its class is "end". */
void trf_begin_label(trf_markup *page, const char *class, int x, int y);
#define trf_label_at(page, class, x, y, ...) \
    (trf_begin_label(page, class, x, y), trf_words(page, __VA_ARGS__), trf_end_tag(page))

/* Stretches pixels of 0xRRGGBB, row by row, over the box. */
void trf_bitmap(trf_markup *page, trf_box box, const uint32_t *pixels, int columns, int rows);

/* The least of 1, 2, 5, 10, 20, ... that cuts `span` into at most `parts`. */
int64_t trf_round_step(int64_t span, int parts);
/* Where `value` lies, when `span` has that many pixels. */
int trf_pixel_of(int64_t value, int64_t span, int pixels);

typedef struct {
    char text[32];
} trf_ranks_text;

/* "rank 3" or "ranks 16–31". */
trf_ranks_text trf_show_ranks(int64_t first, int64_t last);

#endif
