/* Decimal text as an exact integer. A double cannot hold nanoseconds since 1970. */
#ifndef TRF_READ_LANES_DECIMAL_H
#define TRF_READ_LANES_DECIMAL_H

#include "base/text.h"

/* The number times ten to the `scale`, rounded. It may have a sign, a fraction after `point` and an
 * exponent. False if it is no number, or if the result is beyond TRF_TIME_LIMIT. */
bool trf_parse_decimal(trf_span text, char point, int scale, int64_t *value);

#endif
