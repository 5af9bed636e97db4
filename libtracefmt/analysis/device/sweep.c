/* Goes through the devices' work in the order of its starts. */
#include "analysis/device/device.h"
#include "replay/matcher.h"

/* How far each kind of work reaches so far. All that is covered beyond the latest start is in one
 * piece, so no more needs to be known of a union of intervals. */
typedef struct {
    int64_t busy, kernels, copies;
} reach;

typedef struct {
    trf_devices *devices;
    const trf_definitions *defs;
    reach *of_queue, *of_device;
    /* By device: its queues that may still be copying. */
    struct copying_queues {
        uint32_t *items;
        size_t count, capacity;
    } * copying;
    bool *is_listed; /* by queue */
    trf_matcher matcher;
} sweep;

static const reach nowhere = {-TRF_TIME_LIMIT, -TRF_TIME_LIMIT, -TRF_TIME_LIMIT};

/* How much of the work lies after `covered` and before `limit`. */
static int64_t gain(const trf_event *work, int64_t covered, int64_t limit)
{
    int64_t start = TRF_MAX(work->time, covered);
    int64_t end = TRF_MIN(work->time + work->duration, limit);
    return end > start ? end - start : 0;
}

static void extend(int64_t *total, int64_t *covered, const trf_event *work)
{
    *total += gain(work, *covered, INT64_MAX);
    *covered = TRF_MAX(*covered, work->time + work->duration);
}

static void use(trf_device_usage *usage, reach *own, const trf_event *work)
{
    usage->first = usage->has_worked ? usage->first : work->time;
    usage->has_worked = true;
    extend(&usage->busy, &own->busy, work);
    usage->last = own->busy;
    if (work->operation == TRF_ROLE_KERNEL)
        extend(&usage->kernels, &own->kernels, work);
    else if (trf_is_copy(work->operation))
        extend(&usage->copies, &own->copies, work);
}

static void overlap_kernel(sweep *state, uint32_t device, const trf_event *kernel)
{
    struct copying_queues *copying = &state->copying[device];
    const reach *all = &state->of_device[device];
    size_t kept = 0;
    state->devices->by_device[device].overlap += gain(kernel, all->kernels, all->copies);
    for (size_t i = 0; i < copying->count; i++) {
        uint32_t queue = copying->items[i];
        int64_t copies = state->of_queue[queue].copies;
        state->devices->by_queue[queue].overlap += gain(kernel, all->kernels, copies);
        state->is_listed[queue] = copies > kernel->time;
        if (state->is_listed[queue])
            copying->items[kept++] = queue;
    }
    copying->count = kept;
}

static void overlap_copy(sweep *state, uint32_t device, const trf_event *copy)
{
    const reach *all = &state->of_device[device];
    uint32_t queue = copy->location;
    state->devices->by_device[device].overlap += gain(copy, all->copies, all->kernels);
    state->devices->by_queue[queue].overlap +=
        gain(copy, state->of_queue[queue].copies, all->kernels);
    if (!state->is_listed[queue])
        state->is_listed[queue] = TRF_PUSH(state->defs->log, state->copying[device], queue);
}

static bool is_longer(const trf_device_gap *a, const trf_device_gap *b)
{
    if (a->end - a->start != b->end - b->start)
        return a->end - a->start > b->end - b->start;
    return a->rank != b->rank     ? a->rank < b->rank
           : a->start != b->start ? a->start < b->start
                                  : a->device < b->device;
}

static void offer_gap(trf_devices *devices, trf_device_gap gap)
{
    size_t at = devices->gap_count;
    devices->gap_count += devices->gap_count < TRF_DEVICE_GAPS;
    for (; at && is_longer(&gap, &devices->gaps[at - 1]); at--)
        if (at < TRF_DEVICE_GAPS)
            devices->gaps[at] = devices->gaps[at - 1];
    if (at < TRF_DEVICE_GAPS)
        devices->gaps[at] = gap;
}

static void take_work(sweep *state, const trf_event *work)
{
    trf_devices *devices = state->devices;
    int32_t rank = trf_rank_of(state->defs, work->location);
    uint32_t device = devices->device_of[work->location];
    trf_device_usage *usage = &devices->by_device[device];
    if (usage->has_worked && work->time > usage->last)
        offer_gap(devices, (trf_device_gap){rank, device, usage->last, work->time, NULL, 0});
    if (work->operation == TRF_ROLE_KERNEL)
        overlap_kernel(state, device, work);
    else if (trf_is_copy(work->operation))
        overlap_copy(state, device, work);
    use(usage, &state->of_device[device], work);
    use(&devices->by_queue[work->location], &state->of_queue[work->location], work);
}

static void take_sizes(sweep *state)
{
    for (size_t i = 0; i < state->matcher.pairs.count; i++) {
        const trf_event *launch = &state->matcher.pairs.items[i].from.event;
        const trf_event *command = &state->matcher.pairs.items[i].to.event;
        int64_t bytes =
            launch->kind && launch->value != TRF_UNKNOWN ? launch->value : command->value;
        if (command->kind && bytes >= 0)
            trf_device_add(state->defs->log, &state->devices->sums,
                           (trf_device_sum){.location = state->devices->queue_of[command->location],
                                            .function = command->ref,
                                            .role = command->operation,
                                            .sized = 1,
                                            .bytes = bytes,
                                            .sized_time = command->duration});
    }
    state->matcher.pairs.count = 0;
}

static void visit(void *context, const trf_event *event)
{
    sweep *state = context;
    if (event->kind == TRF_ENTER) {
        take_work(state, event);
    } else {
        trf_match(&state->matcher, event, 0);
        take_sizes(state);
    }
}

