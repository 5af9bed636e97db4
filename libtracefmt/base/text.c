#include "base/text.h"

#include <iconv.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

trf_span trf_trim(trf_span text)
{
    while (text.length && is_blank(text.start[0]))
        text = (trf_span){text.start + 1, text.length - 1};
    while (text.length && is_blank(text.start[text.length - 1]))
        text.length--;
    return text;
}

trf_span trf_next_word(trf_span *text)
{
    *text = trf_trim(*text);
    trf_span word = {text->start, 0};
    while (word.length < text->length && !is_blank(word.start[word.length]))
        word.length++;
    *text = (trf_span){text->start + word.length, text->length - word.length};
    return word;
}

bool trf_span_is_any_case(trf_span text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.start, word, text.length) == 0;
}

bool trf_span_holds(trf_span text, const char *part)
{
    return text.length && memmem(text.start, text.length, part, strlen(part));
}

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

bool trf_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool trf_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t wanted = strlen(suffix);
    return length >= wanted && strcmp(text + length - wanted, suffix) == 0;
}

int trf_compare_names(const char *a, const char *b)
{
    return a && b ? strverscmp(a, b) : !a - !b;
}

static bool is_plain_ascii(char c)
{
    return c >= ' ' && c <= '~';
}

bool trf_is_printable_ascii(trf_span text)
{
    bool plain = true;
    for (size_t i = 0; i < text.length; i++)
        plain &= is_plain_ascii(text.start[i]);
    return plain;
}

/* Bytes in the first character; 0 if it is invalid, a control, or not allowed in XML. */
static size_t printable_length(iconv_t decoder, const char *bytes, size_t length)
{
    wchar_t character = 0;
    char *in = (char *)bytes;
    char *out = (char *)&character;
    size_t room = sizeof character;
    if (is_plain_ascii(*bytes))
        return 1;
    if ((intptr_t)decoder == -1)
        return 0;
    length = length < 4 ? length : 4;
    iconv(decoder, &in, &length, &out, &room);
    bool reorders_text = (character >= 0x2028 && character <= 0x202E) ||
                         (character >= 0x2066 && character <= 0x2069);
    if (character < 0xA0 || character > 0x10FFFF || (character | 1) == 0xFFFF || reorders_text)
        return 0;
    return (size_t)(in - bytes);
}

size_t trf_make_printable(char *out, size_t capacity, const char *bytes, size_t length)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    size_t used = 0;
    for (size_t at = 0; at < length && used + 4 < capacity;) {
        size_t size = printable_length(decoder, bytes + at, length - at);
        if (size) {
            memcpy(out + used, bytes + at, size);
            used += size;
            at += size;
        } else {
            used += (size_t)sprintf(out + used, "\\x%02x", (unsigned char)bytes[at++]);
        }
    }
    out[used] = '\0';
    if ((intptr_t)decoder != -1)
        iconv_close(decoder);
    return used;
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

void trf_append_word(char *list, size_t capacity, const char *word)
{
    size_t used = strlen(list);
    snprintf(list + used, capacity - used, "%s%s", used ? ", " : "", word);
}
