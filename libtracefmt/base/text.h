/* Strings from traces, and numbers for people. */
#ifndef TRF_BASE_TEXT_H
#define TRF_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Borrowed bytes, not terminated. */
typedef struct {
    const char *start;
    size_t length;
} trf_span;

static inline trf_span trf_span_of(const char *text)
{
    return (trf_span){text, strlen(text)};
}

/* Inline, so that a literal costs no call. */
static inline bool trf_span_is(trf_span text, const char *word)
{
    return text.length == strlen(word) && memcmp(text.start, word, text.length) == 0;
}

static inline bool trf_span_starts_with(trf_span text, const char *prefix)
{
    return text.length >= strlen(prefix) && memcmp(text.start, prefix, strlen(prefix)) == 0;
}

trf_span trf_trim(trf_span text);
/* Takes the next blank-separated word off the front of `text`. */
trf_span trf_next_word(trf_span *text);
bool trf_span_is_any_case(trf_span text, const char *word);
bool trf_span_holds(trf_span text, const char *part);
/* The whole span must be a decimal integer. */
bool trf_parse_integer(trf_span text, int64_t *value);
/* The whole text must be a number, with a point in any locale. */
bool trf_parse_real(const char *text, double *value);

bool trf_starts_with(const char *text, const char *prefix);
bool trf_ends_with(const char *text, const char *suffix);
/* Orders "node2" before "node10", and NULL last. */
int trf_compare_names(const char *a, const char *b);

bool trf_is_printable_ascii(trf_span text);
/* Copies bytes as terminated UTF-8, with control characters and invalid bytes spelt \xNN, so that
 * the result is plain text anywhere. Cuts it to fit, and returns its length. */
size_t trf_make_printable(char *out, size_t capacity, const char *bytes, size_t length);

/* Each writes at most TRF_NUMBER_ROOM bytes, unterminated, and returns their end. */
enum { TRF_NUMBER_ROOM = 32 };
char *trf_put_unsigned(char *out, uint64_t value);
char *trf_put_integer(char *out, int64_t value);
char *trf_put_seconds(char *out, int64_t nanoseconds);           /* nine decimals */
char *trf_put_real(char *out, const char *format, double value); /* a point in any locale */

/* A number with its unit, by value, so that it can stand among the arguments of printf. */
typedef struct {
    char text[TRF_NUMBER_ROOM];
} trf_quantity;

trf_quantity trf_show_time(int64_t nanoseconds);
trf_quantity trf_show_bytes(int64_t bytes);

/* Adds to a list with commas, as far as it has room. */
void trf_append_word(char *list, size_t capacity, const char *word);

#endif
