/* Repair of made-up traces, checked by replaying the result. */
#include "transform/clock_repair.h"
#include "order/sort.h"
#include "replay/collectives.h"
#include "replay/matcher.h"
#include "support/checks.h"
#include "support/generator.h"
#include "support/random.h"

enum { MAX_RANKS = 12, SEEDS = 60 };
static const int64_t US = 1000, MS = 1000000;

typedef TRF_VECTOR(trf_event) timeline;

typedef struct {
    trf_trace *trace;
    uint32_t ranks, world;
    timeline of[MAX_RANKS];
} run;

static run new_run(uint32_t ranks)
{
    run made = {.trace = trace_of_ranks((int32_t)ranks), .ranks = ranks};
    int32_t members[MAX_RANKS];
    for (int32_t rank = 0; rank < (int32_t)ranks; rank++)
        members[rank] = rank;
    trf_define_function(&made.trace->defs, (trf_function){.name = "work", .group = ""});
    made.world = trf_define_communicator(&made.trace->defs,
                                         (trf_communicator){.members = members, .size = ranks});
    return made;
}

static void free_run(run *one)
{
    for (uint32_t rank = 0; rank < one->ranks; rank++)
        free(one->of[rank].items);
    trf_trace_free(one->trace);
}

static void add(run *one, trf_event event)
{
    assert_true(TRF_PUSH(&one->trace->log, one->of[event.location], event));
}

static void add_end(run *one, trf_kind kind, uint32_t rank, uint32_t peer, int64_t time)
{
    add(one,
        (trf_event){.kind = (uint8_t)kind, .location = rank, .peer = (int32_t)peer, .time = time});
}

static void take_generated(void *context, uint32_t location, const gen_event *made)
{
    static const uint8_t kinds[] = {[GEN_ENTER] = TRF_ENTER,
                                    [GEN_LEAVE] = TRF_LEAVE,
                                    [GEN_SEND] = TRF_SEND,
                                    [GEN_RECEIVE] = TRF_RECEIVE,
                                    [GEN_POSTED] = TRF_MARK,
                                    [GEN_SEND_DONE] = TRF_MARK,
                                    [GEN_COLLECTIVE_BEGIN] = TRF_COLLECTIVE_BEGIN,
                                    [GEN_COLLECTIVE_END] = TRF_COLLECTIVE_END};
    trf_event event = {.kind = kinds[made->kind], .location = location, .time = made->at.time};
    if (event.kind == TRF_COLLECTIVE_END) {
        event.operation = (uint8_t)trf_collective_named(gen_function_name(made->function).text);
        event.root = (int32_t)made->peer;
        event.value = event.received = TRF_UNKNOWN;
    } else if (event.kind == TRF_SEND || event.kind == TRF_RECEIVE) {
        event.peer = (int32_t)made->peer;
        event.tag = (int32_t)made->tag;
    }
    add(context, event);
}

static run generate(const gen_shape *shape)
{
    run made = new_run(shape->ranks);
    gen_simulate(shape, &(gen_sink){.context = &made, .event = take_generated});
    return made;
}

static trf_strand *in_time_order(const run *one)
{
    trf_sorter sorter = {.trace = one->trace};
    for (uint32_t rank = 0; rank < one->ranks; rank++)
        for (size_t i = 0; i < one->of[rank].count; i++)
            trf_sorter_add(&sorter, &one->of[rank].items[i], 1);
    return trf_sorter_finish(&sorter);
}

/* Asserts that nothing but times changes, and that they come in order. */
static void repair(run *one)
{
    size_t seen[MAX_RANKS] = {0};
    int64_t now = INT64_MIN;
    trf_event batch[TRF_BATCH];
    trf_strand *repaired = trf_repaired(one->trace, in_time_order(one));
    assert_non_null(repaired);
    for (size_t count; (count = repaired->read(repaired, batch, TRF_BATCH));) {
        for (const trf_event *event = batch; event < batch + count; event++) {
            trf_event *own = &one->of[event->location].items[seen[event->location]++];
            assert_true(event->time >= now);
            own->time = now = event->time;
            assert_true(memcmp(own->info, event->info, sizeof own->info) == 0 &&
                        own->kind == event->kind);
        }
    }
    trf_close_strand(repaired);
    for (uint32_t rank = 0; rank < one->ranks; rank++)
        assert_int_equal(seen[rank], one->of[rank].count);
}

