/* From location groups and communicators to world ranks. */
#include <strings.h>

#include "read/otf2/archive.h"

enum { MAX_TREE_DEPTH = 64 };

/* An accelerator's group belongs to the process that made it. */
static otf2_process *process_of(const otf2_archive *archive, const otf2_location *location)
{
    otf2_process *own = OTF2_FIND(archive, processes, location->process);
    otf2_process *creator = own ? OTF2_FIND(archive, processes, own->creator) : NULL;
    return creator ? creator : own;
}

static const char *node_of(const otf2_archive *archive, const otf2_process *process)
{
    const otf2_node *parent = OTF2_FIND(archive, nodes, process->node);
    const otf2_node *node = parent;
    for (int depth = 0; node && depth < MAX_TREE_DEPTH; depth++) {
        const char *class_name = trf_otf2_text(archive, node->class_name);
        if (class_name && strcasecmp(class_name, "node") == 0)
            return trf_otf2_text(archive, node->name);
        node = OTF2_FIND(archive, nodes, node->parent);
    }
    /* The root names the machine, or with EZTrace the program. */
    return parent && parent->parent != OTF2_UNDEFINED_SYSTEM_TREE_NODE
               ? trf_otf2_text(archive, parent->name)
               : NULL;
}

static bool place(otf2_archive *archive, otf2_location *location, int32_t *next_rank)
{
    if (location->model.rank != TRF_UNKNOWN)
        return true;
    otf2_process *process = process_of(archive, location);
    if (!process)
        return trf_fail(archive->log, "%s.def: location %ju is in group %u, which is not defined",
                        archive->stem, (uintmax_t)location->id, location->process);
    if (process->rank == TRF_UNKNOWN)
        process->rank = (*next_rank)++;
    location->model.rank = process->rank;
    location->model.thread = archive->is_ours ? (uint32_t)(location->id >> 32) : process->threads++;
    const char *name = trf_otf2_text(archive, location->name);
    bool is_label = name && strcmp(name, trf_otf2_label(&location->model).text) == 0;
    location->model.name = is_label ? NULL : name;
    const char *node = node_of(archive, process);
    location->model.node = node && strcmp(node, TRF_OTF2_ABSENT) == 0 ? NULL : node;
    return true;
}

bool trf_otf2_place_locations(otf2_archive *archive)
{
    const otf2_group *listed = OTF2_FIND(archive, location_lists, OTF2_PARADIGM_MPI);
    uint32_t count = listed ? listed->size : 0;
    int32_t *ranks = trf_arena_allocate(archive->log, &archive->arena, count * sizeof *ranks);
    int32_t next_rank = 0;
    archive->world = (struct otf2_peers){ranks, count};
    for (uint32_t i = 0; ranks && i < count; i++) {
        otf2_location *location = OTF2_FIND(archive, locations, listed->members[i]);
        if (location && !place(archive, location, &next_rank))
            return false;
        ranks[i] = location ? location->model.rank : next_rank++;
    }
    OTF2_EACH (location, archive->locations)
        place(archive, location, &next_rank);
    return !trf_failed(archive->log);
}

const otf2_location *trf_otf2_location_in(const otf2_archive *archive, const otf2_comm *comm,
                                          uint32_t rank)
{
    const otf2_group *group = OTF2_FIND(archive, groups, comm->groups[0]);
    const otf2_group *listed = group ? OTF2_FIND(archive, location_lists, group->paradigm) : NULL;
    if (!listed)
        return NULL;
    uint64_t position = group->flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS ? rank
                        : rank < group->size                          ? group->members[rank]
                                                                      : UINT64_MAX;
    return position < listed->size ? OTF2_FIND(archive, locations, listed->members[position])
                                   : NULL;
}

typedef TRF_VECTOR(int32_t) rank_list;

static bool append_members(otf2_archive *archive, const otf2_group *group, rank_list *ranks)
{
    for (uint32_t i = 0; i < group->size; i++) {
        if (group->members[i] >= archive->world.count)
            return trf_fail(archive->log, "%s.def: group %ju has rank %ju, but there are %u ranks",
                            archive->stem, (uintmax_t)group->id, (uintmax_t)group->members[i],
                            archive->world.count);
        if (!TRF_PUSH(archive->log, *ranks, archive->world.ranks[group->members[i]]))
            return false;
    }
    return true;
}

static bool define_communicator(otf2_archive *archive, otf2_comm *comm, rank_list *ranks)
{
    const otf2_group *first = OTF2_FIND(archive, groups, comm->groups[0]);
    const otf2_group *second = OTF2_FIND(archive, groups, comm->groups[1]);
    if (!first || first->paradigm != OTF2_PARADIGM_MPI)
        return true;
    ranks->count = 0;
    if (!append_members(archive, first, ranks) ||
        (second && !append_members(archive, second, ranks)))
        return false;
    trf_definitions *defs = &archive->trace->defs;
    comm->communicator = trf_define_communicator(
        defs, (trf_communicator){.name = trf_otf2_text(archive, comm->name),
                                 .members = ranks->items,
                                 .size = (uint32_t)ranks->count,
                                 .first_group = second && second->size ? first->size : 0,
                                 .tracer_id = comm->id});
    if (comm->communicator == TRF_NONE)
        return false;
    const int32_t *members = defs->communicators.items[comm->communicator].members;
    comm->peers[0] = (struct otf2_peers){members, first->size};
    if (second)
        comm->peers[1] = (struct otf2_peers){members + first->size, second->size};
    else if (first->flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS)
        comm->peers[0] = archive->world;
    return true;
}

bool trf_otf2_define_communicators(otf2_archive *archive)
{
    rank_list ranks = {0};
    OTF2_EACH (comm, archive->comms) {
        if (archive->is_ours && comm->id == TRF_OTF2_UNKNOWN_COMM)
            comm->peers[0] = archive->world;
        else if (!define_communicator(archive, comm, &ranks))
            break;
    }
    free(ranks.items);
    return !trf_failed(archive->log);
}
