#include "replay/collectives.h"

#include "replay/collective_flow.h"

/* A member that stops calling would hold back the calls of all the others for ever. */
enum { MAX_HELD = 128 << 10, HELD_BY_RANK = 8, MAX_NESTING = 2 };

typedef struct trf_held_call {
    trf_member member;
    uint32_t next;
} held_call;

/* The calls of one member that wait for those of the others. */
typedef struct {
    uint32_t first, last;
    uint8_t side;
} seat;

/* The members of a communicator, as far as the trace holds them. */
typedef struct trf_circle {
    seat *seats;
    uint32_t size, occupied;
    uint32_t communicator;
    bool lacks_ranks, has_sides;
    bool abandoned; /* too many of its calls were held */
} circle;

typedef struct trf_open_calls {
    struct {
        int64_t time;
        uint64_t cookie;
    } begins[MAX_NESTING];
    uint32_t count;
} open_calls;

bool trf_collectives_init(trf_collectives *collectives, trf_trace *trace)
{
    const trf_definitions *defs = &trace->defs;
    *collectives =
        (trf_collectives){.trace = trace,
                          .by_timing = trf_creates_communicators(defs),
                          .adds_barriers = trf_adds_barriers(defs),
                          .free_node = TRF_NONE,
                          .circles = TRF_NEW(&trace->log, circle, defs->communicators.count + 1),
                          .open = TRF_NEW(&trace->log, open_calls, defs->locations.count)};
    return collectives->circles && collectives->open;
}

void trf_collectives_free(trf_collectives *collectives)
{
    for (size_t i = 0; collectives->circles && i <= collectives->trace->defs.communicators.count;
         i++)
        free(collectives->circles[i].seats);
    free(collectives->circles);
    free(collectives->open);
    free(collectives->nodes.items);
    free(collectives->instances.items);
    free(collectives->members.items);
    trf_index_free(&collectives->seats);
}

static trf_key seat_key(uint32_t communicator, int32_t rank)
{
    return (trf_key){communicator, (uint64_t)rank};
}

static bool seat_members(trf_collectives *collectives, circle *group, uint32_t communicator)
{
    const trf_definitions *defs = &collectives->trace->defs;
    const trf_communicator *known = trf_communicator_at(collectives->trace, communicator);
    uint32_t size = known ? known->size : (uint32_t)defs->ranks.count;
    *group = (circle){.seats = TRF_NEW(defs->log, seat, size),
                      .communicator = communicator,
                      .has_sides = known && known->first_group};
    for (uint32_t i = 0; group->seats && i < size; i++) {
        int32_t rank = known ? known->members[i] : (int32_t)i;
        if (trf_main_location(defs, rank) == TRF_NONE) {
            group->lacks_ranks = true;
            continue;
        }
        trf_index_put(defs->log, &collectives->seats, seat_key(communicator, rank), group->size);
        group->seats[group->size++] =
            (seat){TRF_NONE, TRF_NONE, known && known->first_group && i >= known->first_group};
    }
    return group->seats != NULL;
}

/* Makes an instance of the members from `first` on. */
static void emit(trf_collectives *collectives, trf_instance instance, size_t first)
{
    instance.first = (uint32_t)first;
    instance.count = (uint32_t)(collectives->members.count - first);
    if (!instance.count)
        return;
    trf_member *members = trf_members_of(collectives, &instance);
    instance.operation = members->operation;
    instance.root = members->root;
    if (instance.state == TRF_INSTANCE_WHOLE)
        trf_assign_flow(collectives, &instance, members);
    collectives->calls[instance.state] += instance.count;
    TRF_PUSH(&collectives->trace->log, collectives->instances, instance);
}

static void emit_alone(trf_collectives *collectives, const trf_member *member,
                       uint32_t communicator, trf_instance_state state)
{
    size_t first = collectives->members.count;
    TRF_PUSH(&collectives->trace->log, collectives->members, *member);
    emit(collectives, (trf_instance){.state = state, .communicator = communicator}, first);
}

