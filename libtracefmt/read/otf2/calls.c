/* Records of regions, calling contexts, buffer flushes and metrics. */
#include "read/otf2/decoder.h"

enum { MAX_CONTEXT_DEPTH = 4096 };

static inline OTF2_CallbackCode emit_call(otf2_decoder *decoder, uint64_t ticks, trf_kind kind,
                                          OTF2_RegionRef id, uint16_t flags)
{
    const otf2_region *region = OTF2_FIND(decoder->archive, regions, id);
    if (!region)
        return trf_otf2_reject(decoder, "region %u is not defined", id);
    if (!region->is_mark)
        trf_otf2_emit(decoder, ticks, kind, region->function)->flags = flags;
    else if (kind == TRF_ENTER)
        trf_otf2_emit(decoder, ticks, TRF_MARK, region->function);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_enter(OTF2_RECORD, OTF2_RegionRef region)
{
    return emit_call(data, ticks, TRF_ENTER, region, 0);
}

static OTF2_CallbackCode on_leave(OTF2_RECORD, OTF2_RegionRef region)
{
    return emit_call(data, ticks, TRF_LEAVE, region, 0);
}

OTF2_CallbackCode trf_otf2_emit_own_call(otf2_decoder *decoder, uint64_t ticks, trf_kind kind,
                                         OTF2_RegionRef id, const OTF2_AttributeList *attributes)
{
    uint64_t flags = trf_otf2_attribute(decoder, attributes, TRF_OTF2_FLAGS, 0);
    return flags & TRF_OTF2_ADDED ? OTF2_CALLBACK_SUCCESS
                                  : emit_call(decoder, ticks, kind, id, flags & TRF_CONTINUED);
}

static OTF2_CallbackCode on_own_enter(OTF2_RECORD, OTF2_RegionRef region)
{
    return trf_otf2_emit_own_call(data, ticks, TRF_ENTER, region, attributes);
}

static OTF2_CallbackCode on_own_leave(OTF2_RECORD, OTF2_RegionRef region)
{
    return trf_otf2_emit_own_call(data, ticks, TRF_LEAVE, region, attributes);
}

static OTF2_CallbackCode on_task_enter(OTF2_RECORD, OTF2_RegionRef id)
{
    otf2_decoder *decoder = data;
    const otf2_region *region = OTF2_FIND(decoder->archive, regions, id);
    if (region)
        TRF_PUSH(decoder->archive->log, decoder->frames, region->function);
    return emit_call(decoder, ticks, TRF_ENTER, id, 0);
}

/* APEX renames a task while it runs, so a leave may name another region than its enter did. */
static OTF2_CallbackCode on_task_leave(OTF2_RECORD, OTF2_RegionRef id)
{
    otf2_decoder *decoder = data;
    if (!decoder->frames.count)
        return emit_call(decoder, ticks, TRF_LEAVE, id, 0);
    trf_otf2_unwind(decoder, ticks, decoder->frames.count - 1);
    return OTF2_CALLBACK_SUCCESS;
}

void trf_otf2_unwind(otf2_decoder *decoder, uint64_t ticks, size_t depth)
{
    while (decoder->frames.count > depth)
        trf_otf2_emit(decoder, ticks, TRF_LEAVE, decoder->frames.items[--decoder->frames.count]);
}

/* Fills `path`, innermost first. */
static bool find_path(otf2_decoder *decoder, OTF2_CallingContextRef id)
{
    otf2_archive *archive = decoder->archive;
    for (decoder->path.count = 0; id != OTF2_UNDEFINED_CALLING_CONTEXT;) {
        const otf2_context *context = OTF2_FIND(archive, contexts, id);
        const otf2_region *region = context ? OTF2_FIND(archive, regions, context->region) : NULL;
        if (!region || decoder->path.count == MAX_CONTEXT_DEPTH) {
            trf_otf2_reject(decoder, "calling context %u is undefined or over %d deep", id,
                            MAX_CONTEXT_DEPTH);
            return false;
        }
        if (!TRF_PUSH(archive->log, decoder->path, region->function))
            return false;
        id = context->parent;
    }
    return true;
}

/* Makes the stack that of a context. An unwind distance of d says that its innermost d - 1 frames
 * are new, even if the same functions were there before. */
static OTF2_CallbackCode on_context(OTF2_RECORD, OTF2_CallingContextRef id, uint32_t distance)
{
    otf2_decoder *decoder = data;
    if (!find_path(decoder, id))
        return OTF2_CALLBACK_INTERRUPT;
    size_t depth = decoder->path.count;
    size_t old = depth - TRF_MIN(depth, distance ? distance - 1 : 0);
    size_t kept = 0;
    while (kept < TRF_MIN(old, decoder->frames.count) &&
           decoder->frames.items[kept] == decoder->path.items[depth - 1 - kept])
        kept++;
    trf_otf2_unwind(decoder, ticks, kept);
    for (size_t i = depth - kept; i-- > 0;)
        if (TRF_PUSH(decoder->archive->log, decoder->frames, decoder->path.items[i]))
            trf_otf2_emit(decoder, ticks, TRF_ENTER, decoder->path.items[i]);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_context_leave(OTF2_RECORD, OTF2_CallingContextRef id)
{
    otf2_decoder *decoder = data;
    OTF2_CallbackCode code = on_context(place, ticks, position, data, attributes, id, 0);
    if (code == OTF2_CALLBACK_SUCCESS && decoder->frames.count)
        trf_otf2_unwind(decoder, ticks, decoder->frames.count - 1);
    return code;
}

static OTF2_CallbackCode on_sample(OTF2_RECORD, OTF2_CallingContextRef id, uint32_t distance,
                                   OTF2_InterruptGeneratorRef generator)
{
    (void)generator;
    otf2_decoder *decoder = data;
    trf_otf2_sight(decoder, OTF2_SAW_SAMPLES,
                   "holds samples; each stack is taken to last until the next, so the calls and "
                   "times of sampled functions are estimates");
    OTF2_CallbackCode code = on_context(place, ticks, position, data, attributes, id, distance);
    /* The last sample ends the open frames, though it may make no event. */
    if (ticks > decoder->ticks && trf_otf2_catch_up(decoder, ticks))
        decoder->ticks = ticks;
    return code;
}

static OTF2_CallbackCode on_flush(OTF2_RECORD, OTF2_TimeStamp stop)
{
    otf2_decoder *decoder = data;
    if (decoder->archive->is_ours || !trf_otf2_catch_up(decoder, ticks))
        return OTF2_CALLBACK_SUCCESS;
    trf_otf2_sight(decoder, OTF2_SAW_FLUSH,
                   "the tracer stopped to write its buffer (TRACE BUFFER FLUSH), which may have "
                   "made other ranks wait");
    decoder->is_flushing = true;
    decoder->ticks = decoder->usual_until = decoder->flush_start = ticks;
    decoder->flush_stop = TRF_MAX(stop, ticks);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_pause(OTF2_RECORD, OTF2_MeasurementMode mode)
{
    otf2_decoder *decoder = data;
    if (mode != OTF2_MEASUREMENT_OFF)
        return OTF2_CALLBACK_SUCCESS;
    trf_otf2_sight(decoder, OTF2_SAW_PAUSE,
                   "recording was switched off for a part of the run, whose calls and messages "
                   "are missing");
    if (!decoder->archive->is_ours && decoder->kinds & TRF_KIND_BIT(TRF_MARK))
        trf_otf2_emit(decoder, ticks, TRF_MARK, decoder->archive->pause_mark);
    return OTF2_CALLBACK_SUCCESS;
}

static double real_of(OTF2_Type type, OTF2_MetricValue value)
{
    return type == OTF2_TYPE_DOUBLE  ? value.floating_point
           : type == OTF2_TYPE_INT64 ? (double)value.signed_int
                                     : (double)value.unsigned_int;
}

static OTF2_CallbackCode on_metric(OTF2_RECORD, OTF2_MetricRef id, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    otf2_decoder *decoder = data;
    const otf2_archive *archive = decoder->archive;
    const otf2_metric *metric = OTF2_FIND(archive, metrics, id);
    if (metric && metric->instance_of != TRF_NONE)
        metric = OTF2_FIND(archive, metrics, metric->instance_of);
    for (uint8_t i = 0; i < count; i++) {
        const otf2_member *member =
            metric && i < metric->size ? OTF2_FIND(archive, members, metric->members[i]) : NULL;
        if (!member)
            return trf_otf2_reject(decoder, "value %u of metric %u is not defined", i + 1, id);
        trf_event *event = trf_otf2_emit(decoder, ticks, TRF_COUNTER, member->counter);
        if (member->is_real)
            event->real = real_of(types[i], values[i]) * member->scale;
        else
            event->value = values[i].signed_int;
    }
    return OTF2_CALLBACK_SUCCESS;
}

void trf_otf2_want_calls(const otf2_decoder *decoder, OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_ON(MeasurementOnOff, on_pause);
    if (decoder->kinds & TRF_KIND_BIT(TRF_COUNTER))
        OTF2_ON(Metric, on_metric);
    if (!(decoder->kinds & (TRF_CALLS | TRF_KIND_BIT(TRF_MARK))))
        return;
    const otf2_archive *archive = decoder->archive;
    bool is_apex = archive->creator && trf_starts_with(archive->creator, "APEX");
    OTF2_ON(Enter, archive->is_ours ? on_own_enter : is_apex ? on_task_enter : on_enter);
    OTF2_ON(Leave, archive->is_ours ? on_own_leave : is_apex ? on_task_leave : on_leave);
    OTF2_ON(CallingContextEnter, on_context);
    OTF2_ON(CallingContextLeave, on_context_leave);
    OTF2_ON(CallingContextSample, on_sample);
    OTF2_ON(BufferFlush, on_flush);
}
