/* What TAU never declares, and only its records show: the threads of a merged file, which threads
 * are device queues, and which user events are metadata. The per-thread files of a process without
 * devices need only their first records. */
#include "read/tau/file.h"

/* A process writes some 75 metadata in one go. A user event with a bar in its name stands alone. */
enum { MIN_METADATA_RUN = 8, FIRST_RECORDS = 16 };

typedef struct {
    uint32_t entry;
    uint16_t node;
} trigger;

typedef struct {
    trf_trace *trace;
    trf_tau_dictionary *dictionary;
    bool is_one_process;
    TRF_VECTOR(trigger) triggers; /* of what looks like metadata */
    trf_index triggered;
    trf_index states_used; /* pairs of entry and thread */
    trf_index hosts;       /* node to the string of its host name */
    trf_index devices;     /* node and handle to a number; with a handle of 0, to their count */
} survey;

static trf_tau_thread *add_thread(trf_tau_file *file, const trf_tau_record *record)
{
    trf_tau_thread thread = {.node = record->node,
                             .number = record->thread,
                             .born = (int64_t)(record->microseconds & INT64_MAX),
                             .synchronises =
                                 file->is_per_thread && file->dictionary->has_clock_synchronisation,
                             .just_left = TRF_NONE,
                             .held_init = TRF_NONE,
                             .message_size = TRF_UNKNOWN,
                             .copy_size = TRF_UNKNOWN,
                             .copy.function = TRF_NONE};
    trf_log *log = &file->trace->log;
    if (file->is_per_thread) { /* exactly one, since there may be tens of thousands of files */
        file->threads.items = TRF_NEW(log, trf_tau_thread, 1);
        file->threads.capacity = file->threads.items != NULL;
    } else if (file->threads.count >= TRF_MAX_RANKS) {
        trf_fail(log, "%s: has more than the limit of %d threads", file->blob->name, TRF_MAX_RANKS);
    } else {
        trf_index_put(log, &file->thread_ids, trf_tau_thread_key(record),
                      (uint32_t)file->threads.count);
    }
    return !trf_failed(log) && TRF_PUSH(log, file->threads, thread)
               ? &file->threads.items[file->threads.count - 1]
               : NULL;
}

/* NULL for another thread's record in a per-thread file. */
static trf_tau_thread *thread_of(trf_tau_file *file, const trf_tau_record *record)
{
    if (file->is_per_thread && file->threads.count) {
        trf_tau_thread *own = file->threads.items;
        return own->node == record->node && own->number == record->thread ? own : NULL;
    }
    uint32_t id = trf_index_find(&file->thread_ids, trf_tau_thread_key(record));
    return id == TRF_NONE ? add_thread(file, record) : &file->threads.items[id];
}

static void note_trigger(survey *found, const trf_tau_record *record, uint32_t entry)
{
    trf_log *log = &found->trace->log;
    trf_tau_entry *candidate = &found->dictionary->entries.items[entry];
    if (!record->parameter || found->is_one_process || candidate->action != TRF_TAU_METADATA)
        return;
    trf_slot *seen = trf_index_claim(
        log, &found->triggered, (trf_key){entry, (uint32_t)record->node << 16 | record->thread});
    if (!seen || seen->id != TRF_NONE || record->parameter != 1)
        candidate->action = TRF_TAU_USER_EVENT;
    else if (TRF_PUSH(log, found->triggers, (trigger){entry, record->node}))
        seen->id = 0;
}

/* Whether the thread is a device may show only later, so its states are remembered. */
static void note_state(survey *found, trf_tau_thread *thread, const trf_tau_record *record,
                       uint32_t entry)
{
    const trf_tau_entry *state = &found->dictionary->entries.items[entry];
    thread->just_left = record->parameter == -1 ? entry : TRF_NONE;
    trf_key key = {entry, (uint32_t)thread->node << 16 | thread->number};
    if (trf_index_find(&found->states_used, key) != TRF_NONE)
        return;
    trf_index_put(&found->trace->log, &found->states_used, key, 0);
    thread->has_work |= strcmp(state->name, ".TAU application") != 0;
    thread->is_device |= strcmp(state->group, TRF_TAU_KERNEL_GROUP) == 0;
}

/* The host records its half of a copy on entering a call, and the device on leaving one. */
static void note_half_of_copy(survey *found, trf_tau_thread *thread, trf_tau_action half)
{
    if (thread->just_left == TRF_NONE)
        return;
    thread->is_device = true;
    found->dictionary->entries.items[thread->just_left].copy_role =
        half == TRF_TAU_COPY_RECEIVE ? TRF_ROLE_COPY_IN : TRF_ROLE_COPY_OUT;
}