static void hold(trf_collectives *collectives, circle *group, seat *place, const trf_member *member)
{
    uint32_t id = collectives->free_node;
    if (id != TRF_NONE)
        collectives->free_node = collectives->nodes.items[id].next;
    else if (TRF_RESERVE(&collectives->trace->log, collectives->nodes, 1))
        id = (uint32_t)collectives->nodes.count++;
    else
        return;
    collectives->nodes.items[id] = (held_call){*member, TRF_NONE};
    collectives->nodes.items[id].member.side = place->side;
    group->occupied += place->first == TRF_NONE;
    *(place->first == TRF_NONE ? &place->first : &collectives->nodes.items[place->last].next) = id;
    place->last = id;
    collectives->held++;
}

static const trf_member *head_of(const trf_collectives *collectives, const seat *place)
{
    return &collectives->nodes.items[place->first].member;
}

/* The result is good until the next hold. */
static const trf_member *release(trf_collectives *collectives, circle *group, seat *place)
{
    uint32_t id = place->first;
    held_call *node = &collectives->nodes.items[id];
    place->first = node->next;
    node->next = collectives->free_node;
    collectives->free_node = id;
    group->occupied -= place->first == TRF_NONE;
    collectives->held--;
    return &node->member;
}

static void emit_heads(trf_collectives *collectives, circle *group, trf_instance_state state)
{
    size_t first = collectives->members.count;
    for (seat *place = group->seats; place < group->seats + group->size; place++) {
        if (place->first != TRF_NONE) {
            const trf_member *member = release(collectives, group, place);
            TRF_PUSH(&collectives->trace->log, collectives->members, *member);
        }
    }
    emit(collectives,
         (trf_instance){
             .state = state, .communicator = group->communicator, .has_sides = group->has_sides},
         first);
}

static void doubt_sequence(trf_collectives *collectives)
{
    collectives->misjudged |= collectives->has_unconfirmed;
    collectives->by_timing = true;
}

static void unplace_head(trf_collectives *collectives, circle *group, seat *place)
{
    emit_alone(collectives, release(collectives, group, place), TRF_NONE, TRF_INSTANCE_UNPLACED);
}

typedef struct {
    int64_t last_begin;
    trf_member first_out;
    bool agree; /* on the operation */
} heads;

static heads compare_heads(const trf_collectives *collectives, const circle *group)
{
    heads all = {INT64_MIN, *head_of(collectives, group->seats), true};
    for (const seat *place = group->seats; place < group->seats + group->size; place++) {
        const trf_member *head = head_of(collectives, place);
        all.agree &= head->operation == all.first_out.operation;
        all.last_begin = TRF_MAX(all.last_begin, head->begin);
        if (head->end < all.first_out.end)
            all.first_out = *head;
    }
    return all;
}

/* Whether the calls at the head, which name no communicator, are one. If not, drops those that
 * cannot be world-wide, so that the ranks fall into step again at the next that is. */
static bool are_world_wide(trf_collectives *collectives, circle *group, const heads *all)
{
    bool overlap = all->last_begin <= all->first_out.end;
    if (!all->agree)
        doubt_sequence(collectives);
    if (all->agree && (overlap || !collectives->by_timing)) {
        collectives->has_unconfirmed |= !overlap;
        return true;
    }
    for (seat *place = group->seats; place < group->seats + group->size; place++) {
        const trf_member *head = head_of(collectives, place);
        if (overlap ? head->operation == all->first_out.operation : head->end < all->last_begin)
            unplace_head(collectives, group, place);
    }
    return false;
}

static void settle(trf_collectives *collectives, circle *group)
{
    while (group->occupied == group->size) {
        heads all = compare_heads(collectives, group);
        if (group->communicator != TRF_NONE || are_world_wide(collectives, group, &all))
            emit_heads(collectives, group,
                       !all.agree           ? TRF_INSTANCE_MISMATCHED
                       : group->lacks_ranks ? TRF_INSTANCE_PARTIAL
                                            : TRF_INSTANCE_WHOLE);
    }
}

bool trf_collectives_pile_up(const trf_collectives *collectives)
{
    return collectives->held > MAX_HELD - 2 * TRF_BATCH + collectives->trace->defs.ranks.count;
}

