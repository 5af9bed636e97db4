/* libFuzzer's entry points. The first argument is --target=NAME; without it the names are listed.
 * It writes into the current folder. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "fuzz/harness.h"
#include "fuzz/mutator.h"

enum { GENERATIONS = 4 }; /* of mutants, before they start from the seed again */

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const fuzz_target *target;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    const char *option = "--target=";
    const char *name =
        *argc > 1 && trf_starts_with((*argv)[1], option) ? (*argv)[1] + strlen(option) : "";
    for (target = fuzz_targets; target->name && strcmp(target->name, name) != 0;)
        target++;
    if (target->name)
        return 0;
    for (target = fuzz_targets; target->name; target++)
        puts(target->name);
    exit(*name ? TRF_FAILED : TRF_OK);
}

/* Coverage varies with addresses and inode numbers, so a guided run never repeats. This one does.
 * libFuzzer would save only the seed of a mutant that fails, so each is written down first. */
static void run_mutants(const uint8_t *seed, size_t seed_size, unsigned long count)
{
    static unsigned serial;
    size_t capacity = seed_size + 256;
    size_t size = 0;
    uint8_t *mutant = malloc(capacity);
    int fd = open("mutant", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    FUZZ_REQUIRE(mutant && fd >= 0);
    for (unsigned long i = 0; i < count; i++) {
        if (i % GENERATIONS == 0)
            memcpy(mutant, seed, size = seed_size);
        size = LLVMFuzzerCustomMutator(mutant, size, capacity, ++serial);
        FUZZ_REQUIRE(size && trf_write_fully(fd, mutant, size, 0) &&
                     ftruncate(fd, (off_t)size) == 0);
        fuzz_run(target, mutant[0], mutant + 1, size - 1);
    }
    close(fd);
    free(mutant);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *mutants = getenv("FUZZ_MUTANTS");
    if (size)
        fuzz_run(target, data[0], data + 1, size - 1);
    if (size && mutants)
        run_mutants(data, size, strtoul(mutants, NULL, 10));
    return 0;
}