static size_t count_backward(const run *one)
{
    trf_matcher matcher;
    trf_collectives groups;
    size_t backward = 0;
    trf_matcher_init(&matcher, one->trace);
    trf_collectives_init(&groups, one->trace);
    for (const timeline *own = one->of; own < one->of + one->ranks; own++) {
        for (const trf_event *event = own->items; event < own->items + own->count; event++) {
            if (TRF_MESSAGES >> event->kind & 1)
                trf_match(&matcher, event, 0);
            else if (TRF_COLLECTIVES >> event->kind & 1)
                trf_collect(&groups, event, 0);
        }
    }
    for (size_t i = 0; i < matcher.pairs.count; i++)
        backward += matcher.pairs.items[i].to.event.time < matcher.pairs.items[i].from.event.time;
    for (size_t i = 0; i < groups.instances.count; i++) {
        const trf_member *members = trf_members_of(&groups, &groups.instances.items[i]);
        for (uint32_t j = 0; j < groups.instances.items[i].count; j++)
            backward += members[j].awaited != TRF_NONE &&
                        members[j].end < members[members[j].awaited].begin;
    }
    trf_matcher_free(&matcher);
    trf_collectives_free(&groups);
    return backward;
}

/* The most by which two ranks' clocks differ from the truth at the same share of their events. */
static int64_t disagreement(const run *truth, const run *one)
{
    int64_t worst = 0;
    for (size_t tenth = 0; tenth <= 10; tenth++) {
        int64_t least = INT64_MAX;
        int64_t most = INT64_MIN;
        for (uint32_t rank = 0; rank < one->ranks; rank++) {
            size_t at = (one->of[rank].count - 1) * tenth / 10;
            int64_t error = one->of[rank].items[at].time - truth->of[rank].items[at].time;
            least = TRF_MIN(least, error);
            most = TRF_MAX(most, error);
        }
        worst = TRF_MAX(worst, most - least);
    }
    return worst;
}

static gen_shape shape_of(uint64_t seed)
{
    gen_shape shape = gen_default_shape;
    shape.seed = seed;
    shape.ranks = 2 + (uint32_t)(seed % (MAX_RANKS - 1));
    shape.threads = 1;
    shape.steps = 400;
    shape.pattern = (gen_pattern)(seed % GEN_PATTERN_COUNT);
    shape.mode = (gen_mode)(seed % GEN_MODE_COUNT);
    shape.collective_every = seed % 5 ? 4 : 0;
    shape.imbalance = seed % 5 ? (uint32_t)(seed * 37 % 200) : 0;
    return shape;
}

static void clocks_in_order_are_left_alone(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS / 4; seed++) {
        gen_shape shape = shape_of(seed);
        run truth = generate(&shape);
        run repaired = generate(&shape);
        repair(&repaired);
        for (uint32_t rank = 0; rank < shape.ranks; rank++)
            assert_memory_equal(repaired.of[rank].items, truth.of[rank].items,
                                truth.of[rank].count * sizeof(trf_event));
        assert_null(trf_notice_at(repaired.trace, 0));
        free_run(&truth);
        free_run(&repaired);
    }
}

static void offsets_and_drift_are_recovered(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        gen_shape shape = shape_of(seed);
        run truth = generate(&shape);
        shape.offset_us = seed % 2 ? 20000 : 60000000;
        shape.drift_ppm = seed % 3 ? 800 : 0;
        run skewed = generate(&shape);
        assert_true(count_backward(&skewed) > 0);
        repair(&skewed);
        assert_int_equal(count_backward(&skewed), 0);
        assert_in_range(disagreement(&truth, &skewed), 0, 20 * US);
        free_run(&truth);
        free_run(&skewed);
    }
}

static void the_origin_of_time_changes_nothing(void **state)
{
    (void)state;
    const int64_t later = INT64_C(1700000000123456789);
    for (uint64_t seed = 1; seed <= SEEDS / 4; seed++) {
        gen_shape shape = shape_of(seed);
        shape.offset_us = 20000;
        shape.drift_ppm = 300;
        run one = generate(&shape);
        run moved = generate(&shape);
        for (timeline *own = moved.of; own < moved.of + moved.ranks; own++)
            for (size_t i = 0; i < own->count; i++)
                own->items[i].time += later;
        repair(&one);
        repair(&moved);
        for (uint32_t rank = 0; rank < one.ranks; rank++)
            for (size_t i = 0; i < one.of[rank].count; i++)
                assert_int_equal(moved.of[rank].items[i].time - later, one.of[rank].items[i].time);
        free_run(&one);
        free_run(&moved);
    }
}

