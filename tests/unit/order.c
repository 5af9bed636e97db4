/* Merging, sorting and packing, against qsort and memcmp. */
#include "model/packing.h"
#include "order/merge.h"
#include "order/run.h"
#include "order/sort.h"
#include "support/checks.h"
#include "support/random.h"
#include "support/spool.h"

/* `link` numbers the events, so that the order of ties shows. */
static int compare_stably(const void *left, const void *right)
{
    const trf_event *a = left;
    const trf_event *b = right;
    return a->time != b->time ? TRF_COMPARE(a->time, b->time) : TRF_COMPARE(a->link, b->link);
}

/* Times with many ties, and a few at the ends of the range. */
static trf_event *random_events(uint64_t *seed, uint32_t count)
{
    trf_event *events = must_allocate(count, sizeof *events);
    uint32_t spread = 1 + random_below(seed, 2 * count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rare = random_below(seed, 100);
        int64_t time = rare > 1 ? random_below(seed, spread)
                       : rare   ? TRF_TIME_LIMIT
                                : -TRF_TIME_LIMIT;
        events[i] = (trf_event){.time = time, .link = i, .kind = TRF_SEND};
    }
    return events;
}

/* Reads in batches of any allowed size, and frees everything. */
static void expect_sorted(trf_trace *trace, trf_strand *strand, trf_event *events, size_t count,
                          uint64_t *seed)
{
    trf_event batch[TRF_BATCH];
    size_t done = 0;
    qsort(events, count, sizeof *events, compare_stably);
    for (size_t got = 1; got; done += got) {
        size_t capacity = TRF_MIN_BATCH + random_below(seed, TRF_BATCH - TRF_MIN_BATCH);
        got = strand->read(strand, batch, capacity);
        assert_in_range(got, 0, TRF_MIN(capacity, count - done));
        assert_true(memcmp(batch, events + done, got * sizeof *batch) == 0);
    }
    assert_int_equal(done, count);
    assert_int_equal(trf_trace_status(trace), TRF_OK);
    trf_close_strand(strand);
    trf_trace_free(trace);
    free(events);
}

static void merge_is_sorted_and_earlier_strands_win_ties(void **state)
{
    (void)state;
    for (uint64_t round = 0, seed = 1; round < 60; round++) {
        trf_trace *trace = trace_of_ranks(0);
        uint32_t lanes = random_below(&seed, round % 2 ? 5 : 50);
        uint32_t count = lanes ? random_below(&seed, 8000) : 0;
        trf_event *events = random_events(&seed, count);
        trf_strands strands = {0};
        trf_set_threads(trace, 1 + (unsigned)round % 3);
        for (uint32_t lane = 0, start = 0; lane < lanes; lane++) {
            uint32_t size =
                lane + 1 < lanes ? random_below(&seed, (count - start) / 3 + 1) : count - start;
            trf_run run = {0};
            qsort(events + start, size, sizeof *events, compare_stably);
            assert_true(trf_run_append(&trace->files, &run, events + start, size));
            trf_strand *strand = trf_run_to_strand(&trace->files, &run);
            strand->held_bytes = round % 4 < 2; /* so that it gets a thread, or is spilled */
            assert_true(TRF_PUSH(&trace->log, strands, strand));
            start += size;
        }
        expect_sorted(trace, trf_merge(trace, &strands), events, count, &seed);
    }
}

static void sort_is_stable_in_memory_and_beyond(void **state)
{
    static const uint32_t counts[] = {0, 1, 2, 3, 100, 1025, 5000, 128 << 10, 400000};
    (void)state;
    for (uint64_t round = 0, seed = 2; round < TRF_COUNT_OF(counts); round++) {
        trf_trace *trace = trace_of_ranks(0);
        trf_event *events = random_events(&seed, counts[round]);
        trf_sorter sorter = {.trace = trace};
        trace->has_one_input = true;
        for (uint32_t done = 0, some; done < counts[round]; done += some) {
            some = random_below(&seed, TRF_MIN(counts[round] - done, TRF_BATCH) + 1);
            assert_true(trf_sorter_add(&sorter, events + done, some));
        }
        trf_strand *sorted = trf_sorter_finish(&sorter);
        assert_int_equal(trace->files.spill_size > 0, counts[round] > 5000);
        expect_sorted(trace, sorted, events, counts[round], &seed);
    }
}

/* Zero, or a number of any width and sign. */
static uint64_t random_field(uint64_t *seed)
{
    uint64_t value = random_below(seed, 3) ? random_bits(seed) >> random_below(seed, 64) : 0;
    return random_below(seed, 4) ? value : ~value;
}

static void packing_loses_nothing(void **state)
{
    enum { COUNT = 50000 };
    (void)state;
    uint64_t seed = 3;
    trf_event *events = must_allocate(COUNT, sizeof *events);
    trf_event *back = must_allocate(COUNT, sizeof *back);
    uint8_t *bytes = must_allocate(COUNT + 1, TRF_MAX_PACKED);
    for (trf_event *event = events; event < events + COUNT; event++) {
        event->time = (int64_t)random_field(&seed) / 4;
        event->value = (int64_t)random_field(&seed);
        event->received = (int64_t)random_field(&seed);
        event->link = (uint32_t)random_field(&seed);
        event->kind = (uint8_t)(1 + random_below(&seed, TRF_KIND_COUNT - 1));
        event->operation = (uint8_t)random_field(&seed);
        event->flags = (uint16_t)random_field(&seed);
        event->location = (uint32_t)random_field(&seed);
        event->ref = (uint32_t)random_field(&seed);
    }
    int64_t clock = 0;
    const uint8_t *end = trf_pack(bytes, events, COUNT, &clock);
    const uint8_t *at = bytes;
    size_t done = 0;
    for (clock = 0; at < end && done < COUNT;)
        done += trf_unpack(&at, end, back + done, 1 + random_below(&seed, (uint32_t)(COUNT - done)),
                           &clock);
    assert_int_equal(done, COUNT);
    assert_ptr_equal(at, end);
    assert_memory_equal(events, back, COUNT * sizeof *events);
    free(events);
    free(back);
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merge_is_sorted_and_earlier_strands_win_ties),
        cmocka_unit_test(sort_is_stable_in_memory_and_beyond),
        cmocka_unit_test(packing_loses_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
