/* Numbers as text, the same in any locale. */
#ifndef TRF_BASE_NUMBERS_H
#define TRF_BASE_NUMBERS_H

#include "base/text.h"

/* The whole span must be a decimal integer. */
bool trf_parse_integer(trf_span text, int64_t *value);
/* The whole text must be a number, with a point in any locale. */
bool trf_parse_real(const char *text, double *value);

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

#endif
