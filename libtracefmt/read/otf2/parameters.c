/* The events that our own archives keep in parameter records, as OTF2 has none for them. */
#include "read/otf2/decoder.h"

static OTF2_CallbackCode emit_device_work(otf2_decoder *decoder, uint64_t ticks,
                                          const OTF2_AttributeList *attributes, bool is_command,
                                          int64_t bytes)
{
    uint64_t role = trf_otf2_attribute(decoder, attributes, TRF_OTF2_OPERATION, 0);
    uint64_t duration = trf_otf2_attribute(decoder, attributes, TRF_OTF2_DURATION, 0);
    uint64_t region_id = trf_otf2_attribute(decoder, attributes, TRF_OTF2_REGION, TRF_NONE);
    const otf2_region *region = OTF2_FIND(decoder->archive, regions, region_id);
    if (role >= TRF_ROLE_COUNT || duration > TRF_TIME_LIMIT || (is_command && !region))
        return trf_otf2_reject(decoder, "the attributes of a device command are wrong");
    trf_event *event = trf_otf2_emit(decoder, ticks, is_command ? TRF_COMMAND : TRF_LAUNCH,
                                     is_command ? region->function : 0);
    event->operation = (uint8_t)role;
    event->value = bytes;
    event->duration = (int64_t)duration;
    event->flags = trf_otf2_attribute(decoder, attributes, TRF_OTF2_FLAGS, 0) & TRF_PAIRED;
    event->link = (uint32_t)trf_otf2_attribute(decoder, attributes, TRF_OTF2_LINK, 0);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode emit_collective(otf2_decoder *decoder, uint64_t ticks,
                                         const OTF2_AttributeList *attributes, int64_t sent)
{
    uint64_t operation = trf_otf2_attribute(decoder, attributes, TRF_OTF2_OPERATION, 0);
    uint64_t comm_id = trf_otf2_attribute(decoder, attributes, TRF_OTF2_COMM, TRF_NONE);
    const otf2_comm *comm = OTF2_FIND(decoder->archive, comms, comm_id);
    if (operation >= TRF_COLLECTIVE_COUNT || !comm)
        return trf_otf2_reject(decoder, "the attributes of a collective are wrong");
    trf_event *event = trf_otf2_emit(decoder, ticks, TRF_COLLECTIVE_END, comm->communicator);
    event->operation = (uint8_t)operation;
    event->flags = trf_otf2_continued(decoder, attributes);
    event->root = TRF_UNKNOWN;
    event->value = sent;
    event->received =
        trf_otf2_size(trf_otf2_attribute(decoder, attributes, TRF_OTF2_RECEIVED, UINT64_MAX));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_parameter(OTF2_RECORD, OTF2_ParameterRef parameter, int64_t value)
{
    value = TRF_MAX(value, TRF_UNKNOWN);
    if (parameter == TRF_OTF2_LAUNCH || parameter == TRF_OTF2_COMMAND)
        return emit_device_work(data, ticks, attributes, parameter == TRF_OTF2_COMMAND, value);
    if (parameter == TRF_OTF2_ENTER || parameter == TRF_OTF2_LEAVE)
        return trf_otf2_emit_own_call(data, ticks,
                                      parameter == TRF_OTF2_ENTER ? TRF_ENTER : TRF_LEAVE,
                                      (OTF2_RegionRef)value, attributes);
    if (parameter == TRF_OTF2_COLLECTIVE_END)
        return emit_collective(data, ticks, attributes, value);
    if (parameter == TRF_OTF2_COLLECTIVE_BEGIN)
        trf_otf2_emit(data, ticks, TRF_COLLECTIVE_BEGIN, 0)->flags =
            trf_otf2_continued(data, attributes);
    return OTF2_CALLBACK_SUCCESS;
}

void trf_otf2_want_parameters(const otf2_decoder *decoder, OTF2_EvtReaderCallbacks *callbacks)
{
    if (decoder->archive->is_ours &&
        (decoder->kinds & (TRF_CALLS | TRF_COMMANDS | TRF_COLLECTIVES)))
        OTF2_ON(ParameterInt, on_parameter);
}
