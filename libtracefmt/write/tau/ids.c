#include "write/tau/ids.h"

#include "model/vocabulary.h"
#include "read/tau/record.h"

#define USER_EVENT(name) "TAUEVENT 0 \"" name "\" TriggerValue"

static const char *const fixed_lines[TRF_TAU_FIXED_IDS] = {
    [TRF_TAU_ID_INIT] = "TRACER 0 \"EV_INIT\" none",
    [TRF_TAU_ID_CLOSE] = "TRACER 0 \"FLUSH_CLOSE\" none",
    [TRF_TAU_ID_WALL_CLOCK] = "TRACER 0 \"WALL_CLOCK\" none",
    [TRF_TAU_ID_SEND] = "TAU_MESSAGE -7 \"MESSAGE_SEND\" par",
    [TRF_TAU_ID_RECEIVE] = "TAU_MESSAGE -8 \"MESSAGE_RECV\" par",
    [TRF_TAU_ID_COPY_SEND] = USER_EVENT("ONESIDED_MESSAGE_SEND"),
    [TRF_TAU_ID_COPY_RECEIVE] = USER_EVENT("ONESIDED_MESSAGE_RECV"),
    [TRF_TAU_ID_COPY_KEY] = USER_EVENT("ONESIDED_MESSAGE_ID_TriggerValueT1"),
    [TRF_TAU_ID_COPY_KEY_END] = USER_EVENT("ONESIDED_MESSAGE_ID_TriggerValueT2"),
    [TRF_TAU_ID_SIZE_SENT] = USER_EVENT(TRF_TAU_SIZE_SENT),
    [TRF_TAU_ID_SIZE_RECEIVED] = USER_EVENT(TRF_TAU_SIZE_RECEIVED),
};

bool trf_tau_ids_init(trf_tau_ids *ids, const trf_definitions *defs)
{
    *ids = (trf_tau_ids){.defs = defs,
                         .states = TRF_NEW(defs->log, int32_t, defs->functions.count),
                         .marks = TRF_NEW(defs->log, int32_t, defs->functions.count),
                         .counters = TRF_NEW(defs->log, int32_t, defs->counters.count)};
    return ids->states && ids->marks && ids->counters;
}

void trf_tau_ids_free(trf_tau_ids *ids)
{
    free(ids->states);
    free(ids->marks);
    free(ids->counters);
    free(ids->lines.items);
    trf_index_free(&ids->metadata);
    trf_arena_free(&ids->arena);
}

static int32_t add_line(trf_tau_ids *ids, const char *line)
{
    return line && TRF_PUSH(ids->defs->log, ids->lines, line)
               ? TRF_TAU_FIXED_IDS + (int32_t)ids->lines.count - 1
               : 0;
}

#define ADD_LINE(ids, ...) \
    add_line(ids, trf_arena_printf((ids)->defs->log, &(ids)->arena, __VA_ARGS__))

/* A group is one word, and is all that marks the work of a device. */
static const char *group_of(trf_tau_ids *ids, const trf_function *function)
{
    if (function->role == TRF_ROLE_KERNEL || trf_is_copy(function->role))
        return function->role == TRF_ROLE_KERNEL ? TRF_TAU_KERNEL_GROUP : TRF_TAU_COPY_GROUP;
    if (function->role == TRF_ROLE_TRACER || function->role == TRF_ROLE_LIFETIME)
        return function->role == TRF_ROLE_TRACER ? "TRACER" : TRF_TAU_LIFETIME_GROUP;
    char *group = trf_arena_printf(ids->defs->log, &ids->arena, "%s",
                                   *function->group ? function->group : "TAU_DEFAULT");
    for (char *at = group; at && *at; at++)
        if (*at == ' ' || *at == '"')
            *at = '_';
    return group ? group : "";
}

int32_t trf_tau_new_state(trf_tau_ids *ids, uint32_t function)
{
    const trf_function *own = &ids->defs->functions.items[function];
    bool is_mpi_call = own->role == TRF_ROLE_MPI && trf_starts_with(own->name, "MPI_");
    ids->states[function] = ADD_LINE(ids, "%s 0 \"%s%s%s\" EntryExit", group_of(ids, own),
                                     own->name, is_mpi_call ? "() " : "",
                                     own->throttled                    ? " " TRF_TAU_THROTTLED
                                     : strcmp(own->name, "FLUSH") != 0 ? " "
                                                                       : "");
    return ids->states[function];
}

int32_t trf_tau_new_counter(trf_tau_ids *ids, uint32_t counter)
{
    const trf_counter *own = &ids->defs->counters.items[counter];
    if (strcmp(own->name, TRF_TAU_SIZE_SENT) == 0)
        ids->counters[counter] = TRF_TAU_ID_SIZE_SENT;
    else if (strcmp(own->name, TRF_TAU_SIZE_RECEIVED) == 0)
        ids->counters[counter] = TRF_TAU_ID_SIZE_RECEIVED;
    else
        ids->counters[counter] =
            ADD_LINE(ids, "TAUEVENT %d \"%s\" TriggerValue", own->accumulates, own->name);
    return ids->counters[counter];
}

int32_t trf_tau_mark_id(trf_tau_ids *ids, uint32_t function)
{
    if (!ids->marks[function])
        ids->marks[function] =
            ADD_LINE(ids, USER_EVENT("%s"), ids->defs->functions.items[function].name);
    return ids->marks[function];
}

int32_t trf_tau_metadata_id(trf_tau_ids *ids, const char *key, const char *value)
{
    trf_slot *slot = trf_index_claim(ids->defs->log, &ids->metadata,
                                     (trf_key){trf_string_id(key), trf_string_id(value)});
    if (slot && slot->id == TRF_NONE)
        slot->id = (uint32_t)ADD_LINE(ids, USER_EVENT("%s | %s"), key, value);
    return slot ? (int32_t)slot->id : 0;
}

void trf_tau_write_edf(const trf_tau_ids *ids, trf_output *output)
{
    size_t end = TRF_TAU_FIXED_IDS + ids->lines.count;
    trf_output_printf(output,
                      "%zu dynamic_trace_events\n# FunctionId Group Tag \"Name Type\" Parameters\n",
                      end - 1);
    for (size_t id = 1; id < end; id++)
        trf_output_printf(output, "%zu %s\n", id,
                          id < TRF_TAU_FIXED_IDS ? fixed_lines[id]
                                                 : ids->lines.items[id - TRF_TAU_FIXED_IDS]);
}
