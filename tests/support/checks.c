#include "support/checks.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

int enter_scratch_folder(void **state)
{
    char *folder = NULL;
    if (asprintf(&folder, "%s/tracefmt-test-XXXXXX", trf_temporary_folder()) < 0)
        return -1;
    *state = folder;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int leave_scratch_folder(void **state)
{
    int status = chdir("/");
    remove_tree(*state);
    free(*state);
    return status;
}

trf_trace *trace_of_ranks(int32_t ranks)
{
    trf_trace *trace = trf_trace_new();
    assert_non_null(trace);
    for (int32_t rank = 0; rank < ranks; rank++)
        assert_int_equal(trf_define_location(&trace->defs, (trf_location){.rank = rank}, "test"),
                         rank);
    return trace;
}

bool has_notice(const trf_trace *trace, const char *words)
{
    const trf_notice *notice;
    for (size_t i = 0; (notice = trf_notice_at(trace, i)); i++)
        if (strstr(notice->text, words))
            return true;
    return false;
}
