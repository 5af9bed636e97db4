/* Simulated runs of random shapes give their true tables, however they are read. */
#include <glob.h>
#include <stdio.h>

#include "support/checks.h"
#include "support/generator.h"
#include "support/random.h"
#include "table/table.h"

enum { SEEDS = 24 };

static gen_shape random_shape(uint64_t seed, uint32_t most_threads)
{
    gen_shape shape = {
        .seed = seed, .pattern = seed % GEN_PATTERN_COUNT, .mode = seed % GEN_MODE_COUNT};
    shape.ranks = 1 + random_below(&seed, 12);
    shape.nodes = 1 + random_below(&seed, shape.ranks);
    shape.threads = 1 + random_below(&seed, most_threads);
    shape.steps = 1 + random_below(&seed, 60);
    shape.functions = 1 + random_below(&seed, 20);
    shape.depth = 1 + random_below(&seed, 12);
    shape.collective_every = random_below(&seed, 4);
    shape.imbalance = random_below(&seed, 200);
    shape.offset_us = random_below(&seed, 2) * 500;
    shape.drift_ppm = random_below(&seed, 2) * 10000;
    return shape;
}

static trf_trace *trace_of(char *const *paths, unsigned threads)
{
    trf_trace *trace = trace_of_ranks(0);
    trf_set_threads(trace, threads);
    for (; *paths; paths++)
        trf_add_input(trace, *paths);
    return trace;
}

static trf_report *run(trf_trace *trace, const char *const *names)
{
    trf_report *report = trf_report_run(trace, names, NULL);
    for (size_t i = 0; trf_trace_status(trace) != TRF_OK && trf_notice_at(trace, i); i++)
        print_error("%s\n", trf_notice_at(trace, i)->text);
    assert_int_equal(trf_trace_status(trace), TRF_OK);
    return report;
}

static void check_messages(const trf_table *table, const gen_truth *truth)
{
    assert_int_equal(trf_table_rows(table), truth->pair_count);
    for (size_t row = 0; row < truth->pair_count; row++) {
        const gen_traffic *pair = &truth->pairs[row];
        assert_int_equal(trf_table_integer(table, row, "sender"), pair->sender);
        assert_int_equal(trf_table_integer(table, row, "receiver"), pair->receiver);
        assert_int_equal(trf_table_integer(table, row, "count"), pair->count);
        assert_int_equal(trf_table_integer(table, row, "bytes"), pair->bytes);
        assert_int_equal(trf_table_integer(table, row, "total_s"), pair->total);
        assert_int_equal(trf_table_integer(table, row, "min_s"), pair->min);
        assert_int_equal(trf_table_integer(table, row, "max_s"), pair->max);
    }
}

static void check_functions(const trf_table *table, const gen_shape *shape, const gen_truth *truth)
{
    for (uint32_t function = 0; function < gen_function_count(shape); function++) {
        const gen_function_totals *totals = &truth->functions[function];
        size_t row = 0;
        while (row < trf_table_rows(table) && strcmp(trf_table_text(table, row, "function"),
                                                     gen_function_name(function).text) != 0)
            row++;
        assert_int_equal(row<trf_table_rows(table), totals->calls> 0);
        if (totals->calls) {
            assert_int_equal(trf_table_integer(table, row, "calls"), totals->calls);
            assert_int_equal(trf_table_integer(table, row, "inclusive_s"), totals->inclusive);
            assert_int_equal(trf_table_integer(table, row, "exclusive_s"), totals->exclusive);
        }
    }
}

/* Alone, each profile asks the reader for an order of its own; together they ask for time order. */
static void check_truth(const gen_shape *shape, const char *path)
{
    static const char *const requests[][3] = {
        {"messageprofile"}, {"functionprofile"}, {"messageprofile", "functionprofile"}};
    gen_truth truth = gen_find_truth(shape);
    for (size_t i = 0; i < TRF_COUNT_OF(requests); i++) {
        trf_trace *trace = trace_of((char *[]){(char *)path, NULL}, 2);
        trf_report *report = run(trace, requests[i]);
        if (i != 1)
            check_messages(trf_report_table(report, "messageprofile"), &truth);
        if (i != 0)
            check_functions(trf_report_table(report, "functionprofile"), shape, &truth);
        trf_report_free(report);
        trf_trace_free(trace);
    }
    gen_truth_free(&truth);
}

