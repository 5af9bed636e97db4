#include "transform/filter.h"

enum { MAX_INFO_HELD = 256 };

/* Info values wait until the fate of the event that they belong to is known. */
static size_t count_ready(const trf_filter *filter)
{
    size_t end = filter->out.count;
    while (!filter->has_ended && end > filter->served && filter->out.count - end < MAX_INFO_HELD &&
           filter->out.items[end - 1].kind == TRF_INFO)
        end--;
    return end - filter->served;
}

static void refill(trf_filter *filter, trf_event *scratch, size_t capacity)
{
    filter->out.count -= filter->served;
    if (filter->out.count)
        memmove(filter->out.items, filter->out.items + filter->served,
                filter->out.count * sizeof *scratch);
    filter->served = 0;
    size_t count = filter->source->read(filter->source, scratch, capacity);
    filter->has_ended = !count;
    if (count && TRF_RESERVE(&filter->trace->log, filter->out, count))
        filter->type->take(filter, scratch, count);
    else if (filter->type->end && !trf_failed(&filter->trace->log))
        filter->type->end(filter);
}

static size_t read_filtered(trf_strand *strand, trf_event *events, size_t capacity)
{
    trf_filter *filter = (trf_filter *)strand;
    if (!filter->has_begun && filter->type->begin)
        filter->type->begin(filter);
    filter->has_begun = true;
    while (!trf_failed(&filter->trace->log)) {
        size_t count = count_ready(filter);
        if (count) {
            count = TRF_MIN(count, capacity);
            memcpy(events, filter->out.items + filter->served, count * sizeof *events);
            filter->served += count;
        }
        if (count || filter->has_ended)
            return count;
        refill(filter, events, capacity);
    }
    return 0;
}

static void close_filter(trf_strand *strand)
{
    trf_filter *filter = (trf_filter *)strand;
    trf_close_strand(filter->source);
    if (filter->type->release)
        filter->type->release(filter);
    free(filter->out.items);
    free(filter);
}

trf_filter *trf_wrap_strand(trf_trace *trace, trf_strand **place, const trf_filter_type *type)
{
    trf_filter *filter = trf_allocate(&trace->log, 1, type->size);
    if (!filter)
        return NULL;
    *filter = (trf_filter){.strand = {.read = read_filtered,
                                      .close = close_filter,
                                      .held_bytes = (*place)->held_bytes},
                           .type = type,
                           .trace = trace,
                           .source = *place};
    *place = &filter->strand;
    return filter;
}
