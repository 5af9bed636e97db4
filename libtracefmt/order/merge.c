#include "order/merge.h"

#include "base/workers.h"
#include "order/prefetch.h"
#include "order/run.h"

enum { MIN_LANES_A_THREAD = 64, MAX_MERGE_THREADS = 4, TURNS_BETWEEN_TRIES = 64 };
enum { BUFFER_BUDGET = 20 << 20, HELD_BUDGET = 32 << 20, MAX_HOLDERS = 16 };

typedef struct {
    const trf_event *at, *end;
    trf_event *buffer;
    trf_strand *strand;
} lane;

typedef struct {
    int64_t time;
    size_t lane;
} heap_entry;

typedef struct {
    trf_strand strand;
    trf_log *log;
    lane *lanes;
    size_t lane_count, lane_capacity;
    heap_entry *heap; /* ends with two entries that lose to any event */
    size_t heap_size;
    bool started;
} merger;

static const heap_entry never = {TRF_TIME_LIMIT + 1, SIZE_MAX};

/* The first time at which `lane` must give way to `other`. */
static int64_t turn_ends(size_t own_lane, heap_entry other)
{
    return other.time + (own_lane < other.lane);
}

static bool precedes(heap_entry a, heap_entry b)
{
    return a.time < turn_ends(a.lane, b);
}

static inline void sift_down(heap_entry *heap, size_t size, size_t at, heap_entry entry)
{
    for (size_t child; (child = 2 * at + 1) < size; at = child) {
        child += precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], entry))
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

static void retire(lane *source)
{
    trf_close_strand(source->strand);
    free(source->buffer);
    *source = (lane){0};
}

static bool refill(const merger *merge, lane *source)
{
    size_t count = trf_failed(merge->log)
                       ? 0
                       : source->strand->read(source->strand, source->buffer, merge->lane_capacity);
    if (!count) {
        retire(source);
        return false;
    }
    source->at = source->buffer;
    source->end = source->buffer + count;
    return true;
}

static void start(merger *merge)
{
    for (size_t i = 0; i < merge->lane_count; i++) {
        lane *source = &merge->lanes[i];
        source->buffer = TRF_NEW(merge->log, trf_event, merge->lane_capacity);
        if (source->buffer && refill(merge, source))
            merge->heap[merge->heap_size++] = (heap_entry){source->at->time, i};
    }
    for (size_t i = merge->heap_size; i < merge->lane_count + 3; i++)
        merge->heap[i] = never;
    for (size_t i = merge->heap_size / 2; i-- > 0;)
        sift_down(merge->heap, merge->heap_size, i, merge->heap[i]);
    merge->started = true;
}

/* Gives the lane at `place` in the heap its new rank, or takes it out. */
static inline void reorder(merger *merge, size_t place)
{
    heap_entry *heap = merge->heap;
    heap_entry entry = heap[place];
    lane *source = &merge->lanes[entry.lane];
    if (source->at < source->end || refill(merge, source)) {
        entry.time = source->at->time;
    } else {
        entry = heap[--merge->heap_size];
        heap[merge->heap_size] = never;
    }
    if (place < merge->heap_size)
        sift_down(heap, merge->heap_size, place, entry);
}

static trf_event *take_from_one(merger *merge, trf_event *out, const trf_event *full)
{
    const heap_entry *heap = merge->heap;
    lane *source = &merge->lanes[heap[0].lane];
    int64_t until = TRF_MIN(turn_ends(heap[0].lane, heap[1]), turn_ends(heap[0].lane, heap[2]));
    const trf_event *at = source->at;
    const trf_event *stop = at + TRF_MIN(source->end - at, full - out);
    do
        *out++ = *at++;
    while (at < stop && at->time < until);
    source->at = at;
    /* With thousands of lanes, a lane has left the cache by its next turn. */
    __builtin_prefetch(at + 2);
    reorder(merge, 0);
    return out;
}

/* Where two lanes take turns, as those of two threads do, a choice without a branch is faster than
 * the heap. Takes nothing unless all that one of them holds comes before every third lane. */
static trf_event *take_from_two(merger *merge, trf_event *out, const trf_event *full)
{
    const heap_entry *heap = merge->heap;
    size_t second = 1 + (size_t)precedes(heap[2], heap[1]);
    int64_t third = heap[3 - second].time;
    for (size_t i = 2 * second + 1; i <= 2 * second + 2 && i < merge->heap_size; i++)
        third = TRF_MIN(third, heap[i].time);
    lane *low = &merge->lanes[TRF_MIN(heap[0].lane, heap[second].lane)];
    lane *high = &merge->lanes[TRF_MAX(heap[0].lane, heap[second].lane)];
    if (TRF_MIN(low->end[-1].time, high->end[-1].time) >= third)
        return out;
    const trf_event *a = low->at;
    const trf_event *b = high->at;
    for (ptrdiff_t safe; (safe = TRF_MIN(TRF_MIN(low->end - a, high->end - b), full - out));) {
        for (; safe; safe--) {
            ptrdiff_t takes_b = b->time < a->time;
            const trf_event *both[] = {a, b};
            *out++ = *both[takes_b];
            a += 1 - takes_b;
            b += takes_b;
        }
    }
    low->at = a;
    high->at = b;
    reorder(merge, second);
    reorder(merge, 0);
    return out;
}

