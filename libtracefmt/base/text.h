/* Strings from traces. */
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
bool trf_starts_with(const char *text, const char *prefix);
bool trf_ends_with(const char *text, const char *suffix);
/* Orders "node2" before "node10", and NULL last. */
int trf_compare_names(const char *a, const char *b);

bool trf_is_printable_ascii(trf_span text);
/* Copies bytes as terminated UTF-8, with control characters and invalid bytes spelt \xNN, so that
 * the result is plain text anywhere. Cuts it to fit, and returns its length. */
size_t trf_make_printable(char *out, size_t capacity, const char *bytes, size_t length);

/* Adds to a list with commas, as far as it has room. */
void trf_append_word(char *list, size_t capacity, const char *word);

#endif