static void tau_gives_the_truth(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        gen_shape shape = random_shape(seed, 3);
        gen_write_tau(&shape, "tau");
        check_truth(&shape, "tau");
        remove_tree("tau");
    }
}

static void stf_gives_the_truth(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        gen_shape shape = random_shape(seed, 1);
        gen_write_stf(&shape, "a.stf", (gen_stf_options){seed % 5 < 2 ? 1000 : 0, seed % 7 < 3});
        check_truth(&shape, "a.stf");
    }
}

static void otf2_gives_the_truth(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS / 3; seed++) {
        gen_shape shape = random_shape(seed, 2);
        gen_write_otf2(&shape, "otf2");
        check_truth(&shape, "otf2");
        remove_tree("otf2");
    }
}

static trf_key digest_of_table(const char *name, char *const *paths, unsigned threads)
{
    trf_trace *trace = trace_of(paths, threads);
    trf_report *report = run(trace, (const char *const[]){name, NULL});
    assert_int_equal(trf_report_write(report, "table.csv", TRF_CSV), TRF_OK);
    trf_report_free(report);
    trf_trace_free(trace);
    char *text = NULL;
    size_t capacity = 0;
    FILE *file = fopen("table.csv", "r");
    ssize_t size = getdelim(&text, &capacity, '\0', file);
    assert_true(size > 0);
    trf_key digest = trf_key_of(text, (size_t)size);
    free(text);
    fclose(file);
    return digest;
}

/* `others` are the same inputs in another order. */
static void check_invariance(char *const *paths, char *const *others)
{
    static const char *const reports[] = {"messageprofile", "functionprofile", "collopprofile",
                                          "locations",      "loadbalance",     "waitstates",
                                          "efficiency",     "criticalpath",    "rootcause"};
    trf_trace *trace = trace_of(paths, 2);
    assert_int_equal(trf_write_stream(trace, "trip.trs"), TRF_OK);
    trf_trace_free(trace);
    for (size_t i = 0; i < TRF_COUNT_OF(reports); i++) {
        uint64_t plain = digest_of_table(reports[i], paths, 1).low;
        if (digest_of_table(reports[i], others, 1).low != plain)
            fail_msg("%s depends on the order of the inputs", reports[i]);
        if (digest_of_table(reports[i], paths, 4).low != plain)
            fail_msg("%s depends on the number of threads", reports[i]);
        if (digest_of_table(reports[i], (char *[]){(char *)"trip.trs", NULL}, 2).low != plain)
            fail_msg("%s changes on a trip through .trs", reports[i]);
    }
}

static void tables_of_tau_never_change(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS / 3; seed++) {
        gen_shape shape = random_shape(seed, 3);
        glob_t files;
        glob_t shuffled;
        gen_write_tau(&shape, "tau");
        assert_int_equal(glob("tau/*.trc", 0, NULL, &files), 0);
        assert_int_equal(glob("tau/*.trc", 0, NULL, &shuffled), 0);
        for (uint32_t i = 1; i < shuffled.gl_pathc; i++) {
            char **other = &shuffled.gl_pathv[random_below(&shape.seed, i)];
            char *path = *other;
            *other = shuffled.gl_pathv[i];
            shuffled.gl_pathv[i] = path;
        }
        check_invariance(files.gl_pathv, shuffled.gl_pathv);
        globfree(&files);
        globfree(&shuffled);
        remove_tree("tau");
    }
}

static void tables_of_stf_never_change(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS / 3; seed++) {
        gen_shape shape = random_shape(seed, 1);
        gen_write_stf(&shape, "a.stf", (gen_stf_options){0});
        check_invariance((char *[]){(char *)"a.stf", NULL},
                         (char *[]){(char *)"a.stf.dcl", (char *)"a.stf", NULL});
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tau_gives_the_truth), cmocka_unit_test(stf_gives_the_truth),
        cmocka_unit_test(otf2_gives_the_truth), cmocka_unit_test(tables_of_tau_never_change),
        cmocka_unit_test(tables_of_stf_never_change)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
