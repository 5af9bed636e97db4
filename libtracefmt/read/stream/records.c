/* The definitions and notices of a .trs stream. */
#include "base/bytes.h"
#include "model/stream_format.h"
#include "read/stream/stream.h"

typedef struct {
    trf_stream_reader *reader;
    const uint8_t *at, *end;
    bool bad;
} record;

static uint32_t take32(record *from)
{
    from->bad |= from->end - from->at < 4;
    if (from->bad)
        return 0;
    from->at += 4;
    return trf_load_le32(from->at - 4);
}

static uint64_t take64(record *from)
{
    uint64_t low = take32(from);
    return low | (uint64_t)take32(from) << 32;
}

static uint32_t take_below(record *from, uint64_t limit)
{
    uint32_t value = take32(from);
    from->bad |= value >= limit;
    return from->bad ? 0 : value;
}

static const char *take_optional_string(record *from)
{
    uint32_t number = take_below(from, from->reader->strings.count + 1);
    return number ? from->reader->strings.items[number - 1] : NULL;
}

static const char *take_string(record *from)
{
    const char *text = take_optional_string(from);
    from->bad |= !text;
    return text ? text : "";
}

static trf_span take_rest(record *from)
{
    return (trf_span){(const char *)from->at, (size_t)(from->end - from->at)};
}

static void map_to(const record *from, trf_id_map *map, uint32_t id)
{
    TRF_PUSH(&from->reader->trace->log, *map, id);
}

static void read_trace(record *from, trf_trace *trace)
{
    const char *format = take_string(from);
    int64_t start = (int64_t)take64(from);
    from->bad |= start < -TRF_TIME_LIMIT || start > TRF_TIME_LIMIT;
    if (from->bad)
        return;
    from->reader->last_time = start;
    trf_starts_by(trace, start);
    if (trace->has_one_input)
        trace->format = format;
}

static void read_location(record *from, trf_definitions *defs)
{
    trf_location location;
    location.rank = (int32_t)take_below(from, TRF_MAX_RANKS);
    location.thread = take32(from);
    location.kind = (trf_location_kind)take_below(from, TRF_SENSOR + 1);
    location.name = take_optional_string(from);
    location.node = take_optional_string(from);
    map_to(from, &from->reader->locations,
           trf_define_location(defs, location, from->reader->input->name));
}

static void read_function(record *from, trf_definitions *defs)
{
    trf_function function;
    function.name = take_string(from);
    function.group = take_string(from);
    function.source = take_optional_string(from);
    function.info_format = take_optional_string(from);
    function.role = (trf_role)take_below(from, TRF_ROLE_COUNT);
    function.colour = take32(from);
    function.throttled = take32(from) & 1;
    map_to(from, &from->reader->referents[TRF_REFERS_TO_FUNCTION],
           trf_define_function(defs, function));
}

static void read_counter(record *from, trf_definitions *defs)
{
    trf_counter counter;
    counter.name = take_string(from);
    counter.unit = take_optional_string(from);
    uint32_t flags = take32(from);
    counter.is_real = flags & 1;
    counter.accumulates = flags & 2;
    map_to(from, &from->reader->referents[TRF_REFERS_TO_COUNTER],
           trf_define_counter(defs, counter));
}

static void read_communicator(record *from, trf_definitions *defs)
{
    trf_communicator communicator;
    communicator.name = take_optional_string(from);
    communicator.tracer_id = take64(from);
    communicator.size = take_below(from, take_rest(from).length / 4);
    communicator.first_group = take_below(from, communicator.size + UINT64_C(1));
    int32_t *members = TRF_NEW(defs->log, int32_t, communicator.size);
    if (!members)
        return;
    for (uint32_t i = 0; i < communicator.size; i++) {
        members[i] = (int32_t)take32(from);
        from->bad |= members[i] < TRF_UNKNOWN || members[i] >= TRF_MAX_RANKS;
    }
    communicator.members = members;
    map_to(from, &from->reader->referents[TRF_REFERS_TO_COMMUNICATOR],
           trf_define_communicator(defs, communicator));
    free(members);
}

static void read_metadata(record *from, trf_definitions *defs)
{
    trf_metadata entry;
    entry.rank = (int32_t)take32(from);
    entry.key = take_string(from);
    entry.value = take_string(from);
    TRF_PUSH(defs->log, defs->metadata, entry);
}

static void read_notice(record *from, trf_log *log)
{
    /* A note was about the job that wrote the stream, and was shown then. */
    trf_severity severity = take_below(from, TRF_ERROR) == TRF_DAMAGE ? TRF_DAMAGE : TRF_REMARK;
    trf_span text = take_rest(from);
    trf_say(log, severity, "%.*s", (int)text.length, text.start);
}

/* False if the type is unknown. */
static bool read_definition(record *from, uint32_t type)
{
    trf_trace *trace = from->reader->trace;
    switch (type) {
    case TRF_RECORD_STRING:
        TRF_PUSH(&trace->log, from->reader->strings, trf_intern(&trace->defs, take_rest(from)));
        return true;
    case TRF_RECORD_TRACE:
        read_trace(from, trace);
        return true;
    case TRF_RECORD_LOCATION:
        read_location(from, &trace->defs);
        return true;
    case TRF_RECORD_FUNCTION:
        read_function(from, &trace->defs);
        return true;
    case TRF_RECORD_COUNTER:
        read_counter(from, &trace->defs);
        return true;
    case TRF_RECORD_COMMUNICATOR:
        read_communicator(from, &trace->defs);
        return true;
    case TRF_RECORD_METADATA:
        read_metadata(from, &trace->defs);
        return true;
    default:
        return false;
    }
}

bool trf_stream_read_records(trf_stream_reader *reader)
{
    trf_log *log = &reader->trace->log;
    record block = {reader, reader->body.items, reader->body.items + reader->body.count, false};
    while (block.at < block.end && !trf_failed(log)) {
        uint32_t type = take32(&block);
        uint32_t size = take32(&block);
        if (block.bad || size > take_rest(&block).length)
            return trf_stream_is_corrupt(reader, "a record runs past its block");
        record one = {reader, block.at, block.at + size, false};
        block.at += size;
        bool known = reader->type == TRF_BLOCK_DEFINITIONS && read_definition(&one, type);
        if (type == TRF_RECORD_NOTICE)
            read_notice(&one, log);
        else if (!known && !(type & TRF_STREAM_OPTIONAL))
            return trf_stream_is_corrupt(reader,
                                         "unknown type of record; is it from a later tracefmt?");
        if (one.bad)
            return trf_stream_is_corrupt(reader,
                                         "a record is too short or holds an impossible value");
    }
    return !trf_failed(log);
}