static void sweep_work(trf_devices *devices)
{
    const trf_definitions *defs = &devices->trace->defs;
    trf_log *log = defs->log;
    sweep state = {.devices = devices,
                   .defs = defs,
                   .of_queue = TRF_NEW(log, reach, defs->locations.count),
                   .of_device = TRF_NEW(log, reach, defs->locations.count),
                   .copying = TRF_NEW(log, struct copying_queues, defs->locations.count),
                   .is_listed = TRF_NEW(log, bool, defs->locations.count)};
    if (trf_matcher_init(&state.matcher, devices->trace) && !trf_failed(log)) {
        for (uint32_t i = 0; i < defs->locations.count; i++)
            state.of_queue[i] = state.of_device[i] = nowhere;
        trf_sorter_visit(&devices->work, visit, &state);
        while (trf_matcher_drain(&state.matcher))
            take_sizes(&state);
        trf_note_unmatched(&state.matcher, "they are not counted");
        for (size_t device = 0; device < defs->locations.count; device++)
            free(state.copying[device].items);
    }
    trf_matcher_free(&state.matcher);
    free(state.of_queue);
    free(state.of_device);
    free(state.copying);
    free(state.is_listed);
}

/* `shares` has the gap's number for a location. */
static void charge_gaps(const trf_devices *devices, trf_device_sums *shares, const trf_event *since,
                        int64_t until)
{
    const trf_definitions *defs = &devices->trace->defs;
    for (uint32_t i = 0; i < devices->gap_count; i++) {
        const trf_device_gap *gap = &devices->gaps[i];
        if (until > gap->start && since->time < gap->end &&
            gap->rank == trf_rank_of(defs, since->location))
            trf_device_add(defs->log, shares,
                           (trf_device_sum){.location = i,
                                            .function = since->ref,
                                            .time = TRF_MIN(until, gap->end) -
                                                    TRF_MAX(since->time, gap->start)});
    }
}

static void replay_host(const trf_devices *devices, trf_run *run, trf_event *since,
                        trf_device_sums *shares)
{
    trf_trace *trace = devices->trace;
    trf_strand *strand = trf_run_to_strand(&trace->files, run);
    trf_event batch[TRF_BATCH];
    for (size_t count;
         !trf_failed(&trace->log) && (count = strand->read(strand, batch, TRF_BATCH));) {
        for (const trf_event *change = batch; change < batch + count; change++) {
            trf_event *before = &since[change->location];
            if (before->kind && before->ref != TRF_NONE && devices->feeds_device[change->location])
                charge_gaps(devices, shares, before, change->time);
            *before = *change;
        }
    }
    trf_close_strand(strand);
}

/* Where no thread is seen to call the runtime, the first one stands for the host. */
static void choose_host_threads(trf_devices *devices)
{
    const trf_definitions *defs = &devices->trace->defs;
    for (size_t i = 0; i < devices->gap_count; i++) {
        bool found = false;
        for (uint32_t id = 0; id < defs->locations.count; id++)
            found |= devices->feeds_device[id] && trf_rank_of(defs, id) == devices->gaps[i].rank;
        devices->feeds_device[trf_main_location(defs, devices->gaps[i].rank)] |= !found;
    }
}

static void choose_host_function(trf_devices *devices, const trf_device_sums *shares,
                                 uint32_t number)
{
    const trf_definitions *defs = &devices->trace->defs;
    trf_device_gap *gap = &devices->gaps[number];
    int64_t outside = gap->end - gap->start;
    for (size_t i = 0; i < shares->list.count; i++) {
        const trf_device_sum *share = &shares->list.items[i];
        const char *name = defs->functions.items[share->function].name;
        if (share->location != number || !share->time)
            continue;
        outside -= TRF_MIN(outside, share->time);
        if (!gap->host_function || share->time > gap->host_time ||
            (share->time == gap->host_time && strcmp(name, gap->host_function) < 0)) {
            gap->host_function = name;
            gap->host_time = share->time;
        }
    }
    bool has_host = defs->locations.items[trf_main_location(defs, gap->rank)].kind == TRF_THREAD;
    if (has_host && outside > gap->host_time) {
        gap->host_function = TRF_NO_CALL_NAME;
        gap->host_time = outside;
    }
}

static void explain_gaps(trf_devices *devices)
{
    const trf_definitions *defs = &devices->trace->defs;
    trf_event *since = TRF_NEW(defs->log, trf_event, defs->locations.count);
    trf_device_sums shares = {0};
    choose_host_threads(devices);
    for (size_t i = 0; since && i < devices->host_runs.count; i++)
        replay_host(devices, &devices->host_runs.items[i], since, &shares);
    for (uint32_t i = 0; i < devices->gap_count; i++)
        choose_host_function(devices, &shares, i);
    free(since);
    free(shares.list.items);
    trf_index_free(&shares.ids);
}

void trf_device_sweep(trf_devices *devices)
{
    const trf_definitions *defs = &devices->trace->defs;
    devices->by_queue = TRF_NEW(defs->log, trf_device_usage, defs->locations.count);
    devices->by_device = TRF_NEW(defs->log, trf_device_usage, defs->locations.count);
    sweep_work(devices);
    if (devices->gap_count)
        explain_gaps(devices);
}

void trf_device_join(trf_devices *devices, const trf_devices *other)
{
    const trf_definitions *defs = &devices->trace->defs;
    for (size_t i = 0; i < defs->locations.count; i++)
        if (other->by_queue[i].has_worked)
            devices->by_queue[i] = other->by_queue[i];
    for (size_t i = 0; i < defs->locations.count; i++)
        if (other->by_device[i].has_worked)
            devices->by_device[i] = other->by_device[i];
    for (size_t i = 0; i < other->gap_count; i++)
        offer_gap(devices, other->gaps[i]);
}
