/* Properties of load balance and the analyses of cause, on generated runs in each format. */
#include "analysis/analysis.h"
#include "support/checks.h"
#include "support/generator.h"
#include "support/random.h"

enum { SEEDS = 24, MAX_RANKS = 9, US = 1000 };
enum { OTF2, STF, TAU, FORMAT_COUNT };
enum { LATE_SENDER, WAIT_NXN, LATE_BROADCAST, WAIT_BARRIER, EARLY_REDUCE, PATTERN_COUNT };

static const char *const patterns[PATTERN_COUNT] = {"late_sender", "wait_nxn", "late_broadcast",
                                                    "wait_barrier", "early_reduce"};

/* ---- The answers, straight from the definitions and the simulation ---- */

typedef struct {
    int64_t entered, charged; /* of its latest MPI call */
    int64_t init_enter, start, end, mpi;
    int64_t waits[PATTERN_COUNT];
} rank_truth;

typedef struct {
    gen_shape shape;
    rank_truth of[MAX_RANKS];
} truth;

static void see_event(void *context, uint32_t location, const gen_event *event)
{
    rank_truth *rank = &((truth *)context)->of[location];
    int64_t time = event->at.time;
    if (event->function >= GEN_MAIN || event->kind > GEN_LEAVE)
        return;
    if (event->function == GEN_MPI_INIT) {
        *(event->kind == GEN_ENTER ? &rank->init_enter : &rank->start) = time;
    } else if (event->function == GEN_MPI_FINALIZE) {
        rank->end = event->kind == GEN_ENTER ? time : rank->end;
    } else if (event->kind == GEN_ENTER) {
        rank->entered = time;
        rank->charged = 0;
    } else {
        rank->mpi += time - rank->entered;
    }
}

static void see_message(void *context, const gen_message *message)
{
    rank_truth *rank = &((truth *)context)->of[message->receiver];
    int64_t more = TRF_MAX(message->sent.time - rank->entered - rank->charged, 0);
    rank->waits[LATE_SENDER] += more;
    rank->charged += more;
}

static void see_collective(void *context, const gen_collective *call)
{
    truth *all = context;
    int64_t last = 0;
    for (uint32_t rank = 0; rank < all->shape.ranks; rank++)
        last = TRF_MAX(last, call->entered[rank].time);
    int64_t until = call->function == GEN_MPI_BCAST ? call->entered[call->root].time : last;
    for (uint32_t rank = 0; rank < all->shape.ranks; rank++)
        if (call->function != GEN_MPI_REDUCE || rank == call->root)
            all->of[rank].waits[WAIT_NXN + call->function - GEN_MPI_ALLREDUCE] +=
                TRF_MAX(until - call->entered[rank].time, 0);
}

static truth truth_of(gen_shape shape)
{
    truth all = {.shape = shape};
    gen_simulate(&shape, &(gen_sink){&all, see_event, see_message, see_collective, NULL});
    return all;
}

/* ---- The library's answers ---- */

typedef struct {
    trf_trace *trace;
    trf_report *report;
} answers;

static gen_shape shape_of(uint64_t seed)
{
    gen_shape shape = gen_default_shape;
    shape.seed = seed;
    shape.ranks = 2 + random_below(&seed, MAX_RANKS - 1);
    shape.steps = 20 + random_below(&seed, 200);
    shape.pattern = (gen_pattern)random_below(&seed, GEN_PATTERN_COUNT);
    shape.mode = (gen_mode)random_below(&seed, GEN_MODE_COUNT);
    shape.collective_every = 1 + random_below(&seed, 4);
    shape.imbalance = random_below(&seed, 300);
    return shape;
}

static answers analyse(const gen_shape *shape, int format)
{
    static const char *const names[] = {"loadbalance",   "efficiency", "waitstates", "criticalpath",
                                        "criticalsteps", "rootcause",  "diagnosis",  NULL};
    remove_tree("run");
    if (format == TAU)
        gen_write_tau(shape, "run");
    else if (format == STF)
        gen_write_stf(shape, "run", (gen_stf_options){.block_bytes = 1 << 16});
    else
        gen_write_otf2(shape, "run");
    answers got = {.trace = trf_trace_new()};
    trf_add_input(got.trace, "run");
    got.report = trf_report_run(got.trace, names, NULL);
    assert_int_equal(trf_trace_status(got.trace), TRF_OK);
    return got;
}

