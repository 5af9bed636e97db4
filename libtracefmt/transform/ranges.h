/* Times, sizes and lists of numbers as users type them. */
#ifndef TRF_TRANSFORM_RANGES_H
#define TRF_TRANSFORM_RANGES_H

#include "base/memory.h"
#include "base/numbers.h"

typedef struct {
    int64_t low, high; /* INT64_MIN and INT64_MAX where the text leaves an end open */
} trf_range;

typedef TRF_VECTOR(trf_range) trf_ranges;

/* "40s", "1.5ms"; a bare number is seconds. Gives nanoseconds. */
bool trf_parse_time(trf_span text, int64_t *nanoseconds);
/* "A:B", "A:" or ":B". */
bool trf_parse_time_range(const char *text, trf_range *range);
/* The same, or one size; k, M and G count in powers of 1024. */
bool trf_parse_size_range(const char *text, trf_range *range);
/* Adds the ranges of "0-3,8,12-". */
bool trf_parse_list(trf_log *log, const char *text, trf_ranges *ranges);

/* Sorts the ranges, and joins those that touch. */
void trf_join_ranges(trf_ranges *ranges);
/* For joined ranges. */
bool trf_ranges_hold(const trf_ranges *ranges, int64_t number);
bool trf_ranges_meet(const trf_ranges *ranges, trf_range other);
/* "0-3,8", shortened if it is long. NULL when out of memory. */
const char *trf_show_ranges(trf_log *log, trf_arena *arena, const trf_ranges *ranges);

#endif
