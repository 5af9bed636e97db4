#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "replay/collectives.h"

enum { RANKS = 4 };

static trf_trace *trace;
static trf_collectives found;

static int open_trace(void **state)
{
    (void)state;
    trace = trf_trace_new();
    for (int32_t rank = 0; rank < RANKS; rank++)
        trf_define_location(&trace->defs, (trf_location){.rank = rank}, "test");
    return 0;
}

static int close_trace(void **state)
{
    (void)state;
    trf_collectives_free(&found);
    trf_trace_free(trace);
    return 0;
}

static uint32_t communicator(const int32_t *members, uint32_t size, uint32_t first_group)
{
    return trf_define_communicator(
        &trace->defs,
        (trf_communicator){.members = members, .size = size, .first_group = first_group});
}

static void start(const char *function)
{
    trf_define_function(&trace->defs, (trf_function){.name = function, .group = "MPI"});
    assert_true(trf_collectives_init(&found, trace));
}

static void call(uint32_t rank, int64_t begin, int64_t end, trf_collective operation, uint32_t ref,
                 int32_t root)
{
    trf_event event = {.kind = TRF_COLLECTIVE_BEGIN, .time = begin, .location = rank};
    trf_collect(&found, &event, 100 + rank);
    event = (trf_event){.kind = TRF_COLLECTIVE_END, .time = end, .location = rank, .ref = ref};
    event.operation = (uint8_t)operation;
    event.root = root;
    event.value = event.received = TRF_UNKNOWN;
    trf_collect(&found, &event, 200 + rank);
}

static void drain(void)
{
    do
        found.instances.count = found.members.count = 0;
    while (trf_collectives_drain(&found));
}

/* For each member of the latest instance, the rank that it awaits, or '-'. */
static void assert_awaits(const char *expected)
{
    const trf_instance *instance = &found.instances.items[found.instances.count - 1];
    const trf_member *members = trf_members_of(&found, instance);
    char text[RANKS + 1] = "";
    for (uint32_t i = 0; i < instance->count; i++)
        text[i] =
            "0123-"[members[i].awaited == TRF_NONE ? RANKS : members[members[i].awaited].location];
    assert_string_equal(text, expected);
}

static void all_call(trf_collective operation, uint32_t ref, int32_t root)
{
    static const int64_t begins[RANKS] = {20, 10, 40, 30};
    for (uint32_t rank = 0; rank < RANKS; rank++)
        call(rank, begins[rank], 50, operation, ref, root);
}

static void each_operation_has_its_dependencies(void **state)
{
    (void)state;
    uint32_t world = communicator((int32_t[]){0, 1, 2, 3}, 4, 0);
    uint32_t reversed = communicator((int32_t[]){3, 2, 1, 0}, 4, 0);
    start("MPI_Init");
    all_call(TRF_ALLREDUCE, world, TRF_UNKNOWN);
    assert_awaits("2222");
    assert_int_equal(found.members.items[3].begin_cookie, 103);
    assert_int_equal(found.members.items[3].end_cookie, 203);
    all_call(TRF_BCAST, world, 3);
    assert_awaits("3333");
    all_call(TRF_REDUCE, world, 1);
    assert_awaits("-2--");
    all_call(TRF_REDUCE, world, TRF_UNKNOWN);
    assert_awaits("----");
    all_call(TRF_SCAN, world, TRF_UNKNOWN);
    assert_awaits("0022");
    all_call(TRF_SCAN, reversed, TRF_UNKNOWN);
    assert_awaits("3222");
}

static void communicators_keep_their_own_sequences(void **state)
{
    (void)state;
    uint32_t even = communicator((int32_t[]){0, 2}, 2, 0);
    uint32_t across = communicator((int32_t[]){0, 1, 2, 3}, 4, 2);
    uint32_t self = communicator(NULL, 0, 0);
    start("MPI_Init");
    call(0, 1, 5, TRF_BARRIER, even, TRF_UNKNOWN);
    call(0, 6, 7, TRF_BARRIER, self, TRF_UNKNOWN);
    assert_awaits("0");
    call(2, 3, 5, TRF_BARRIER, even, TRF_UNKNOWN);
    assert_awaits("22");
    all_call(TRF_BARRIER, across, TRF_UNKNOWN);
    assert_awaits("2200");
    call(0, 60, 70, TRF_BARRIER, even, TRF_UNKNOWN);
    call(2, 60, 70, TRF_ALLREDUCE, even, TRF_UNKNOWN);
    call(0, 80, 90, TRF_BARRIER, even, TRF_UNKNOWN);
    trf_collect(&found, &(trf_event){.kind = TRF_COLLECTIVE_BEGIN, .time = 80, .location = 2}, 0);
    drain();
    assert_int_equal(found.calls[TRF_INSTANCE_WHOLE], 7);
    assert_int_equal(found.calls[TRF_INSTANCE_MISMATCHED], 2);
    assert_int_equal(found.calls[TRF_INSTANCE_PARTIAL], 1);
    assert_int_equal(found.calls[TRF_INSTANCE_OPEN], 1);
}

static void the_tracers_barrier_makes_all_wait(void **state)
{
    (void)state;
    start("MPI Collective Sync");
    all_call(TRF_BCAST, TRF_NONE, TRF_UNKNOWN);
    assert_awaits("2222");
}

static void barriers_in_two_halves(void)
{
    for (uint32_t rank = 0; rank < RANKS; rank++)
        call(rank, (int64_t)rank / 2 * 5, (int64_t)rank / 2 * 5 + 1, TRF_BARRIER, TRF_NONE,
             TRF_UNKNOWN);
}

static void equal_sequences_are_world_wide(void **state)
{
    (void)state;
    start("MPI_Init");
    barriers_in_two_halves();
    assert_awaits("2222");
    drain();
    assert_false(found.misjudged);
}

static void sequences_that_come_to_differ_are_owned_up_to(void **state)
{
    (void)state;
    start("MPI_Init");
    barriers_in_two_halves();
    call(0, 10, 11, TRF_BARRIER, TRF_NONE, TRF_UNKNOWN);
    drain();
    assert_true(found.misjudged);
}

static void after_a_split_only_timing_counts(void **state)
{
    (void)state;
    start("MPI_Comm_split");
    barriers_in_two_halves();
    all_call(TRF_BARRIER, TRF_NONE, TRF_UNKNOWN);
    assert_awaits("2222");
    assert_int_equal(found.calls[TRF_INSTANCE_UNPLACED], 4);
    assert_int_equal(found.calls[TRF_INSTANCE_WHOLE], 4);
}

static void a_silent_member_does_not_fill_memory(void **state)
{
    (void)state;
    enum { CALLS = 400000 };
    uint32_t pair = communicator((int32_t[]){0, 1}, 2, 0);
    start("MPI_Init");
    for (int64_t i = 0; i < CALLS; i++) {
        call(0, i, i, TRF_BARRIER, i < CALLS / 2 ? pair : TRF_NONE, TRF_UNKNOWN);
        found.instances.count = found.members.count = 0;
    }
    assert_true(found.nodes.count < CALLS / 3);
    drain();
    assert_int_equal(found.calls[TRF_INSTANCE_PARTIAL] + found.calls[TRF_INSTANCE_UNPLACED], CALLS);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_trace, close_trace)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(each_operation_has_its_dependencies),
        TEST(communicators_keep_their_own_sequences),
        TEST(the_tracers_barrier_makes_all_wait),
        TEST(equal_sequences_are_world_wide),
        TEST(sequences_that_come_to_differ_are_owned_up_to),
        TEST(after_a_split_only_timing_counts),
        TEST(a_silent_member_does_not_fill_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
