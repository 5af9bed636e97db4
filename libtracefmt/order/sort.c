#include "order/sort.h"

#include "order/merge.h"
#include "order/run.h"

enum { RUN_EVENTS = 128 << 10 };
enum { MAX_DIGIT_BITS = 11 };

/* Stands for an event while it is sorted, as it is cheaper to move. */
typedef struct {
    uint64_t time; /* since the earliest */
    size_t index;
} sort_key;

typedef struct {
    trf_strand strand;
    trf_event *events;
    sort_key *keys;
    size_t count, next;
} sorted_array;

static size_t read_array(trf_strand *strand, trf_event *events, size_t capacity)
{
    sorted_array *array = (sorted_array *)strand;
    size_t count = TRF_MIN(capacity, array->count - array->next);
    for (size_t i = 0; i < count; i++)
        events[i] = array->events[array->keys[array->next + i].index];
    array->next += count;
    return count;
}

static void close_array(trf_strand *strand)
{
    free(((sorted_array *)strand)->events);
    free(((sorted_array *)strand)->keys);
    free(strand);
}

static void sort_by_digit(const sort_key *from, sort_key *to, size_t count, unsigned shift,
                          unsigned digit_bits)
{
    size_t places[1 << MAX_DIGIT_BITS];
    size_t last = ((size_t)1 << digit_bits) - 1;
    memset(places, 0, (last + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[from[i].time >> shift & last]++;
    for (size_t digit = 0, place = 0; digit <= last; digit++) {
        place += places[digit];
        places[digit] = place - places[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i].time >> shift & last]++] = from[i];
}

/* A radix sort: qsort is not stable, and takes several times as long. NULL when out of memory. */
static sort_key *sorted_keys(trf_log *log, const trf_event *events, size_t count)
{
    int64_t earliest = INT64_MAX;
    bool in_order = true;
    for (size_t i = 0; i < count; i++) {
        earliest = TRF_MIN(earliest, events[i].time);
        in_order &= !i || events[i - 1].time <= events[i].time;
    }
    sort_key *keys = TRF_NEW(log, sort_key, count);
    uint64_t bits = 0;
    for (size_t i = 0; keys && i < count; i++) {
        keys[i] = (sort_key){(uint64_t)events[i].time - (uint64_t)earliest, i};
        bits |= keys[i].time;
    }
    if (in_order || !keys)
        return keys;
    sort_key *spare = TRF_NEW(log, sort_key, count);
    unsigned digit_bits = TRF_MIN(64 - (unsigned)__builtin_clzll(count), MAX_DIGIT_BITS);
    for (unsigned shift = 0; spare && shift < 64 && bits >> shift; shift += digit_bits) {
        sort_key *sorted = spare;
        shift += (unsigned)__builtin_ctzll(bits >> shift);
        sort_by_digit(keys, sorted, count, shift, digit_bits);
        spare = keys;
        keys = sorted;
    }
    free(spare ? spare : keys);
    return spare ? keys : NULL;
}

static trf_strand *spill(trf_files *files, sorted_array *array)
{
    trf_run run = {0};
    trf_event batch[TRF_BATCH];
    for (size_t count; (count = read_array(&array->strand, batch, TRF_BATCH));)
        trf_run_append(files, &run, batch, count);
    return trf_run_to_strand(files, &run);
}

/* The strand takes over the sorter's buffer, and the keys. */
static trf_strand *keep_in_memory(trf_sorter *sorter, sorted_array *array)
{
    sorted_array *kept = TRF_NEW(&sorter->trace->log, sorted_array, 1);
    if (!kept)
        return NULL;
    *kept = *array;
    array->keys = NULL;
    sorter->unsorted.items = NULL;
    sorter->unsorted.capacity = 0;
    return &kept->strand;
}

static bool keep_run(trf_sorter *sorter, bool must_spill)
{
    trf_files *files = &sorter->trace->files;
    if (!sorter->unsorted.items)
        return true;
    sorted_array array = {.strand = {.read = read_array, .close = close_array},
                          .events = sorter->unsorted.items,
                          .count = sorter->unsorted.count};
    array.keys = sorted_keys(files->log, array.events, array.count);
    trf_strand *sorted = !array.keys  ? NULL
                         : must_spill ? spill(files, &array)
                                      : keep_in_memory(sorter, &array);
    free(array.keys);
    sorter->unsorted.count = 0;
    return trf_push_strand(files->log, &sorter->runs, sorted) && !trf_failed(files->log);
}

bool trf_sorter_add(trf_sorter *sorter, const trf_event *events, size_t count)
{
    if (!TRF_RESERVE(&sorter->trace->log, sorter->unsorted, count))
        return false;
    if (count)
        memcpy(sorter->unsorted.items + sorter->unsorted.count, events, count * sizeof *events);
    sorter->unsorted.count += count;
    return sorter->unsorted.count < RUN_EVENTS || keep_run(sorter, true);
}

trf_strand *trf_sorter_finish(trf_sorter *sorter)
{
    /* A little may stay in memory, so that small traces need no temporary file. */
    keep_run(sorter, sorter->runs.count ||
                         (sorter->unsorted.count > TRF_BATCH && !sorter->trace->has_one_input));
    free(sorter->unsorted.items);
    sorter->unsorted.items = NULL;
    sorter->unsorted.capacity = 0;
    return trf_merge(sorter->trace, &sorter->runs);
}

void trf_sorter_free(trf_sorter *sorter)
{
    trf_close_strands(&sorter->runs);
    free(sorter->unsorted.items);
    *sorter = (trf_sorter){.trace = sorter->trace};
}

void trf_sorter_visit(trf_sorter *sorter, void (*visit)(void *context, const trf_event *event),
                      void *context)
{
    const trf_log *log = &sorter->trace->log;
    trf_strand *sorted = trf_sorter_finish(sorter);
    trf_event batch[TRF_BATCH];
    for (size_t count; !trf_failed(log) && (count = sorted->read(sorted, batch, TRF_BATCH));)
        for (size_t i = 0; i < count && !trf_failed(log); i++)
            visit(context, &batch[i]);
    trf_close_strand(sorted);
}

void trf_sorter_drain(trf_sorter *sorter, trf_strand *strand)
{
    trf_event batch[TRF_BATCH];
    for (size_t count;
         !trf_failed(&sorter->trace->log) && (count = strand->read(strand, batch, TRF_BATCH));)
        trf_sorter_add(sorter, batch, count);
    trf_close_strand(strand);
}

trf_strand *trf_sort(trf_trace *trace, trf_strand *unsorted)
{
    trf_sorter sorter = {.trace = trace};
    trf_sorter_drain(&sorter, unsorted);
    return trf_sorter_finish(&sorter);
}
