#include "model/definitions.h"

#include "base/demangle.h"

typedef struct {
    uint32_t id;
    char text[];
} stored_string;

void trf_definitions_free(trf_definitions *defs)
{
    void *arrays[] = {defs->strings.items,  defs->locations.items,     defs->functions.items,
                      defs->counters.items, defs->communicators.items, defs->metadata.items,
                      defs->ranks.items,    defs->location_files.items};
    trf_index *indexes[] = {&defs->string_ids, &defs->location_ids, &defs->function_ids,
                            &defs->counter_ids, &defs->communicator_ids};
    for (size_t i = 0; i < TRF_COUNT_OF(arrays); i++)
        free(arrays[i]);
    for (size_t i = 0; i < TRF_COUNT_OF(indexes); i++)
        trf_index_free(indexes[i]);
    trf_arena_free(&defs->arena);
}

static const char *intern_printable(trf_definitions *defs, trf_span text)
{
    static const union {
        stored_string string;
        char room[sizeof(stored_string) + 1];
    } after_failure = {.room = {0}};
    trf_slot *slot =
        trf_index_claim(defs->log, &defs->string_ids, trf_key_of(text.start, text.length));
    if (!slot)
        return after_failure.string.text;
    if (slot->id == TRF_NONE) {
        stored_string *copy =
            trf_arena_allocate(defs->log, &defs->arena, sizeof *copy + text.length + 1);
        if (!copy || !TRF_PUSH(defs->log, defs->strings, copy->text))
            return after_failure.string.text;
        slot->id = copy->id = (uint32_t)defs->strings.count - 1;
        if (text.length)
            memcpy(copy->text, text.start, text.length);
    }
    return defs->strings.items[slot->id];
}

const char *trf_intern(trf_definitions *defs, trf_span text)
{
    char printable[TRF_MAX_NAME_BYTES + 1];
    if (text.length > TRF_MAX_NAME_BYTES || !trf_is_printable_ascii(text))
        text = (trf_span){printable,
                          trf_make_printable(printable, sizeof printable, text.start, text.length)};
    return intern_printable(defs, text);
}

const char *trf_intern_text(trf_definitions *defs, const char *text)
{
    return text ? trf_intern(defs, trf_span_of(text)) : NULL;
}

uint32_t trf_string_id(const char *interned)
{
    uint32_t id;
    memcpy(&id, interned - offsetof(stored_string, text), sizeof id);
    return id;
}

/* The slot's id is TRF_NONE if the definition is new. */
static trf_slot *claim(trf_definitions *defs, trf_index *index, trf_key key, const char *sort)
{
    if (index->count >= TRF_MAX_DEFINITIONS)
        trf_fail(defs->log, "the trace has more than the limit of %d %s", TRF_MAX_DEFINITIONS,
                 sort);
    return trf_failed(defs->log) ? NULL : trf_index_claim(defs->log, index, key);
}

static trf_key location_key(int32_t rank, uint32_t thread)
{
    return (trf_key){(uint32_t)rank, thread};
}

static bool represents_rank_better(const trf_location *a, const trf_location *b)
{
    return a->kind != b->kind ? a->kind < b->kind : a->thread < b->thread;
}

uint32_t trf_define_location(trf_definitions *defs, trf_location location, const char *file)
{
    if (location.rank < 0 || location.rank >= TRF_MAX_RANKS)
        trf_fail(defs->log, "%s: rank %d is outside the limit of %d ranks", file, location.rank,
                 TRF_MAX_RANKS);
    trf_slot *slot =
        claim(defs, &defs->location_ids, location_key(location.rank, location.thread), "timelines");
    if (!slot)
        return TRF_NONE;
    if (slot->id != TRF_NONE) {
        trf_fail(defs->log, "%s: rank %d, thread %u is also in %s; give each part of one run once",
                 file, location.rank, location.thread, defs->location_files.items[slot->id]);
        return TRF_NONE;
    }
    location.name = trf_intern_text(defs, location.name);
    location.node = trf_intern_text(defs, location.node);
    while (defs->ranks.count <= (size_t)location.rank)
        if (!TRF_PUSH(defs->log, defs->ranks, TRF_NONE))
            return TRF_NONE;
    if (!TRF_PUSH(defs->log, defs->location_files, file) ||
        !TRF_PUSH(defs->log, defs->locations, location))
        return TRF_NONE;
    slot->id = (uint32_t)defs->locations.count - 1;
    uint32_t *first = &defs->ranks.items[location.rank];
    if (*first == TRF_NONE || represents_rank_better(&location, &defs->locations.items[*first]))
        *first = slot->id;
    return slot->id;
}

const char *trf_intern_demangled(trf_definitions *defs, const char *name)
{
    char plain[TRF_MAX_NAME_BYTES];
    size_t length = trf_demangle(name, plain, sizeof plain);
    return trf_intern(defs, length ? (trf_span){plain, length} : trf_span_of(name));
}

