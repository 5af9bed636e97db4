/* The state of one location while libotf2 calls back with its records. */
#ifndef TRF_READ_OTF2_DECODER_H
#define TRF_READ_OTF2_DECODER_H

#include "read/otf2/archive.h"

/* libotf2 fixes the parameters of its callbacks; these come first in each. */
#define OTF2_RECORD                                                                               \
    OTF2_LocationRef place __attribute__((unused)), OTF2_TimeStamp ticks __attribute__((unused)), \
        uint64_t position __attribute__((unused)), void *data,                                    \
        OTF2_AttributeList *attributes __attribute__((unused))
#define OTF2_ON(record, function) OTF2_EvtReaderCallbacks_Set##record##Callback(callbacks, function)

typedef struct {
    uint64_t matching;
    int64_t start;
    trf_event command;
} otf2_copy;

typedef struct {
    trf_strand strand;
    trf_event *at, *end;  /* free part of the consumer's batch */
    uint64_t ticks;       /* of the last event */
    uint64_t usual_until; /* a later tick needs trf_otf2_catch_up */
    uint64_t whole_ns, fraction_ns;
    int64_t origin;
    uint32_t location;
    otf2_archive *archive;
    const otf2_location *source;
    uint32_t kinds;
    bool is_trial, has_ended;
    OTF2_EvtReader *reader;
    uint64_t records_read;
    char fault[128];

    TRF_VECTOR(trf_event) overflow; /* one record can make many events */
    size_t overflow_taken;
    trf_event discarded;

    bool is_flushing;
    uint64_t flush_start, flush_stop;
    TRF_VECTOR(uint32_t) frames, path; /* functions of calling contexts, or APEX's tasks */

    trf_index open_sends; /* from request to position in `sends` */
    TRF_VECTOR(trf_event) sends;
    uint32_t free_send;          /* 1 + a free position, whose `location` leads on likewise; or 0 */
    uint64_t message_flags;      /* see TRF_OTF2_FLAGS */
    const otf2_comm *inter_comm; /* the last one used, and which of its groups is the other */
    bool remote_group;

    TRF_VECTOR(otf2_copy) copies;
    uint32_t copies_begun;
} otf2_decoder;

/* Ends the location here; what follows cannot be trusted. */
OTF2_CallbackCode trf_otf2_reject(otf2_decoder *decoder, const char *format, ...) TRF_PRINTF(2);
trf_event *trf_otf2_overflow(otf2_decoder *decoder);
bool trf_otf2_catch_up(otf2_decoder *decoder, uint64_t ticks);
/* Tells the user, the first time in an archive. */
void trf_otf2_sight(otf2_decoder *decoder, otf2_sighting what, const char *text);

static inline int64_t trf_otf2_time(const otf2_decoder *decoder, uint64_t ticks)
{
    __extension__ uint64_t part = (uint64_t)((unsigned __int128)ticks * decoder->fraction_ns >> 64);
    return (int64_t)(ticks * decoder->whole_ns + part) + decoder->origin;
}

/* Adds an event for the caller to complete. If its time is impossible, the location ends. */
static inline trf_event *trf_otf2_emit(otf2_decoder *decoder, uint64_t ticks, trf_kind kind,
                                       uint32_t ref)
{
    if (__builtin_expect(ticks < decoder->ticks || ticks > decoder->usual_until, 0) &&
        !trf_otf2_catch_up(decoder, ticks))
        return &decoder->discarded;
    decoder->ticks = ticks;
    trf_event *event = decoder->at < decoder->end ? decoder->at++ : trf_otf2_overflow(decoder);
    *event = (trf_event){.time = trf_otf2_time(decoder, ticks),
                         .kind = (uint8_t)kind,
                         .location = decoder->location,
                         .ref = ref};
    return event;
}

static inline int64_t trf_otf2_size(uint64_t bytes)
{
    return bytes > INT64_MAX ? TRF_UNKNOWN : (int64_t)bytes;
}

/* One of our own attributes, or `otherwise`. */
uint64_t trf_otf2_attribute(const otf2_decoder *decoder, const OTF2_AttributeList *attributes,
                            OTF2_AttributeRef which, uint64_t otherwise);

static inline uint16_t trf_otf2_continued(const otf2_decoder *decoder,
                                          const OTF2_AttributeList *attributes)
{
    return trf_otf2_attribute(decoder, attributes, TRF_OTF2_FLAGS, 0) & TRF_CONTINUED;
}

/* Each sets the callbacks that the decoder's kinds call for. */
void trf_otf2_want_calls(const otf2_decoder *decoder, OTF2_EvtReaderCallbacks *callbacks);
void trf_otf2_want_messages(const otf2_decoder *decoder, OTF2_EvtReaderCallbacks *callbacks);
void trf_otf2_want_parameters(const otf2_decoder *decoder, OTF2_EvtReaderCallbacks *callbacks);
void trf_otf2_want_copies(const otf2_decoder *decoder, OTF2_EvtReaderCallbacks *callbacks);

/* An enter or leave of our own archive; nothing if the writer added it. */
OTF2_CallbackCode trf_otf2_emit_own_call(otf2_decoder *decoder, uint64_t ticks, trf_kind kind,
                                         OTF2_RegionRef id, const OTF2_AttributeList *attributes);

/* Leaves the calling contexts below this depth. */
void trf_otf2_unwind(otf2_decoder *decoder, uint64_t ticks, size_t depth);

#endif
