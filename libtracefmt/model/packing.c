#include "model/packing.h"

#include "base/bytes.h"

/* Kinds follow one another unpredictably once ranks are merged, so neither direction branches on
 * them: every field is copied, and the position moves past those that count. */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "events are stored as they lie in memory");
_Static_assert(sizeof(trf_event) == 40 && offsetof(trf_event, link) == 24 &&
                   offsetof(trf_event, kind) == 28,
               "the layout of an event is part of the .trs format");

enum { KIND_MASK = 63, FORM_SHIFT = 6, REF_SHIFT = 8, LOCATION_SHIFT = 24, STEP_SHIFT = 40 };

/* In the word that holds link, kind, operation and flags. */
enum { KIND_SHIFT = 32 };
static const uint64_t without_kind = ~(UINT64_C(0xFF) << KIND_SHIFT);

static size_t form_bytes(unsigned form)
{
    return 4 + 8 * (size_t)form + 4 * (size_t)!form; /* 8, 12, 20, 28 */
}

uint8_t *trf_pack(uint8_t *out, const trf_event *events, size_t count, int64_t *clock)
{
    uint64_t before = (uint64_t)*clock;
    for (const trf_event *event = events; event < events + count; event++) {
        uint64_t step = (uint64_t)event->time - before;
        uint32_t ref = event->ref + 1; /* TRF_NONE becomes 0 */
        before = (uint64_t)event->time;
        if (__builtin_expect((step >> 24 | (ref | event->location) >> 16 |
                              ((uint64_t)event->value + 0x80000000) >> 32) != 0,
                             0)) {
            *out = 0;
            memcpy(out + 1, event, sizeof *event);
            out += TRF_MAX_PACKED;
            continue;
        }
        uint64_t last =
            trf_load_le64((const uint8_t *)event + offsetof(trf_event, link)) & without_kind;
        uint64_t from_ends = last | (uint64_t)event->received;
        unsigned form = (unsigned)((last != 0) + (from_ends != 0) +
                                   ((from_ends | (uint64_t)event->value) != 0));
        trf_store_le64(out, event->kind | form << FORM_SHIFT | (uint64_t)ref << REF_SHIFT |
                                (uint64_t)event->location << LOCATION_SHIFT | step << STEP_SHIFT);
        trf_store_le32(out + 8, (uint32_t)event->value);
        trf_store_le64(out + 12, (uint64_t)event->received);
        trf_store_le64(out + 20, last);
        out += form_bytes(form);
    }
    *clock = (int64_t)before;
    return out;
}

size_t trf_unpack(const uint8_t **at, const uint8_t *stop, trf_event *events, size_t capacity,
                  int64_t *clock)
{
    static const uint64_t present[6] = {0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const uint8_t *in = *at;
    uint64_t time = (uint64_t)*clock;
    trf_event *event = events;
    for (; event < events + capacity && in < stop; event++) {
        uint64_t head = trf_load_le64(in);
        if (__builtin_expect((uint8_t)head == 0, 0)) {
            memcpy(event, in + 1, sizeof *event);
            time = (uint64_t)event->time;
            in += TRF_MAX_PACKED;
            continue;
        }
        unsigned form = (uint8_t)head >> FORM_SHIFT;
        time += head >> STEP_SHIFT;
        event->time = (int64_t)time;
        event->value = (int32_t)(trf_load_le32(in + 8) & present[form + 2]);
        event->received = (int64_t)(trf_load_le64(in + 12) & present[form + 1]);
        trf_store_le64((uint8_t *)event + offsetof(trf_event, link),
                       (trf_load_le64(in + 20) & present[form] & without_kind) | (head & KIND_MASK)
                                                                                     << KIND_SHIFT);
        event->location = (uint16_t)(head >> LOCATION_SHIFT);
        event->ref = (uint32_t)(uint16_t)(head >> REF_SHIFT) - 1;
        in += form_bytes(form);
    }
    *at = in;
    *clock = (int64_t)time;
    return (size_t)(event - events);
}
