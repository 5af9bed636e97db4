/* What the numbers in events and definitions are called, and what they mean. */
#ifndef TRF_MODEL_VOCABULARY_H
#define TRF_MODEL_VOCABULARY_H

#include "base/text.h"
#include "tracefmt.h"

/* Readers keep times within plus or minus this, so that no difference of two overflows. */
#define TRF_TIME_LIMIT ((INT64_C(1) << 62) - 1)

/* For sums of times and sizes, which only a corrupt trace can take this far. */
static inline int64_t trf_add_clamped(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? (b < 0 ? -INT64_MAX : INT64_MAX) : sum;
}

typedef enum {
    TRF_REFERS_TO_NOTHING,
    TRF_REFERS_TO_FUNCTION,
    TRF_REFERS_TO_COUNTER,
    TRF_REFERS_TO_COMMUNICATOR
} trf_referent;

/* What `ref` is in an event of this kind. Only a communicator may be TRF_NONE. */
trf_referent trf_referent_of(trf_kind kind);

const char *trf_role_name(trf_role role);
const char *trf_location_kind_name(trf_location_kind kind);

static inline bool trf_is_copy(unsigned role)
{
    return role >= TRF_ROLE_COPY_IN && role <= TRF_ROLE_COPY_DEVICE;
}

static inline bool trf_is_device_work(unsigned role)
{
    return role >= TRF_ROLE_KERNEL && role <= TRF_ROLE_DEVICE_OTHER;
}

/* Stands where a function would, for time or a message that no call holds. */
#define TRF_NO_CALL_NAME "(outside any call)"

/* Ends the name of a location that takes what would not nest in the one with the plain name. */
#define TRF_OVERLAP_SUFFIX " (overlap)"

/* The mark where a program has switched its tracer off. */
#define TRF_PAUSE_MARK "MEASUREMENT OFF"

/* The device that a queue's name tells: "GPU 1" of "GPU 1 stream 7", or "HIP[1" of Score-P's
 * "HIP[1:0]". Empty if it tells none, or is NULL. */
trf_span trf_device_of_queue(const char *name);

/* The blocking collective that an MPI function is, or TRF_OTHER_COLLECTIVE. */
trf_collective trf_collective_named(const char *function);

/* 0xRRGGBB: the program's own choice, or else one that depends only on the name. */
uint32_t trf_function_colour(const trf_function *function);
uint32_t trf_name_colour(const char *name);

#endif
