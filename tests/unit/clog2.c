/* Seeded CLOG2 files in both byte orders, whole, cut and corrupt. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/memory.h"
#include "model/vocabulary.h"
#include "read/mpe/colours.h"
#include "support/random.h"

enum { RANKS = 4, MAX_EVENTS = 100000, MAX_BYTES = 8 << 20, PREAMBLE = 1024, HEADER = 24 };
enum { REVERSED = 7, MPI_SEND_STARTS = 160, USER_STARTS = 70000 };

typedef struct {
    int64_t time;
    int32_t rank, thread, peer;
    trf_kind kind;
    const char *name;
    size_t end; /* of its record in the file */
} expectation;

static struct {
    uint8_t bytes[MAX_BYTES];
    size_t size, block_bytes, count;
    bool big;
    expectation events[MAX_EVENTS];
} file;

static void put_integers(const int32_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++, file.size += 4)
        (file.big ? trf_store_be32 : trf_store_le32)(file.bytes + file.size, (uint32_t)values[i]);
}
#define PUT(...) put_integers((int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}) / 4)

static void put_text(const char *text, size_t room)
{
    memcpy(file.bytes + file.size, text, strlen(text) + 1);
    file.size += room;
}

static void put_time(double seconds)
{
    (file.big ? trf_store_be64 : trf_store_le64)(file.bytes + file.size,
                                                 trf_bits_of_double(seconds));
    file.size += 8;
}

static void start_record(double seconds, size_t body_bytes)
{
    size_t left = file.block_bytes - (file.size - PREAMBLE) % file.block_bytes;
    if (left < body_bytes + 2 * (size_t)HEADER) {
        put_time(seconds);
        PUT(0, 0, 0, 1);
        file.size += left - HEADER;
    }
    put_time(seconds);
}

static void put_preamble(void)
{
    memset(file.bytes, 0, PREAMBLE);
    sprintf((char *)file.bytes,
            "CLOG-02.44|is_big_endian=|%s|block_size=|%zu|max_comm_world_size=|%d",
            file.big ? "TRUE " : "FALSE", file.block_bytes, RANKS);
    for (char *bar; (bar = strrchr((char *)file.bytes, '|'));)
        *bar = '\0';
    file.size = PREAMBLE;
}

static void put_event(uint64_t *seed, int64_t time)
{
    expectation *event = &file.events[file.count++];
    *event = (expectation){.time = time,
                           .rank = (int32_t)random_below(seed, RANKS),
                           .thread = random_below(seed, 8) == 0,
                           .kind = TRF_ENTER + random_below(seed, 4)};
    bool is_reversed = random_below(seed, 8) == 0;
    int32_t communicator = is_reversed ? REVERSED : 0;
    int32_t flip = is_reversed ? RANKS - 1 : 0;
    start_record((double)time / 1e9, event->kind < TRF_SEND ? 8 : 24);
    PUT(communicator, event->rank ^ flip, event->thread);
    if (event->kind < TRF_SEND) {
        bool is_user = random_below(seed, 8) == 0;
        event->name = is_user ? "Solve" : "MPI_Send";
        PUT(5, (is_user ? USER_STARTS : MPI_SEND_STARTS) + (event->kind == TRF_LEAVE), 0);
    } else {
        event->peer = (int32_t)random_below(seed, RANKS);
        PUT(7, event->kind == TRF_SEND ? -101 : -102, communicator, event->peer ^ flip, 5, 64, 0);
    }
    event->end = file.size;
}

static void put_definitions(void)
{
    for (int32_t rank = 0; rank < RANKS; rank++) {
        start_record(0, 48);
        PUT(0, rank, 0, 9, 100, REVERSED, RANKS - 1 - rank, rank);
        put_text("the uuid", 32);
    }
    start_record(0, 112);
    PUT(0, 0, 0, 2, 300, USER_STARTS, USER_STARTS + 1, 0);
    put_text("navy blue", 24);
    put_text("Solve", 32);
    put_text("", 40);
}

static int compare_times(const void *left, const void *right)
{
    const expectation *a = left;
    const expectation *b = right;
    return a->time != b->time ? TRF_COMPARE(a->time, b->time) : TRF_COMPARE(a->end, b->end);
}

/* Time steps back once, before the event with that number. */
static void make_file(uint64_t seed, size_t events, size_t steps_back_at, bool defines_late)
{
    memset(file.bytes, 'Z', sizeof file.bytes);
    file.big = seed & 1;
    file.block_bytes = 256 + 8 * (size_t)random_below(&seed, 1U << (seed % 14));
    file.count = 0;
    put_preamble();
    if (!defines_late)
        put_definitions();
    int64_t time = -1000000;
    for (size_t i = 0; i < events; i++) {
        time += i == steps_back_at ? -5000 : (int64_t)random_below(&seed, 3) * 777;
        put_event(&seed, time);
    }
    if (defines_late)
        put_definitions();
    start_record(1e8, 0);
    PUT(0, 0, 0, 0);
    qsort(file.events, file.count, sizeof *file.events, compare_times);
}

static int descriptor;

