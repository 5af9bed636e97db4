#include "read/mpe/clog2_groups.h"

#include "read/mpe/meanings.h"

enum { ACTION_AT = 24, NEW_ID_AT = 28, NEW_RANK_AT = 32, WORLD_RANK_AT = 36, UUID_AT = 40 };
enum { UUID_BYTES = 32, HOST_IN_UUID = 12 };
enum { MADE_SELF = 1, REMOTE_GROUP = 102, MADE_INTER = 1000 };

static trf_key pair(uint32_t first, uint32_t second)
{
    return (trf_key){first, second};
}

static bool add_group(clog2_groups *all, uint64_t identity)
{
    clog2_group group = {
        .identity = identity, .communicator = TRF_NONE, .local = TRF_NONE, .remote = TRF_NONE};
    return TRF_PUSH(all->defs->log, all->groups, group);
}

bool trf_clog2_groups_init(clog2_groups *all, trf_definitions *defs, int32_t ranks)
{
    all->defs = defs;
    all->ranks = ranks;
    return add_group(all, 0);
}

void trf_clog2_groups_free(clog2_groups *all)
{
    trf_index *indexes[] = {&all->by_uuid, &all->by_file_id,  &all->world_ranks,
                            &all->bridges, &all->newest_view, &all->nodes};
    for (size_t i = 0; i < TRF_COUNT_OF(indexes); i++)
        trf_index_free(indexes[i]);
    free(all->groups.items);
    free(all->members.items);
}

uint32_t trf_clog2_group(const clog2_groups *all, uint32_t file, int32_t id)
{
    return id == CLOG2_WORLD ? CLOG2_WORLD
                             : trf_index_find(&all->by_file_id, pair(file, (uint32_t)id));
}

int32_t trf_clog2_world_rank(const clog2_groups *all, uint32_t group, int32_t rank)
{
    if (group == CLOG2_WORLD)
        return rank >= 0 && rank < all->ranks ? rank : TRF_UNKNOWN;
    return (int32_t)trf_index_find(&all->world_ranks, pair(group, (uint32_t)rank));
}

uint32_t trf_clog2_communicator(const clog2_groups *all, uint32_t own, uint32_t other)
{
    if (own != other)
        return trf_index_find(&all->bridges, pair(own, other));
    return own == TRF_NONE ? TRF_NONE : all->groups.items[own].communicator;
}

const char *trf_clog2_node(const clog2_groups *all, int32_t world_rank)
{
    uint32_t string = trf_index_find(&all->nodes, pair(0, (uint32_t)world_rank));
    return string == TRF_NONE ? NULL : all->defs->strings.items[string];
}

static uint32_t name_group(clog2_groups *all, uint32_t file, int32_t id, const uint8_t *uuid)
{
    trf_log *log = all->defs->log;
    trf_key key = trf_key_of(uuid, UUID_BYTES);
    uint32_t known = trf_clog2_group(all, file, id);
    trf_slot *slot = trf_index_claim(log, &all->by_uuid, key);
    if (!slot)
        return TRF_NONE;
    if (slot->id == TRF_NONE && known != TRF_NONE)
        slot->id = known;
    else if (slot->id == TRF_NONE && add_group(all, key.low))
        slot->id = (uint32_t)all->groups.count - 1;
    if (known != TRF_NONE)
        return known;
    trf_index_put(log, &all->by_file_id, pair(file, (uint32_t)id), slot->id);
    return slot->id;
}

static void add_member(clog2_groups *all, clog2_member member)
{
    trf_log *log = all->defs->log;
    if (trf_clog2_world_rank(all, member.group, member.rank) == TRF_UNKNOWN &&
        TRF_PUSH(log, all->members, member))
        trf_index_put(log, &all->world_ranks, pair(member.group, (uint32_t)member.rank),
                      (uint32_t)member.world_rank);
}

/* A uuid holds the host of the rank that made it, and each rank makes that of its MPI_COMM_SELF. */
static void learn_node(clog2_groups *all, int32_t world_rank, const uint8_t *uuid)
{
    trf_span host = trf_mpe_field(uuid + HOST_IN_UUID, UUID_BYTES - HOST_IN_UUID);
    if (host.length)
        trf_index_put(all->defs->log, &all->nodes, pair(0, (uint32_t)world_rank),
                      trf_string_id(trf_intern(all->defs, host)));
}