static void note_record(survey *found, trf_tau_thread *thread, const trf_tau_record *record,
                        trf_tau_meaning meaning)
{
    if (meaning.action == TRF_TAU_METADATA)
        note_trigger(found, record, meaning.ref);
    else if (meaning.action == TRF_TAU_CLOCKS_SYNCHRONISED)
        thread->synchronises = true;
    else if (meaning.action == TRF_TAU_STATE && found->dictionary->has_devices)
        note_state(found, thread, record, meaning.ref);
    else if (meaning.action == TRF_TAU_COPY_SEND || meaning.action == TRF_TAU_COPY_RECEIVE)
        note_half_of_copy(found, thread, meaning.action);
    else if (meaning.action == TRF_TAU_USER_EVENT && found->dictionary->has_opencl &&
             !thread->device_handle &&
             strcmp(found->dictionary->entries.items[meaning.ref].name, "Correlation ID") == 0)
        thread->device_handle = record->parameter; /* as TAU's OpenCL wrapper uses it */
}

static void scan(survey *found, trf_tau_file *file)
{
    trf_tau_record records[TRF_TAU_MAX_RECORDS];
    bool to_the_end = !found->is_one_process || found->dictionary->has_devices;
    uint64_t earliest = UINT64_MAX;
    uint64_t latest = 0;
    size_t count = 0;
    for (uint64_t first = 0;
         (to_the_end || earliest == UINT64_MAX) && !trf_failed(&found->trace->log);
         first += count) {
        count = trf_tau_read_records(file->blob, file->layout, first, records,
                                     first ? TRF_TAU_MAX_RECORDS : FIRST_RECORDS);
        if (!count)
            break;
        for (const trf_tau_record *record = records; record < records + count; record++) {
            trf_tau_meaning meaning = *trf_tau_look_up(found->dictionary, record->id);
            bool usable = (meaning.action != TRF_TAU_UNDEFINED && trf_tau_has_sound_time(record)) ||
                          !file->threads.count;
            trf_tau_thread *thread = usable ? thread_of(file, record) : NULL;
            if (!usable || meaning.action < TRF_TAU_STATE || !trf_tau_has_sound_time(record))
                continue;
            /* A step back within a thread is evened out later, so only a thread's first event can
             * be earliest. */
            if (earliest == UINT64_MAX || (thread && !thread->has_events))
                earliest = TRF_MIN(earliest, record->microseconds);
            file->is_unsorted |= !file->is_per_thread && record->microseconds < latest;
            latest = record->microseconds;
            if (thread) {
                thread->has_events = true;
                note_record(found, thread, record, meaning);
            }
        }
    }
    if (earliest != UINT64_MAX)
        trf_starts_by(found->trace, (int64_t)earliest * 1000);
}

static bool is_metadata(const trf_tau_dictionary *dictionary, int64_t id)
{
    return id >= 0 && id <= INT32_MAX &&
           trf_tau_look_up(dictionary, (int32_t)id)->action == TRF_TAU_METADATA;
}

/* The .edf of one process defines only its own metadata, so its records need not be read. */
static void trigger_runs_of_metadata(survey *found, uint16_t node)
{
    const trf_tau_dictionary *dictionary = found->dictionary;
    for (uint32_t i = 0; i < dictionary->entries.count; i++) {
        trf_tau_entry *entry = &dictionary->entries.items[i];
        if (entry->action != TRF_TAU_METADATA)
            continue;
        int64_t low = entry->id;
        int64_t high = entry->id;
        while (high - low + 1 < MIN_METADATA_RUN && is_metadata(dictionary, low - 1))
            low--;
        while (high - low + 1 < MIN_METADATA_RUN && is_metadata(dictionary, high + 1))
            high++;
        if (high - low + 1 < MIN_METADATA_RUN && !trf_starts_with(entry->name, "Hostname |"))
            entry->action = TRF_TAU_USER_EVENT;
        else
            TRF_PUSH(&found->trace->log, found->triggers, (trigger){i, node});
    }
}

static void define_metadata(survey *found)
{
    trf_definitions *defs = &found->trace->defs;
    for (size_t i = 0; i < found->triggers.count; i++) {
        trigger one = found->triggers.items[i];
        const trf_tau_entry *entry = &found->dictionary->entries.items[one.entry];
        const char *bar = strstr(entry->name, " |");
        if (entry->action != TRF_TAU_METADATA || !bar)
            continue;
        trf_span key = {entry->name, (size_t)(bar - entry->name)};
        trf_span value = trf_trim(trf_span_of(bar + 2));
        if (trf_define_metadata(defs, one.node, key, value) && trf_span_is(key, "Hostname"))
            trf_index_put(defs->log, &found->hosts, (trf_key){0, one.node},
                          trf_string_id(trf_intern(defs, value)));
    }
}