static void forget(answers got)
{
    trf_report_free(got.report);
    trf_trace_free(got.trace);
}

/* Over the rows of a rank and a pattern, or of all for TRF_UNKNOWN and NULL. */
static int64_t total(answers got, const char *name, const char *column, int64_t rank,
                     const char *pattern)
{
    const trf_table *table = trf_report_table(got.report, name);
    int64_t sum = 0;
    for (size_t row = 0; row < trf_table_rows(table); row++)
        if ((rank == TRF_UNKNOWN || trf_table_integer(table, row, "rank") == rank) &&
            (!pattern || strcmp(trf_table_text(table, row, "pattern"), pattern) == 0))
            sum += trf_table_integer(table, row, column);
    return sum;
}

static double factor(answers got, const char *metric)
{
    const trf_table *table = trf_report_table(got.report, "efficiency");
    size_t row = 0;
    while (strcmp(trf_table_text(table, row, "metric"), metric) != 0)
        row++;
    return trf_table_cell(table, row, "value")->real;
}

#define assert_near(a, b, slack) assert_in_range(llround(fabs((double)(a) - (double)(b))), 0, slack)

/* TAU records no roots. */
static void assert_waits(answers got, const truth *all, int format, int64_t slack)
{
    for (uint32_t rank = 0; rank < all->shape.ranks; rank++) {
        for (int i = 0; i < PATTERN_COUNT; i++) {
            bool is_unknown = format == TAU && (i == LATE_BROADCAST || i == EARLY_REDUCE);
            assert_near(total(got, "waitstates", "wait", rank, patterns[i]),
                        is_unknown ? 0 : all->of[rank].waits[i], slack);
        }
    }
}

static void waits_and_load_follow_their_definitions(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        truth all = truth_of(shape_of(seed));
        int format = (int)(seed % FORMAT_COUNT);
        answers got = analyse(&all.shape, format);
        assert_waits(got, &all, format, 0);
        double most = 0;
        double sum = 0;
        for (uint32_t i = 0; i < all.shape.ranks; i++) {
            const rank_truth *rank = &all.of[i];
            int64_t computation = rank->end - rank->start - rank->mpi;
            assert_int_equal(total(got, "loadbalance", "mpi", i, NULL), rank->mpi);
            assert_int_equal(total(got, "loadbalance", "compute", i, NULL), computation);
            most = fmax(most, (double)computation);
            sum += (double)computation;
        }
        assert_near(factor(got, "load_balance") * most, sum / all.shape.ranks, 1);
        forget(got);
    }
}

static void root_causes_add_up_to_the_waiting(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        gen_shape shape = shape_of(seed);
        answers got = analyse(&shape, (int)(seed % FORMAT_COUNT));
        int64_t waiting = total(got, "waitstates", "wait", TRF_UNKNOWN, NULL) -
                          total(got, "waitstates", "wait", TRF_UNKNOWN, "wait_finalize");
        assert_true(waiting > 0);
        assert_near(total(got, "rootcause", "short_term", TRF_UNKNOWN, NULL) +
                        total(got, "rootcause", "long_term", TRF_UNKNOWN, NULL),
                    waiting, trf_table_rows(trf_report_table(got.report, "rootcause")));
        forget(got);
    }
}

