#include "write/html/chart.h"

#include <math.h>
#include <stdio.h>
#include <zlib.h>

#include "base/bytes.h"

enum { RIGHT_MARGIN = 36, BOTTOM_MARGIN = 44 };

void trf_begin_chart(trf_markup *page, const char *id, const char *title, trf_box plot)
{
    int width = plot.x + plot.width + RIGHT_MARGIN;
    trf_tag(page, "figure", NULL);
    trf_attribute(page, "id", "%s", id);
    trf_attribute(page, "style", "max-width:%dpx", width);
    trf_element(page, "h2", NULL, "%s", title);
    trf_tag(page, "svg", NULL);
    trf_attribute(page, "role", "img");
    trf_attribute(page, "aria-label", "%s", title);
    trf_attribute(page, "width", "%d", width);
    trf_attribute(page, "viewBox", "%d %d %d %d", -plot.x, -plot.y, width,
                  plot.y + plot.height + BOTTOM_MARGIN);
}

void trf_begin_caption(trf_markup *page)
{
    trf_end_tag(page);
    trf_tag(page, "figcaption", NULL);
}

void trf_end_chart(trf_markup *page)
{
    trf_end_tag(page);
    trf_end_tag(page);
    trf_verbatim(page, "\n");
}

void trf_legend_entry(trf_markup *page, uint32_t colour, const char *meaning)
{
    trf_tag(page, "span", "key");
    trf_attribute(page, "style", "border-color:#%06x", colour);
    trf_words(page, "%s", meaning);
    trf_end_tag(page);
}

void trf_begin_box(trf_markup *page, const char *name, const char *class, trf_box box)
{
    trf_tag(page, name, class);
    trf_attribute(page, "x", "%d", box.x);
    trf_attribute(page, "y", "%d", box.y);
    trf_attribute(page, "width", "%d", box.width);
    trf_attribute(page, "height", "%d", box.height);
}

void trf_line(trf_markup *page, const char *class, int x1, int y1, int x2, int y2)
{
    trf_tag(page, "path", class);
    trf_attribute(page, "d", "M%d %dL%d %d", x1, y1, x2, y2);
    trf_end_tag(page);
}

void trf_begin_label(trf_markup *page, const char *class, int x, int y)
{
    trf_tag(page, "text", class);
    trf_attribute(page, "x", "%d", x);
    trf_attribute(page, "y", "%d", y);
}

/* The chunk's data is in place already, after room for its length and type. */
static uint8_t *close_chunk(uint8_t *chunk, const char *type, size_t size)
{
    memcpy(trf_store_be32(chunk, (uint32_t)size), type, 4);
    return trf_store_be32(chunk + 8 + size, (uint32_t)crc32_z(0, chunk + 4, 4 + size));
}

/* Returns the end of the PNG, or NULL. */
static uint8_t *put_png(uint8_t *at, const uint8_t *scanlines, size_t size, int columns, int rows)
{
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};
    static const uint8_t plain_rgb[] = {8, 2, 0, 0, 0};
    at = mempcpy(at, signature, sizeof signature);
    memcpy(trf_store_be32(trf_store_be32(at + 8, (uint32_t)columns), (uint32_t)rows), plain_rgb,
           sizeof plain_rgb);
    at = close_chunk(at, "IHDR", 8 + sizeof plain_rgb);
    uLongf packed = compressBound(size);
    if (compress(at + 8, &packed, scanlines, size) != Z_OK)
        return NULL;
    return close_chunk(close_chunk(at, "IDAT", packed), "IEND", 0);
}

void trf_bitmap(trf_markup *page, trf_box box, const uint32_t *pixels, int columns, int rows)
{
    enum { PNG_FRAMING = 64 };
    size_t size = (size_t)rows * (1 + 3 * (size_t)columns);
    uint8_t *scanlines = TRF_NEW(page->log, uint8_t, size + compressBound(size) + PNG_FRAMING);
    if (!scanlines)
        return;
    uint8_t *at = scanlines;
    for (int i = 0; i < rows * columns; i++) {
        at += i % columns == 0; /* a row starts with its filter: none */
        at = trf_store_be16(at, (uint16_t)(pixels[i] >> 8));
        *at++ = (uint8_t)pixels[i];
    }
    const uint8_t *end = put_png(at, scanlines, size, columns, rows);
    if (end) {
        trf_begin_box(page, "image", NULL, box);
        trf_attribute(page, "preserveAspectRatio", "none");
        trf_begin_attribute(page, "href");
        trf_words(page, "data:image/png;base64,");
        trf_base64(page, at, (size_t)(end - at));
        trf_end_attribute(page);
        trf_end_tag(page);
    } else {
        trf_fail(page->log, "out of memory");
    }
    free(scanlines);
}

int64_t trf_round_step(int64_t span, int parts)
{
    int64_t least = span / parts + (span % parts != 0);
    int64_t decade = 1;
    while (decade <= (least - 1) / 10)
        decade *= 10;
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

int trf_pixel_of(int64_t value, int64_t span, int pixels)
{
    double place = span > 0 ? (double)value / (double)span : 0;
    return (int)lround(fmin(fmax(place, 0), 1) * pixels);
}

trf_ranks_text trf_show_ranks(int64_t first, int64_t last)
{
    trf_ranks_text shown;
    if (first == last)
        snprintf(shown.text, sizeof shown.text, "rank %d", (int)first);
    else
        snprintf(shown.text, sizeof shown.text, "ranks %d–%d", (int)first, (int)last);
    return shown;
}
