/* Writes the events of one location. Other tools need regions that nest and hold every message, so
 * enters and leaves are added where they lack, marked for our reader to drop again. */
#include "write/otf2/writer.h"

bool trf_otf2_open_timeline(otf2_timeline *timeline, otf2_writer *writer, unsigned worker,
                            uint32_t location)
{
    const trf_location *place = &writer->trace->defs.locations.items[location];
    bool starts_mpi = writer->init != TRF_NONE && place->kind == TRF_THREAD && !place->thread;
    *timeline = (otf2_timeline){
        .writer = writer,
        .tally = &writer->tallies[worker],
        .location = location,
        .events = OTF2_Archive_GetEvtWriter(writer->archive, trf_otf2_location_id(place)),
        .attributes = OTF2_AttributeList_New(),
        .now = (OTF2_TimeStamp)(writer->trace->start + writer->shift),
        .lacks_init = starts_mpi,
        .lacks_finalize = starts_mpi,
        .is_device = place->kind == TRF_DEVICE};
    return trf_otf2_check(writer, timeline->events && timeline->attributes ? OTF2_SUCCESS
                                                                           : OTF2_ERROR_MEM_FAULT);
}

static void suspend_calls(const otf2_timeline *timeline, size_t depth)
{
    for (size_t i = timeline->open_calls.count; i-- > depth;)
        OTF2_EvtWriter_Leave(timeline->events, trf_otf2_flagged(timeline, TRF_OTF2_ADDED),
                             timeline->now, timeline->open_calls.items[i]);
}

static void put_buried_leave(otf2_timeline *timeline, uint32_t function, uint16_t flags)
{
    uint32_t *calls = timeline->open_calls.items;
    size_t depth = timeline->open_calls.count;
    while (depth && calls[depth - 1] != function)
        depth--;
    if (!depth) {
        timeline->tally->stray_leaves++;
        OTF2_EvtWriter_Enter(timeline->events, trf_otf2_flagged(timeline, TRF_OTF2_ADDED),
                             timeline->now, function);
        OTF2_EvtWriter_Leave(timeline->events, trf_otf2_flagged(timeline, flags), timeline->now,
                             function);
        return;
    }
    timeline->tally->crossed_leaves++;
    suspend_calls(timeline, depth);
    OTF2_EvtWriter_Leave(timeline->events, trf_otf2_flagged(timeline, flags), timeline->now,
                         function);
    for (size_t i = depth; i < timeline->open_calls.count; i++) {
        OTF2_EvtWriter_Enter(timeline->events, trf_otf2_flagged(timeline, TRF_OTF2_ADDED),
                             timeline->now, calls[i]);
        calls[i - 1] = calls[i];
    }
    timeline->open_calls.count--;
}

static void put_leave(otf2_timeline *timeline, uint32_t function, uint16_t flags)
{
    size_t depth = timeline->open_calls.count;
    if (depth && timeline->open_calls.items[depth - 1] == function) {
        timeline->open_calls.count--;
        OTF2_EvtWriter_Leave(timeline->events, trf_otf2_flagged(timeline, flags), timeline->now,
                             function);
    } else {
        put_buried_leave(timeline, function, flags);
    }
}

static void put_bare_message(otf2_timeline *timeline, const trf_event *event)
{
    OTF2_RegionRef wrapper = timeline->writer->wrapper;
    timeline->tally->bare_messages++;
    OTF2_EvtWriter_Enter(timeline->events, trf_otf2_flagged(timeline, TRF_OTF2_ADDED),
                         timeline->now, wrapper);
    trf_otf2_put_message(timeline, event);
    OTF2_EvtWriter_Leave(timeline->events, trf_otf2_flagged(timeline, TRF_OTF2_ADDED),
                         timeline->now, wrapper);
}

/* Scalasca sees a receive only directly in an MPI call, and forgets the wait for it at any leave.
 * So the state that MPE logs around each goes into parameter records. */
static bool is_hidden(const otf2_timeline *timeline, const trf_event *call)
{
    const trf_function *function = &timeline->writer->trace->defs.functions.items[call->ref];
    return function->role == TRF_ROLE_TRACER && trf_ends_with(function->name, "_waited");
}

