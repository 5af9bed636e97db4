/* Random intervals, in random order, against figures worked out one microsecond at a time. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <unistd.h>

#include "read/lanes/decimal.h"
#include "read/lanes/lanes.h"
#include "support/random.h"

enum { SEEDS = 200, QUEUES = 3, TICKS = 96, MAX_LENGTH = 16, MAX_WORK = 40, MICROSECOND = 1000 };
enum { KERNEL = 1, COPY = 2 };

typedef struct {
    uint8_t doing[QUEUES + 1][TICKS]; /* the last is for all queues together */
    int64_t total, bytes, count;
} truth;

static trf_trace *write_work(uint64_t seed, FILE *file, truth *known)
{
    char path[64];
    *known = (truth){.count = 1 + random_below(&seed, MAX_WORK)};
    for (int64_t i = 0; i < known->count; i++) {
        unsigned queue = random_below(&seed, QUEUES);
        unsigned start = random_below(&seed, TICKS - MAX_LENGTH);
        unsigned length = 1 + random_below(&seed, MAX_LENGTH);
        uint8_t kind = random_below(&seed, 2) ? KERNEL : COPY;
        fprintf(file,
                "%c{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"HtoD\",\"pid\":0,\"tid\":%u,\"ts\":%u,"
                "\"dur\":%u,\"args\":{\"stream\":0,\"bytes\":%u}}",
                i ? ',' : '[', kind == KERNEL ? "kernel" : "gpu_memcpy", queue, start, length,
                start);
        known->total += (int64_t)length * MICROSECOND;
        known->bytes += kind == COPY ? start : 0;
        for (unsigned tick = start; tick < start + length; tick++) {
            known->doing[queue][tick] |= kind;
            known->doing[QUEUES][tick] |= kind;
        }
    }
    fputc(']', file);
    fflush(file);
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    trf_trace *trace = trf_trace_new();
    trf_add_input(trace, path);
    return trace;
}

static int64_t time_doing(const truth *known, size_t queue, unsigned own, unsigned any)
{
    int64_t time = 0;
    for (size_t tick = 0; tick < TICKS; tick++)
        if ((known->doing[queue][tick] & own) && (known->doing[QUEUES][tick] & any))
            time += MICROSECOND;
    return time;
}

static int64_t longest_gap(const truth *known)
{
    int64_t longest = 0;
    for (int64_t tick = 0, last = TICKS; tick < TICKS; tick++) {
        if (known->doing[QUEUES][tick]) {
            longest = TRF_MAX(longest, (tick - last - 1) * MICROSECOND);
            last = tick;
        }
    }
    return longest;
}

static int64_t sum_of(const trf_table *table, const char *column)
{
    int64_t sum = 0;
    const trf_cell *cell;
    for (size_t row = 0; (cell = trf_table_cell(table, row, column)); row++)
        sum += cell->integer == TRF_NO_INTEGER ? 0 : cell->integer;
    return sum;
}

static void check_usage(const trf_table *usage, const truth *known)
{
    static const struct {
        const char *column;
        unsigned own, any;
    } figures[] = {{"busy_s", KERNEL | COPY, KERNEL | COPY},
                   {"kernel_s", KERNEL, KERNEL},
                   {"copy_s", COPY, COPY},
                   {"overlap_s", COPY, KERNEL}};
    size_t row = 0;
    for (size_t queue = 0; queue <= QUEUES; queue++) {
        if (!time_doing(known, queue, KERNEL | COPY, KERNEL | COPY))
            continue;
        for (size_t i = 0; i < TRF_COUNT_OF(figures); i++)
            assert_int_equal(trf_table_cell(usage, row, figures[i].column)->integer,
                             time_doing(known, queue, figures[i].own, figures[i].any));
        row++;
    }
    assert_null(trf_table_cell(usage, row, "rank"));
}

