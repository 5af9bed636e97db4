/* Scalasca aborts unless each rank calls MPI_Init, and starts its critical path at MPI_Finalize.
 * MPE, EZTrace and ITAC leave one or both out, as does a time window: calls of no length stand in.
 */
#include <fnmatch.h>

#include "write/otf2/writer.h"

static bool is_init(const trf_function *function)
{
    return function->role == TRF_ROLE_MPI && (strcmp(function->name, "MPI_Init") == 0 ||
                                              strcmp(function->name, "MPI_Init_thread") == 0);
}

void trf_otf2_number_added_regions(otf2_writer *writer)
{
    const trf_definitions *defs = &writer->trace->defs;
    OTF2_RegionRef next = (OTF2_RegionRef)defs->functions.count;
    bool has_mpi = false;
    writer->init = writer->finalize = TRF_NONE;
    for (uint32_t id = 0; id < defs->functions.count; id++) {
        const trf_function *function = &defs->functions.items[id];
        has_mpi |= function->role == TRF_ROLE_MPI;
        if (is_init(function) &&
            (writer->init == TRF_NONE || strcmp(function->name, "MPI_Init") == 0))
            writer->init = id;
        else if (function->role == TRF_ROLE_MPI && strcmp(function->name, "MPI_Finalize") == 0)
            writer->finalize = id;
    }
    if (has_mpi && writer->init == TRF_NONE)
        writer->init = next++;
    if (has_mpi && writer->finalize == TRF_NONE)
        writer->finalize = next++;
    writer->wrapper = next;
}

static void add_call(const otf2_timeline *timeline, OTF2_RegionRef region)
{
    OTF2_EvtWriter_Enter(timeline->events, trf_otf2_flagged(timeline, TRF_OTF2_ADDED),
                         timeline->now, region);
    OTF2_EvtWriter_Leave(timeline->events, trf_otf2_flagged(timeline, TRF_OTF2_ADDED),
                         timeline->now, region);
}

static bool may_precede_init(const trf_function *function)
{
    return function->role != TRF_ROLE_MPI ||
           fnmatch("MPI_@(Initialized|Finalized|Wtime|Wtick|Get_*version|T_*|Info_*)",
                   function->name, FNM_EXTMATCH) == 0;
}

void trf_otf2_await_init(otf2_timeline *timeline, const trf_event *next)
{
    const otf2_writer *writer = timeline->writer;
    const trf_definitions *defs = &writer->trace->defs;
    const trf_function *entered =
        next->kind == TRF_ENTER ? &defs->functions.items[next->ref] : NULL;
    bool may_come = writer->init < defs->functions.count;
    if (entered && is_init(entered)) {
        timeline->lacks_init = false;
    } else if (!may_come || (entered && !may_precede_init(entered))) {
        timeline->lacks_init = false;
        add_call(timeline, writer->init);
    }
}

void trf_otf2_complete_run(const otf2_timeline *timeline)
{
    if (timeline->lacks_init)
        add_call(timeline, timeline->writer->init);
    if (timeline->lacks_finalize)
        add_call(timeline, timeline->writer->finalize);
}
