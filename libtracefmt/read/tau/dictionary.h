/* What the event ids of one .edf file mean. */
#ifndef TRF_READ_TAU_DICTIONARY_H
#define TRF_READ_TAU_DICTIONARY_H

#include "io/input.h"
#include "model/trace.h"

typedef enum {
    TRF_TAU_UNDEFINED,
    /* The tracer's bookkeeping, whose times do not count. */
    TRF_TAU_SILENT,
    TRF_TAU_CLOSE,
    TRF_TAU_WALL_CLOCK,
    /* States. */
    TRF_TAU_STATE,
    TRF_TAU_FLUSH,
    TRF_TAU_MPI_INIT,
    TRF_TAU_COLLECTIVE,
    TRF_TAU_COPY,
    /* User events: three records, of which the second has the value. */
    TRF_TAU_USER_EVENT,
    TRF_TAU_METADATA,
    TRF_TAU_MESSAGE_SIZE,
    TRF_TAU_COPY_SIZE,
    /* Single records. */
    TRF_TAU_METRIC,
    TRF_TAU_SEND,
    TRF_TAU_RECEIVE,
    TRF_TAU_CLOCKS_SYNCHRONISED,
    TRF_TAU_COPY_SEND,
    TRF_TAU_COPY_RECEIVE,
    TRF_TAU_COPY_KEY,
    TRF_TAU_COPY_KEY_END,
    TRF_TAU_PEER_THREAD,
    TRF_TAU_UNWANTED /* in the trace, but nothing needs it */
} trf_tau_action;

static inline bool trf_tau_is_state(unsigned action)
{
    return action >= TRF_TAU_STATE && action <= TRF_TAU_COPY;
}

typedef struct {
    uint8_t action;
    uint8_t operation; /* of a collective, or the role of a copy */
    uint32_t ref;      /* a function or counter; until then, the index of its entry */
} trf_tau_meaning;

/* A line of the .edf, and what a survey of the records found out about it. */
typedef struct {
    int32_t id;
    trf_tau_action action;
    char *group, *name;
    bool runs_on_device;
    trf_role copy_role; /* TRF_ROLE_USER unless the device's half of a copy follows it */
} trf_tau_entry;

typedef struct {
    const char *name; /* of the file, which may be missing */
    bool is_missing;
    bool has_devices, has_opencl, has_clock_synchronisation, spawns;
    /* Low ids index the meanings directly; the others are found after them. */
    TRF_VECTOR(trf_tau_meaning) meanings;
    uint32_t direct_count;
    trf_index far_ids;
    /* Only while the trace is being opened. */
    TRF_VECTOR(trf_tau_entry) entries;
    trf_arena texts;
} trf_tau_dictionary;

static inline trf_tau_meaning *trf_tau_look_up(const trf_tau_dictionary *dictionary, int32_t id)
{
    uint32_t at = (uint32_t)id;
    if (at >= dictionary->direct_count)
        at = trf_index_find(&dictionary->far_ids, (trf_key){0, at});
    return &dictionary->meanings.items[at == TRF_NONE ? dictionary->direct_count : at];
}

bool trf_tau_is_edf(const trf_input *input);
/* Without an input, the dictionary has only the ids that are the same in every unmerged file. */
bool trf_tau_read_edf(trf_log *log, trf_input *input, trf_tau_dictionary *dictionary);
void trf_tau_drop_entries(trf_tau_dictionary *dictionary);
void trf_tau_free_dictionary(void *dictionary);

/* Edits the entry's name in place. */
trf_function trf_tau_function_of(const trf_tau_entry *entry);

/* Throttling hides a function's group, which another process may still have. */
typedef struct {
    trf_tau_meaning *meaning;
    trf_function function;
} trf_tau_throttled;

typedef TRF_VECTOR(trf_tau_throttled) trf_tau_throttled_list;

/* Makes the functions and counters, but for those that it adds to `throttled`. */
bool trf_tau_define(trf_trace *trace, trf_tau_dictionary *dictionary,
                    trf_tau_throttled_list *throttled);
/* After the last dictionary. */
bool trf_tau_define_throttled(trf_trace *trace, const trf_tau_throttled_list *throttled);

#endif