static void reports_are_exact(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        truth known;
        FILE *file = tmpfile();
        trf_trace *trace = write_work(seed, file, &known);
        trf_report *report =
            trf_report_run(trace,
                           (const char *const[]){"deviceprofile", "deviceusage", "devicegaps",
                                                 "functionprofile", NULL},
                           NULL);
        assert_non_null(report);
        const trf_table *profile = trf_report_table(report, "deviceprofile");
        const trf_cell *gap = trf_table_cell(trf_report_table(report, "devicegaps"), 0, "idle_s");
        assert_int_equal(sum_of(profile, "count"), known.count);
        assert_int_equal(sum_of(profile, "total_s"), known.total);
        assert_int_equal(sum_of(profile, "bytes"), known.bytes);
        assert_int_equal(sum_of(trf_report_table(report, "functionprofile"), "inclusive_s"),
                         known.total);
        assert_int_equal(gap ? gap->integer : 0, longest_gap(&known));
        check_usage(trf_report_table(report, "deviceusage"), &known);
        trf_report_free(report);
        trf_trace_free(trace);
        fclose(file);
    }
}

/* Each call has a function of its own, so that it can be found again. */
static void add_calls(trf_trace *trace, uint64_t seed, trf_interval *calls)
{
    trf_lanes lanes;
    trace->needs.kinds = TRF_CALLS;
    trf_lanes_init(&lanes, trace, "test");
    trf_lanes_add_lane(&lanes, (trf_key){0, 0}, (trf_source_lane){.place.thread = TRF_NONE});
    for (int i = 0; i < MAX_WORK; i++) {
        char name[] = {(char)('A' + i), '\0'};
        calls[i] =
            (trf_interval){.label = trf_label_named(&lanes, trf_span_of(name), "", TRF_ROLE_USER),
                           .start = random_below(&seed, MAX_LENGTH),
                           .tie = TRF_NO_TIE};
        calls[i].end = calls[i].start + random_below(&seed, MAX_LENGTH / 2);
        trf_add_interval(&lanes, &calls[i]);
    }
    assert_true(trf_lanes_finish(&lanes, 0));
}

static void calls_nest_and_keep_their_times(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        trf_interval calls[MAX_WORK];
        trf_event events[TRF_BATCH];
        uint32_t open[MAX_WORK][MAX_WORK] = {{0}};
        size_t depths[MAX_WORK] = {0};
        trf_trace *trace = trf_trace_new();
        add_calls(trace, seed, calls);
        size_t count = trace->strands.items[0]->read(trace->strands.items[0], events, TRF_BATCH);
        assert_int_equal(count, 2 * MAX_WORK);
        for (const trf_event *event = events; event < events + count; event++) {
            const trf_interval *call = &calls[trf_function_at(trace, event->ref)->name[0] - 'A'];
            size_t *depth = &depths[event->location];
            assert_true(event == events || event[-1].time <= event->time);
            assert_int_equal(event->time, event->kind == TRF_ENTER ? call->start : call->end);
            if (event->kind == TRF_ENTER)
                open[event->location][(*depth)++] = event->ref;
            else
                assert_true(*depth && open[event->location][--*depth] == event->ref);
        }
        trf_trace_free(trace);
    }
}

static void decimals_are_exact(void **state)
{
    static const struct {
        const char *text;
        int64_t nanoseconds;
    } good[] = {{"1712867402332545.001", 1712867402332545001},
                {"1.001", 1001},
                {"-2.5", -2500},
                {"0.0005", 1},
                {"0.00049", 0},
                {"1e3", 1000000},
                {"1.5E-2", 15},
                {"5e-9", 0},
                {".5", 500}};
    static const char *const bad[] = {"",
                                      "-",
                                      ".",
                                      "1e",
                                      "1,5",
                                      "1.2.3",
                                      "0x10",
                                      "NaN",
                                      "1e30",
                                      "4611686018427387.904",
                                      "1e99999999999"};
    int64_t value;
    (void)state;
    for (size_t i = 0; i < TRF_COUNT_OF(good); i++) {
        assert_true(trf_parse_decimal(trf_span_of(good[i].text), '.', 3, &value));
        assert_int_equal(value, good[i].nanoseconds);
    }
    for (size_t i = 0; i < TRF_COUNT_OF(bad); i++)
        assert_false(trf_parse_decimal(trf_span_of(bad[i]), '.', 3, &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reports_are_exact),
                                       cmocka_unit_test(calls_nest_and_keep_their_times),
                                       cmocka_unit_test(decimals_are_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
