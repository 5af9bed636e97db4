/* Properties of the profiles and of selection, on generated runs in each format. */
#include <glob.h>
#include <stdio.h>

#include "analysis/analysis.h"
#include "support/checks.h"
#include "support/generator.h"
#include "support/random.h"

enum { SEEDS = 18, TILES = 4, MAX_CHOICES = 4 };
enum { TAU, STF, OTF2, FORMAT_COUNT };

typedef struct {
    gen_shape shape;
    gen_truth truth;
    int format;
    char path[32];
} run;

typedef struct {
    trf_criterion what;
    char text[48];
} choice;

typedef struct {
    const char *path;
    unsigned threads;
    const char *by;
    const char *beside; /* another report in the same pass */
    choice choices[MAX_CHOICES];
} question;

typedef struct {
    trf_trace *trace;
    trf_report *report;
    const trf_table *table;
} answer;

static const char *const profiles[] = {"functionprofile", "callpaths", "messageprofile",
                                       "collopprofile"};
static run runs[SEEDS];

static void make_run(run *made, uint64_t seed)
{
    made->format = (int)(seed % FORMAT_COUNT);
    made->shape = gen_default_shape;
    gen_shape *shape = &made->shape;
    shape->seed = seed;
    shape->ranks = 2 + random_below(&seed, 5);
    shape->nodes = 2;
    shape->threads = made->format == STF ? 1 : 1 + random_below(&seed, 3);
    shape->steps = 5 + random_below(&seed, 20);
    shape->functions = 1 + random_below(&seed, 60);
    shape->depth = 1 + random_below(&seed, 12);
    shape->pattern = (gen_pattern)random_below(&seed, GEN_PATTERN_COUNT);
    shape->mode = (gen_mode)random_below(&seed, GEN_MODE_COUNT);
    made->truth = gen_find_truth(shape);
    snprintf(made->path, sizeof made->path, "run-%ju%s", (uintmax_t)shape->seed,
             made->format == STF ? ".stf" : "");
    if (made->format == TAU)
        gen_write_tau(shape, made->path);
    else if (made->format == STF)
        gen_write_stf(shape, made->path, (gen_stf_options){0});
    else
        gen_write_otf2(shape, made->path);
}

static int make_runs(void **state)
{
    if (enter_scratch_folder(state))
        return -1;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        make_run(&runs[seed], seed);
    return 0;
}

static int remove_runs(void **state)
{
    for (run *one = runs; one < runs + SEEDS; one++)
        gen_truth_free(&one->truth);
    return leave_scratch_folder(state);
}

/* A path may be a pattern, whose files are then given last first. */
static trf_trace *open_for(const question *asked)
{
    trf_trace *trace = trf_trace_new();
    glob_t found;
    assert_int_equal(glob(asked->path, 0, NULL, &found), 0);
    for (size_t i = found.gl_pathc; i-- > 0;)
        trf_add_input(trace, found.gl_pathv[i]);
    globfree(&found);
    trf_set_threads(trace, asked->threads ? asked->threads : 1);
    for (size_t i = 0; i < MAX_CHOICES && *asked->choices[i].text; i++)
        trf_select(trace, asked->choices[i].what, asked->choices[i].text);
    return trace;
}

static void assert_done(const trf_trace *trace)
{
    if (trf_failed(&trace->log))
        fail_msg("%s", trace->log.error.text);
    assert_int_equal(trf_trace_status(trace), TRF_OK);
}

static answer ask(const char *name, question asked)
{
    answer got = {.trace = open_for(&asked)};
    got.report = trf_report_run(got.trace, (const char *[]){name, asked.beside, NULL},
                                &(trf_report_options){.by = asked.by});
    assert_done(got.trace);
    got.table = trf_report_table(got.report, name);
    return got;
}

static void forget(answer got)
{
    trf_report_free(got.report);
    trf_trace_free(got.trace);
}

static void write_stream(question asked, const char *path)
{
    trf_trace *trace = open_for(&asked);
    assert_int_equal(trf_write_stream(trace, path), trf_trace_status(trace));
    assert_done(trace);
    trf_trace_free(trace);
}

static int64_t number_at(const trf_table *table, size_t row, const char *column)
{
    return trf_table_cell(table, row, column)->integer;
}

static int64_t sum_of(const trf_table *table, const char *column)
{
    int64_t sum = 0;
    for (size_t row = 0; row < trf_table_rows(table); row++)
        sum += number_at(table, row, column);
    return sum;
}

static bool have_same_names(const trf_table *table, const trf_cell *a, const trf_cell *b)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].type == TRF_COLUMN_TEXT
                ? trf_compare_names(a[i].text, b[i].text) != 0
                : table->columns[i].type == TRF_COLUMN_ID && a[i].integer != b[i].integer)
            return false;
    return true;
}

