/* The analyses of cause on timelines small enough to work out by hand, and on broken ones. */
#include "analysis/analysis.h"
#include "order/sort.h"
#include "support/checks.h"

#define MS INT64_C(1000000)

extern const trf_report_type trf_diagnosis_report, trf_efficiency_report, trf_wait_states_report,
    trf_critical_path_report, trf_root_cause_report;

/* Each rank's calls are added in order, with times in `unit`. */
typedef struct {
    trf_trace *trace;
    trf_sorter events;
    uint32_t communicator;
    int64_t unit;
    trf_report *report;
} run;

static run new_run(int32_t ranks)
{
    static const int32_t members[] = {0, 1, 2, 3};
    trf_trace *trace = trace_of_ranks(ranks);
    trace->threads = 1;
    return (run){.trace = trace,
                 .events.trace = trace,
                 .communicator = trf_define_communicator(
                     &trace->defs, (trf_communicator){.members = members, .size = (uint32_t)ranks}),
                 .unit = MS};
}

static void add(run *one, uint32_t rank, int64_t time, trf_event event)
{
    event.location = rank;
    event.time = time * one->unit;
    trf_sorter_add(&one->events, &event, 1);
}

static void cross(run *one, uint32_t rank, int64_t time, trf_kind kind, const char *name)
{
    uint32_t function =
        trf_define_function(&one->trace->defs, (trf_function){.name = name, .group = ""});
    add(one, rank, time, (trf_event){.kind = (uint8_t)kind, .ref = function});
}

static void work(run *one, uint32_t rank, int64_t from, int64_t to, const char *name)
{
    cross(one, rank, from, TRF_ENTER, name);
    cross(one, rank, to, TRF_LEAVE, name);
}

static void send_by(run *one, uint32_t rank, int64_t from, int64_t to, int32_t peer,
                    const char *name)
{
    cross(one, rank, from, TRF_ENTER, name);
    add(one, rank, from, (trf_event){.kind = TRF_SEND, .peer = peer, .value = 8});
    cross(one, rank, to, TRF_LEAVE, name);
}

static void send(run *one, uint32_t rank, int64_t time, int32_t peer)
{
    send_by(one, rank, time, time, peer, "MPI_Send");
}

static void receive(run *one, uint32_t rank, int64_t from, int64_t to, int32_t peer)
{
    cross(one, rank, from, TRF_ENTER, "MPI_Recv");
    add(one, rank, to, (trf_event){.kind = TRF_RECEIVE, .peer = peer, .value = 8});
    cross(one, rank, to, TRF_LEAVE, "MPI_Recv");
}

static void begin_collective(run *one, uint32_t rank, int64_t time, const char *name)
{
    cross(one, rank, time, TRF_ENTER, name);
    add(one, rank, time, (trf_event){.kind = TRF_COLLECTIVE_BEGIN});
}

static void collective(run *one, uint32_t rank, int64_t from, int64_t to, const char *name)
{
    begin_collective(one, rank, from, name);
    add(one, rank, to,
        (trf_event){.kind = TRF_COLLECTIVE_END,
                    .operation = (uint8_t)trf_collective_named(name),
                    .ref = one->communicator,
                    .root = TRF_UNKNOWN,
                    .value = 8,
                    .received = 8});
    cross(one, rank, to, TRF_LEAVE, name);
}

static void analyse(run *one)
{
    const trf_request requests[] = {{.type = &trf_diagnosis_report},
                                    {.type = &trf_efficiency_report},
                                    {.type = &trf_wait_states_report},
                                    {.type = &trf_critical_path_report},
                                    {.type = &trf_root_cause_report}};
    const trf_analysis *analysis = trf_diagnosis_report.analysis;
    void *state = analysis->create(one->trace, requests, TRF_COUNT_OF(requests));
    trf_strand *events = trf_sorter_finish(&one->events);
    trf_event batch[TRF_BATCH];
    for (size_t count; (count = events->read(events, batch, TRF_BATCH));)
        analysis->feed(state, batch, count);
    trf_close_strand(events);
    one->report = TRF_NEW(&one->trace->log, trf_report, 1);
    one->report->trace = one->trace;
    for (size_t i = 0; i < TRF_COUNT_OF(requests); i++)
        analysis->finish(state, &requests[i], one->report);
    analysis->destroy(state);
    assert_int_equal(trf_trace_status(one->trace), TRF_OK);
}

static void free_run(run *one)
{
    trf_report_free(one->report);
    trf_trace_free(one->trace);
}

/* "rank text time" for each row, with times in the run's unit. */
static void assert_rows(const run *one, const char *name, const char *text, const char *time,
                        const char *expected)
{
    const trf_table *table = trf_report_table(one->report, name);
    const char *rows = "";
    for (size_t row = 0; row < trf_table_rows(table); row++)
        rows = trf_arena_printf(&one->trace->log, &one->trace->defs.arena, "%s%s%jd %s %jd", rows,
                                row ? ", " : "", (intmax_t)trf_table_integer(table, row, "rank"),
                                trf_table_text(table, row, text),
                                (intmax_t)(trf_table_integer(table, row, time) / one->unit));
    assert_string_equal(rows, expected);
}

