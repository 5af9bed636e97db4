/* The blocks and events of a .trs stream. */
#include "read/stream/stream.h"

#include "base/bytes.h"
#include "model/packing.h"
#include "model/stream_format.h"

enum { MAX_OPEN_STREAMS = 64 };

bool trf_stream_is_corrupt(const trf_stream_reader *reader, const char *cause)
{
    return trf_fail(&reader->trace->log, "%s: block at byte %ju: %s", reader->input->name,
                    (uintmax_t)reader->block_offset, cause);
}

static size_t read_some(trf_stream_reader *reader, void *data, size_t size)
{
    size_t got = reader->blob ? trf_blob_read(reader->blob, data, size, reader->offset)
                              : trf_input_read(reader->input, data, size);
    reader->offset += got;
    return got;
}

static bool read_bytes(trf_stream_reader *reader, void *data, size_t size)
{
    return read_some(reader, data, size) == size ||
           trf_fail(&reader->trace->log,
                    "%s: the stream stops at byte %ju, before its end marker: it was cut, or its "
                    "writer failed",
                    reader->input->name, (uintmax_t)reader->offset);
}

static bool next_block(trf_stream_reader *reader)
{
    uint8_t header[TRF_BLOCK_HEADER_BYTES];
    reader->type = 0;
    reader->body.count = 0;
    reader->block_offset = reader->offset;
    if (!read_bytes(reader, header, sizeof header))
        return false;
    uint32_t type = trf_load_le32(header);
    size_t size = trf_load_le32(header + 4);
    if (size > TRF_MAX_BLOCK_BYTES)
        return trf_stream_is_corrupt(reader, "its size is past the limit; the stream is corrupt");
    if (!TRF_RESERVE(&reader->trace->log, reader->body, size + TRF_MAX_PACKED) ||
        !read_bytes(reader, reader->body.items, size))
        return false;
    if (trf_block_checksum(type, reader->blocks++, reader->body.items, size) !=
        trf_load_le64(header + 8))
        return trf_stream_is_corrupt(reader, "wrong checksum; the stream is corrupt");
    memset(reader->body.items + size, 0, TRF_MAX_PACKED);
    reader->type = type;
    reader->body.count = size;
    reader->at = reader->body.items;
    reader->clock = 0;
    return true;
}

static void check_end(trf_stream_reader *reader)
{
    uint8_t more;
    if (reader->body.count < 8 || trf_load_le64(reader->body.items) != reader->events)
        trf_stream_is_corrupt(reader, "the end marker gives another number of events");
    else if (read_some(reader, &more, 1))
        trf_stream_is_corrupt(reader,
                              "data follows the end marker; join streams with trmerge, not cat");
}

static bool has_rank_in_range(const trf_event *event)
{
    int32_t rank = event->kind == TRF_COLLECTIVE_END ? event->root : event->peer;
    return (uint32_t)rank + 1 <= TRF_MAX_RANKS;
}

/* The checks that only some kinds need. */
static bool has_sound_details(const trf_event *event)
{
    switch (event->kind) {
    case TRF_COLLECTIVE_END:
        return event->operation < TRF_COLLECTIVE_COUNT && has_rank_in_range(event) &&
               event->value >= TRF_UNKNOWN && event->received >= TRF_UNKNOWN;
    case TRF_LAUNCH:
    case TRF_COMMAND:
        return event->operation < TRF_ROLE_COUNT && event->value >= TRF_UNKNOWN &&
               event->duration >= 0 && event->duration <= event->time + TRF_TIME_LIMIT;
    case TRF_INFO:
        return event->operation <= sizeof event->info;
    default:
        return has_rank_in_range(event) && event->value >= TRF_UNKNOWN;
    }
}

/* A checksum shows only that the bytes are as written, and all later code trusts its events.
 * The checks share a loop with the unpacking, where they fill time spent waiting for loads. */
static size_t adopt_events(trf_stream_reader *reader, trf_event *events, size_t capacity)
{
    const uint32_t plain = TRF_CALLS | TRF_KIND_BIT(TRF_COUNTER) | TRF_KIND_BIT(TRF_MARK);
    const uint32_t messages = TRF_KIND_BIT(TRF_SEND) | TRF_KIND_BIT(TRF_RECEIVE);
    struct {
        const uint32_t *ids; /* entry 0 is for TRF_NONE */
        uint32_t first, count;
    } refs[TRF_KIND_COUNT];
    for (trf_kind kind = TRF_NO_EVENT; kind < TRF_KIND_COUNT; kind++) {
        trf_referent referent = trf_referent_of(kind);
        refs[kind].ids = reader->referents[referent].items;
        refs[kind].first = referent != TRF_REFERS_TO_COMMUNICATOR;
        refs[kind].count =
            kind ? (uint32_t)reader->referents[referent].count - refs[kind].first : 0;
    }
    int64_t time = reader->last_time;
    int64_t clock = reader->clock;
    const uint8_t *at = reader->at;
    const uint8_t *end = reader->body.items + reader->body.count;
    trf_event *event = events;
    for (; event < events + capacity && at < end; event++) {
        at = trf_unpack_one(at, event, &clock);
        if (event->kind >= TRF_KIND_COUNT)
            return trf_stream_is_corrupt(reader,
                                         "unknown kind of event; is it from a later tracefmt?");
        uint32_t entry = event->ref + 1;
        if (entry - refs[event->kind].first >= refs[event->kind].count ||
            event->location >= reader->locations.count)
            return trf_stream_is_corrupt(reader,
                                         "an event refers to a definition that does not exist");
        /* Without branches on the kind, which the processor cannot predict. */
        uint32_t fits_message =
            ((uint32_t)event->peer + 1 <= TRF_MAX_RANKS) & (event->value >= TRF_UNKNOWN);
        bool surely_sound = (plain | (messages & -fits_message)) >> event->kind & 1;
        if (event->time < time || event->time > TRF_TIME_LIMIT ||
            (!surely_sound && !has_sound_details(event)))
            return trf_stream_is_corrupt(reader,
                                         "an event is out of order or holds an impossible value");
        time = event->time;
        event->ref = refs[event->kind].ids[entry];
        event->location = reader->locations.items[event->location];
    }
    reader->at = at;
    reader->clock = clock;
    reader->last_time = time;
    reader->events += (size_t)(event - events);
    return at > end ? trf_stream_is_corrupt(reader, "an event runs past its block")
                    : (size_t)(event - events);
}

