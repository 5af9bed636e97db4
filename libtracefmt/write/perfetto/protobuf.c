/* Perfetto's own format: TracePackets end to end. The field numbers are those of
 * protos/perfetto/trace in Perfetto's sources. */
#include "base/bytes.h"
#include "write/perfetto/canvas.h"

enum { TRACE_PACKET = 1 };
enum {
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60
};
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    TRACK_ORDER = 12,
    TRACK_PROCESS_ORDERING = 19,
    TRACK_THREAD_ORDERING = 20
};
enum { EXPLICIT_ORDERING = 1 };
enum { PID = 1, TID = 2, THREAD_NAME = 5, PROCESS_NAME = 6, COUNTER_UNIT_NAME = 6 };
enum {
    EVENT_CATEGORY = 3,
    EVENT_ARG = 4,
    EVENT_TYPE = 9,
    EVENT_NAME = 10,
    EVENT_TRACK = 11,
    EVENT_INTEGER = 30,
    EVENT_REAL = 44,
    EVENT_FLOW = 47,
    EVENT_FLOW_END = 48
};
enum { ARG_NAME = 1, ARG_INTEGER = 4, ARG_TEXT = 6 };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME = 2, INTERNED_ARG = 3, ENTRY_ID = 1, ENTRY_TEXT = 2 };
enum { WIRE_VARINT, WIRE_FIXED, WIRE_BYTES };

enum { NUMBERS_ROOM = 512 }; /* for all of a packet but its texts */

static inline uint8_t *put_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline uint8_t *put_number(uint8_t *at, unsigned field, uint64_t value)
{
    return put_varint(put_varint(at, field << 3 | WIRE_VARINT), value);
}

static inline uint8_t *put_fixed(uint8_t *at, unsigned field, uint64_t bits)
{
    return trf_store_le64(put_varint(at, field << 3 | WIRE_FIXED), bits);
}

/* Returns where the content goes. Its length is taken to need one byte, as nearly all do. */
static inline uint8_t *open_message(uint8_t *at, unsigned field)
{
    return put_varint(at, field << 3 | WIRE_BYTES) + 1;
}

static uint8_t *close_long_message(uint8_t *content, size_t size)
{
    uint8_t length[10];
    size_t width = (size_t)(put_varint(length, size) - length);
    memmove(content - 1 + width, content, size);
    return (uint8_t *)mempcpy(content - 1, length, width) + size;
}

static inline uint8_t *close_message(uint8_t *content, uint8_t *end)
{
    if (end - content >= 0x80)
        return close_long_message(content, (size_t)(end - content));
    content[-1] = (uint8_t)(end - content);
    return end;
}

static uint8_t *put_text(uint8_t *at, unsigned field, const char *text)
{
    uint8_t *content = open_message(at, field);
    return close_message(content, mempcpy(content, text, strlen(text)));
}

static inline uint8_t *open_packet(const trf_canvas *canvas, size_t text_bytes)
{
    return open_message(trf_output_room(canvas->output, NUMBERS_ROOM + text_bytes), TRACE_PACKET);
}

static inline void close_packet(const trf_canvas *canvas, uint8_t *packet, uint8_t *end)
{
    canvas->output->at = close_message(packet, put_number(end, PACKET_SEQUENCE, 1));
}

/* Perfetto's ids start at 1. */
static inline uint8_t *put_id(uint8_t *at, unsigned field, uint32_t id)
{
    return put_number(at, field, (uint64_t)id + 1);
}

static void intern(const trf_canvas *canvas, unsigned table, uint32_t id, const char *text)
{
    uint8_t *packet = open_packet(canvas, strlen(text));
    uint8_t *data = open_message(put_number(packet, PACKET_FLAGS, NEEDS_STATE), PACKET_INTERNED);
    uint8_t *entry = open_message(data, table);
    uint8_t *at = close_message(entry, put_text(put_id(entry, ENTRY_ID, id), ENTRY_TEXT, text));
    close_packet(canvas, packet, close_message(data, at));
}

static void start(trf_canvas *canvas)
{
    uint8_t *packet = open_packet(canvas, 0);
    uint8_t *at = put_number(packet, PACKET_FLAGS, STATE_CLEARED | NEEDS_STATE);
    uint8_t *root = open_message(at, PACKET_TRACK);
    at = put_number(root, TRACK_UUID, 0);
    at = put_number(at, TRACK_PROCESS_ORDERING, EXPLICIT_ORDERING);
    at = put_number(at, TRACK_THREAD_ORDERING, EXPLICIT_ORDERING);
    close_packet(canvas, packet, close_message(root, at));
    for (uint32_t arg = 0; arg < TRF_ARG_COUNT; arg++)
        intern(canvas, INTERNED_ARG, arg, trf_arg_names[arg]);
}

