/* Whatever is selected, trcheck finds nothing in the result that it did not find in the whole. */
#include <glob.h>
#include <stdio.h>

#include "support/checks.h"
#include "support/generator.h"
#include "support/random.h"
#include "table/table.h"

enum { SELECTIONS = 12, GENERATED_RUNS = 12, TEXT_ROOM = 4096 };

static glob_t recorded;

typedef struct {
    trf_status status;
    char kinds[TEXT_ROOM]; /* each as ",name," */
} verdict;

typedef struct {
    trf_trace *trace;  /* open, for its definitions */
    int64_t times[64]; /* of some events, so that edges fall on them */
    size_t time_count;
} outline;

static trf_trace *trace_at(const char *path)
{
    trf_trace *trace = trace_of_ranks(0);
    trf_add_input(trace, path);
    return trace;
}

static verdict check(const char *path)
{
    trf_trace *trace = trace_at(path);
    verdict found = {trf_check(trace, "findings.csv", &(trf_check_options){.style = TRF_CSV}), ""};
    trf_trace_free(trace);
    FILE *findings = found.status == TRF_FAILED ? NULL : fopen("findings.csv", "r");
    char severity[16];
    char name[64];
    assert_non_null(findings);
    while (fscanf(findings, " %15[^,],%60[^,]%*[^\n]", severity, name + 1) == 2) {
        name[0] = ',';
        memcpy(name + strlen(name), ",", 2);
        if (strcmp(severity, "remark") != 0 && !strstr(found.kinds, name))
            memcpy(found.kinds + strlen(found.kinds), name, strlen(name) + 1);
    }
    fclose(findings);
    return found;
}

static outline outline_of(const char *path, uint64_t *seed)
{
    outline shape = {.trace = trace_at(path)};
    const trf_event *events;
    uint32_t seen = 0;
    assert_int_not_equal(trf_open(shape.trace, TRF_EVERYTHING), TRF_FAILED);
    for (size_t count; (count = trf_read(shape.trace, &events));) {
        for (size_t i = 0; i < count; i++) {
            size_t place = seen < TRF_COUNT_OF(shape.times) ? seen : random_below(seed, seen + 1);
            if (place < TRF_COUNT_OF(shape.times))
                shape.times[place] = events[i].time - trf_start_time(shape.trace);
            seen++;
        }
    }
    shape.time_count = TRF_MIN(seen, TRF_COUNT_OF(shape.times));
    return shape;
}

#define ANY_OF(vector, seed) (&(vector).items[random_below(seed, (uint32_t)(vector).count)])

/* Something that the trace has, so that it is never refused. */
static void make_choice(const outline *shape, uint64_t *seed, trf_criterion what, char *text)
{
    const trf_definitions *defs = &shape->trace->defs;
    intmax_t a = shape->times[random_below(seed, (uint32_t)shape->time_count)];
    intmax_t b = shape->times[random_below(seed, (uint32_t)shape->time_count)];
    const trf_function *function = ANY_OF(defs->functions, seed);
    int32_t rank = ANY_OF(defs->locations, seed)->rank;
    uint32_t amount = 1U << random_below(seed, 20);
    switch (what) {
    case TRF_SELECT_TIME:
        snprintf(text, TEXT_ROOM, "%jdns:%jdns", TRF_MIN(a, b), TRF_MAX(a, b) + (a == b));
        break;
    case TRF_SELECT_RANKS:
        snprintf(text, TEXT_ROOM, "%d,%d", rank, ANY_OF(defs->locations, seed)->rank);
        break;
    case TRF_SELECT_THREADS:
        snprintf(text, TEXT_ROOM, "%u", ANY_OF(defs->locations, seed)->thread);
        break;
    case TRF_SELECT_FUNCTION:
    case TRF_DROP_FUNCTION:
        snprintf(text, TEXT_ROOM, "%s", function->name);
        break;
    case TRF_SELECT_GROUP:
    case TRF_DROP_GROUP:
        snprintf(text, TEXT_ROOM, "%s", function->group ? function->group : "");
        break;
    case TRF_SELECT_DURATION:
        snprintf(text, TEXT_ROOM, "%uns", amount);
        break;
    case TRF_SELECT_SIZE:
        snprintf(text, TEXT_ROOM, a & 1024 ? "%u:" : ":%u", amount / 64);
        break;
    default:
        snprintf(text, TEXT_ROOM, "%u-", random_below(seed, 8));
    }
}

