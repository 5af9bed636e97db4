#include "analysis/causal/stretch.h"

/* A block of level n has 1 << (n * LEVEL_BITS) slices. */
enum { LEVEL_BITS = 6, MAX_PARTS = 1 << 19, MAX_BLOCKS = 1 << 17 };

static trf_times new_times(trf_log *log, uint32_t functions)
{
    return (trf_times){.time = TRF_NEW(log, int64_t, functions),
                       .is_listed = TRF_NEW(log, bool, functions),
                       .listed = TRF_NEW(log, uint32_t, functions)};
}

static void free_times(trf_times *times)
{
    free(times->time);
    free(times->is_listed);
    free(times->listed);
}

bool trf_stretches_init(trf_stretches *stretches, trf_history *history)
{
    uint32_t functions = history->activities.function_count;
    *stretches = (trf_stretches){.history = history, .times = new_times(history->log, functions)};
    for (int level = 0; level < TRF_BLOCK_LEVELS; level++)
        stretches->of_block[level] = new_times(history->log, functions);
    return !trf_failed(history->log);
}

void trf_stretches_free(trf_stretches *stretches)
{
    free_times(&stretches->times);
    for (int level = 0; level < TRF_BLOCK_LEVELS; level++)
        free_times(&stretches->of_block[level]);
    trf_index_free(&stretches->blocks);
    free(stretches->parts.items);
}

void trf_times_clear(trf_times *times)
{
    while (times->count) {
        uint32_t function = times->listed[--times->count];
        times->time[function] = 0;
        times->is_listed[function] = false;
    }
}

static inline void add_time(trf_times *times, uint32_t function, int64_t time)
{
    if (!times->is_listed[function]) {
        times->is_listed[function] = true;
        times->listed[times->count++] = function;
    }
    times->time[function] += time;
}

static inline void add_slices(trf_history *history, trf_times *times, uint32_t location,
                              uint32_t from, uint32_t to, int sign)
{
    trf_paged *slices = &history->threads[location].slices;
    while (from < to) {
        const trf_slice *slice = trf_paged_read(slices, from);
        uint32_t run = trf_paged_run(slices, from, to);
        for (uint32_t i = 0; i < run; i++)
            add_time(times, trf_slice_function(slice[i]),
                     sign * trf_slice_duration(history, slice[i]));
        from += run;
    }
}

static void add_range(trf_stretches *stretches, trf_times *times, uint32_t location, uint32_t from,
                      uint32_t to, int sign, int level);

/* Where the block's parts start, or TRF_NONE on failure. */
static uint32_t parts_of_block(trf_stretches *stretches, uint32_t location, uint32_t from,
                               int level)
{
    trf_log *log = stretches->history->log;
    trf_key key = {location, (uint64_t)level << 32 | from};
    uint32_t first = trf_index_find(&stretches->blocks, key);
    if (first != TRF_NONE)
        return first;
    trf_times *times = &stretches->of_block[level - 1];
    add_range(stretches, times, location, from, from + (1U << (level * LEVEL_BITS)), 1, level - 1);
    if (stretches->parts.count > MAX_PARTS || stretches->blocks.count >= MAX_BLOCKS) {
        stretches->parts.count = 0;
        trf_index_clear(&stretches->blocks);
    }
    first = (uint32_t)stretches->parts.count;
    for (uint32_t i = 0; i < times->count; i++)
        TRF_PUSH(log, stretches->parts,
                 (trf_block_part){times->listed[i], times->time[times->listed[i]]});
    trf_times_clear(times);
    bool kept = TRF_PUSH(log, stretches->parts, (trf_block_part){TRF_NONE, 0}) &&
                trf_index_put(log, &stretches->blocks, key, first);
    return kept ? first : TRF_NONE;
}

/* Uses blocks up to that level. */
static void add_range(trf_stretches *stretches, trf_times *times, uint32_t location, uint32_t from,
                      uint32_t to, int sign, int level)
{
    while (level && (to - from) >> (level * LEVEL_BITS) < 2)
        level--;
    if (!level) {
        add_slices(stretches->history, times, location, from, to, sign);
        return;
    }
    uint32_t size = 1U << (level * LEVEL_BITS);
    uint32_t at = (from + size - 1) & ~(size - 1);
    add_range(stretches, times, location, from, at, sign, level - 1);
    for (; to - at >= size; at += size) {
        uint32_t first = parts_of_block(stretches, location, at, level);
        if (first == TRF_NONE)
            return;
        for (const trf_block_part *part = stretches->parts.items + first;
             part->function != TRF_NONE; part++)
            add_time(times, part->function, sign * part->time);
    }
    add_range(stretches, times, location, at, to, sign, level - 1);
}

void trf_add_stretch(trf_stretches *stretches, uint32_t location, uint32_t from, uint32_t to,
                     int sign)
{
    const trf_history *history = stretches->history;
    if (!from)
        add_time(&stretches->times, trf_lead_in_function(history, location),
                 sign * (trf_activity_of(history, location)->start - history->start));
    from = TRF_MAX(from, history->threads[location].first_slice);
    if (from < to)
        add_range(stretches, &stretches->times, location, from, to, sign, TRF_BLOCK_LEVELS);
}