static size_t read_merged(trf_strand *strand, trf_event *events, size_t capacity)
{
    merger *merge = (merger *)strand;
    if (!merge->started)
        start(merge);
    trf_event *out = events;
    const trf_event *full = events + capacity;
    for (unsigned turn = 0; out < full && merge->heap_size;) {
        trf_event *before = out;
        if (turn % TURNS_BETWEEN_TRIES == 0 && merge->heap_size > 1)
            out = take_from_two(merge, out, full);
        if (out == before) {
            out = take_from_one(merge, out, full);
            turn++;
        }
    }
    return (size_t)(out - events);
}

static void close_merged(trf_strand *strand)
{
    merger *merge = (merger *)strand;
    for (size_t i = 0; i < merge->lane_count; i++)
        retire(&merge->lanes[i]);
    free(merge->lanes);
    free(merge->heap);
    free(merge);
}

typedef struct {
    trf_files *files;
    trf_strand **strands;
} spill_job;

static void spill_holder(void *context, unsigned worker, size_t task)
{
    (void)worker;
    const spill_job *job = context;
    if (!job->strands[task]->held_bytes)
        return;
    trf_run run = {0};
    trf_run_drain(job->files, &run, job->strands[task]);
    job->strands[task] = trf_run_to_strand(job->files, &run);
}

/* A merge has all its inputs open at once. Those that hold too much for that go through the
 * temporary file, a few at a time; otherwise each gets a thread. */
static void prepare_holders(trf_trace *trace, trf_strands *strands)
{
    size_t holders = 0;
    size_t held = 0;
    for (size_t i = 0; i < strands->count; i++) {
        holders += strands->items[i]->held_bytes != 0;
        held += strands->items[i]->held_bytes;
    }
    if (holders > MAX_HOLDERS || (holders > 1 && held > HELD_BUDGET)) {
        spill_job job = {&trace->files, strands->items};
        trf_share_tasks(strands->count, trace->threads, spill_holder, &job);
    } else if (trace->threads > 1) {
        for (size_t i = 0; i < strands->count; i++)
            if (strands->items[i]->held_bytes)
                strands->items[i] = trf_prefetch(&trace->log, strands->items[i]);
    }
}

/* Takes over the strands, even when it fails. They share the budget with `all` in all. */
static trf_strand *new_merger(trf_log *log, trf_strand *const *strands, size_t count, size_t all)
{
    size_t share = BUFFER_BUDGET / sizeof(trf_event) / (all + 1);
    merger *merge = trf_failed(log) ? NULL : TRF_NEW(log, merger, 1);
    if (merge)
        *merge = (merger){.strand = {.read = read_merged, .close = close_merged},
                          .log = log,
                          .lanes = TRF_NEW(log, lane, count),
                          .lane_capacity = TRF_MIN(TRF_MAX(share, TRF_MIN_BATCH), TRF_BATCH),
                          .heap = TRF_NEW(log, heap_entry, count + 3)};
    if (merge && merge->lanes && merge->heap) {
        for (; merge->lane_count < count; merge->lane_count++)
            merge->lanes[merge->lane_count].strand = strands[merge->lane_count];
        return &merge->strand;
    }
    for (size_t i = 0; i < count; i++)
        trf_close_strand(strands[i]);
    trf_close_strand(merge ? &merge->strand : NULL);
    return NULL;
}

/* Each thread merges a range of the strands. The ranges are in order, so ties fall as before. */
static trf_strand *merge_in_threads(trf_log *log, const trf_strands *strands, size_t threads)
{
    trf_strand *parts[MAX_MERGE_THREADS];
    for (size_t i = 0; i < threads; i++) {
        size_t first = strands->count * i / threads;
        size_t end = strands->count * (i + 1) / threads;
        parts[i] = new_merger(log, strands->items + first, end - first, strands->count);
        parts[i] = parts[i] ? trf_prefetch(log, parts[i]) : NULL;
    }
    return new_merger(log, parts, threads, threads);
}

trf_strand *trf_merge(trf_trace *trace, trf_strands *strands)
{
    trf_log *log = &trace->log;
    size_t threads =
        TRF_MIN(TRF_MIN(trace->threads, MAX_MERGE_THREADS), strands->count / MIN_LANES_A_THREAD);
    if (!trf_failed(log))
        prepare_holders(trace, strands);
    trf_strand *merged = strands->count == 1 && !trf_failed(log) ? strands->items[0]
                         : threads > 1
                             ? merge_in_threads(log, strands, threads)
                             : new_merger(log, strands->items, strands->count, strands->count);
    free(strands->items);
    *strands = (trf_strands){0};
    return merged;
}
