/* What libFuzzer and the replay of its findings share. docs/testing.md describes a case. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "model/trace.h"

enum { FUZZ_MAX_FILES = 8 };
enum { FUZZ_FORCED = 128 }; /* added to a job: skip the probes, as --from does */

typedef struct {
    const char *name;
    const char *format; /* NULL: the case is the text of options, not a trace */
    /* Names for the parts of a case. The first `inputs` are given to the library, which finds the
     * others; 0 gives it the folder. */
    const char *files[FUZZ_MAX_FILES];
    size_t inputs;
    /* Gets a mutated file past the checks that would hide the rest of its reader. May be NULL. */
    void (*mend)(uint8_t *file, size_t size);
} fuzz_target;

/* Ends with a name of NULL. */
extern const fuzz_target fuzz_targets[];

/* Writes the case into the current folder and does one job on it. Aborts if a promise is broken. */
void fuzz_run(const fuzz_target *target, unsigned job, const uint8_t *data, size_t size);

/* ---- jobs.c ---- */

unsigned fuzz_job_count(void);
/* Gives the trace to one consumer, which may write into the current folder. */
void fuzz_do_job(trf_trace *trace, unsigned job);

_Noreturn void fuzz_fail(const char *promise, const char *detail);
#define FUZZ_REQUIRE(promise) ((promise) ? (void)0 : fuzz_fail(#promise, ""))

#endif
