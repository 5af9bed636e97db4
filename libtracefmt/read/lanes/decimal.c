#include "read/lanes/decimal.h"

#include "model/vocabulary.h"

enum { MAX_EXPONENT = 400, SAFE_DIGITS = 18 };

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

static bool parse_exponent(const char *at, const char *end, int64_t *exponent)
{
    if (at == end)
        return true;
    if (*at != 'e' && *at != 'E')
        return false;
    at += 1 + (at + 1 < end && at[1] == '+');
    return trf_parse_integer((trf_span){at, (size_t)(end - at)}, exponent) &&
           *exponent >= -MAX_EXPONENT && *exponent <= MAX_EXPONENT;
}

/* Nearly all numbers are short, and have no sign, exponent or digit to round away. */
static bool parse_plain(trf_span text, char point, int scale, int64_t *value)
{
    if (scale < 0 || text.length + (size_t)scale > SAFE_DIGITS)
        return false;
    const char *end = text.start + text.length;
    const char *decimals = end;
    int64_t sum = 0;
    for (const char *at = text.start; at < end; at++) {
        if (*at >= '0' && *at <= '9')
            sum = 10 * sum + (*at - '0');
        else if (*at == point && decimals == end && at + 1 < end)
            decimals = at + 1;
        else
            return false;
    }
    for (ptrdiff_t given = end - decimals; given < scale; given++)
        sum *= 10;
    *value = sum;
    return end - decimals <= scale;
}

bool trf_parse_decimal(trf_span text, char point, int scale, int64_t *value)
{
    if (!text.length)
        return false;
    if (parse_plain(text, point, scale, value))
        return true;
    const char *end = text.start + text.length;
    bool negative = text.start[0] == '-';
    const char *at = text.start + negative;
    const char *whole_end = skip_digits(at, end);
    bool has_point = whole_end < end && *whole_end == point;
    const char *digits_end = has_point ? skip_digits(whole_end + 1, end) : whole_end;
    int64_t exponent = 0;
    if (digits_end - at == has_point || !parse_exponent(digits_end, end, &exponent))
        return false;
    int64_t sum = 0;
    /* The last round reads the first digit that does not count, which decides the rounding. */
    for (int64_t left = (whole_end - at) + scale + exponent; left >= 0; left--) {
        at += has_point && at == whole_end;
        int digit = at < digits_end ? *at++ - '0' : 0;
        if (left && sum > TRF_TIME_LIMIT / 10)
            return false;
        sum = left ? 10 * sum + digit : sum + (digit >= 5);
    }
    *value = negative ? -sum : sum;
    return sum <= TRF_TIME_LIMIT;
}