/* A queue that never copies gives itself away by starting before its process's first thread. */
static void find_early_queues(survey *found, trf_tau_file *const *files, size_t count)
{
    trf_index main_threads = {0};
    TRF_VECTOR(int64_t) births = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < files[i]->threads.count; j++) {
                trf_tau_thread *thread = &files[i]->threads.items[j];
                uint32_t main = trf_index_find(&main_threads, (trf_key){0, thread->node});
                if (!pass && !thread->number && TRF_PUSH(&found->trace->log, births, thread->born))
                    trf_index_put(&found->trace->log, &main_threads, (trf_key){0, thread->node},
                                  (uint32_t)births.count - 1);
                else if (pass && thread->has_work && main < births.count)
                    thread->is_device |= thread->born < births.items[main];
            }
        }
    }
    free(births.items);
    trf_index_free(&main_threads);
}

static int compare_threads(const void *left, const void *right)
{
    const trf_tau_thread *a = left;
    const trf_tau_thread *b = right;
    return a->node != b->node ? TRF_COMPARE(a->node, b->node) : TRF_COMPARE(a->number, b->number);
}

static void number_devices(survey *found, const trf_tau_file *file)
{
    trf_log *log = &found->trace->log;
    for (size_t i = 0; i < file->threads.count; i++) {
        const trf_tau_thread *thread = &file->threads.items[i];
        trf_key device = {thread->node, (uint64_t)thread->device_handle};
        if (!thread->device_handle || trf_index_find(&found->devices, device) != TRF_NONE)
            continue;
        uint32_t count = trf_index_find(&found->devices, (trf_key){thread->node, 0});
        count = count == TRF_NONE ? 0 : count;
        trf_index_put(log, &found->devices, device, count);
        trf_index_put(log, &found->devices, (trf_key){thread->node, 0}, count + 1);
    }
}

/* Only where a process has several devices is there anything to tell. */
static const char *name_queue(survey *found, const trf_tau_thread *thread)
{
    if (!thread->device_handle || trf_index_find(&found->devices, (trf_key){thread->node, 0}) == 1)
        return NULL;
    return trf_arena_printf(
        &found->trace->log, &found->trace->defs.arena, "device %u queue %u",
        trf_index_find(&found->devices, (trf_key){thread->node, (uint64_t)thread->device_handle}),
        thread->number);
}

static void define_locations(survey *found, trf_tau_file *file)
{
    trf_definitions *defs = &found->trace->defs;
    for (uint32_t i = 0; i < file->threads.count; i++) {
        trf_tau_thread *thread = &file->threads.items[i];
        uint32_t host = trf_index_find(&found->hosts, (trf_key){0, thread->node});
        trf_location location = {.rank = thread->node,
                                 .thread = thread->number,
                                 .kind = thread->is_device ? TRF_DEVICE : TRF_THREAD,
                                 .name = name_queue(found, thread),
                                 .node = host == TRF_NONE ? NULL : defs->strings.items[host]};
        thread->location = trf_define_location(defs, location, file->blob->name);
        if (!file->is_per_thread)
            trf_index_put(defs->log, &file->thread_ids, (trf_key){thread->node, thread->number}, i);
    }
}

static void mark_device_states(const survey *found)
{
    const trf_definitions *defs = &found->trace->defs;
    for (size_t i = 0; i < found->states_used.capacity; i++) {
        const trf_slot *use = &found->states_used.slots[i];
        uint32_t location = use->used ? trf_find_location(defs, (int32_t)(use->key.low >> 16),
                                                          use->key.low & 0xFFFF)
                                      : TRF_NONE;
        if (location != TRF_NONE && defs->locations.items[location].kind == TRF_DEVICE)
            found->dictionary->entries.items[use->key.high].runs_on_device = true;
    }
}

bool trf_tau_survey(trf_trace *trace, trf_tau_dictionary *dictionary, trf_tau_file *const *files,
                    size_t count)
{
    survey found = {.trace = trace, .dictionary = dictionary, .is_one_process = true};
    for (size_t i = 0; i < count; i++)
        found.is_one_process &=
            files[i]->is_per_thread && files[i]->first.node == files[0]->first.node;
    for (size_t i = 0; i < count; i++)
        scan(&found, files[i]);
    if (found.is_one_process)
        trigger_runs_of_metadata(&found, files[0]->first.node);
    define_metadata(&found);
    if (dictionary->has_devices)
        find_early_queues(&found, files, count);
    for (size_t i = 0; i < count; i++) {
        TRF_SORT(files[i]->threads, compare_threads);
        number_devices(&found, files[i]);
    }
    for (size_t i = 0; i < count; i++)
        define_locations(&found, files[i]);
    mark_device_states(&found);
    free(found.triggers.items);
    trf_index_free(&found.triggered);
    trf_index_free(&found.states_used);
    trf_index_free(&found.hosts);
    trf_index_free(&found.devices);
    return !trf_failed(&trace->log);
}
