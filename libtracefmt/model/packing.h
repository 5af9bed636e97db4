/* Events as bytes, for .trs streams and temporary files. trs(5) gives the layout.
 *
 * Kinds follow one another unpredictably once ranks are merged, so neither direction branches on
 * them: every field is copied, and the position moves past those that count. */
#ifndef TRF_MODEL_PACKING_H
#define TRF_MODEL_PACKING_H

#include "base/bytes.h"
#include "tracefmt.h"

enum { TRF_MAX_PACKED = 1 + sizeof(trf_event) };

/* Where the fields lie in the first word of a packed event. */
enum { TRF_PACKED_FORM = 6, TRF_PACKED_REF = 8, TRF_PACKED_LOCATION = 24, TRF_PACKED_STEP = 40 };
/* And where the kind lies in the word of an event that holds link, kind, operation and flags. */
enum { TRF_KIND_SHIFT = 32 };
#define TRF_WITHOUT_KIND (~(UINT64_C(0xFF) << TRF_KIND_SHIFT))

static inline size_t trf_form_bytes(unsigned form)
{
    return (8U | 12U << 8 | 20U << 16 | 28U << 24) >> 8 * form & 0xFF;
}

/* `clock` is the time of the event before, and is updated. */

/* Needs TRF_MAX_PACKED bytes an event. Returns the end of what it wrote. */
uint8_t *trf_pack(uint8_t *out, const trf_event *events, size_t count, int64_t *clock);

/* Returns where the next event starts. Looks at TRF_MAX_PACKED bytes, and checks nothing. */
static inline const uint8_t *trf_unpack_one(const uint8_t *in, trf_event *event, int64_t *clock)
{
    static const uint64_t present[6] = {0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    uint64_t head = trf_load_le64(in);
    if (__builtin_expect((uint8_t)head == 0, 0)) {
        memcpy(event, in + 1, sizeof *event);
        *clock = event->time;
        return in + TRF_MAX_PACKED;
    }
    unsigned form = (uint8_t)head >> TRF_PACKED_FORM;
    uint64_t kind = head & ((1U << TRF_PACKED_FORM) - 1);
    *clock = (int64_t)((uint64_t)*clock + (head >> TRF_PACKED_STEP));
    event->time = *clock;
    event->value = (int32_t)(trf_load_le32(in + 8) & present[form + 2]);
    event->received = (int64_t)(trf_load_le64(in + 12) & present[form + 1]);
    trf_store_le64((uint8_t *)event + offsetof(trf_event, link),
                   (trf_load_le64(in + 20) & present[form] & TRF_WITHOUT_KIND) |
                       kind << TRF_KIND_SHIFT);
    event->location = (uint16_t)(head >> TRF_PACKED_LOCATION);
    event->ref = (uint32_t)(uint16_t)(head >> TRF_PACKED_REF) - 1;
    return in + trf_form_bytes(form);
}

/* Unpacks the events that start before `stop`, at most `capacity`, and moves `at` past them. */
size_t trf_unpack(const uint8_t **at, const uint8_t *stop, trf_event *events, size_t capacity,
                  int64_t *clock);

#endif
