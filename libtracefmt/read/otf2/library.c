#include "read/otf2/library.h"

#include <pthread.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"

static _Thread_local char first_cause[256];
static _Thread_local bool has_cause;

/* Each caller on the way up complains again; the first knows the cause. */
static OTF2_ErrorCode keep_cause(void *unused, const char *file, uint64_t line,
                                 const char *function, OTF2_ErrorCode code, const char *format,
                                 va_list arguments)
{
    (void)unused, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (!has_cause && code > OTF2_SUCCESS) {
        snprintf(first_cause, sizeof first_cause, "%s", OTF2_Error_GetDescription(code));
        has_cause = true;
    }
    return code;
}

static void register_callback(void)
{
    OTF2_Error_RegisterCallback(keep_cause, NULL);
}

void trf_otf2_silence(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_callback);
    has_cause = false;
}

bool trf_otf2_has_complained(void)
{
    return has_cause;
}

const char *trf_otf2_cause(void)
{
    const char *cause = has_cause ? first_cause : "libotf2 gives no cause";
    has_cause = false;
    return cause;
}

bool trf_otf2_is_ours(const char *creator)
{
    return creator && trf_starts_with(creator, TRF_OTF2_CREATOR);
}

otf2_label trf_otf2_label(const trf_location *location)
{
    otf2_label label;
    snprintf(label.text, sizeof label.text, "rank %d, thread %u", location->rank, location->thread);
    return label;
}

trf_collective trf_otf2_collective(OTF2_CollectiveOp operation)
{
#define SAME(name) [OTF2_COLLECTIVE_OP_##name] = TRF_##name
    static const trf_collective known[] = {SAME(BARRIER),
                                           SAME(BCAST),
                                           SAME(GATHER),
                                           SAME(GATHERV),
                                           SAME(SCATTER),
                                           SAME(SCATTERV),
                                           SAME(ALLGATHER),
                                           SAME(ALLGATHERV),
                                           SAME(ALLTOALL),
                                           SAME(ALLTOALLV),
                                           SAME(ALLTOALLW),
                                           SAME(ALLREDUCE),
                                           SAME(REDUCE),
                                           SAME(SCAN),
                                           SAME(REDUCE_SCATTER),
                                           SAME(EXSCAN),
                                           SAME(REDUCE_SCATTER_BLOCK)};
    return operation < TRF_COUNT_OF(known) ? known[operation] : TRF_OTHER_COLLECTIVE;
}
