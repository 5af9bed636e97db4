/* A strand that rewrites another batch by batch, and may drop or add events. */
#ifndef TRF_TRANSFORM_FILTER_H
#define TRF_TRANSFORM_FILTER_H

#include "model/trace.h"

typedef struct trf_filter trf_filter;

typedef struct {
    size_t size; /* of the struct whose first member is the trf_filter */
    /* Before the first event; it may replace the source. */
    void (*begin)(trf_filter *filter);
    /* `out` has room for `count` more. */
    void (*take)(trf_filter *filter, const trf_event *events, size_t count);
    void (*end)(trf_filter *filter);     /* may be NULL, as may `begin` */
    void (*release)(trf_filter *filter); /* of what the struct holds; may be NULL */
} trf_filter_type;

struct trf_filter {
    trf_strand strand;
    const trf_filter_type *type;
    trf_trace *trace;
    trf_strand *source;
    TRF_VECTOR(trf_event) out;
    size_t served;
    bool has_begun, has_ended;
};

/* Puts a zeroed filter around the strand in `place`. NULL when out of memory. */
trf_filter *trf_wrap_strand(trf_trace *trace, trf_strand **place, const trf_filter_type *type);

static inline void trf_filter_keep(trf_filter *filter, const trf_event *event)
{
    filter->out.items[filter->out.count++] = *event;
}

/* For an enter, leave or mark that is not kept: its info values go with it. */
static inline void trf_filter_drop_info(trf_filter *filter)
{
    while (filter->out.count && filter->out.items[filter->out.count - 1].kind == TRF_INFO)
        filter->out.count--;
}

#endif