/* Writes part.trs. `told` describes the selection, for a failure. */
static void filter_at_random(const char *path, const outline *shape, uint64_t *seed, char *told)
{
    trf_trace *trace = trace_at(path);
    bool has_ranks = false;
    *told = '\0';
    for (trf_criterion what = TRF_SELECT_TIME; what <= TRF_SELECT_TAGS; what++) {
        char text[TEXT_ROOM];
        if (random_below(seed, what == TRF_SELECT_TIME ? 2 : 5) ||
            (what == TRF_SELECT_THREADS && has_ranks))
            continue;
        has_ranks = what == TRF_SELECT_RANKS;
        make_choice(shape, seed, what, text);
        trf_select(trace, what, text);
        snprintf(told + strlen(told), TEXT_ROOM - strlen(told), " %d=%.80s", (int)what, text);
    }
    if (trf_write_stream(trace, "part.trs") == TRF_FAILED)
        fail_msg("%s,%s: %s", path, told, trace->log.error.text);
    trf_trace_free(trace);
}

static void check_parts(const char *path, uint64_t seed)
{
    verdict whole = check(path);
    if (whole.status != TRF_OK)
        return;
    outline shape = outline_of(path, &seed);
    for (int i = 0; i < SELECTIONS; i++) {
        char told[TEXT_ROOM];
        filter_at_random(path, &shape, &seed, told);
        verdict part = check("part.trs");
        char *rest = part.kinds;
        for (const char *kind; (kind = strtok_r(rest, ",", &rest));)
            if (!strstr(whole.kinds, kind))
                fail_msg("%s,%s: the part has %s", path, told, kind);
        assert_int_equal(part.status, TRF_OK);
    }
    trf_trace_free(shape.trace);
}

static void parts_of_recorded_traces_are_sound(void **state)
{
    (void)state;
    assert_true(recorded.gl_pathc > 40);
    for (size_t i = 0; i < recorded.gl_pathc; i++)
        check_parts(recorded.gl_pathv[i], i);
}

static void parts_of_generated_traces_are_sound(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < GENERATED_RUNS; seed++) {
        gen_shape shape = gen_default_shape;
        shape.seed = seed;
        shape.ranks = 2 + (uint32_t)seed % 5;
        shape.threads = seed % 3 == 2 ? 1 : 1 + (uint32_t)seed / 6;
        shape.pattern = seed % GEN_PATTERN_COUNT;
        shape.offset_us = seed % 2 * 300;
        if (seed % 3 == 0)
            gen_write_tau(&shape, "run");
        else if (seed % 3 == 1)
            gen_write_otf2(&shape, "run");
        else
            gen_write_stf(&shape, "run", (gen_stf_options){.block_bytes = 4096});
        assert_int_equal(check("run").status, TRF_OK);
        check_parts("run", seed);
        remove_tree("run");
    }
}

int main(void)
{
    char *root = realpath(".", NULL);
    char pattern[TEXT_ROOM];
    snprintf(
        pattern, sizeof pattern,
        "%s/{tests/data/{tau/*/,otf2/*/,mpe/*.{clog2,alog},gpu/*.{json,atp,csv}},samples/a.stf}",
        root);
    free(root);
    glob(pattern, GLOB_BRACE, NULL, &recorded);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_of_recorded_traces_are_sound),
        cmocka_unit_test(parts_of_generated_traces_are_sound),
    };
    int failures = cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
    globfree(&recorded);
    return failures;
}