static size_t read_events(trf_strand *strand, trf_event *events, size_t capacity)
{
    trf_stream_reader *reader = (trf_stream_reader *)strand;
    for (; reader->type != TRF_BLOCK_END && !trf_failed(&reader->trace->log); next_block(reader)) {
        if (reader->type == TRF_BLOCK_EVENTS &&
            reader->at < reader->body.items + reader->body.count)
            return adopt_events(reader, events, capacity);
        if (reader->type == TRF_BLOCK_NOTICES)
            trf_stream_read_records(reader);
        else if (reader->type != TRF_BLOCK_EVENTS && !(reader->type & TRF_STREAM_OPTIONAL))
            return trf_stream_is_corrupt(reader,
                                         "unexpected type of block; is it from a later tracefmt?");
    }
    if (reader->type == TRF_BLOCK_END)
        check_end(reader);
    return 0;
}

static void close_stream(trf_strand *strand)
{
    trf_stream_reader *reader = (trf_stream_reader *)strand;
    trf_input_close(reader->input);
    trf_blob_free(reader->blob);
    free(reader->body.items);
    free(reader->strings.items);
    free(reader->locations.items);
    for (size_t i = 0; i < TRF_COUNT_OF(reader->referents); i++)
        free(reader->referents[i].items);
    free(reader);
}

static bool read_definitions(trf_stream_reader *reader)
{
    trf_log *log = &reader->trace->log;
    uint8_t header[TRF_STREAM_MAGIC_BYTES + 4];
    if (!read_bytes(reader, header, sizeof header))
        return false;
    if (memcmp(header, TRF_STREAM_MAGIC, TRF_STREAM_MAGIC_BYTES) != 0)
        return trf_fail(log, "%s: does not start as a .trs stream does; was it copied as text?",
                        reader->input->name);
    uint32_t version = trf_load_le32(header + TRF_STREAM_MAGIC_BYTES);
    if (version != TRF_STREAM_VERSION)
        return trf_fail(log, "%s: is a stream of version %u, and this tracefmt reads version %d",
                        reader->input->name, version, TRF_STREAM_VERSION);
    for (size_t i = 0; i < TRF_COUNT_OF(reader->referents); i++)
        TRF_PUSH(log, reader->referents[i], TRF_NONE);
    TRF_PUSH(log, reader->referents[TRF_REFERS_TO_NOTHING], 0);
    reader->last_time = TRF_TIME_LIMIT + 1; /* no event can come before the start is known */
    while (!trf_failed(log) && next_block(reader)) {
        if (reader->type == TRF_BLOCK_DEFINITIONS)
            trf_stream_read_records(reader);
        else if (!(reader->type & TRF_STREAM_OPTIONAL))
            return true;
    }
    return false;
}

static bool open_streams(trf_trace *trace, trf_input *const *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        trf_stream_reader *reader = TRF_NEW(&trace->log, trf_stream_reader, 1);
        if (!reader)
            return false;
        *reader = (trf_stream_reader){.strand = {.read = read_events, .close = close_stream},
                                      .trace = trace,
                                      .input = inputs[i]};
        if (count > MAX_OPEN_STREAMS)
            reader->blob = trf_input_to_blob(inputs[i]);
        if (!trf_add_strand(trace, &reader->strand) || trf_failed(&trace->log) ||
            !read_definitions(reader))
            return false;
    }
    return true;
}

static trf_bid probe_stream(const trf_input *input)
{
    size_t known = TRF_MIN(input->head_size, 4);
    return known && memcmp(input->head, TRF_STREAM_MAGIC, known) == 0 ? TRF_BY_MAGIC : TRF_NOT_MINE;
}

const trf_format trf_stream_format = {
    .name = "trs",
    .title = "tracefmt stream",
    .patterns = (const char *const[]){"*.trs", NULL},
    .patterns_are_loose = true,
    .probe = probe_stream,
    .open = open_streams,
};