static void put_call(otf2_timeline *timeline, const trf_event *event)
{
    bool enters = event->kind == TRF_ENTER;
    if (is_hidden(timeline, event)) {
        OTF2_EvtWriter_ParameterInt(timeline->events, trf_otf2_flagged(timeline, event->flags),
                                    timeline->now, enters ? TRF_OTF2_ENTER : TRF_OTF2_LEAVE,
                                    event->ref);
    } else if (enters) {
        timeline->lacks_finalize &= event->ref != timeline->writer->finalize;
        TRF_PUSH(timeline->writer->log, timeline->open_calls, event->ref);
        OTF2_EvtWriter_Enter(timeline->events, trf_otf2_flagged(timeline, event->flags),
                             timeline->now, event->ref);
    } else {
        put_leave(timeline, event->ref, event->flags);
    }
}

static void put_counter(const otf2_timeline *timeline, const trf_event *event)
{
    bool is_real = timeline->writer->trace->defs.counters.items[event->ref].is_real;
    OTF2_Type type = is_real ? OTF2_TYPE_DOUBLE : OTF2_TYPE_INT64;
    OTF2_MetricValue value = {.signed_int = event->value}; /* or the bits of `real` */
    OTF2_EvtWriter_Metric(timeline->events, NULL, timeline->now, event->ref, 1, &type, &value);
}

static bool is_copy(const otf2_timeline *timeline, const trf_event *event)
{
    return event->kind == TRF_COMMAND && trf_is_copy(event->operation) && timeline->is_device &&
           timeline->writer->has_copies;
}

/* As Score-P records it: a transfer with the host, in a window over all locations. */
static void begin_copy(const otf2_timeline *timeline, const trf_event *copy)
{
    const trf_definitions *defs = &timeline->writer->trace->defs;
    int64_t start = copy->time + timeline->writer->shift - copy->duration;
    int64_t earliest = timeline->writer->trace->start + timeline->writer->shift;
    OTF2_TimeStamp time = TRF_MAX(timeline->now, (uint64_t)TRF_MAX(start, earliest));
    uint32_t other = copy->operation == TRF_ROLE_COPY_DEVICE
                         ? copy->location
                         : trf_main_location(defs, trf_rank_of(defs, copy->location));
    (copy->operation == TRF_ROLE_COPY_IN ? OTF2_EvtWriter_RmaGet : OTF2_EvtWriter_RmaPut)(
        timeline->events, NULL, time, 0, other, (uint64_t)TRF_MAX(copy->value, 0), 0);
}

static void put_device_work(const otf2_timeline *timeline, const trf_event *event)
{
    bool is_command = event->kind == TRF_COMMAND;
    if (is_copy(timeline, event))
        OTF2_EvtWriter_RmaOpCompleteBlocking(timeline->events, NULL, timeline->now, 0, 0);
    OTF2_AttributeList *attributes = trf_otf2_flagged(timeline, event->flags);
    OTF2_AttributeList_AddUint64(attributes, TRF_OTF2_LINK, event->link);
    OTF2_AttributeList_AddUint64(attributes, TRF_OTF2_OPERATION, event->operation);
    if (is_command) {
        OTF2_AttributeList_AddUint64(attributes, TRF_OTF2_REGION, event->ref);
        OTF2_AttributeList_AddUint64(attributes, TRF_OTF2_DURATION, (uint64_t)event->duration);
    }
    OTF2_EvtWriter_ParameterInt(timeline->events, attributes, timeline->now,
                                is_command ? TRF_OTF2_COMMAND : TRF_OTF2_LAUNCH, event->value);
}

