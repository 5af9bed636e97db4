/* The pass over the events, and the reports that share it. */
#include "analysis/device/device.h"

#include "replay/stacks.h"

enum { PROFILE, USAGE, WAITS, GAPS, REPORT_COUNT };
static const char *const report_names[REPORT_COUNT] = {"deviceprofile", "deviceusage",
                                                       "devicewaits", "devicegaps"};

typedef struct {
    trf_devices devices;
    trf_stacks stacks;
    bool *matters; /* by location: its rank has a device */
    bool *blocks;  /* by function */
    trf_run host_run;
    TRF_VECTOR(trf_event) host_changes;
    bool is_requested[REPORT_COUNT];
    bool is_settled;
} device_pass;

/* An OpenCL transfer blocks only if asked to, which no trace records. If not, it returns at once.
 */
bool trf_may_block(const trf_function *function)
{
    static const char *const words[] = {"Synchronize",   "clFinish",       "clWaitForEvents",
                                        "clEnqueueRead", "clEnqueueWrite", "clEnqueueMap",
                                        "signal_wait",   "acc_wait"};
    bool blocks = strstr(function->name, "Memcpy") && !strstr(function->name, "Async");
    for (size_t i = 0; i < TRF_COUNT_OF(words); i++)
        blocks |= strstr(function->name, words[i]) != NULL;
    return blocks && function->role == TRF_ROLE_DEVICE_API;
}

static void find_ranks_with_devices(device_pass *pass)
{
    const trf_definitions *defs = &pass->devices.trace->defs;
    for (uint32_t i = 0; i < defs->locations.count; i++)
        pass->matters[trf_main_location(defs, trf_rank_of(defs, i))] |=
            pass->devices.queue_of[i] != TRF_NONE;
    for (uint32_t i = 0; i < defs->locations.count; i++)
        pass->matters[i] = pass->matters[trf_main_location(defs, trf_rank_of(defs, i))];
}

