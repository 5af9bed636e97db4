/* Keeps a name text in CSV and JSON. Names are printable UTF-8 already; see trf_intern. */
#ifndef TRF_TABLE_QUOTE_H
#define TRF_TABLE_QUOTE_H

#include <string.h>

static inline size_t trf_quoted_room(const char *text)
{
    return 2 * strlen(text) + 3;
}

/* Each needs trf_quoted_room bytes, writes no terminator and returns the end. */

/* RFC 4180. A text that a spreadsheet would run as a formula gets an apostrophe in front. */
char *trf_put_csv(char *out, const char *text);
char *trf_put_json(char *out, const char *text);

#endif
