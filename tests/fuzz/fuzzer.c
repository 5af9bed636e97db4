/* libFuzzer's entry points. The first argument is --target=NAME; without it the names are listed.
 * It writes into the current folder. */
#include <stdio.h>
#include <unistd.h>

#include "fuzz/harness.h"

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size)
        fuzz_run(target, data[0], data + 1, size - 1);
    return 0;
}