static void describe_label(trf_canvas *canvas, uint32_t id)
{
    intern(canvas, INTERNED_NAME, id, canvas->labels.items[id].name);
    intern(canvas, INTERNED_CATEGORY, id, canvas->labels.items[id].category);
}

static uint8_t *put_identity(uint8_t *at, const trf_track *track, const char *unit)
{
    uint8_t *part;
    if (track->kind == TRF_TRACK_PROCESS) {
        part = open_message(at, TRACK_PROCESS);
        at = put_number(part, PID, track->pid);
        return close_message(part, put_text(at, PROCESS_NAME, track->name));
    }
    if (track->kind == TRF_TRACK_THREAD) {
        part = open_message(at, TRACK_THREAD);
        at = put_number(put_number(part, PID, track->pid), TID, track->tid);
        return close_message(part, put_text(at, THREAD_NAME, track->name));
    }
    at = put_text(put_id(at, TRACK_PARENT, track->parent), TRACK_NAME, track->name);
    if (track->kind == TRF_TRACK_LANE)
        return at;
    part = open_message(at, TRACK_COUNTER);
    return close_message(part, *unit ? put_text(part, COUNTER_UNIT_NAME, unit) : part);
}

static void describe_track(trf_canvas *canvas, uint32_t id)
{
    const trf_track *track = &canvas->tracks.items[id];
    const char *unit = track->counter && track->counter->unit ? track->counter->unit : "";
    uint8_t *packet = open_packet(canvas, strlen(track->name) + strlen(unit));
    uint8_t *descriptor = open_message(packet, PACKET_TRACK);
    uint8_t *at = put_number(put_id(descriptor, TRACK_UUID, id), TRACK_ORDER, track->order);
    close_packet(canvas, packet, close_message(descriptor, put_identity(at, track, unit)));
}

static inline uint8_t *put_details(uint8_t *at, const trf_item *item)
{
    at = put_id(put_id(at, EVENT_NAME, item->label), EVENT_CATEGORY, item->label);
    for (size_t i = 0; i < item->arg_count; i++) {
        uint8_t *arg = open_message(at, EVENT_ARG);
        at = put_id(arg, ARG_NAME, item->args[i]);
        at = close_message(arg, put_number(at, ARG_INTEGER, (uint64_t)item->values[i]));
    }
    if (item->info) {
        uint8_t *arg = open_message(at, EVENT_ARG);
        at = put_id(arg, ARG_NAME, TRF_ARG_INFO);
        at = close_message(arg, put_text(at, ARG_TEXT, item->info));
    }
    if (!item->arrow_end)
        return at;
    return put_fixed(at, item->arrow_end == TRF_ARROW_TAIL ? EVENT_FLOW : EVENT_FLOW_END,
                     item->arrow);
}

static inline uint8_t *put_reading(uint8_t *at, const trf_item *item, const trf_counter *counter)
{
    return counter && counter->is_real ? put_fixed(at, EVENT_REAL, trf_bits_of_double(item->real))
                                       : put_number(at, EVENT_INTEGER, (uint64_t)item->value);
}

_Static_assert(TRF_ITEM_BEGIN == 0 && TRF_ITEM_END == 1 && TRF_ITEM_INSTANT == 2 &&
                   TRF_ITEM_READING == 3,
               "the kinds of item are in the order of TrackEvent.Type");

static void put(trf_canvas *canvas, const trf_item *item)
{
    uint8_t *packet = open_packet(canvas, item->info ? strlen(item->info) : 0);
    uint8_t *at = put_number(packet, PACKET_TIME, (uint64_t)item->time);
    uint8_t *event = open_message(at, PACKET_EVENT);
    at = put_id(put_id(event, EVENT_TYPE, item->kind), EVENT_TRACK, item->track);
    if (item->kind == TRF_ITEM_END)
        at = close_message(event, at);
    else if (item->kind == TRF_ITEM_READING)
        at = close_message(event, put_reading(at, item, canvas->tracks.items[item->track].counter));
    else
        at = put_number(close_message(event, put_details(at, item)), PACKET_FLAGS, NEEDS_STATE);
    close_packet(canvas, packet, at);
}

const trf_encoder trf_protobuf_encoder = {
    .output_kind = TRF_OUTPUT_BINARY,
    .viewable_bytes = 512 << 20,
    .start = start,
    .describe_track = describe_track,
    .describe_label = describe_label,
    .put = put,
    .ending = "",
};