static void assert_waits(const run *one, const char *expected)
{
    assert_rows(one, "waitstates", "pattern", "wait", expected);
}

static bool says(const run *one, const char *words)
{
    const trf_table *verdict = trf_report_table(one->report, "verdict");
    for (size_t i = 0; i < verdict->remarks.count; i++)
        if (strstr(verdict->remarks.items[i], words))
            return true;
    return false;
}

static void the_manuals_example_comes_out_as_printed(void **state)
{
    (void)state;
    run one = new_run(3);
    work(&one, 0, 0, 50, "setup");
    send(&one, 0, 50, 1);
    work(&one, 0, 50, 100, "solve");
    work(&one, 1, 0, 10, "setup");
    receive(&one, 1, 10, 50, 0);
    work(&one, 1, 50, 70, "solve");
    send(&one, 1, 70, 2);
    work(&one, 1, 70, 100, "solve");
    work(&one, 2, 0, 10, "setup");
    receive(&one, 2, 10, 80, 1);
    work(&one, 2, 80, 130, "solve");
    analyse(&one);
    assert_waits(&one, "2 late_sender 60, 1 late_sender 40");
    assert_rows(&one, "criticalpath", "function", "time",
                "0 setup 50, 2 solve 50, 1 solve 20, 2 MPI_Recv 10");
    assert_rows(&one, "rootcause", "function", "short_term", "0 setup 40, 1 solve 20");
    assert_rows(&one, "rootcause", "function", "long_term", "0 setup 40, 1 solve 0");
    assert_true(says(&one, "is 56% (load balance 73%, serialisation 83%, transfer 92%)"));
    free_run(&one);
}

static void a_synchronous_send_waits_for_its_receiver(void **state)
{
    (void)state;
    run one = new_run(2);
    send_by(&one, 0, 0, 31, 1, "MPI_Ssend");
    send_by(&one, 0, 31, 61, 1, "MPI_Bsend");
    work(&one, 1, 0, 30, "slow");
    receive(&one, 1, 30, 31, 0);
    receive(&one, 1, 60, 61, 0);
    analyse(&one);
    assert_waits(&one, "0 late_receiver 30");
    assert_rows(&one, "rootcause", "function", "short_term", "1 slow 30");
    free_run(&one);
}

static void a_scan_waits_only_for_lower_ranks(void **state)
{
    (void)state;
    static const int64_t arrivals[] = {10, 30, 20, 50};
    run one = new_run(4);
    for (uint32_t rank = 0; rank < 4; rank++) {
        work(&one, rank, 0, arrivals[rank], "solve");
        collective(&one, rank, arrivals[rank], 51, "MPI_Scan");
    }
    analyse(&one);
    assert_waits(&one, "2 early_scan 10");
    free_run(&one);
}

static void a_broadcast_without_a_root_has_no_cause(void **state)
{
    (void)state;
    run one = new_run(2);
    collective(&one, 0, 0, 41, "MPI_Bcast");
    work(&one, 1, 0, 40, "solve");
    collective(&one, 1, 40, 41, "MPI_Bcast");
    analyse(&one);
    assert_waits(&one, "");
    assert_true(has_notice(one.trace, "42.00 ms of MPI time (51% of all ranks' time)"));
    free_run(&one);
}

/* The first barriers are those of two pairs, which only their times can show. */
static void collectives_without_communicators_go_by_their_timing(void **state)
{
    (void)state;
    run one = new_run(4);
    one.communicator = TRF_NONE;
    for (uint32_t rank = 0; rank < 4; rank++) {
        int64_t met = rank < 2 ? 10 : 40;
        work(&one, rank, 0, 0, "MPI_Comm_split");
        collective(&one, rank, met, met + 1, "MPI_Barrier");
        collective(&one, rank, rank ? 70 : 50, 71, "MPI_Barrier");
    }
    analyse(&one);
    assert_waits(&one, "0 wait_barrier 20");
    assert_false(has_notice(one.trace, "clocks"));
    free_run(&one);
}

static void unmatched_messages_cause_no_wait(void **state)
{
    (void)state;
    run one = new_run(3);
    receive(&one, 0, 0, 50, 1);
    receive(&one, 0, 50, 60, 2);
    work(&one, 1, 0, 60, "solve");
    send(&one, 1, 60, 2);
    work(&one, 2, 0, 60, "solve");
    send(&one, 2, 60, 0);
    analyse(&one);
    assert_waits(&one, "0 late_sender 10");
    assert_true(has_notice(one.trace, "no other end was recorded for 1 send and 1 receive"));
    assert_true(has_notice(one.trace, "50.00 ms of MPI time"));
    free_run(&one);
}

