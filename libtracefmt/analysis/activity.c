#include "analysis/activity.h"

#include <fnmatch.h>

#include "transform/selection.h"

/* The first pattern that fits decides. */
static const struct {
    const char *pattern;
    uint16_t traits;
} mpi_traits[] = {
    {"MPI_Init?(_thread)", TRF_IS_INIT},
    {"MPI_Finalize", TRF_IS_FINALIZE},
    {"MPI_Test*", TRF_IS_TEST | TRF_IS_WAIT},
    {"MPI_@(Wait|Mrecv)*", TRF_IS_WAIT},
    {"MPI_@(Iprobe|Improbe|Intercomm_)*", 0}, /* a loop of probes is a wait */
    {"MPI_@(I|Start)*", TRF_IS_LOCAL},
    {"MPI_*_init", TRF_IS_LOCAL},
    {"MPI_@(Comm_rank|Comm_size|Wtime|Wtick|Pack|Unpack|Request_free)", TRF_IS_LOCAL},
    {"MPI_@(Get_count|Get_address|Get_processor_name|Cart_@(get|rank|coords|shift))", TRF_IS_LOCAL},
    {"MPI_@(Type|Group|Op)_*", TRF_IS_LOCAL},
    {"*", 0}};

static bool fits(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static bool awaits_threads(const char *name)
{
    return fits("pthread_@(join|*wait)", name) || fits("@(!$omp |OpenMP_)*barrier*", name);
}

/* Of a send, whether or not it blocks. */
static uint16_t mode_of(const char *name)
{
    return fits("MPI_?(I)Ssend*", name)      ? TRF_IS_SYNCHRONOUS
           : fits("MPI_?(I)[BR]send*", name) ? TRF_IS_BUFFERED
           : fits("MPI_Sendrecv*", name)     ? TRF_IS_SENDRECV
                                             : 0;
}

uint16_t trf_traits_of(const trf_function *function)
{
    if (function->role == TRF_ROLE_TRACER)
        return TRF_IS_TRACER;
    if (function->role == TRF_ROLE_LIFETIME)
        return TRF_IS_FILLER;
    if (function->role != TRF_ROLE_MPI)
        return awaits_threads(function->name) ? TRF_AWAITS_THREADS : 0;
    size_t i = 0;
    while (i + 1 < TRF_COUNT_OF(mpi_traits) && !fits(mpi_traits[i].pattern, function->name))
        i++;
    return TRF_IS_MPI | mpi_traits[i].traits | mode_of(function->name);
}

bool trf_activities_init(trf_activities *all, trf_trace *trace)
{
    const trf_definitions *defs = &trace->defs;
    uint32_t functions = (uint32_t)defs->functions.count;
    *all = (trf_activities){.of = TRF_NEW(&trace->log, trf_activity, defs->locations.count),
                            .outside = functions,
                            .not_started = functions + 1,
                            .function_count = functions + 2,
                            .traits = TRF_NEW(&trace->log, uint16_t, functions + 2)};
    if (!trf_stacks_init(&all->stacks, trace) || !all->of || !all->traits)
        return false;
    for (uint32_t i = 0; i < functions; i++)
        all->traits[i] = trf_traits_of(&defs->functions.items[i]);
    all->traits[all->outside] = TRF_IS_FILLER;
    for (uint32_t i = 0; i < defs->locations.count; i++) {
        const trf_location *location = &defs->locations.items[i];
        bool is_main = trf_main_location(defs, location->rank) == i;
        all->of[i] =
            (trf_activity){.function = all->outside,
                           .idle_traits = TRF_IS_MPI | TRF_IS_TRACER |
                                          (is_main ? 0 : TRF_IS_FILLER | TRF_AWAITS_THREADS),
                           .phase = location->kind == TRF_THREAD ? TRF_UNSEEN : TRF_NOT_A_THREAD};
    }
    return true;
}

void trf_activities_free(trf_activities *all)
{
    trf_stacks_free(&all->stacks);
    free(all->of);
    free(all->traits);
}

const char *trf_activity_name(const trf_activities *all, uint32_t function)
{
    if (function < all->outside)
        return all->stacks.trace->defs.functions.items[function].name;
    return function == all->outside ? TRF_NO_CALL_NAME : "(not yet started)";
}

static const char *throttled_mpi_function(const trf_definitions *defs)
{
    for (size_t i = 0; i < defs->functions.count; i++)
        if (defs->functions.items[i].throttled && defs->functions.items[i].role == TRF_ROLE_MPI)
            return defs->functions.items[i].name;
    return NULL;
}

bool trf_lacks_mpi_calls(const trf_definitions *defs)
{
    return throttled_mpi_function(defs) || trf_selection_drops_mpi(defs);
}

void trf_note_lacking_mpi_calls(trf_trace *trace)
{
    if (trf_selection_drops_mpi(&trace->defs))
        trf_note(&trace->log,
                 "the time of MPI calls that a selection left out counts as computation");
    const char *name = throttled_mpi_function(&trace->defs);
    if (name)
        trf_note(
            &trace->log,
            "the tracer stopped recording %s part-way, so its later time counts as computation",
            name);
}
