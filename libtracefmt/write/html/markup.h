/* HTML and SVG through libxml2, which keeps every name text. */
#ifndef TRF_WRITE_HTML_MARKUP_H
#define TRF_WRITE_HTML_MARKUP_H

#include <libxml/xmlwriter.h>

#include "io/output.h"

/* Failures are kept on the log, and writing goes on harmlessly after one. */
typedef struct {
    trf_log *log;
    xmlTextWriterPtr writer;
} trf_markup;

bool trf_markup_open(trf_markup *page, trf_output *output);
void trf_markup_close(trf_markup *page);

/* `class` may be NULL. Formats must hold no reals, which would follow the locale. */
void trf_tag(trf_markup *page, const char *name, const char *class);
void trf_attribute(trf_markup *page, const char *name, const char *format, ...) TRF_PRINTF(3);
void trf_words(trf_markup *page, const char *format, ...) TRF_PRINTF(2);
void trf_end_tag(trf_markup *page);
/* Only for the page's own constants. */
void trf_verbatim(trf_markup *page, const char *markup);

#define trf_element(page, name, class, ...) \
    (trf_tag(page, name, class), trf_words(page, __VA_ARGS__), trf_end_tag(page))

/* For a value that is written in parts, by trf_words and trf_base64. */
void trf_begin_attribute(trf_markup *page, const char *name);
void trf_base64(trf_markup *page, const uint8_t *bytes, size_t size);
void trf_end_attribute(trf_markup *page);

#endif
