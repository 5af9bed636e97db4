/* The events of one location. Its libotf2 reader is open only while they are being read. */
#include <stdarg.h>
#include <stdio.h>

#include "read/otf2/decoder.h"

OTF2_CallbackCode trf_otf2_reject(otf2_decoder *decoder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*decoder->fault)
        vsnprintf(decoder->fault, sizeof decoder->fault, format, arguments);
    va_end(arguments);
    decoder->ticks = UINT64_MAX; /* no event passes for usual any more */
    decoder->usual_until = 0;
    return OTF2_CALLBACK_INTERRUPT;
}

trf_event *trf_otf2_overflow(otf2_decoder *decoder)
{
    return TRF_RESERVE(decoder->archive->log, decoder->overflow, 1)
               ? &decoder->overflow.items[decoder->overflow.count++]
               : &decoder->discarded;
}

/* A flush has the time of the record that did not fit, and comes before it in the file. It took
 * place after that record, so it waits for the clock to move on. */
static void emit_flush(otf2_decoder *decoder, uint64_t latest)
{
    uint32_t function = decoder->archive->flush_function;
    decoder->is_flushing = false;
    decoder->usual_until = decoder->archive->max_ticks;
    trf_otf2_emit(decoder, decoder->flush_start, TRF_ENTER, function);
    trf_otf2_emit(decoder, TRF_MIN(decoder->flush_stop, latest), TRF_LEAVE, function);
}

bool trf_otf2_catch_up(otf2_decoder *decoder, uint64_t ticks)
{
    if (ticks > decoder->archive->max_ticks)
        trf_otf2_reject(decoder, "a time is out of range");
    else if (ticks < decoder->ticks)
        trf_otf2_reject(decoder, "time goes backwards");
    else if (decoder->is_flushing && !*decoder->fault)
        emit_flush(decoder, ticks);
    return !*decoder->fault;
}

void trf_otf2_sight(otf2_decoder *decoder, otf2_sighting what, const char *text)
{
    otf2_archive *archive = decoder->archive;
    if (!decoder->is_trial && !(archive->sightings & what) &&
        !(atomic_fetch_or(&archive->sightings, what) & what))
        trf_note(archive->log, "%s: %s", archive->anchor, text);
}

uint64_t trf_otf2_attribute(const otf2_decoder *decoder, const OTF2_AttributeList *attributes,
                            OTF2_AttributeRef which, uint64_t otherwise)
{
    uint64_t value = 0;
    return decoder->archive->is_ours && OTF2_AttributeList_TestAttributeByID(attributes, which) &&
                   !OTF2_AttributeList_GetUint64(attributes, which, &value)
               ? value
               : otherwise;
}

static bool open_reader(otf2_decoder *decoder)
{
    decoder->reader = OTF2_Reader_GetEvtReader(decoder->source->reader, decoder->source->id);
    OTF2_EvtReaderCallbacks *callbacks = decoder->reader ? OTF2_EvtReaderCallbacks_New() : NULL;
    if (!callbacks)
        return false;
    trf_otf2_want_calls(decoder, callbacks);
    trf_otf2_want_messages(decoder, callbacks);
    trf_otf2_want_parameters(decoder, callbacks);
    trf_otf2_want_copies(decoder, callbacks);
    OTF2_ErrorCode code = OTF2_EvtReader_SetCallbacks(decoder->reader, callbacks, decoder);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    return !code;
}

static void close_reader(otf2_decoder *decoder)
{
    if (decoder->reader)
        OTF2_Reader_CloseEvtReader(decoder->source->reader, decoder->reader);
    decoder->reader = NULL;
}

static void end_location(otf2_decoder *decoder)
{
    decoder->has_ended = true;
    if (*decoder->fault && !decoder->is_trial)
        trf_damage(decoder->archive->log, "%s: by record %ju, %s; the events before are used",
                   trf_otf2_path(decoder->archive, decoder->source, "evt").text,
                   (uintmax_t)decoder->records_read, decoder->fault);
    if (decoder->is_flushing)
        trf_otf2_catch_up(decoder, decoder->archive->max_ticks);
    trf_otf2_unwind(decoder, decoder->ticks, 0);
    close_reader(decoder);
}

/* Never asks for more records than the file is known to hold; see parts.c. */
static void read_records(otf2_decoder *decoder, uint64_t most)
{
    uint64_t total = decoder->source->events.records;
    uint64_t wanted = TRF_MIN(most, total - decoder->records_read);
    uint64_t got = 0;
    if (wanted && ((!decoder->reader && !open_reader(decoder)) ||
                   OTF2_EvtReader_ReadEvents(decoder->reader, wanted, &got)))
        trf_otf2_reject(decoder, "libotf2 stops: %s", trf_otf2_cause());
    else if (got < wanted)
        trf_otf2_reject(decoder, "the file ends, though it should hold %ju", (uintmax_t)total);
    decoder->records_read += got;
    if (*decoder->fault || decoder->records_read == total)
        end_location(decoder);
}

static size_t take_overflow(otf2_decoder *decoder, trf_event *events, size_t capacity)
{
    size_t count = TRF_MIN(capacity, decoder->overflow.count - decoder->overflow_taken);
    memcpy(events, decoder->overflow.items + decoder->overflow_taken, count * sizeof *events);
    decoder->overflow_taken += count;
    if (decoder->overflow_taken == decoder->overflow.count)
        decoder->overflow_taken = decoder->overflow.count = 0;
    return count;
}

static size_t read_location(trf_strand *strand, trf_event *events, size_t capacity)
{
    otf2_decoder *decoder = (otf2_decoder *)strand;
    if (decoder->overflow.count)
        return take_overflow(decoder, events, capacity);
    size_t enough = decoder->is_trial ? 1 : capacity / 2;
    decoder->at = events;
    decoder->end = events + capacity;
    while (!decoder->has_ended && decoder->at < events + enough &&
           !trf_failed(decoder->archive->log))
        read_records(decoder, decoder->is_trial ? 4 : (uint64_t)(decoder->end - decoder->at));
    return (size_t)(decoder->at - events);
}

static void close_location(trf_strand *strand)
{
    otf2_decoder *decoder = (otf2_decoder *)strand;
    close_reader(decoder);
    trf_index_free(&decoder->open_sends);
    free(decoder->sends.items);
    free(decoder->overflow.items);
    free(decoder->frames.items);
    free(decoder->path.items);
    free(decoder->copies.items);
    free(decoder);
}

trf_strand *trf_otf2_strand(otf2_archive *archive, const otf2_location *location, uint32_t kinds,
                            bool is_trial)
{
    otf2_decoder *decoder = TRF_NEW(archive->log, otf2_decoder, 1);
    if (!decoder)
        return NULL;
    size_t chunks = location->events.size > archive->chunk_bytes ? 2 : 1;
    *decoder = (otf2_decoder){.strand = {.read = read_location,
                                         .close = close_location,
                                         .held_bytes = chunks * archive->chunk_bytes},
                              .usual_until = archive->max_ticks,
                              .whole_ns = archive->whole_ns,
                              .fraction_ns = archive->fraction_ns,
                              .origin = archive->origin,
                              .location = location->location,
                              .archive = archive,
                              .source = location,
                              .kinds = kinds,
                              .is_trial = is_trial};
    return &decoder->strand;
}