static void make_room(trf_collectives *collectives, circle *group, seat *place)
{
    if (group->communicator == TRF_NONE) {
        doubt_sequence(collectives);
        unplace_head(collectives, group, place);
        return;
    }
    group->abandoned = true;
    while (group->occupied)
        emit_heads(collectives, group, TRF_INSTANCE_PARTIAL);
}

static void place_call(trf_collectives *collectives, const trf_member *member,
                       uint32_t communicator)
{
    const trf_definitions *defs = &collectives->trace->defs;
    circle *group = &collectives->circles[TRF_MIN(communicator, defs->communicators.count)];
    if (communicator != TRF_NONE && !defs->communicators.items[communicator].size) {
        emit_alone(collectives, member, communicator, TRF_INSTANCE_WHOLE);
        return;
    }
    if (!group->seats && !seat_members(collectives, group, communicator))
        return;
    uint32_t at = trf_index_find(&collectives->seats,
                                 seat_key(communicator, trf_rank_of(defs, member->location)));
    if (at == TRF_NONE || group->abandoned) {
        emit_alone(collectives, member, communicator, TRF_INSTANCE_UNPLACED);
        return;
    }
    seat *place = &group->seats[at];
    hold(collectives, group, place, member);
    settle(collectives, group);
    if (collectives->held > MAX_HELD + HELD_BY_RANK * defs->ranks.count &&
        place->first != TRF_NONE && place->first != place->last)
        make_room(collectives, group, place);
}

/* Takes the innermost begin of a location, as a call that lasts no time. */
static trf_member take_begin(trf_collectives *collectives, uint32_t location)
{
    open_calls *open = &collectives->open[location];
    open->count--;
    return (trf_member){.begin = open->begins[open->count].time,
                        .end = open->begins[open->count].time,
                        .sent = TRF_UNKNOWN,
                        .received = TRF_UNKNOWN,
                        .begin_cookie = open->begins[open->count].cookie,
                        .end_cookie = open->begins[open->count].cookie,
                        .location = location,
                        .awaited = TRF_NONE,
                        .root = TRF_UNKNOWN};
}

static void emit_open(trf_collectives *collectives, uint32_t location)
{
    trf_member member = take_begin(collectives, location);
    emit_alone(collectives, &member, TRF_NONE, TRF_INSTANCE_OPEN);
}

void trf_collect(trf_collectives *collectives, const trf_event *event, uint64_t cookie)
{
    open_calls *open = &collectives->open[event->location];
    if (event->kind == TRF_COLLECTIVE_BEGIN || !open->count) {
        if (open->count == MAX_NESTING)
            emit_open(collectives, event->location);
        open->begins[open->count].time = event->time;
        open->begins[open->count++].cookie = cookie;
    }
    if (event->kind == TRF_COLLECTIVE_BEGIN)
        return;
    trf_member member = take_begin(collectives, event->location);
    member.end = event->time;
    member.end_cookie = cookie;
    member.sent = event->value;
    member.received = event->received;
    member.root = event->root;
    member.operation = event->operation;
    place_call(collectives, &member, event->ref);
}

static void drain_circle(trf_collectives *collectives, circle *group)
{
    if (group->communicator != TRF_NONE) {
        emit_heads(collectives, group, TRF_INSTANCE_PARTIAL);
        return;
    }
    doubt_sequence(collectives);
    for (seat *place = group->seats; place < group->seats + group->size; place++)
        while (place->first != TRF_NONE && collectives->members.count < TRF_BATCH)
            unplace_head(collectives, group, place);
}

bool trf_collectives_drain(trf_collectives *collectives)
{
    const trf_definitions *defs = &collectives->trace->defs;
    size_t circles = defs->communicators.count + 1;
    while (collectives->drained < circles + defs->locations.count &&
           collectives->members.count < TRF_BATCH && !trf_failed(defs->log)) {
        size_t at = collectives->drained;
        if (at < circles && collectives->circles[at].occupied)
            drain_circle(collectives, &collectives->circles[at]);
        else if (at >= circles && collectives->open[at - circles].count)
            emit_open(collectives, (uint32_t)(at - circles));
        else
            collectives->drained++;
    }
    return collectives->instances.count && !trf_failed(defs->log);
}
