#include "base/numbers.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool trf_parse_integer(trf_span text, int64_t *value)
{
    bool negative = text.length && text.start[0] == '-';
    int64_t sum = 0;
    if (text.length == (size_t)negative)
        return false;
    for (size_t i = negative; i < text.length; i++) {
        int digit = text.start[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, negative ? -digit : digit, &sum))
            return false;
    }
    *value = sum;
    return true;
}

bool trf_parse_real(const char *text, double *value)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end;
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    return end > text && !*end;
}

/* Dumps print millions of numbers, and printf takes five times as long as these. */
static void put_digits(char *out, uint64_t value, size_t digits)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    for (; digits >= 2; digits -= 2, value /= 100)
        memcpy(out + digits - 2, pairs + 2 * (value % 100), 2);
    if (digits)
        out[0] = (char)('0' + value);
}

char *trf_put_unsigned(char *out, uint64_t value)
{
    size_t digits = 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        digits++;
    put_digits(out, value, digits);
    return out + digits;
}

static uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

char *trf_put_integer(char *out, int64_t value)
{
    *out = '-';
    return trf_put_unsigned(out + (value < 0), magnitude(value));
}

char *trf_put_seconds(char *out, int64_t nanoseconds)
{
    *out = '-';
    out = trf_put_unsigned(out + (nanoseconds < 0), magnitude(nanoseconds) / 1000000000);
    *out++ = '.';
    put_digits(out, magnitude(nanoseconds) % 1000000000, 9);
    return out + 9;
}

char *trf_put_real(char *out, const char *format, double value)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* a static object in glibc */
    locale_t before = uselocale(plain);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    snprintf(out, TRF_NUMBER_ROOM, format, value);
#pragma GCC diagnostic pop
    uselocale(before);
    freelocale(plain);
    return out + strlen(out);
}

static trf_quantity show(int64_t amount, double step, const char *const *units)
{
    trf_quantity shown;
    double value = (double)amount;
    const char *const *unit = units;
    for (; unit[1] && fabs(value) >= step; unit++)
        value /= step;
    const char *format = unit == units       ? "%.0f "
                         : fabs(value) < 10  ? "%.3f "
                         : fabs(value) < 100 ? "%.2f "
                                             : "%.1f ";
    memcpy(trf_put_real(shown.text, format, value), *unit, strlen(*unit) + 1);
    return shown;
}

trf_quantity trf_show_time(int64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    return show(nanoseconds, 1000, units);
}

trf_quantity trf_show_bytes(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", NULL};
    return show(bytes, 1024, units);
}