static void an_unfinished_collective_causes_no_wait(void **state)
{
    (void)state;
    run one = new_run(3);
    for (uint32_t rank = 0; rank < 3; rank++)
        collective(&one, rank, rank ? 5 : 0, 6, "MPI_Barrier");
    collective(&one, 0, 10, 90, "MPI_Allreduce");
    begin_collective(&one, 1, 20, "MPI_Allreduce");
    work(&one, 2, 6, 90, "solve");
    analyse(&one);
    assert_waits(&one, "0 wait_barrier 5");
    assert_true(says(&one, "cannot be judged: the records of 1 of 3 ranks stop"));
    assert_true(has_notice(one.trace, "80.00 ms of MPI time"));
    free_run(&one);
}

/* Each receives before it sends. With equal times no clock is at fault; with others none helps. */
static void matches_in_a_cycle_are_cut(void **state)
{
    (void)state;
    for (int64_t pause = 0; pause <= 5; pause += 5) {
        run one = new_run(3);
        for (uint32_t rank = 0; rank < 3; rank++) {
            for (int64_t time = 0; time < 20000; time += 20) {
                receive(&one, rank, time, time + 10, (int32_t)(rank + 2) % 3);
                send(&one, rank, time + 10 + pause, (int32_t)(rank + 1) % 3);
            }
        }
        analyse(&one);
        assert_true(has_notice(one.trace, "in a cycle, so 1000 of the pairings were left out"));
        free_run(&one);
    }
}

static void one_rank_and_no_mpi_have_no_waiting(void **state)
{
    (void)state;
    for (int32_t ranks = 1; ranks <= 2; ranks++) {
        run one = new_run(ranks);
        for (uint32_t rank = 0; rank < (uint32_t)ranks; rank++)
            work(&one, rank, 0, 30 + rank, "solve");
        if (ranks == 1)
            collective(&one, 0, 30, 31, "MPI_Barrier");
        analyse(&one);
        assert_waits(&one, "");
        assert_rows(&one, "criticalpath", "function", "time",
                    ranks == 1 ? "0 solve 30, 0 MPI_Barrier 1" : "1 solve 31");
        assert_true(says(&one, ranks == 1 ? "holds no other rank" : "No MPI communication"));
        free_run(&one);
    }
}

static void a_trace_without_events_says_so(void **state)
{
    (void)state;
    run one = new_run(2);
    analyse(&one);
    assert_rows(&one, "criticalpath", "function", "time", "");
    assert_true(says(&one, "No time passes"));
    free_run(&one);
}

/* Rank 0 waits 6 us in each barrier. Rank 1's clock is off by `early` and then by `late`. */
static run long_run(int64_t barriers, int64_t early, int64_t late)
{
    run one = new_run(2);
    one.unit = 1000;
    for (uint32_t rank = 0; rank < 2; rank++) {
        for (int64_t i = 0; i < barriers; i++) {
            int64_t time = 10 * i + (!rank ? 0 : 2 * i < barriers ? early : late);
            collective(&one, rank, time + (rank ? 7 : 1), time + 7, "MPI_Barrier");
        }
    }
    analyse(&one);
    return one;
}

/* More collectives than can wait in memory lie between the two ranks' first. */
static void clocks_hours_apart_are_repaired(void **state)
{
    (void)state;
    run one = long_run(140000, 10000000000, 10000000000);
    assert_waits(&one, "0 wait_barrier 840000");
    free_run(&one);
}

static void a_clock_that_jumps_after_the_opening_gets_a_full_repair(void **state)
{
    (void)state;
    run one = long_run(80000, 100, 5000);
    assert_true(has_notice(one.trace, "clocks were repaired"));
    assert_false(has_notice(one.trace, "early in the run"));
    assert_false(has_notice(one.trace, "disagree"));
    free_run(&one);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manuals_example_comes_out_as_printed),
        cmocka_unit_test(a_synchronous_send_waits_for_its_receiver),
        cmocka_unit_test(a_scan_waits_only_for_lower_ranks),
        cmocka_unit_test(a_broadcast_without_a_root_has_no_cause),
        cmocka_unit_test(collectives_without_communicators_go_by_their_timing),
        cmocka_unit_test(unmatched_messages_cause_no_wait),
        cmocka_unit_test(an_unfinished_collective_causes_no_wait),
        cmocka_unit_test(matches_in_a_cycle_are_cut),
        cmocka_unit_test(one_rank_and_no_mpi_have_no_waiting),
        cmocka_unit_test(a_trace_without_events_says_so),
        cmocka_unit_test(clocks_hours_apart_are_repaired),
        cmocka_unit_test(a_clock_that_jumps_after_the_opening_gets_a_full_repair),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
