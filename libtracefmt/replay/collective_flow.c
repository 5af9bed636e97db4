#include "replay/collective_flow.h"

#include <strings.h>

static bool defines_function(const trf_definitions *defs, const char *prefix)
{
    for (size_t i = 0; i < defs->functions.count; i++)
        if (strncasecmp(defs->functions.items[i].name, prefix, strlen(prefix)) == 0)
            return true;
    return false;
}

bool trf_creates_communicators(const trf_definitions *defs)
{
    static const char *const makers[] = {
        "MPI_Comm_split",   "MPI_Comm_dup",         "MPI_Comm_idup",  "MPI_Comm_create",
        "MPI_Comm_spawn",   "MPI_Comm_accept",      "MPI_Comm_join",  "MPI_Comm_connect",
        "MPI_Cart_create",  "MPI_Cart_sub",         "MPI_Intercomm_", "MPI_Comm_get_parent",
        "MPI_Graph_create", "MPI_Dist_graph_create"};
    for (size_t i = 0; i < TRF_COUNT_OF(makers); i++)
        if (defines_function(defs, makers[i]))
            return true;
    return false;
}

bool trf_adds_barriers(const trf_definitions *defs)
{
    return defines_function(defs, "MPI Collective Sync");
}

/* Whether there was a moment at which all were in their calls. */
static bool members_overlap(const trf_member *members, uint32_t count)
{
    int64_t last_begin = INT64_MIN;
    int64_t first_end = INT64_MAX;
    for (uint32_t i = 0; i < count; i++) {
        last_begin = TRF_MAX(last_begin, members[i].begin);
        first_end = TRF_MIN(first_end, members[i].end);
    }
    return last_begin <= first_end;
}

static const struct {
    trf_flow flow;
    bool takes_barrier; /* from a tracer that adds them */
} operations[TRF_COLLECTIVE_COUNT] = {
    [TRF_BARRIER] = {TRF_FLOW_ALL, true},        [TRF_BCAST] = {TRF_FLOW_FROM_ROOT, true},
    [TRF_GATHER] = {TRF_FLOW_TO_ROOT, true},     [TRF_GATHERV] = {TRF_FLOW_TO_ROOT, true},
    [TRF_SCATTER] = {TRF_FLOW_FROM_ROOT, true},  [TRF_SCATTERV] = {TRF_FLOW_FROM_ROOT, true},
    [TRF_ALLGATHER] = {TRF_FLOW_ALL, true},      [TRF_ALLGATHERV] = {TRF_FLOW_ALL, true},
    [TRF_ALLTOALL] = {TRF_FLOW_ALL, true},       [TRF_ALLTOALLV] = {TRF_FLOW_NONE, true},
    [TRF_ALLREDUCE] = {TRF_FLOW_ALL, true},      [TRF_REDUCE] = {TRF_FLOW_TO_ROOT, true},
    [TRF_REDUCE_SCATTER] = {TRF_FLOW_ALL, true}, [TRF_REDUCE_SCATTER_BLOCK] = {TRF_FLOW_ALL, false},
    [TRF_SCAN] = {TRF_FLOW_PREFIX, true},        [TRF_EXSCAN] = {TRF_FLOW_PREFIX, false},
};

/* Returns whether the root is among them. */
static bool assign_by_sizes(const trf_definitions *defs, const trf_instance *instance,
                            trf_member *members)
{
    bool has_root = false;
    for (trf_member *member = members; member < members + instance->count; member++) {
        bool is_root = trf_rank_of(defs, member->location) == instance->root;
        has_root |= is_root;
        member->gives = instance->flow == TRF_FLOW_FROM_ROOT ? is_root : member->sent != 0;
        member->takes = instance->flow == TRF_FLOW_TO_ROOT ? is_root : member->received != 0;
    }
    return has_root;
}

static void find_awaited(const trf_instance *instance, trf_member *members)
{
    uint32_t last[2] = {TRF_NONE, TRF_NONE}; /* by side */
    for (uint32_t i = 0; i < instance->count; i++) {
        uint32_t *latest = &last[members[i].side];
        if (members[i].gives && (*latest == TRF_NONE || members[i].begin > members[*latest].begin))
            *latest = i;
        members[i].awaited = members[i].takes ? *latest : TRF_NONE;
    }
    for (uint32_t i = 0; i < instance->count && instance->flow != TRF_FLOW_PREFIX; i++)
        if (members[i].takes)
            members[i].awaited = last[members[i].side ^ instance->has_sides];
}

void trf_assign_flow(const trf_collectives *collectives, trf_instance *instance,
                     trf_member *members)
{
    bool has_barrier =
        instance->operation == TRF_BARRIER ||
        (collectives->adds_barriers && operations[instance->operation].takes_barrier);
    for (uint32_t i = 0; i < instance->count && instance->root == TRF_UNKNOWN; i++)
        instance->root = members[i].root;
    instance->flow = has_barrier ? TRF_FLOW_ALL : operations[instance->operation].flow;
    /* A rank with no data to move need not wait, but if none left early then all are taken to. */
    if (has_barrier ||
        (instance->flow == TRF_FLOW_ALL && members_overlap(members, instance->count))) {
        for (uint32_t i = 0; i < instance->count; i++)
            members[i].gives = members[i].takes = true;
    } else if (!assign_by_sizes(&collectives->trace->defs, instance, members) &&
               (instance->flow == TRF_FLOW_FROM_ROOT || instance->flow == TRF_FLOW_TO_ROOT)) {
        instance->flow = TRF_FLOW_NONE;
    }
    for (uint32_t i = 0; i < instance->count && instance->flow == TRF_FLOW_NONE; i++)
        members[i].gives = members[i].takes = false;
    find_awaited(instance, members);
}