static void the_critical_path_spans_the_run_without_gaps(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        truth all = truth_of(shape_of(seed));
        answers got = analyse(&all.shape, (int)(seed % FORMAT_COUNT));
        const trf_table *steps = trf_report_table(got.report, "criticalsteps");
        int64_t by_rank[MAX_RANKS] = {0};
        int64_t time = all.of[trf_table_integer(steps, 0, "rank")].init_enter;
        for (size_t row = 0; row < trf_table_rows(steps); row++) {
            assert_int_equal(trf_table_integer(steps, row, "start"), time);
            by_rank[trf_table_integer(steps, row, "rank")] +=
                trf_table_integer(steps, row, "end") - time;
            time = trf_table_integer(steps, row, "end");
        }
        int64_t end = 0;
        for (uint32_t rank = 0; rank < all.shape.ranks; rank++) {
            assert_int_equal(total(got, "criticalpath", "time", rank, NULL), by_rank[rank]);
            end = TRF_MAX(end, all.of[rank].end);
        }
        assert_int_equal(time, end);
        forget(got);
    }
}

static void factors_multiply_and_bound_the_losses(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        gen_shape shape = shape_of(seed);
        answers got = analyse(&shape, (int)(seed % 2));
        double runtime = 1e9 * factor(got, "runtime_s");
        double parallel = factor(got, "parallel");
        assert_true(factor(got, "serialisation") <= 1 && factor(got, "transfer") < 1);
        assert_near(runtime * factor(got, "load_balance") * factor(got, "serialisation") *
                        factor(got, "transfer"),
                    runtime * parallel, 1);
        assert_true((double)total(got, "diagnosis", "loss", TRF_UNKNOWN, NULL) <=
                    runtime * (1 - parallel) + 5);
        forget(got);
    }
}

/* Within 2% of the run, as clocks can be known only to within a message's latency. */
static void assert_recovered(gen_shape shape, int format, const char *note)
{
    gen_shape exact = shape;
    exact.offset_us = exact.drift_ppm = 0;
    truth all = truth_of(exact);
    answers right = analyse(&exact, format);
    answers got = analyse(&shape, format);
    int64_t slack = all.of[0].end / 50;
    assert_true(has_notice(got.trace, note));
    assert_waits(got, &all, format, slack);
    for (uint32_t rank = 0; rank < shape.ranks; rank++)
        assert_near(total(got, "rootcause", "short_term", rank, NULL) +
                        total(got, "rootcause", "long_term", rank, NULL),
                    total(right, "rootcause", "short_term", rank, NULL) +
                        total(right, "rootcause", "long_term", rank, NULL),
                    slack * shape.ranks);
    assert_near(100 * factor(got, "parallel"), 100 * factor(right, "parallel"), 0);
    assert_near(total(got, "criticalpath", "time", TRF_UNKNOWN, NULL), all.of[0].end, slack);
    forget(right);
    forget(got);
}

static void skewed_clocks_give_the_same_answers(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        gen_shape shape = shape_of(seed);
        shape.offset_us = seed % 4 ? 50000 : 30000000;
        shape.drift_ppm = seed % 5 ? 500 : 0;
        assert_recovered(shape, (int)(seed % FORMAT_COUNT), "clocks were repaired");
    }
}

/* Few messages run backwards, and by little, but every wait is off. */
static void offsets_near_the_latency_are_repaired(void **state)
{
    (void)state;
    gen_shape shape = gen_default_shape;
    shape.steps = 300;
    shape.offset_us = 20;
    shape.collective_every = 0;
    assert_recovered(shape, OTF2, "clocks were repaired");
}

static void a_long_trace_has_its_clocks_set_from_its_opening(void **state)
{
    (void)state;
    gen_shape shape = gen_default_shape;
    shape.pattern = GEN_STENCIL;
    shape.steps = 12000;
    shape.offset_us = 5000;
    shape.drift_ppm = 200;
    assert_recovered(shape, OTF2, "early in the run");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(waits_and_load_follow_their_definitions),
        cmocka_unit_test(root_causes_add_up_to_the_waiting),
        cmocka_unit_test(the_critical_path_spans_the_run_without_gaps),
        cmocka_unit_test(factors_multiply_and_bound_the_losses),
        cmocka_unit_test(skewed_clocks_give_the_same_answers),
        cmocka_unit_test(offsets_near_the_latency_are_repaired),
        cmocka_unit_test(a_long_trace_has_its_clocks_set_from_its_opening),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
