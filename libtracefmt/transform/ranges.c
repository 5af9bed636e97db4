#include "transform/ranges.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>

#include "model/vocabulary.h"

enum { MAX_RANGES_SHOWN = 8 };

typedef struct {
    const char *name;
    int64_t worth;
} unit;

typedef bool number_parser(trf_span text, int64_t *number);

/* A long double holds every nanosecond up to TRF_TIME_LIMIT. */
static bool parse_amount(trf_span text, const unit *units, int64_t *amount)
{
    char typed[64];
    text = trf_trim(text);
    if (!text.length || text.length >= sizeof typed)
        return false;
    snprintf(typed, sizeof typed, "%.*s", (int)text.length, text.start);
    if (!isdigit((unsigned char)typed[*typed == '.']) || strpbrk(typed, "xX"))
        return false;
    locale_t with_point = newlocale(LC_ALL_MASK, "C", NULL);
    char *end = NULL;
    long double number = strtold_l(typed, &end, with_point);
    freelocale(with_point);
    while (units->name && !trf_span_is_any_case(trf_trim(trf_span_of(end)), units->name))
        units++;
    number *= (long double)units->worth;
    if (!units->name || number > (long double)TRF_TIME_LIMIT)
        return false;
    *amount = llroundl(number);
    return true;
}

bool trf_parse_time(trf_span text, int64_t *nanoseconds)
{
    static const unit units[] = {{"", 1000000000},     {"s", 1000000000},    {"ms", 1000000},
                                 {"us", 1000},         {"\u00B5s", 1000},    {"ns", 1},
                                 {"min", 60000000000}, {"h", 3600000000000}, {0}};
    return parse_amount(text, units, nanoseconds);
}

static bool parse_size(trf_span text, int64_t *bytes)
{
    static const unit units[] = {{"", 1},         {"B", 1},         {"k", 1 << 10},
                                 {"kB", 1 << 10}, {"KiB", 1 << 10}, {"M", 1 << 20},
                                 {"MB", 1 << 20}, {"MiB", 1 << 20}, {"G", 1 << 30},
                                 {"GB", 1 << 30}, {"GiB", 1 << 30}, {0}};
    return parse_amount(text, units, bytes);
}

static bool parse_whole_number(trf_span text, int64_t *number)
{
    return trf_parse_integer(trf_trim(text), number) && *number >= 0 && *number <= UINT32_MAX;
}

/* Without the separator, the range is one number. */
static bool parse_range(trf_span text, char separator, number_parser *parse, trf_range *range)
{
    const char *middle = memchr(text.start, separator, text.length);
    trf_span low = text;
    trf_span high = text;
    if (middle) {
        low.length = (size_t)(middle - text.start);
        high = (trf_span){middle + 1, text.length - low.length - 1};
    }
    bool has_low = trf_trim(low).length;
    bool has_high = trf_trim(high).length;
    *range = (trf_range){INT64_MIN, INT64_MAX};
    return (has_low || has_high) && (!has_low || parse(low, &range->low)) &&
           (!has_high || parse(high, &range->high)) && range->low <= range->high;
}

bool trf_parse_time_range(const char *text, trf_range *range)
{
    return strchr(text, ':') && parse_range(trf_span_of(text), ':', trf_parse_time, range);
}

bool trf_parse_size_range(const char *text, trf_range *range)
{
    return parse_range(trf_span_of(text), ':', parse_size, range);
}

bool trf_parse_list(trf_log *log, const char *text, trf_ranges *ranges)
{
    for (;; text++) {
        trf_span part = {text, strcspn(text, ",")};
        trf_range range;
        /* "-1" is more likely meant as a number than as "up to 1". */
        if (!parse_range(part, '-', parse_whole_number, &range) || range.low < 0 ||
            !TRF_PUSH(log, *ranges, range))
            return false;
        text += part.length;
        if (!*text)
            return true;
    }
}

static int compare_lows(const void *left, const void *right)
{
    return TRF_COMPARE(((const trf_range *)left)->low, ((const trf_range *)right)->low);
}

void trf_join_ranges(trf_ranges *ranges)
{
    TRF_SORT(*ranges, compare_lows);
    size_t kept = 0;
    for (size_t i = 0; i < ranges->count; i++) {
        trf_range next = ranges->items[i];
        if (kept && next.low <= trf_add_clamped(ranges->items[kept - 1].high, 1))
            ranges->items[kept - 1].high = TRF_MAX(ranges->items[kept - 1].high, next.high);
        else
            ranges->items[kept++] = next;
    }
    ranges->count = kept;
}

static int compare_apart(const void *left, const void *right)
{
    const trf_range *a = left;
    const trf_range *b = right;
    return (a->low > b->high) - (a->high < b->low);
}

bool trf_ranges_meet(const trf_ranges *ranges, trf_range other)
{
    return ranges->count &&
           bsearch(&other, ranges->items, ranges->count, sizeof other, compare_apart);
}

bool trf_ranges_hold(const trf_ranges *ranges, int64_t number)
{
    return trf_ranges_meet(ranges, (trf_range){number, number});
}

const char *trf_show_ranges(trf_log *log, trf_arena *arena, const trf_ranges *ranges)
{
    char text[(MAX_RANGES_SHOWN + 1) * 2 * (TRF_NUMBER_ROOM + 1)];
    char *end = text;
    for (size_t i = 0; i < ranges->count; i++) {
        if (i == MAX_RANGES_SHOWN - 1 && i + 1 < ranges->count) {
            end = stpcpy(end, ",...");
            i = ranges->count - 1;
        }
        trf_range range = ranges->items[i];
        end = trf_put_integer(stpcpy(end, i ? "," : ""), range.low);
        if (range.high > range.low)
            end = trf_put_integer(stpcpy(end, "-"), range.high);
    }
    return ranges->count ? trf_arena_printf(log, arena, "%.*s", (int)(end - text), text) : "none";
}
