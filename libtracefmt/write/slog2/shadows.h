/* Totals of the drawables under a node, which become its previews and, for the root, the legend. */
#ifndef TRF_WRITE_SLOG2_SHADOWS_H
#define TRF_WRITE_SLOG2_SHADOWS_H

#include "io/pile.h"
#include "write/slog2/encoding.h"

/* An event has both ends the same; a state has both on one line. Times count from the start. */
typedef struct {
    trf_slog2_topology topology;
    uint32_t category;
    uint32_t from, to; /* lines */
    int64_t from_time, to_time;
    int64_t exclusive;
} trf_slog2_drawable;

/* Of one category between two lines. */
typedef struct {
    trf_slog2_sum from_times, to_times, inclusive, exclusive;
    int64_t start, end;
    uint64_t count;
    uint32_t category, from, to;
    trf_slog2_topology topology;
} trf_slog2_total;

/* Starts zeroed. */
typedef struct {
    TRF_VECTOR(trf_slog2_total) list;
    trf_index ids;
    trf_pile
        below; /* the totals of closed children, which a wide trace has many of at each depth */
} trf_slog2_totals;

trf_slog2_total *trf_slog2_new_total(trf_log *log, trf_slog2_totals *totals, trf_key key,
                                     trf_slog2_topology topology);

static inline void trf_slog2_count(trf_log *log, trf_slog2_totals *totals,
                                   const trf_slog2_drawable *drawable, int64_t start, int64_t end)
{
    trf_key key = {(uint64_t)drawable->from << 32 | drawable->to, drawable->category};
    uint32_t id = trf_index_find(&totals->ids, key);
    trf_slog2_total *total = id != TRF_NONE
                                 ? &totals->list.items[id]
                                 : trf_slog2_new_total(log, totals, key, drawable->topology);
    if (!total)
        return;
    total->count++;
    total->start = TRF_MIN(total->start, start);
    total->end = TRF_MAX(total->end, end);
    total->from_times += drawable->from_time;
    if (drawable->topology != TRF_SLOG2_EVENT) {
        total->to_times += drawable->to_time;
        total->inclusive += end - start;
        total->exclusive += drawable->exclusive;
    }
}

void trf_slog2_add_total(trf_slog2_total *sum, const trf_slog2_total *part);
/* Adds what is below to the list, and sorts it by topology, lines and category. */
void trf_slog2_gather(trf_log *log, trf_slog2_totals *totals);
/* Appends the two lists of shadows of a stub, adds the totals to the parent's, and empties them. */
void trf_slog2_cast_shadows(trf_files *files, trf_slog2_totals *totals, trf_pile *stub,
                            trf_slog2_totals *parent);
void trf_slog2_free_totals(trf_slog2_totals *totals);

#endif