static int64_t amount_in(const answer *parts, size_t count, const trf_cell *names, size_t column)
{
    int64_t sum = 0;
    for (const answer *part = parts; part < parts + count; part++) {
        for (size_t row = 0; row < trf_table_rows(part->table); row++) {
            const trf_cell *cells = trf_table_row(part->table, row);
            if (have_same_names(part->table, cells, names) &&
                cells[column].integer != TRF_NO_INTEGER)
                sum += cells[column].integer;
        }
    }
    return sum;
}

static void assert_rows_agree(const trf_table *rows, answer whole, const answer *parts,
                              size_t count)
{
    for (size_t column = 0; column < rows->column_count; column++) {
        const trf_column *about = &rows->columns[column];
        bool is_extreme =
            trf_starts_with(about->name, "min_") || trf_starts_with(about->name, "max_");
        if (about->type <= TRF_COLUMN_ID || (is_extreme && count > 1))
            continue;
        for (size_t row = 0; row < trf_table_rows(rows); row++)
            assert_int_equal(amount_in(parts, count, trf_table_row(rows, row), column),
                             amount_in(&whole, 1, trf_table_row(rows, row), column));
    }
}

/* Forgets the parts. With one part, the tables must be equal. */
static void assert_adds_up(answer whole, const answer *parts, size_t count)
{
    assert_rows_agree(whole.table, whole, parts, count);
    for (size_t i = 0; i < count; i++)
        assert_rows_agree(parts[i].table, whole, parts, count);
    for (size_t i = 0; i < count; i++)
        forget(parts[i]);
}

static void assert_same(answer expected, answer got)
{
    assert_int_equal(trf_table_rows(got.table), trf_table_rows(expected.table));
    for (size_t row = 0; row < trf_table_rows(got.table); row++)
        assert_true(have_same_names(got.table, trf_table_row(got.table, row),
                                    trf_table_row(expected.table, row)));
    assert_adds_up(expected, &got, 1);
}

static void the_function_profile_is_the_truth(void **state)
{
    (void)state;
    for (const run *one = runs; one < runs + SEEDS; one++) {
        answer got = ask("functionprofile", (question){.path = one->path, .threads = 3});
        for (uint32_t id = 0; id < gen_function_count(&one->shape); id++) {
            gen_function_totals found = {0};
            for (size_t row = 0; row < trf_table_rows(got.table); row++)
                if (strcmp(trf_table_row(got.table, row)->text, gen_function_name(id).text) == 0)
                    found = (gen_function_totals){number_at(got.table, row, "calls"),
                                                  number_at(got.table, row, "inclusive"),
                                                  number_at(got.table, row, "exclusive")};
            assert_memory_equal(&found, &one->truth.functions[id], sizeof found);
        }
        forget(got);
    }
}

static void every_grouping_counts_all_communication(void **state)
{
    (void)state;
    static const char *const groupings[] = {"rank", "node", "size", "tag"};
    for (const run *one = runs; one < runs + SEEDS; one++) {
        int64_t time = 0;
        for (size_t i = 0; i < one->truth.pair_count; i++)
            time += one->truth.pairs[i].total;
        for (size_t i = 0; i < TRF_COUNT_OF(groupings); i++) {
            answer got =
                ask("messageprofile",
                    (question){.path = one->path, .by = groupings[i], .beside = "collopprofile"});
            assert_int_equal(sum_of(got.table, "count"), one->truth.messages);
            assert_int_equal(sum_of(got.table, "total"), time);
            assert_int_equal(sum_of(trf_report_table(got.report, "collopprofile"), "count"),
                             one->truth.collectives * one->shape.ranks);
            forget(got);
        }
    }
}

static int64_t time_inside_calls(const char *path)
{
    trf_trace *trace = open_for(&(question){.path = path});
    assert_int_equal(trf_open(trace, TRF_CALLS), TRF_OK);
    int *depths = TRF_NEW(&trace->log, int, trace->defs.locations.count);
    int64_t covered = 0;
    const trf_event *events;
    for (size_t count; (count = trf_read(trace, &events));) {
        for (const trf_event *event = events; event < events + count; event++) {
            if (event->kind == TRF_ENTER ? !depths[event->location]++ : !--depths[event->location])
                covered += (event->time - trace->start) * (event->kind == TRF_ENTER ? -1 : 1);
        }
    }
    free(depths);
    trf_trace_free(trace);
    return covered;
}

static void exclusive_times_add_up_to_the_time_covered(void **state)
{
    (void)state;
    static const char *const groupings[] = {"function", "rank", "thread", "node", "group"};
    for (const run *one = runs; one < runs + SEEDS; one++) {
        int64_t covered = time_inside_calls(one->path);
        for (size_t i = 0; i < TRF_COUNT_OF(groupings); i++) {
            answer got = ask("functionprofile", (question){.path = one->path,
                                                           .threads = 2,
                                                           .by = groupings[i],
                                                           .beside = "callpaths"});
            assert_int_equal(sum_of(got.table, "exclusive"), covered);
            assert_int_equal(sum_of(trf_report_table(got.report, "callpaths"), "exclusive"),
                             covered);
            forget(got);
        }
    }
}