uint32_t trf_define_function(trf_definitions *defs, trf_function function)
{
    if (function.role == TRF_ROLE_USER && trf_starts_with(function.name, "MPI_"))
        function.role = TRF_ROLE_MPI;
    function.name = trf_intern_demangled(defs, function.name);
    function.group = trf_intern_text(defs, function.role == TRF_ROLE_MPI ? "MPI"
                                           : function.group              ? function.group
                                                                         : "");
    trf_key key = {(uint64_t)trf_string_id(function.name) << 32 | trf_string_id(function.group),
                   function.role};
    trf_slot *slot = claim(defs, &defs->function_ids, key, "functions");
    if (!slot)
        return TRF_NONE;
    if (slot->id == TRF_NONE) {
        trf_function bare = {.name = function.name, .group = function.group, .role = function.role};
        if (!TRF_PUSH(defs->log, defs->functions, bare))
            return TRF_NONE;
        slot->id = (uint32_t)defs->functions.count - 1;
    }
    trf_function *known = &defs->functions.items[slot->id];
    known->source = known->source ? known->source : trf_intern_text(defs, function.source);
    known->info_format =
        known->info_format ? known->info_format : trf_intern_text(defs, function.info_format);
    known->colour = known->colour ? known->colour : function.colour;
    known->throttled |= function.throttled;
    return slot->id;
}

uint32_t trf_define_counter(trf_definitions *defs, trf_counter counter)
{
    counter.name = trf_intern_text(defs, counter.name);
    counter.unit = trf_intern_text(defs, counter.unit);
    trf_key key = {trf_string_id(counter.name), 2U * counter.is_real + counter.accumulates};
    trf_slot *slot = claim(defs, &defs->counter_ids, key, "counters");
    if (slot && slot->id == TRF_NONE && TRF_PUSH(defs->log, defs->counters, counter))
        slot->id = (uint32_t)defs->counters.count - 1;
    return slot ? slot->id : TRF_NONE;
}

uint32_t trf_define_communicator(trf_definitions *defs, trf_communicator communicator)
{
    size_t bytes = communicator.size * sizeof *communicator.members;
    trf_key key = trf_key_of(communicator.members, bytes);
    key.low ^= communicator.tracer_id;
    trf_slot *slot = claim(defs, &defs->communicator_ids, key, "communicators");
    if (!slot || slot->id != TRF_NONE)
        return slot ? slot->id : TRF_NONE;
    communicator.members = trf_arena_copy(defs->log, &defs->arena, communicator.members, bytes);
    if (!communicator.members)
        return TRF_NONE;
    communicator.name = trf_intern_text(defs, communicator.name);
    if (TRF_PUSH(defs->log, defs->communicators, communicator))
        slot->id = (uint32_t)defs->communicators.count - 1;
    return slot->id;
}

bool trf_define_metadata(trf_definitions *defs, int32_t rank, trf_span key, trf_span value)
{
    trf_metadata entry = {rank, trf_intern(defs, key), trf_intern(defs, value)};
    return TRF_PUSH(defs->log, defs->metadata, entry);
}

uint32_t *trf_keep_locations(trf_definitions *defs, const bool *keeps)
{
    size_t count = defs->locations.count;
    uint32_t *new_ids = TRF_NEW(defs->log, uint32_t, count);
    if (!new_ids)
        return NULL;
    defs->locations.count = defs->location_files.count = defs->ranks.count = 0;
    trf_index_clear(&defs->location_ids);
    for (size_t id = 0; id < count; id++)
        new_ids[id] = keeps[id] ? trf_define_location(defs, defs->locations.items[id],
                                                      defs->location_files.items[id])
                                : TRF_NONE;
    size_t kept = 0;
    for (size_t i = 0; i < defs->metadata.count; i++) {
        int32_t rank = defs->metadata.items[i].rank;
        if (rank == TRF_UNKNOWN || trf_main_location(defs, rank) != TRF_NONE)
            defs->metadata.items[kept++] = defs->metadata.items[i];
    }
    defs->metadata.count = kept;
    return new_ids;
}

uint32_t trf_find_location(const trf_definitions *defs, int32_t rank, uint32_t thread)
{
    return trf_index_find(&defs->location_ids, location_key(rank, thread));
}

const char *trf_node_of_rank(const trf_definitions *defs, int32_t rank)
{
    uint32_t location = trf_main_location(defs, rank);
    return location == TRF_NONE ? NULL : defs->locations.items[location].node;
}

bool trf_has_devices(const trf_definitions *defs)
{
    for (size_t id = 0; id < defs->locations.count; id++)
        if (defs->locations.items[id].kind == TRF_DEVICE)
            return true;
    return false;
}

int trf_compare_locations(const void *left, const void *right)
{
    const trf_location *a = left;
    const trf_location *b = right;
    return a->rank != b->rank ? TRF_COMPARE(a->rank, b->rank) : TRF_COMPARE(a->thread, b->thread);
}

static int compare_ids(const void *left, const void *right, void *locations)
{
    const trf_location *all = locations;
    return trf_compare_locations(&all[*(const uint32_t *)left], &all[*(const uint32_t *)right]);
}

uint32_t *trf_locations_in_order(const trf_definitions *defs)
{
    uint32_t *order = TRF_NEW(defs->log, uint32_t, defs->locations.count);
    if (!order)
        return NULL;
    for (uint32_t i = 0; i < defs->locations.count; i++)
        order[i] = i;
    qsort_r(order, defs->locations.count, sizeof *order, compare_ids, defs->locations.items);
    return order;
}
