/* A file of each format, cut at every byte. STF is in stf_damage.c, and CLOG2 in clog2.c. */
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#include "support/checks.h"
#include "support/damage.h"
#include "support/generator.h"

static char *data_folder;
static char sample[8192];

/* Copies a file of tests/data into the current folder and into `sample`, and returns its size. */
static size_t copy_sample(const char *name)
{
    char *path = NULL;
    assert_true(asprintf(&path, "%s/%s", data_folder, name) > 0);
    unlink(basename(name)); /* ext4 waits for the disk if a file is overwritten */
    FILE *from = fopen(path, "rb");
    FILE *to = fopen(basename(name), "wb");
    assert_true(from && to);
    size_t size = fread(sample, 1, sizeof sample, from);
    assert_true(size < sizeof sample && fwrite(sample, 1, size, to) == size);
    assert_int_equal(fclose(from) | fclose(to), 0);
    free(path);
    return size;
}

static gen_shape small_run(void)
{
    gen_shape shape = gen_default_shape;
    shape.ranks = 2;
    shape.steps = 2;
    shape.collective_every = 1;
    return shape;
}

static void write_tau(void)
{
    gen_shape shape = small_run();
    remove_tree("run");
    gen_write_tau(&shape, "run");
}

static void merge_into(const char *path, bool as_tau)
{
    write_tau();
    trf_trace *trace = trace_of_ranks(0);
    trf_add_input(trace, "run");
    assert_int_equal(as_tau ? trf_write_tau(trace, path, &(trf_tau_options){0})
                            : trf_write_stream(trace, path),
                     TRF_OK);
    trf_trace_free(trace);
}

static void a_cut_file_of_one_tau_rank_is_damage(void **state)
{
    (void)state;
    write_tau();
    cut_everywhere("run", "run/tautrace.1.0.0.trc", TRF_DAMAGED, TRF_DAMAGED);
    write_tau();
    cut_everywhere("run", "run/events.1.edf", TRF_OK, TRF_DAMAGED);
}

static void a_cut_merged_tau_trace_is_reported(void **state)
{
    (void)state;
    merge_into("tau.trc", true);
    cut_everywhere("tau.trc", "tau.trc", TRF_DAMAGED, TRF_FAILED);
    merge_into("tau.trc", true);
    cut_everywhere("tau.trc", "tau.edf", TRF_OK, TRF_FAILED);
}

static void a_cut_stream_is_refused(void **state)
{
    (void)state;
    merge_into("run.trs", false);
    cut_everywhere("run.trs", "run.trs", TRF_FAILED, TRF_FAILED);
}

/* libotf2 does not free an archive whose anchor it cannot read, and gives no handle to it. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:otf2_archive_open\nleak:otf2_file_posix_open";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void a_cut_otf2_file_is_reported(void **state)
{
    (void)state;
    gen_shape shape = small_run();
    /* libotf2 reads past a cut into its buffer, which must not still hold the whole file. */
    mallopt(M_PERTURB, 0xFF);
    gen_write_otf2(&shape, "one");
    cut_everywhere("one", "one/traces/1.evt", TRF_DAMAGED, TRF_DAMAGED);
    gen_write_otf2(&shape, "two");
    cut_everywhere("two", "two/traces.def", TRF_FAILED, TRF_FAILED);
    gen_write_otf2(&shape, "three");
    cut_everywhere("three", "three/traces.otf2", TRF_OK, TRF_FAILED);
    mallopt(M_PERTURB, 0);
}

static void a_cut_log_with_an_end_mark_is_reported(void **state)
{
    (void)state;
    static const char *const names[] = {"mpe/made-up.clog", "gpu/pytorch.json", "gpu/rocprof.json"};
    for (size_t i = 0; i < TRF_COUNT_OF(names); i++) {
        copy_sample(names[i]);
        cut_everywhere(basename(names[i]), basename(names[i]), TRF_OK, TRF_FAILED);
    }
}

static void cut_gzip_data_is_reported(void **state)
{
    (void)state;
    size_t size = copy_sample("gpu/nvprof.csv");
    gzFile packed = gzopen("nvprof.csv.gz", "wb");
    assert_int_equal(gzfwrite(sample, 1, size, packed), size);
    assert_int_equal(gzclose(packed), Z_OK);
    cut_everywhere("nvprof.csv.gz", "nvprof.csv.gz", TRF_DAMAGED, TRF_FAILED);
}

/* Nothing shows a cut between the lines of these logs. One within a line must be mentioned, unless
 * the events are those of the whole lines before it. */
static void a_cut_line_is_reported(void **state)
{
    (void)state;
    static const char *const names[] = {
        "mpe/made-up.alog",         "gpu/session.atp", "gpu/cuda_profile_0.log",
        "gpu/opencl_profile_0.log", "gpu/nvprof.csv",  "gpu/rocprofv3/70_kernel_trace.csv"};
    for (size_t i = 0; i < TRF_COUNT_OF(names); i++) {
        const char *file = basename(names[i]);
        reading whole_lines = {0};
        for (size_t size = 0, all = copy_sample(names[i]); size <= all; size++) {
            copy_sample(names[i]);
            assert_int_equal(truncate(file, (off_t)size), 0);
            reading cut = read_damaged(file, file);
            if (size && sample[size - 1] == '\n')
                whole_lines = cut;
            if (!cut.names_file && (cut.status != TRF_OK || cut.digest != whole_lines.digest))
                fail_msg("%s cut at byte %zu: status %d", file, size, cut.status);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_cut_file_of_one_tau_rank_is_damage),
                                       cmocka_unit_test(a_cut_merged_tau_trace_is_reported),
                                       cmocka_unit_test(a_cut_stream_is_refused),
                                       cmocka_unit_test(a_cut_otf2_file_is_reported),
                                       cmocka_unit_test(a_cut_log_with_an_end_mark_is_reported),
                                       cmocka_unit_test(cut_gzip_data_is_reported),
                                       cmocka_unit_test(a_cut_line_is_reported)};
    data_folder = realpath("tests/data", NULL);
    int failed = cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
    free(data_folder);
    return failed;
}
