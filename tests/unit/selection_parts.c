/* The parts under the profiles and the filters, against plain models. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/latency.h"
#include "replay/recursion.h"
#include "support/random.h"
#include "transform/ranges.h"
#include "transform/spool.h"

static trf_trace *new_trace(int32_t ranks)
{
    trf_trace *trace = trf_trace_new();
    for (int32_t rank = 0; rank < ranks; rank++)
        trf_define_location(&trace->defs,
                            (trf_location){.rank = rank, .node = rank < 2 ? "a" : "b"}, "test");
    return trace;
}

static void times_are_read_exactly(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t time;
    } good[] = {{"40", 40000000000},    {"1.5ms", 1500000}, {" .25 US ", 250},
                {"2min", 120000000000}, {"1e-3", 1000000},  {"86400.000000001s", 86400000000001}};
    static const char *const bad[] = {"", "-1", "1,5", "ms", "0x10", "inf", "1e99", "3 days", "."};
    int64_t time;
    for (size_t i = 0; i < TRF_COUNT_OF(good); i++) {
        assert_true(trf_parse_time(trf_span_of(good[i].text), &time));
        assert_int_equal(time, good[i].time);
    }
    for (size_t i = 0; i < TRF_COUNT_OF(bad); i++)
        assert_false(trf_parse_time(trf_span_of(bad[i]), &time));
}

/* Calls end in any order, and many functions share each slot. */
static void spells_agree_with_plain_counting(void **state)
{
    (void)state;
    enum { LOCATIONS = 3, FUNCTIONS = 5 * TRF_SPELL_SLOTS };
    trf_trace *trace = new_trace(LOCATIONS);
    trf_recursion recursion;
    trf_spell model[LOCATIONS][FUNCTIONS] = {{{0}}};
    assert_true(trf_recursion_init(&recursion, trace));
    uint64_t seed = 1;
    for (int64_t time = 0; time < 200000; time++) {
        trf_event event = {.time = time, .location = random_below(&seed, LOCATIONS)};
        uint32_t function = random_below(&seed, FUNCTIONS);
        trf_spell *spell = &model[event.location][function];
        if (spell->open_calls && random_below(&seed, 4)) {
            int64_t expected = --spell->open_calls ? 0 : time - spell->since;
            assert_int_equal(trf_recursion_leave(&recursion, event.location, function, time),
                             expected);
        } else if (!random_below(&seed, 2)) {
            spell->since = spell->open_calls++ ? spell->since : time;
            trf_recursion_enter(&recursion, &event, function);
        }
    }
    trf_recursion_free(&recursion);
    trf_trace_free(trace);
}

static void marks_reach_events_of_any_age(void **state)
{
    (void)state;
    enum { EVENTS = 900000, SOME = 77 };
    trf_trace *trace = new_trace(1);
    trf_spool spool = {.trace = trace};
    bool *marked = TRF_NEW(&trace->log, bool, EVENTS + SOME);
    trf_event batch[TRF_BATCH];
    uint64_t seed = 1;
    while (spool.count < EVENTS) {
        for (size_t i = 0; i < SOME; i++)
            batch[i] = (trf_event){.time = (int64_t)(spool.count + i), .kind = TRF_MARK};
        assert_true(trf_spool_append(&spool, batch, SOME));
        uint32_t number = random_below(&seed, (uint32_t)spool.count);
        trf_spool_mark(&spool, number);
        marked[number] = true;
    }
    assert_non_null(spool.late.trace);
    uint64_t left = spool.count;
    trf_strand *events = trf_spool_finish(&spool);
    for (size_t count; (count = events->read(events, batch, TRF_BATCH)); left -= count)
        for (size_t i = 0; i < count; i++)
            assert_int_equal(batch[i].flags, marked[batch[i].time] ? TRF_MARKED : 0);
    assert_int_equal(left, 0);
    trf_close_strand(events);
    free(marked);
    trf_trace_free(trace);
}

static void the_fit_sees_through_waiting(void **state)
{
    (void)state;
    trf_trace *trace = new_trace(3);
    trf_latency latency = {0};
    for (int64_t bytes = 8; bytes <= 1 << 22; bytes *= 2) {
        for (int64_t wait = 3000000; wait >= 0; wait -= 1000000) {
            trf_latency_add(&latency, trace, &(trf_event){.peer = 1, .value = bytes},
                            2000 + bytes / 8 + wait);
            trf_latency_add(&latency, trace, &(trf_event){.peer = 2, .value = bytes},
                            30000 + bytes + wait);
        }
    }
    trf_report *report = TRF_NEW(&trace->log, trf_report, 1);
    report->trace = trace;
    trf_add_latency_table(&latency, report);
    const trf_table *table = trf_report_table(report, "latency");
    assert_string_equal(trf_table_cell(table, 1, "link")->text, "between nodes");
    assert_int_equal(trf_table_cell(table, 0, "latency")->integer, 2000);
    assert_int_equal(trf_table_cell(table, 1, "latency")->integer, 30000);
    assert_int_equal((trf_table_cell(table, 0, "bytes_per_second")->integer + 500) / 1000, 8000000);
    assert_int_equal((trf_table_cell(table, 1, "bytes_per_second")->integer + 500) / 1000, 1000000);
    trf_report_free(report);
    trf_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_exactly),
        cmocka_unit_test(spells_agree_with_plain_counting),
        cmocka_unit_test(marks_reach_events_of_any_age),
        cmocka_unit_test(the_fit_sees_through_waiting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