static void destroy(void *state)
{
    device_pass *pass = state;
    trf_devices *devices = &pass->devices;
    trf_sorter_free(&devices->work);
    trf_stacks_free(&pass->stacks);
    trf_run_free(&pass->host_run);
    for (size_t i = 0; i < devices->host_runs.count; i++)
        trf_run_free(&devices->host_runs.items[i]);
    trf_index_free(&devices->sums.ids);
    trf_index_free(&devices->waits.ids);
    void *arrays[] = {devices->queue_of,
                      devices->device_of,
                      devices->shares_rank,
                      devices->feeds_device,
                      devices->host_runs.items,
                      devices->sums.list.items,
                      devices->waits.list.items,
                      devices->by_queue,
                      devices->by_device,
                      pass->matters,
                      pass->blocks,
                      pass->host_changes.items,
                      pass};
    for (size_t i = 0; i < TRF_COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static size_t report_of(const trf_request *request)
{
    size_t report = 0;
    while (report < GAPS && strcmp(request->type->about.name, report_names[report]) != 0)
        report++;
    return report;
}

static void *create(trf_trace *trace, const trf_request *requests, size_t count)
{
    trf_log *log = &trace->log;
    const trf_definitions *defs = &trace->defs;
    device_pass *pass = TRF_NEW(log, device_pass, 1);
    if (!pass)
        return NULL;
    pass->devices = (trf_devices){.trace = trace,
                                  .origin = trace->start,
                                  .work.trace = trace,
                                  .queue_of = TRF_NEW(log, uint32_t, defs->locations.count),
                                  .device_of = TRF_NEW(log, uint32_t, defs->locations.count),
                                  .shares_rank = TRF_NEW(log, bool, defs->locations.count),
                                  .feeds_device = TRF_NEW(log, bool, defs->locations.count)};
    pass->matters = TRF_NEW(log, bool, defs->locations.count);
    pass->blocks = TRF_NEW(log, bool, defs->functions.count);
    if (!trf_stacks_init(&pass->stacks, trace) || trf_failed(log)) {
        destroy(pass);
        return NULL;
    }
    trf_find_queues(&pass->devices);
    find_ranks_with_devices(pass);
    for (size_t i = 0; i < defs->functions.count; i++)
        pass->blocks[i] = trf_may_block(&defs->functions.items[i]);
    for (size_t i = 0; i < count; i++)
        pass->is_requested[report_of(&requests[i])] = true;
    return pass;
}

void trf_device_add(trf_log *log, trf_device_sums *sums, trf_device_sum part)
{
    trf_slot *slot = trf_index_claim(
        log, &sums->ids, (trf_key){(uint64_t)part.location << 32 | part.function, part.role});
    trf_device_sum *sum = TRF_ITEM_OF_SLOT(
        log, slot, sums->list,
        (trf_device_sum){.location = part.location, .function = part.function, .role = part.role});
    if (sum) {
        sum->count += part.count;
        sum->sized += part.sized;
        sum->time = trf_add_clamped(sum->time, part.time);
        sum->bytes = trf_add_clamped(sum->bytes, part.bytes);
        sum->sized_time = trf_add_clamped(sum->sized_time, part.sized_time);
    }
}

static void add_work(trf_devices *devices, trf_event work, bool counts)
{
    work.kind = TRF_ENTER;
    work.location = devices->queue_of[work.location];
    trf_device_add(&devices->trace->log, &devices->sums,
                   (trf_device_sum){.location = work.location,
                                    .function = work.ref,
                                    .role = work.operation,
                                    .count = counts,
                                    .time = work.duration});
    trf_sorter_add(&devices->work, &work, 1);
}

/* The bits of a frame's cookie. */
enum {
    IN_BLOCKING_CALL = 1, /* so its time is counted already */
    BEGAN_EARLIER = 2     /* it counts in the window in which it began */
};

static void end_call(device_pass *pass, const trf_call *call)
{
    trf_devices *devices = &pass->devices;
    const trf_definitions *defs = &devices->trace->defs;
    uint32_t function = call->frame.function;
    trf_role role = defs->functions.items[function].role;
    int64_t duration = call->end - call->frame.start;
    bool counts = !(call->frame.cookie & BEGAN_EARLIER);
    if (devices->queue_of[call->location] != TRF_NONE) {
        if (trf_is_device_work(role) && !trf_is_copy(role))
            add_work(devices,
                     (trf_event){.time = call->frame.start,
                                 .duration = duration,
                                 .operation = (uint8_t)role,
                                 .location = call->location,
                                 .ref = function},
                     counts);
    } else if (pass->blocks[function] && !(call->frame.cookie & IN_BLOCKING_CALL)) {
        trf_device_add(
            defs->log, &devices->waits,
            (trf_device_sum){.location = trf_main_location(defs, trf_rank_of(defs, call->location)),
                             .function = function,
                             .count = counts,
                             .time = duration});
    }
}

static void take_call_event(device_pass *pass, const trf_event *event)
{
    trf_devices *devices = &pass->devices;
    const trf_function *functions = devices->trace->defs.functions.items;
    const trf_frame *top = trf_top(&pass->stacks, event->location);
    trf_call call;
    bool is_blocked = top && (top->cookie & IN_BLOCKING_CALL || pass->blocks[top->function]);
    if (event->kind == TRF_ENTER)
        trf_enter(&pass->stacks, event,
                  (is_blocked ? IN_BLOCKING_CALL : 0) |
                      (event->flags & TRF_CONTINUED ? BEGAN_EARLIER : 0));
    else if (trf_leave(&pass->stacks, event, &call))
        end_call(pass, &call);
    if (devices->queue_of[event->location] != TRF_NONE)
        return;
    devices->feeds_device[event->location] |= functions[event->ref].role == TRF_ROLE_DEVICE_API;
    top = trf_top(&pass->stacks, event->location);
    bool is_inside = top && functions[top->function].role != TRF_ROLE_LIFETIME;
    TRF_PUSH(&devices->trace->log, pass->host_changes,
             (trf_event){.time = event->time,
                         .kind = TRF_ENTER,
                         .location = event->location,
                         .ref = is_inside ? top->function : TRF_NONE});
}

/* A copy need not have a call, but always has a command. */
static void take_command(trf_devices *devices, const trf_event *event)
{
    bool is_command = event->kind == TRF_COMMAND;
    if (event->operation == TRF_ROLE_KERNEL ||
        (is_command && devices->queue_of[event->location] == TRF_NONE))
        return;
    trf_sorter_add(&devices->work, event, 1);
    if (is_command && trf_is_copy(event->operation))
        add_work(devices,
                 (trf_event){.time = event->time - event->duration,
                             .duration = event->duration,
                             .operation = event->operation,
                             .location = event->location,
                             .ref = event->ref},
                 true);
}

static void feed(void *state, const trf_event *events, size_t count)
{
    device_pass *pass = state;
    for (const trf_event *event = events; event < events + count; event++) {
        if (pass->matters[event->location] && (TRF_CALLS >> event->kind & 1))
            take_call_event(pass, event);
        else if (TRF_COMMANDS >> event->kind & 1)
            take_command(&pass->devices, event);
    }
    trf_run_append(&pass->devices.trace->files, &pass->host_run, pass->host_changes.items,
                   pass->host_changes.count);
    pass->host_changes.count = 0;
}

/* Ends the open calls of `part`, and moves its record of the host to `whole`. */
static void close_part(device_pass *whole, device_pass *part)
{
    trf_trace *trace = whole->devices.trace;
    trf_call call;
    for (uint32_t i = 0; i < trace->defs.locations.count; i++) {
        while (trf_leave_unfinished(&part->stacks, i, &call))
            end_call(whole, &call);
        whole->devices.feeds_device[i] |= part->devices.feeds_device[i];
    }
    bool is_empty = !part->host_run.blob && !part->host_run.unwritten.count;
    if (!is_empty && TRF_PUSH(&trace->log, whole->devices.host_runs, part->host_run))
        part->host_run = (trf_run){0};
}

static void keep_work(void *sorter, const trf_event *event)
{
    trf_sorter_add(sorter, event, 1);
}

static void absorb(void *state, void *other)
{
    trf_devices *devices = &((device_pass *)state)->devices;
    trf_devices *part = &((device_pass *)other)->devices;
    close_part(state, other);
    trf_sorter_visit(&part->work, keep_work, &devices->work);
    for (size_t i = 0; i < part->sums.list.count; i++)
        trf_device_add(&devices->trace->log, &devices->sums, part->sums.list.items[i]);
    for (size_t i = 0; i < part->waits.list.count; i++)
        trf_device_add(&devices->trace->log, &devices->waits, part->waits.list.items[i]);
    if (part->by_queue)
        trf_device_join(devices, part);
}

/* All that bears on a rank's devices meets at one member, which sweeps it. */
static int32_t home(const void *state, const trf_event *event)
{
    const device_pass *pass = state;
    uint32_t kinds = TRF_COMMANDS | (pass->matters[event->location] ? TRF_CALLS : 0);
    return kinds >> event->kind & 1 ? trf_rank_of(&pass->devices.trace->defs, event->location)
                                    : TRF_UNKNOWN;
}

static void settle(void *state)
{
    device_pass *pass = state;
    if (pass->is_settled)
        return;
    close_part(pass, pass);
    trf_device_sweep(&pass->devices);
    pass->is_settled = true;
}

static void carry_gap(trf_definitions *defs, trf_device_gap *gap, trf_wire *wire)
{
    char *name = (char *)gap->host_function;
    size_t size = name ? strlen(name) + 1 : 0;
    TRF_CARRY(wire, *gap);
    TRF_CARRY(wire, size);
    name = trf_carry_array(wire, name, size, 1);
    if (wire->is_incoming) {
        gap->host_function = trf_intern_text(defs, name);
        free(name);
    }
}

static void carry(void *state, trf_wire *wire)
{
    trf_devices *devices = &((device_pass *)state)->devices;
    trf_definitions *defs = &devices->trace->defs;
    TRF_CARRY_VECTOR(wire, devices->sums.list);
    TRF_CARRY_VECTOR(wire, devices->waits.list);
    devices->by_queue =
        trf_carry_array(wire, devices->by_queue, defs->locations.count, sizeof(trf_device_usage));
    devices->by_device =
        trf_carry_array(wire, devices->by_device, defs->locations.count, sizeof(trf_device_usage));
    TRF_CARRY(wire, devices->gap_count);
    for (size_t i = 0; i < devices->gap_count; i++)
        carry_gap(defs, &devices->gaps[i], wire);
}

const trf_devices *trf_settled_devices(void *state)
{
    device_pass *pass = state;
    settle(pass);
    return &pass->devices;
}

static void finish(void *state, const trf_request *request, trf_report *report)
{
    static trf_table *(*const add_table[REPORT_COUNT])(const trf_devices *, trf_report *) = {
        NULL, trf_device_add_usage, trf_device_add_waits, trf_device_add_gaps};
    device_pass *pass = state;
    settle(pass);
    if (trf_failed(&report->trace->log))
        return;
    size_t asked = report_of(request);
    if (asked == PROFILE)
        trf_device_add_profile(&pass->devices, (trf_device_grouping)request->grouping, report);
    else
        add_table[asked](&pass->devices, report);
    /* People get the whole picture from one option; CSV has room for one table. */
    if (asked != PROFILE || !pass->devices.sums.list.count || report->trace->untimed)
        return;
    for (size_t other = USAGE; other < REPORT_COUNT; other++) {
        trf_table *table =
            pass->is_requested[other] ? NULL : add_table[other](&pass->devices, report);
        if (table)
            table->for_people_only = true;
    }
}

static const trf_analysis analysis = {
    .needs = {TRF_CALLS | TRF_COMMANDS, TRF_ORDER_LOCATION},
    .durations_suffice = true,
    .create = create,
    .feed = feed,
    .absorb = absorb,
    .finish = finish,
    .destroy = destroy,
    .carry = carry,
    .settle = settle,
    .home = home,
};

const trf_report_type trf_device_report = {
    .about = {"deviceprofile", "Kernels and copies of each device queue"},
    .analysis = &analysis,
    .groupings = (const char *const[]){"thread", "rank", "function", NULL}};
const trf_report_type trf_device_usage_report = {
    .about = {"deviceusage", "How busy each queue was, and how far copies overlap kernels"},
    .analysis = &analysis};
const trf_report_type trf_device_waits_report = {
    .about = {"devicewaits", "Host time blocked on the device"}, .analysis = &analysis};
const trf_report_type trf_device_gaps_report = {
    .about = {"devicegaps", "The longest idle times of devices, and what the host did"},
    .analysis = &analysis};