static void order_threads_and_streams_change_no_table(void **state)
{
    (void)state;
    for (const run *one = runs; one < runs + SEEDS; one++) {
        char backwards[128];
        const char *stream = "all.trs";
        snprintf(backwards, sizeof backwards, "%s/*.trc", one->path);
        write_stream((question){.path = one->path}, stream);
        for (size_t i = 0; i < TRF_COUNT_OF(profiles); i++) {
            answer plain = ask(profiles[i], (question){.path = one->path});
            assert_same(plain, ask(profiles[i], (question){.path = one->path, .threads = 5}));
            assert_same(plain, ask(profiles[i], (question){.path = stream}));
            if (one->format == TAU)
                assert_same(plain, ask(profiles[i], (question){.path = backwards, .threads = 2}));
            forget(plain);
        }
    }
}

/* Edges fall on whole microseconds, as events do, so many events lie exactly on one. */
static void tile_time(const run *one, uint64_t *seed, choice *tiles)
{
    uint32_t edge = 0;
    for (size_t i = 0; i < TILES; i++) {
        uint32_t next = edge + 1 + random_below(seed, (uint32_t)(one->truth.end / 1000 / TILES));
        tiles[i].what = TRF_SELECT_TIME;
        snprintf(tiles[i].text, sizeof tiles[i].text, i + 1 < TILES ? "%uus:%uus" : "%uus:", edge,
                 next);
        edge = next;
    }
}

/* Beside the wait states, the profiles get their communication by another way. */
static void assert_tiles_add_up(const run *one, const choice *tiles, size_t count)
{
    for (size_t i = 0; i < 2 * TRF_COUNT_OF(profiles); i++) {
        answer parts[TILES];
        for (size_t tile = 0; tile < count; tile++)
            parts[tile] =
                ask(profiles[i / 2], (question){.path = one->path,
                                                .threads = 2,
                                                .by = one->shape.seed % 2 ? "node" : "rank",
                                                .beside = i % 2 ? "waitstates" : NULL,
                                                .choices = {tiles[tile]}});
        answer whole =
            ask(profiles[i / 2],
                (question){.path = one->path, .by = one->shape.seed % 2 ? "node" : "rank"});
        assert_adds_up(whole, parts, count);
        forget(whole);
    }
}

static void windows_that_tile_a_trace_add_up(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (const run *one = runs; one < runs + SEEDS; one++) {
        choice tiles[TILES];
        tile_time(one, &seed, tiles);
        assert_tiles_add_up(one, tiles, TILES);
    }
}

static void ranks_that_make_up_a_run_add_up(void **state)
{
    (void)state;
    for (const run *one = runs; one < runs + SEEDS; one++)
        assert_tiles_add_up(one, (choice[]){{TRF_SELECT_RANKS, "0"}, {TRF_SELECT_RANKS, "1-"}}, 2);
}

static void a_filtered_trace_has_the_profile_of_its_selection(void **state)
{
    (void)state;
    static const choice others[] = {{TRF_SELECT_RANKS, "1-"},      {TRF_SELECT_THREADS, "0"},
                                    {TRF_DROP_GROUP, "mpi"},       {TRF_SELECT_FUNCTION, "M*"},
                                    {TRF_SELECT_DURATION, "20us"}, {TRF_SELECT_SIZE, "100:"}};
    uint64_t seed = 2;
    for (const run *one = runs; one < runs + SEEDS; one++) {
        const char *stream = "part.trs";
        choice tiles[TILES];
        tile_time(one, &seed, tiles);
        for (size_t i = 0; i < TILES; i++) {
            question asked = {.path = one->path, .threads = 2, .choices = {tiles[i]}};
            for (size_t j = 1; j < 3; j++)
                asked.choices[j] = others[random_below(&seed, TRF_COUNT_OF(others))];
            write_stream(asked, stream);
            answer direct = ask("functionprofile", asked);
            assert_same(direct, ask("functionprofile", (question){.path = stream}));
            forget(direct);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_function_profile_is_the_truth),
        cmocka_unit_test(every_grouping_counts_all_communication),
        cmocka_unit_test(exclusive_times_add_up_to_the_time_covered),
        cmocka_unit_test(order_threads_and_streams_change_no_table),
        cmocka_unit_test(windows_that_tile_a_trace_add_up),
        cmocka_unit_test(ranks_that_make_up_a_run_add_up),
        cmocka_unit_test(a_filtered_trace_has_the_profile_of_its_selection),
    };
    return cmocka_run_group_tests(tests, make_runs, remove_runs);
}
