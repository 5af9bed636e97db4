#include "read/mpe/meanings.h"

#include <stdio.h>

#include "read/mpe/builtin.h"
#include "read/mpe/colours.h"

void trf_mpe_meanings_free(trf_mpe_meanings *meanings)
{
    free(meanings->sparse.items);
    trf_index_free(&meanings->sparse_ids);
}

static trf_key key_of(int32_t id)
{
    return (trf_key){0, (uint32_t)id};
}

const trf_mpe_meaning *trf_mpe_sparse_meaning(const trf_mpe_meanings *meanings, int32_t id)
{
    static const trf_mpe_meaning undefined;
    uint32_t place = trf_index_find(&meanings->sparse_ids, key_of(id));
    return place == TRF_NONE ? &undefined : &meanings->sparse.items[place];
}

/* NULL when out of memory. */
static trf_mpe_meaning *claim(trf_mpe_meanings *meanings, int32_t id)
{
    trf_log *log = meanings->defs->log;
    if (trf_mpe_dense_place(id) < TRF_MPE_DENSE_IDS)
        return &meanings->dense[trf_mpe_dense_place(id)];
    trf_slot *slot = trf_index_claim(log, &meanings->sparse_ids, key_of(id));
    return TRF_ITEM_OF_SLOT(log, slot, meanings->sparse, (trf_mpe_meaning){0});
}

static bool has_values(const char *format)
{
    trf_span label;
    return trf_next_info_value(&format, &label) != 0;
}

/* Its kind is TRF_NO_EVENT on failure. */
static trf_mpe_meaning describe(trf_definitions *defs, trf_kind kind, int32_t id,
                                trf_mpe_description description)
{
    char numbered[TRF_NUMBER_ROOM];
    snprintf(numbered, sizeof numbered, "%s %d", kind == TRF_MARK ? "event" : "state", id);
    const char *name = description.name.length ? trf_intern(defs, description.name) : numbered;
    const char *format = description.format.length ? trf_intern(defs, description.format) : "";
    bool is_own = trf_mpe_is_own(name);
    trf_role role = is_own ? TRF_ROLE_TRACER : TRF_ROLE_USER;
    uint32_t function =
        trf_define_function(defs, (trf_function){.name = name,
                                                 .group = is_own ? "MPE" : "User",
                                                 .info_format = has_values(format) ? format : NULL,
                                                 .role = kind == TRF_MARK ? TRF_ROLE_MARK : role,
                                                 .colour = trf_x11_colour(description.colour)});
    if (function == TRF_NONE)
        return (trf_mpe_meaning){0};
    const trf_function *defined = &defs->functions.items[function];
    if (has_values(format) && defined->info_format != format)
        trf_note(defs->log, "%s is defined with two info formats; values for \"%s\" are left out",
                 name, format);
    trf_collective collective =
        defined->role == TRF_ROLE_MPI ? trf_collective_named(name) : TRF_OTHER_COLLECTIVE;
    return (trf_mpe_meaning){.function = function,
                             .then_enters = TRF_NONE,
                             .kind = (uint8_t)kind,
                             .collective = (uint8_t)collective,
                             .is_simple = collective == TRF_OTHER_COLLECTIVE,
                             .has_format = defined->info_format == format};
}

static void assign(trf_mpe_meanings *meanings, int32_t id, trf_mpe_meaning meaning)
{
    trf_mpe_meaning *known = claim(meanings, id);
    if (!known)
        return;
    if (!known->kind) {
        *known = meaning;
    } else if (known->is_simple && meaning.is_simple && known->kind != TRF_MARK &&
               meaning.kind != TRF_MARK && known->kind != meaning.kind) {
        uint32_t entered = known->kind == TRF_ENTER ? known->function : meaning.function;
        *known = known->kind == TRF_LEAVE ? *known : meaning;
        known->then_enters = entered;
        known->is_simple = false;
    }
}

void trf_mpe_define_state(trf_mpe_meanings *meanings, int32_t start, int32_t end,
                          trf_mpe_description description)
{
    trf_mpe_meaning meaning = describe(meanings->defs, TRF_ENTER, start, description);
    if (!meaning.kind)
        return;
    assign(meanings, start, meaning);
    meaning.kind = TRF_LEAVE;
    assign(meanings, end, meaning);
}

void trf_mpe_define_solo(trf_mpe_meanings *meanings, int32_t id, trf_mpe_description description)
{
    assign(meanings, id, describe(meanings->defs, TRF_MARK, id, description));
}

trf_mpe_meaning *trf_mpe_offer_format(trf_mpe_meanings *meanings, int32_t id, const char *format)
{
    trf_definitions *defs = meanings->defs;
    trf_mpe_meaning *meaning = claim(meanings, id);
    if (!meaning || !meaning->kind || meaning->has_format)
        return NULL;
    trf_function function = defs->functions.items[meaning->function];
    function.info_format = trf_intern_text(defs, format);
    trf_define_function(defs, function);
    meaning->has_format =
        defs->functions.items[meaning->function].info_format == function.info_format;
    return meaning->has_format ? meaning : NULL;
}

uint32_t trf_mpe_thread(trf_definitions *defs, trf_location thread, const char *file,
                        size_t first_own)
{
    uint32_t known = trf_find_location(defs, thread.rank, thread.thread);
    return known != TRF_NONE && known >= first_own ? known
                                                   : trf_define_location(defs, thread, file);
}

trf_event *trf_mpe_put_events(trf_event *out, const trf_mpe_meanings *meanings,
                              const trf_mpe_meaning *meaning, const trf_event *record,
                              const trf_info *info)
{
    trf_event event = {.time = record->time, .location = record->location};
    if (meaning->collective && meaning->kind == TRF_LEAVE) {
        *out = event;
        out->kind = TRF_COLLECTIVE_END;
        out->operation = meaning->collective;
        out->ref = record->ref;
        out->root = TRF_UNKNOWN;
        out->value = out->received = TRF_UNKNOWN;
        out++;
    }
    if (info->size && meaning->has_format) {
        trf_info used = *info;
        used.size = (uint8_t)trf_info_length(
            meanings->defs->functions.items[meaning->function].info_format, info);
        out = trf_info_scatter(out, &used, record);
    }
    *out = event;
    out->kind = meaning->kind;
    out++->ref = meaning->function;
    if (meaning->collective && meaning->kind == TRF_ENTER) {
        *out = event;
        out++->kind = TRF_COLLECTIVE_BEGIN;
    } else if (meaning->then_enters != TRF_NONE) {
        *out = event;
        out->kind = TRF_ENTER;
        out++->ref = meaning->then_enters;
    }
    return out;
}