bool trf_clog2_learn_group(clog2_groups *all, uint32_t file, const uint8_t *record, bool big)
{
    int32_t action = clog2_integer(record + ACTION_AT, big);
    int32_t id = clog2_integer(record + NEW_ID_AT, big);
    int32_t rank = clog2_integer(record + NEW_RANK_AT, big);
    int32_t world_rank = clog2_integer(record + WORLD_RANK_AT, big);
    if (id < 0) /* one was freed, or this rank is not in the new one */
        return true;
    if (world_rank < 0 || world_rank >= all->ranks || rank >= all->ranks)
        return false;
    uint32_t group = name_group(all, file, id, record + UUID_AT);
    if (group == TRF_NONE || (group == CLOG2_WORLD && action != REMOTE_GROUP))
        return true;
    if (rank >= 0)
        add_member(all, (clog2_member){group, rank, world_rank});
    trf_key writer = pair(0, (uint32_t)world_rank);
    if (action == MADE_SELF) {
        all->groups.items[group].is_self = true;
        learn_node(all, world_rank, record + UUID_AT);
    } else if (action == MADE_INTER) {
        all->groups.items[group].local =
            trf_clog2_group(all, file, clog2_integer(record + CLOG2_COMMUNICATOR_AT, big));
        trf_index_put(all->defs->log, &all->newest_view, writer, group);
    } else if (action == REMOTE_GROUP) {
        uint32_t view = trf_index_take(&all->newest_view, writer);
        if (view != TRF_NONE)
            all->groups.items[view].remote = group;
    }
    return true;
}

static int compare_members(const void *left, const void *right)
{
    const clog2_member *a = left;
    const clog2_member *b = right;
    return a->group != b->group ? TRF_COMPARE(a->group, b->group) : TRF_COMPARE(a->rank, b->rank);
}

/* `second` is NULL but for an inter-communicator. Members whose files are absent are left out. */
static uint32_t define(clog2_groups *all, const clog2_group *first, const clog2_group *second)
{
    uint32_t size = first->size + (second ? second->size : 0);
    int32_t *members = size ? TRF_NEW(all->defs->log, int32_t, size) : NULL;
    if (!members)
        return TRF_NONE;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t at =
            i < first->size ? first->first_member + i : second->first_member + (i - first->size);
        members[i] = all->members.items[at].world_rank;
    }
    bool is_world = !second && first == &all->groups.items[CLOG2_WORLD];
    uint32_t id = trf_define_communicator(
        all->defs,
        (trf_communicator){.name = is_world ? "MPI_COMM_WORLD" : NULL,
                           .members = members,
                           .size = size,
                           .first_group = second && second->size ? first->size : 0,
                           .tracer_id = first->identity ^ (second ? second->identity : 0)});
    free(members);
    return id;
}

static int32_t leader_of(const clog2_groups *all, const clog2_group *group)
{
    return group->size ? all->members.items[group->first_member].world_rank : INT32_MAX;
}

/* Both sides come to the same definition. */
static uint32_t define_bridge(clog2_groups *all, const clog2_group *view)
{
    const clog2_group *local = &all->groups.items[view->local];
    const clog2_group *remote = &all->groups.items[view->remote];
    uint32_t id = leader_of(all, local) < leader_of(all, remote) ? define(all, local, remote)
                                                                 : define(all, remote, local);
    trf_index_put(all->defs->log, &all->bridges, pair(view->local, view->remote), id);
    return id;
}

void trf_clog2_define_communicators(clog2_groups *all)
{
    for (int32_t rank = 0; rank < all->ranks; rank++)
        if (!TRF_PUSH(all->defs->log, all->members, (clog2_member){CLOG2_WORLD, rank, rank}))
            return;
    TRF_SORT(all->members, compare_members);
    for (size_t i = all->members.count; i-- > 0;) {
        clog2_group *group = &all->groups.items[all->members.items[i].group];
        group->first_member = (uint32_t)i;
        group->size++;
    }
    for (size_t i = 0; i < all->groups.count; i++) {
        clog2_group *group = &all->groups.items[i];
        if (group->local == TRF_NONE)
            group->remote = TRF_NONE;
        if (group->is_self)
            group->communicator =
                trf_define_communicator(all->defs, (trf_communicator){.name = "MPI_COMM_SELF"});
        else
            group->communicator =
                group->remote != TRF_NONE ? define_bridge(all, group) : define(all, group, NULL);
    }
}
