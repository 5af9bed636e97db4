#include "order/sort.h"

#include "order/merge.h"
#include "order/run.h"

enum { RUN_EVENTS = 128 << 10 };

typedef struct {
    trf_strand strand;
    trf_event *events;
    size_t count, next;
} array_reader;

static size_t read_array(trf_strand *strand, trf_event *events, size_t capacity)
{
    array_reader *array = (array_reader *)strand;
    size_t count = TRF_MIN(capacity, array->count - array->next);
    if (count)
        memcpy(events, array->events + array->next, count * sizeof *events);
    array->next += count;
    return count;
}

static void close_array(trf_strand *strand)
{
    free(((array_reader *)strand)->events);
    free(strand);
}

static size_t end_of_ascent(const trf_event *events, size_t at, size_t count)
{
    if (at < count)
        for (at++; at < count && events[at - 1].time <= events[at].time;)
            at++;
    return at;
}

/* Merges neighbouring ascents, and returns how many are left. qsort is neither stable nor able to
 * profit from the long ascents that traces have. */
static size_t merge_ascents(const trf_event *from, trf_event *to, size_t count)
{
    size_t ascents = 0;
    for (size_t left = 0; left < count; ascents++) {
        size_t middle = end_of_ascent(from, left, count);
        size_t end = end_of_ascent(from, middle, count);
        for (size_t right = middle; left < middle || right < end;) {
            bool from_right = left == middle || (right < end && from[right].time < from[left].time);
            *to++ = from[from_right ? right++ : left++];
        }
        left = end;
    }
    return ascents;
}

/* The strand takes over the unsorted events. */
static trf_strand *sort_in_memory(trf_sorter *sorter)
{
    trf_log *log = &sorter->trace->log;
    size_t count = sorter->unsorted.count;
    trf_event *events = sorter->unsorted.items;
    trf_event *spare = TRF_NEW(log, trf_event, count);
    array_reader *array = spare ? TRF_NEW(log, array_reader, 1) : NULL;
    sorter->unsorted.items = NULL;
    sorter->unsorted.count = sorter->unsorted.capacity = 0;
    for (size_t ascents = 2; array && ascents > 1;) {
        trf_event *merged = spare;
        ascents = merge_ascents(events, merged, count);
        spare = events;
        events = merged;
    }
    free(spare);
    if (!array) {
        free(events);
        return NULL;
    }
    *array = (array_reader){
        .strand = {.read = read_array, .close = close_array}, .events = events, .count = count};
    return &array->strand;
}

static bool keep_run(trf_sorter *sorter, bool spill)
{
    trf_files *files = &sorter->trace->files;
    trf_strand *sorted = sort_in_memory(sorter);
    if (sorted && spill) {
        trf_run run = {0};
        trf_run_drain(files, &run, sorted);
        sorted = trf_run_to_strand(files, &run);
    }
    if (sorted && TRF_PUSH(files->log, sorter->runs, sorted))
        return true;
    trf_close_strand(sorted);
    return false;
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
    return trf_merge(sorter->trace, &sorter->runs);
}

void trf_sorter_free(trf_sorter *sorter)
{
    for (size_t i = 0; i < sorter->runs.count; i++)
        trf_close_strand(sorter->runs.items[i]);
    free(sorter->runs.items);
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
