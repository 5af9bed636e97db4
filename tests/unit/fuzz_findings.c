/* Every case that once failed under libFuzzer, through every consumer. */
#include <glob.h>
#include <limits.h>
#include <stdio.h>

#include "fuzz/harness.h"
#include "support/checks.h"

static char *findings;

static void replay(const fuzz_target *target, const char *path)
{
    static uint8_t bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    assert_true(size && size < sizeof bytes && fclose(file) == 0);
    for (unsigned job = 0; job < fuzz_job_count(); job++)
        fuzz_run(target, job + (bytes[0] & FUZZ_FORCED), bytes + 1, size - 1);
}

static void no_finding_fails_again(void **state)
{
    (void)state;
    size_t replayed = 0;
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        char pattern[PATH_MAX];
        glob_t found = {0};
        snprintf(pattern, sizeof pattern, "%s/%s/*", findings, target->name);
        glob(pattern, 0, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++, replayed++)
            replay(target, found.gl_pathv[i]);
        globfree(&found);
    }
    assert_true(replayed > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_finding_fails_again)};
    findings = realpath("tests/fuzz/findings", NULL);
    int failed = cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
    free(findings);
    return failed;
}