/* libotf2's results are not looked at here: trf_otf2_check hears of any failure once a batch. */
static void put_record(otf2_timeline *timeline, const trf_event *event)
{
    OTF2_EvtWriter *out = timeline->events;
    OTF2_TimeStamp now = timeline->now = (uint64_t)(event->time + timeline->writer->shift);
    if (timeline->lacks_init)
        trf_otf2_await_init(timeline, event);
    switch ((trf_kind)event->kind) {
    case TRF_ENTER:
    case TRF_LEAVE:
        put_call(timeline, event);
        break;
    case TRF_SEND:
    case TRF_RECEIVE:
        (timeline->open_calls.count ? trf_otf2_put_message : put_bare_message)(timeline, event);
        break;
    case TRF_RECEIVE_POSTED:
        OTF2_EvtWriter_MpiIrecvRequest(out, NULL, now, event->link);
        break;
    case TRF_SEND_COMPLETED:
        OTF2_EvtWriter_MpiIsendComplete(out, NULL, now, event->link);
        break;
    case TRF_CANCELLED:
        OTF2_EvtWriter_MpiRequestCancelled(out, NULL, now, event->link);
        break;
    case TRF_COLLECTIVE_BEGIN:
        if (timeline->hides_collective)
            OTF2_EvtWriter_ParameterInt(out, trf_otf2_flagged(timeline, event->flags), now,
                                        TRF_OTF2_COLLECTIVE_BEGIN, 0);
        else
            OTF2_EvtWriter_MpiCollectiveBegin(out, trf_otf2_flagged(timeline, event->flags), now);
        break;
    case TRF_COLLECTIVE_END:
        trf_otf2_put_collective(timeline, event);
        break;
    case TRF_LAUNCH:
    case TRF_COMMAND:
        put_device_work(timeline, event);
        break;
    case TRF_COUNTER:
        put_counter(timeline, event);
        break;
    case TRF_MARK:
        OTF2_EvtWriter_Enter(out, NULL, now, event->ref);
        OTF2_EvtWriter_Leave(out, NULL, now, event->ref);
        break;
    default:
        timeline->tally->infos += event->kind == TRF_INFO;
    }
}

static void release_held(otf2_timeline *timeline)
{
    for (size_t i = 0; i < timeline->held_count; i++)
        put_record(timeline, &timeline->held[i]);
    timeline->held_count = 0;
}

static void put_on_device(otf2_timeline *timeline, const trf_event *event)
{
    if (timeline->held_count && timeline->held[0].time != event->time)
        release_held(timeline);
    if (is_copy(timeline, event))
        begin_copy(timeline, event);
    release_held(timeline);
    if (event->kind == TRF_LEAVE)
        timeline->held[timeline->held_count++] = *event;
    else
        put_record(timeline, event);
}

static void put_in_collective(otf2_timeline *timeline, const trf_event *event)
{
    timeline->held[timeline->held_count++] = *event;
    if (event->kind == TRF_COLLECTIVE_END)
        timeline->hides_collective = !trf_otf2_is_plain_collective(timeline, event);
    if (event->kind == TRF_COLLECTIVE_END || timeline->held_count == TRF_OTF2_MAX_HELD)
        release_held(timeline);
}

void trf_otf2_put(otf2_timeline *timeline, const trf_event *event)
{
    if (timeline->is_device)
        put_on_device(timeline, event);
    else if (timeline->held_count || event->kind == TRF_COLLECTIVE_BEGIN)
        put_in_collective(timeline, event);
    else
        put_record(timeline, event);
}

void trf_otf2_close_timeline(otf2_timeline *timeline)
{
    otf2_writer *writer = timeline->writer;
    if (!trf_failed(writer->log)) {
        release_held(timeline);
        suspend_calls(timeline, 0);
        trf_otf2_complete_run(timeline);
        timeline->tally->unfinished += timeline->open_calls.count;
        timeline->tally->end = TRF_MAX(timeline->tally->end, (int64_t)timeline->now);
        OTF2_EvtWriter_GetNumberOfEvents(timeline->events, &writer->records[timeline->location]);
    }
    trf_otf2_check(writer, OTF2_SUCCESS);
    if (timeline->events && !writer->is_broken)
        trf_otf2_check(writer, OTF2_Archive_CloseEvtWriter(writer->archive, timeline->events));
    if (timeline->attributes)
        OTF2_AttributeList_Delete(timeline->attributes);
    free(timeline->open_calls.items);
}
