/* What MPE's event ids mean. All three formats log a state as two numbered events. */
#ifndef TRF_READ_MPE_MEANINGS_H
#define TRF_READ_MPE_MEANINGS_H

#include <math.h>

#include "model/info.h"
#include "model/trace.h"

enum {
    TRF_MPE_SEND = -101,
    TRF_MPE_RECEIVE = -102,
    TRF_MPE_DENSE_IDS = 8192,
    /* From one record: the end of a collective, info, a leave and an enter. */
    TRF_MPE_MAX_EVENTS = TRF_MAX_INFO_EVENTS + 3
};

typedef struct {
    uint32_t function;
    uint32_t then_enters; /* where one event ends a state and starts another; else TRF_NONE */
    uint8_t kind;         /* enter, leave or mark; TRF_NO_EVENT while the id is undefined */
    uint8_t collective;
    bool is_simple;  /* it gives one event */
    bool has_format; /* the function's info_format is the one that this id was defined with */
    bool has_text;   /* its info is a C string, for which we chose the format */
} trf_mpe_meaning;

/* Starts zeroed, but for `defs`. */
typedef struct {
    trf_definitions *defs;
    trf_mpe_meaning dense[TRF_MPE_DENSE_IDS];
    TRF_VECTOR(trf_mpe_meaning) sparse;
    trf_index sparse_ids;
} trf_mpe_meanings;

typedef struct {
    trf_span name, colour, format;
} trf_mpe_description;

void trf_mpe_meanings_free(trf_mpe_meanings *meanings);

/* The first definition of an id holds. */
void trf_mpe_define_state(trf_mpe_meanings *meanings, int32_t start, int32_t end,
                          trf_mpe_description description);
void trf_mpe_define_solo(trf_mpe_meanings *meanings, int32_t id, trf_mpe_description description);
/* Gives a defined id a format if its function has none, and then returns its meaning. */
trf_mpe_meaning *trf_mpe_offer_format(trf_mpe_meanings *meanings, int32_t id, const char *format);

/* Nearly all ids, which start a little below 0, have a place under TRF_MPE_DENSE_IDS. */
static inline uint32_t trf_mpe_dense_place(int32_t id)
{
    return (uint32_t)id + 16;
}

const trf_mpe_meaning *trf_mpe_sparse_meaning(const trf_mpe_meanings *meanings, int32_t id);

/* Never NULL. */
static inline const trf_mpe_meaning *trf_mpe_meaning_of(const trf_mpe_meanings *meanings,
                                                        int32_t id)
{
    uint32_t place = trf_mpe_dense_place(id);
    return place < TRF_MPE_DENSE_IDS ? &meanings->dense[place]
                                     : trf_mpe_sparse_meaning(meanings, id);
}

/* Writes the events of one record, and returns their end. `record` gives the time, the location and
 * in `ref` the communicator. */
trf_event *trf_mpe_put_events(trf_event *out, const trf_mpe_meanings *meanings,
                              const trf_mpe_meaning *meaning, const trf_event *record,
                              const trf_info *info);

/* Finds or defines a timeline of a file, whose own start at the id `first_own`. It is an error if
 * an earlier file holds it. */
uint32_t trf_mpe_thread(trf_definitions *defs, trf_location thread, const char *file,
                        size_t first_own);

static inline bool trf_mpe_is_message(int32_t id)
{
    return id == TRF_MPE_SEND || id == TRF_MPE_RECEIVE;
}

/* Makes a message of an event that has its time, location and communicator. It works in place
 * because building one apart and copying it doubles the time that decoding takes. */
static inline void trf_mpe_make_message(trf_event *event, int32_t id, int32_t peer, int32_t tag,
                                        int32_t bytes)
{
    event->kind = id == TRF_MPE_SEND ? TRF_SEND : TRF_RECEIVE;
    event->peer = peer;
    event->tag = tag;
    event->value = bytes < 0 ? TRF_UNKNOWN : bytes; /* past 2 GiB it has wrapped around */
    event->flags = bytes < 0 ? 0 : TRF_EXACT_SIZE;
}

/* The text in a field of fixed size, which has junk after its NUL and may be padded with blanks. */
static inline trf_span trf_mpe_field(const uint8_t *field, size_t size)
{
    return trf_trim((trf_span){(const char *)field, strnlen((const char *)field, size)});
}

/* The sum of two such times is still within TRF_TIME_LIMIT. */
static inline bool trf_mpe_is_time(double seconds)
{
    return fabs(seconds) < 2e9;
}

static inline int64_t trf_mpe_nanoseconds(double seconds)
{
    return (int64_t)(seconds * 1e9 + copysign(0.5, seconds));
}

#endif