static trf_trace *open_file(size_t size, unsigned threads)
{
    char path[32];
    sprintf(path, "/dev/fd/%d", descriptor);
    assert_int_equal(ftruncate(descriptor, (off_t)size), 0);
    assert_int_equal(pwrite(descriptor, file.bytes, size, 0), size);
    trf_trace *trace = trf_trace_new();
    trf_add_input(trace, path);
    trf_set_threads(trace, threads);
    assert_in_range(trf_open(trace, TRF_EVERYTHING), TRF_OK, TRF_FAILED);
    return trace;
}

static void assert_event(const trf_trace *trace, const trf_event *event, const expectation *wanted)
{
    assert_int_equal(event->time, wanted->time);
    assert_int_equal(event->kind, wanted->kind);
    assert_int_equal(trf_location_at(trace, event->location)->rank, wanted->rank);
    assert_int_equal(trf_location_at(trace, event->location)->thread, wanted->thread);
    if (wanted->name)
        assert_string_equal(trf_function_at(trace, event->ref)->name, wanted->name);
    else
        assert_int_equal(event->peer, wanted->peer);
}

/* The trace must hold exactly the events whose records lie in the first `size` bytes. */
static void assert_reads(size_t size, unsigned threads)
{
    trf_trace *trace = open_file(size, threads);
    const trf_event *events;
    size_t seen = 0;
    for (size_t count; (count = trf_read(trace, &events));)
        for (size_t i = 0; i < count; i++, seen++) {
            assert_true(seen < file.count && file.events[seen].end <= size);
            assert_event(trace, &events[i], &file.events[seen]);
        }
    assert_true(seen == file.count || file.events[seen].end > size);
    if (seen)
        assert_int_equal(trf_start_time(trace), file.events[0].time);
    assert_int_equal(trf_trace_status(trace), size < PREAMBLE    ? TRF_FAILED
                                              : size < file.size ? TRF_DAMAGED
                                                                 : TRF_OK);
    trf_trace_free(trace);
}

static void layout_and_threads_never_change_the_events(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 14; seed++) {
        make_file(seed, MAX_EVENTS, seed % 3 ? SIZE_MAX : seed * 7919 % MAX_EVENTS, true);
        assert_reads(file.size, 1 + seed % 4);
    }
}

static void a_cut_at_any_byte_leaves_the_whole_records(void **state)
{
    (void)state;
    make_file(3, 40, SIZE_MAX, false);
    for (size_t size = 0; size < file.size; size++)
        assert_reads(size, 1);
    make_file(8, MAX_EVENTS, SIZE_MAX, false);
    for (size_t tenths = 6; tenths < 10; tenths++)
        assert_reads(file.size / 10 * tenths, 3);
}

static void assert_sound(const trf_trace *trace, const trf_event *event)
{
    assert_non_null(trf_location_at(trace, event->location));
    if (trf_referent_of(event->kind) == TRF_REFERS_TO_FUNCTION)
        assert_non_null(trf_function_at(trace, event->ref));
    if (trf_referent_of(event->kind) == TRF_REFERS_TO_COMMUNICATOR && event->ref != TRF_NONE)
        assert_non_null(trf_communicator_at(trace, event->ref));
    if (event->kind == TRF_SEND || event->kind == TRF_RECEIVE)
        assert_true(event->peer >= TRF_UNKNOWN && event->peer < RANKS);
}

static void corrupt_records_give_sound_events(void **state)
{
    (void)state;
    uint64_t seed = 1;
    make_file(5, 60, SIZE_MAX, true);
    for (size_t at = PREAMBLE; at < file.size; at++) {
        uint8_t before = file.bytes[at];
        file.bytes[at] = (uint8_t)random_below(&seed, random_below(&seed, 2) ? 12 : 256);
        trf_trace *trace = open_file(file.size, 1);
        int64_t time = trf_start_time(trace);
        const trf_event *events;
        for (size_t count; (count = trf_read(trace, &events));)
            for (size_t i = 0; i < count; time = events[i++].time) {
                assert_true(events[i].time >= time);
                assert_sound(trace, &events[i]);
            }
        assert_int_not_equal(trf_trace_status(trace), TRF_FAILED);
        trf_trace_free(trace);
        file.bytes[at] = before;
    }
}

static void colours_are_those_of_x11(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t colour;
    } cases[] = {{"navy blue", 0xFF000080},
                 {"OliveDrab:vlines3", 0xFF6B8E23},
                 {"light_grey", 0xFFD3D3D3},
                 {"gray40", 0xFF666666},
                 {"black", 0xFF000000},
                 {"orange4", 0xFF8B5A00},
                 {"SeaGreen1", 0xFF54FF9F},
                 {"no such colour", 0},
                 {"red5", 0},
                 {"gray101", 0},
                 {"nothing2", 0},
                 {"", 0}};
    for (size_t i = 0; i < TRF_COUNT_OF(cases); i++)
        assert_int_equal(trf_x11_colour(trf_span_of(cases[i].name)), cases[i].colour);
    make_file(1, 0, SIZE_MAX, true);
    trf_trace *trace = open_file(file.size, 1);
    assert_int_equal(trf_function_at(trace, 0)->colour, 0xFF000080);
    trf_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(layout_and_threads_never_change_the_events),
                                       cmocka_unit_test(a_cut_at_any_byte_leaves_the_whole_records),
                                       cmocka_unit_test(corrupt_records_give_sound_events),
                                       cmocka_unit_test(colours_are_those_of_x11)};
    descriptor = memfd_create("clog2", 0);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
