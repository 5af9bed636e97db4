/* From pids and tids, which may be any text, to ranks and threads. */
#include <xxhash.h>

#include "read/chrome/chrome.h"

trf_chrome_process *trf_chrome_process_of(trf_chrome *file, trf_span pid)
{
    trf_log *log = file->defs->log;
    trf_slot *slot = trf_index_claim(log, &file->process_ids, trf_key_of(pid.start, pid.length));
    if (slot && slot->id == TRF_NONE) {
        if (file->processes.count >= TRF_MAX_RANKS)
            trf_fail(log, "%s: has more than the limit of %d pids", file->lanes.file,
                     TRF_MAX_RANKS);
        slot->id = (uint32_t)file->processes.count;
        TRF_PUSH(log, file->processes,
                 (trf_chrome_process){.id = trf_intern(file->defs, pid), .rank = TRF_UNKNOWN});
    }
    return slot && !trf_failed(log) ? &file->processes.items[slot->id] : NULL;
}

static trf_key lane_key(trf_span pid, trf_span tid)
{
    return (trf_key){XXH3_64bits(pid.start, pid.length), XXH3_64bits(tid.start, tid.length)};
}

uint32_t trf_chrome_lane(trf_chrome *file, trf_span pid, trf_span tid)
{
    trf_key key = lane_key(pid, tid);
    uint32_t lane = trf_index_find(&file->lanes.lane_ids, key);
    const trf_chrome_process *process = lane == TRF_NONE ? trf_chrome_process_of(file, pid) : NULL;
    if (!process)
        return lane;
    return trf_lanes_add_lane(
        &file->lanes, key,
        (trf_source_lane){.place.thread = TRF_NONE,
                          .order = trf_intern(file->defs, tid),
                          .process = (uint32_t)(process - file->processes.items)});
}

static const char *text_of(trf_chrome *file, trf_span field)
{
    field = trf_trim(field);
    return field.length ? trf_intern(file->defs, field) : NULL;
}

/* tr2perfetto gives a location several tids if its calls do not nest. */
static void describe_our_thread(trf_chrome *file, const trf_span *fields, int64_t thread)
{
    char name[TRF_NUMBER_ROOM + 1] = "#";
    trf_span number = {name, (size_t)(trf_put_integer(name + 1, thread) - name)};
    uint32_t id = trf_chrome_lane(file, fields[CHROME_PID], number);
    if (id == TRF_NONE)
        return;
    trf_index_put(file->defs->log, &file->lanes.lane_ids,
                  lane_key(fields[CHROME_PID], fields[CHROME_TID]), id);
    trf_location *place = &file->lanes.lanes.items[id].place;
    place->thread = (uint32_t)thread;
    place->name = text_of(file, fields[CHROME_ARG_LABEL]);
    for (trf_location_kind kind = TRF_THREAD; kind <= TRF_SENSOR; kind++)
        if (trf_span_is(fields[CHROME_ARG_KIND], trf_location_kind_name(kind)))
            place->kind = kind;
}

static void describe_thread(trf_chrome *file, const trf_span *fields)
{
    int64_t thread = trf_chrome_count(fields[CHROME_ARG_THREAD], TRF_NONE - 1, TRF_UNKNOWN);
    if (file->is_ours && thread != TRF_UNKNOWN) {
        describe_our_thread(file, fields, thread);
        return;
    }
    uint32_t id = trf_chrome_lane(file, fields[CHROME_PID], fields[CHROME_TID]);
    if (id != TRF_NONE)
        file->lanes.lanes.items[id].place.name = text_of(file, fields[CHROME_ARG_NAME]);
}

void trf_chrome_describe(trf_chrome *file, const trf_chrome_event *event)
{
    const trf_span *fields = event->fields;
    trf_chrome_process *process = trf_chrome_process_of(file, fields[CHROME_PID]);
    if (!process)
        return;
    if (trf_span_is(fields[CHROME_NAME], "thread_name")) {
        describe_thread(file, fields);
    } else if (trf_span_is(fields[CHROME_NAME], "process_labels")) {
        process->labels = text_of(file, fields[CHROME_ARG_LABELS]);
    } else if (trf_span_is(fields[CHROME_NAME], "process_name")) {
        process->name = text_of(file, fields[CHROME_ARG_NAME]);
        process->node = text_of(file, fields[CHROME_ARG_NODE]);
        process->rank = (int32_t)trf_chrome_count(fields[CHROME_ARG_RANK], INT32_MAX, TRF_UNKNOWN);
    }
}

static int compare_pids(const void *left, const void *right)
{
    return trf_compare_names((*(trf_chrome_process *const *)left)->id,
                             (*(trf_chrome_process *const *)right)->id);
}

/* Those that do not say theirs follow all known ranks, in the order of their pids. */
static void number_processes(trf_chrome *file)
{
    int64_t next = (int64_t)file->defs->ranks.count;
    TRF_VECTOR(trf_chrome_process *) unnumbered = {0};
    for (size_t i = 0; i < file->processes.count; i++) {
        trf_chrome_process *process = &file->processes.items[i];
        next = TRF_MAX(next, (int64_t)process->rank + 1);
        if (process->is_used && process->rank == TRF_UNKNOWN)
            TRF_PUSH(file->defs->log, unnumbered, process);
    }
    TRF_SORT(unnumbered, compare_pids);
    for (size_t i = 0; i < unnumbered.count; i++, next++)
        unnumbered.items[i]->rank = (int32_t)TRF_MIN(next, TRF_MAX_RANKS);
    free(unnumbered.items);
}

static void settle_lane(trf_chrome *file, trf_source_lane *lane)
{
    const trf_chrome_process *process = &file->processes.items[lane->process];
    trf_log *log = file->defs->log;
    trf_arena *arena = &file->defs->arena;
    lane->place.rank = file->is_one_process ? file->rank : process->rank;
    lane->place.node = process->node;
    if (lane->place.thread != TRF_NONE)
        return;
    if (file->is_one_process && process->labels && trf_starts_with(process->labels, "GPU "))
        lane->place.kind = TRF_DEVICE;
    if (lane->place.kind == TRF_DEVICE) {
        const char *device = process->labels ? process->labels : process->name;
        /* rocprof has one lane for the copies of all devices. */
        bool is_queue = !lane->place.name && !(device && trf_starts_with(device, "COPY"));
        lane->place.name = trf_arena_printf(log, arena, "%s%s %s%s", device ? "" : "GPU ",
                                            device ? device : process->id, is_queue ? "queue " : "",
                                            lane->place.name ? lane->place.name : lane->order);
    }
    /* PyTorch's own notes are under pids that are words, or empty; they go last. */
    lane->order =
        trf_arena_printf(log, arena, "%s %s", *process->id ? process->id : "~", lane->order);
}

int32_t trf_chrome_settle_lanes(trf_chrome *file)
{
    for (size_t i = 0; i < file->lanes.lanes.count; i++) {
        const trf_source_lane *lane = &file->lanes.lanes.items[i];
        file->processes.items[lane->process].is_used |= lane->has_calls || lane->has_counters ||
                                                        lane->has_others ||
                                                        lane->place.thread != TRF_NONE;
    }
    if (!file->is_one_process)
        number_processes(file);
    else if (file->rank == TRF_UNKNOWN)
        file->rank = (int32_t)file->defs->ranks.count;
    for (size_t i = 0; i < file->lanes.lanes.count; i++)
        settle_lane(file, &file->lanes.lanes.items[i]);
    return file->rank;
}
