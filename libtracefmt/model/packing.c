#include "model/packing.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "events are stored as they lie in memory");
_Static_assert(sizeof(trf_event) == 40 && offsetof(trf_event, link) == 24 &&
                   offsetof(trf_event, kind) == 28,
               "the layout of an event is part of the .trs format");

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
            trf_load_le64((const uint8_t *)event + offsetof(trf_event, link)) & TRF_WITHOUT_KIND;
        uint64_t from_ends = last | (uint64_t)event->received;
        unsigned form = (unsigned)((last != 0) + (from_ends != 0) +
                                   ((from_ends | (uint64_t)event->value) != 0));
        trf_store_le64(
            out, event->kind | form << TRF_PACKED_FORM | (uint64_t)ref << TRF_PACKED_REF |
                     (uint64_t)event->location << TRF_PACKED_LOCATION | step << TRF_PACKED_STEP);
        trf_store_le32(out + 8, (uint32_t)event->value);
        trf_store_le64(out + 12, (uint64_t)event->received);
        trf_store_le64(out + 20, last);
        out += trf_form_bytes(form);
    }
    *clock = (int64_t)before;
    return out;
}

size_t trf_unpack(const uint8_t **at, const uint8_t *stop, trf_event *events, size_t capacity,
                  int64_t *clock)
{
    const uint8_t *in = *at;
    int64_t time = *clock;
    size_t count = 0;
    for (; count < capacity && in < stop; count++)
        in = trf_unpack_one(in, &events[count], &time);
    *at = in;
    *clock = time;
    return count;
}
