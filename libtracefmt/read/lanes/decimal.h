/* Decimal text as an exact integer. A double cannot hold nanoseconds since 1970. */
#ifndef TRF_READ_LANES_DECIMAL_H
#define TRF_READ_LANES_DECIMAL_H

#include "base/numbers.h"

/* The number times ten to the `scale`, rounded. It may have a sign, a fraction after `point` and an
 * exponent. False if it is no number, or if the result is beyond TRF_TIME_LIMIT. */
bool trf_parse_decimal(trf_span text, char point, int scale, int64_t *value);

/* "7.0" is 7: so a column of ids with empty cells comes back from a data frame. */
static inline trf_span trf_without_zero_fraction(trf_span number)
{
    if (number.length > 2 && !memcmp(number.start + number.length - 2, ".0", 2))
        number.length -= 2;
    return number;
}

#endif