/* Clocks that jump and wander fit no line, so the logical clock has all the work. */
static void any_clock_ends_in_order(void **state)
{
    (void)state;
    static const uint8_t operations[] = {TRF_SCAN, TRF_ALLREDUCE, TRF_EXSCAN};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        gen_shape shape = shape_of(seed);
        shape.steps = 60;
        run one = generate(&shape);
        uint64_t random = seed;
        for (timeline *own = one.of; own < one.of + one.ranks; own++) {
            int64_t error = 0;
            for (trf_event *event = own->items; event < own->items + own->count; event++) {
                error += random_below(&random, 50) ? 0 : (int64_t)random_below(&random, 3 * MS);
                event->time += error;
                if (event->kind == TRF_COLLECTIVE_END && event->operation == TRF_ALLREDUCE)
                    event->operation = operations[seed % TRF_COUNT_OF(operations)];
            }
        }
        assert_true(count_backward(&one) > 0);
        repair(&one);
        assert_int_equal(count_backward(&one), 0);
        assert_false(has_notice(one.trace, "cycle"));
        free_run(&one);
    }
}

static void add_round_trip(run *one, int64_t time, int64_t latency, int64_t error)
{
    add_end(one, TRF_SEND, 0, 1, time);
    add_end(one, TRF_RECEIVE, 1, 0, time + latency + error);
    add_end(one, TRF_SEND, 1, 0, time + latency + error);
    add_end(one, TRF_RECEIVE, 0, 1, time + 2 * latency);
}

static void a_jump_builds_up_and_fades(void **state)
{
    (void)state;
    const int64_t second = (int64_t)1000 * MS;
    run one = new_run(2);
    add_round_trip(&one, 0, 0, 0);
    add(&one, (trf_event){.kind = TRF_MARK, .location = 1, .time = second - (int64_t)10 * MS});
    add(&one, (trf_event){.kind = TRF_MARK, .location = 1, .time = second - (int64_t)2 * MS});
    add_end(&one, TRF_SEND, 0, 1, second + (int64_t)40 * US);
    add_end(&one, TRF_RECEIVE, 1, 0, second);
    add(&one, (trf_event){.kind = TRF_MARK, .location = 1, .time = 2 * second});
    for (int64_t i = 10; i < 13; i++)
        add_round_trip(&one, i * second, 0, 0);
    repair(&one);
    const trf_event *events = one.of[1].items;
    assert_int_equal(events[2].time, second - (int64_t)10 * MS);
    assert_int_equal(events[3].time, second - (int64_t)2 * MS + (int64_t)20 * US);
    assert_int_equal(events[4].time, second + (int64_t)40 * US);
    assert_int_equal(events[5].time, 2 * second + (int64_t)30 * US);
    assert_int_equal(events[6].time, 10 * second);
    free_run(&one);
}

static void a_cycle_is_cut_and_owned_up_to(void **state)
{
    (void)state;
    run one = new_run(3);
    for (int64_t time = 0; time < 1000; time += 10) {
        for (uint32_t rank = 0; rank < 3; rank++) {
            add_end(&one, TRF_RECEIVE, rank, (rank + 2) % 3, time);
            add_end(&one, TRF_SEND, rank, (rank + 1) % 3, time + 5);
        }
    }
    repair(&one);
    assert_true(has_notice(one.trace, "form a cycle"));
    assert_true(has_notice(one.trace, "; 100 may still run backwards"));
    assert_int_equal(count_backward(&one), 100);
    free_run(&one);
}

/* So far apart that all of one rank's messages come before any of the other's. */
static void clocks_days_apart_are_brought_together(void **state)
{
    (void)state;
    run one = new_run(2);
    for (int64_t i = 0; i < 210000; i++)
        add_round_trip(&one, i * 10 * US, 2 * (int64_t)US, INT64_C(500000) * 1000 * MS);
    repair(&one);
    assert_int_equal(one.of[1].items[0].time - one.of[0].items[0].time, 2 * US);
    assert_int_equal(one.of[1].items[419998].time - one.of[0].items[419998].time, 2 * US);
    free_run(&one);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clocks_in_order_are_left_alone),
        cmocka_unit_test(offsets_and_drift_are_recovered),
        cmocka_unit_test(the_origin_of_time_changes_nothing),
        cmocka_unit_test(any_clock_ends_in_order),
        cmocka_unit_test(a_jump_builds_up_and_fades),
        cmocka_unit_test(a_cycle_is_cut_and_owned_up_to),
        cmocka_unit_test(clocks_days_apart_are_brought_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
