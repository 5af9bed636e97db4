#include "write/slog2/shadows.h"

enum { SHADOW_BYTES = 60, WEIGHT_BYTES = 20 };

/* All the categories of one topology between two lines. */
typedef struct {
    int64_t start, end;
    const trf_slog2_total *weights;
    size_t weight_count;
} shadow;

trf_slog2_total *trf_slog2_new_total(trf_log *log, trf_slog2_totals *totals, trf_key key,
                                     trf_slog2_topology topology)
{
    trf_slog2_total total = {.start = INT64_MAX,
                             .end = INT64_MIN,
                             .category = (uint32_t)key.low,
                             .from = (uint32_t)(key.high >> 32),
                             .to = (uint32_t)key.high,
                             .topology = topology};
    if (!TRF_PUSH(log, totals->list, total) ||
        !trf_index_put(log, &totals->ids, key, (uint32_t)totals->list.count - 1))
        return NULL;
    return &totals->list.items[totals->list.count - 1];
}

void trf_slog2_add_total(trf_slog2_total *sum, const trf_slog2_total *part)
{
    sum->count += part->count;
    sum->start = TRF_MIN(sum->start, part->start);
    sum->end = TRF_MAX(sum->end, part->end);
    sum->from_times += part->from_times;
    sum->to_times += part->to_times;
    sum->inclusive += part->inclusive;
    sum->exclusive += part->exclusive;
}

void trf_slog2_free_totals(trf_slog2_totals *totals)
{
    free(totals->list.items);
    trf_index_free(&totals->ids);
}

static int compare_places(const trf_slog2_total *a, const trf_slog2_total *b)
{
    if (a->topology != b->topology)
        return TRF_COMPARE(a->topology, b->topology);
    return a->from != b->from ? TRF_COMPARE(a->from, b->from) : TRF_COMPARE(a->to, b->to);
}

static int compare_totals(const void *left, const void *right)
{
    int order = compare_places(left, right);
    return order ? order
                 : TRF_COMPARE(((const trf_slog2_total *)left)->category,
                               ((const trf_slog2_total *)right)->category);
}

static bool is_of_states(const shadow *one)
{
    return one->weights->topology == TRF_SLOG2_STATE;
}

static int compare_shadows(const void *left, const void *right)
{
    const shadow *a = left;
    const shadow *b = right;
    if (is_of_states(a) != is_of_states(b))
        return is_of_states(a) - is_of_states(b);
    if (a->start != b->start)
        return TRF_COMPARE(a->start, b->start);
    return a->end != b->end ? TRF_COMPARE(b->end, a->end) : compare_places(a->weights, b->weights);
}

static uint8_t *put_shadow(uint8_t *out, const shadow *one)
{
    trf_slog2_total sum = one->weights[0];
    for (size_t i = 1; i < one->weight_count; i++)
        trf_slog2_add_total(&sum, &one->weights[i]);
    out = trf_store_be32(out, (uint32_t)trf_slog2_preview_category(sum.topology));
    out = trf_store_be16(out, 0);
    out = trf_store_be16(out, sum.topology == TRF_SLOG2_EVENT ? 1 : 2);
    out = trf_store_be32(trf_slog2_put_seconds(out, (double)sum.from_times / (double)sum.count),
                         sum.from);
    if (sum.topology != TRF_SLOG2_EVENT)
        out = trf_store_be32(trf_slog2_put_seconds(out, (double)sum.to_times / (double)sum.count),
                             sum.to);
    out = trf_slog2_put_time(trf_slog2_put_time(out, one->start), one->end);
    out = trf_store_be64(out, sum.count);
    out = trf_store_be32(out, (uint32_t)one->weight_count);
    for (const trf_slog2_total *weight = one->weights; weight < one->weights + one->weight_count;
         weight++) {
        out = trf_store_be32(out, weight->category);
        out = trf_slog2_put_ratio(out, weight->inclusive, one->end - one->start);
        out = trf_slog2_put_ratio(out, weight->exclusive, one->end - one->start);
        out = trf_store_be64(out, weight->count);
    }
    return out;
}

/* The totals must be sorted. Returns how many shadows they make. */
static size_t group(const trf_slog2_total *totals, size_t count, shadow *shadows)
{
    size_t made = 0;
    for (const trf_slog2_total *total = totals; total < totals + count; total++) {
        if (!made || compare_places(total, total - 1))
            shadows[made++] = (shadow){total->start, total->end, total, 0};
        shadow *last = &shadows[made - 1];
        last->start = TRF_MIN(last->start, total->start);
        last->end = TRF_MAX(last->end, total->end);
        last->weight_count++;
    }
    return made;
}

static void add_shadows(trf_log *log, const trf_slog2_totals *totals, trf_bytes *stub)
{
    shadow *shadows = TRF_NEW(log, shadow, totals->list.count);
    size_t count =
        shadows && totals->list.count ? group(totals->list.items, totals->list.count, shadows) : 0;
    uint8_t *out =
        trf_slog2_room(log, stub, 8 + count * SHADOW_BYTES + totals->list.count * WEIGHT_BYTES);
    if (shadows && out) {
        qsort(shadows, count, sizeof *shadows, compare_shadows);
        size_t first_state = 0;
        while (first_state < count && !is_of_states(&shadows[first_state]))
            first_state++;
        out = trf_store_be32(out, (uint32_t)first_state);
        for (size_t i = 0; i < first_state; i++)
            out = put_shadow(out, &shadows[i]);
        out = trf_store_be32(out, (uint32_t)(count - first_state));
        for (size_t i = first_state; i < count; i++)
            out = put_shadow(out, &shadows[i]);
        trf_slog2_written(stub, out);
    }
    free(shadows);
}

void trf_slog2_cast_shadows(trf_log *log, trf_slog2_totals *totals, trf_bytes *stub,
                            trf_slog2_totals *parent)
{
    TRF_SORT(totals->list, compare_totals);
    add_shadows(log, totals, stub);
    for (size_t i = 0; i < totals->list.count; i++) {
        const trf_slog2_total *part = &totals->list.items[i];
        trf_slog2_total *sum =
            trf_slog2_total_of(log, parent, part->topology, part->category, part->from, part->to);
        if (sum)
            trf_slog2_add_total(sum, part);
    }
    totals->list.count = 0;
    trf_index_clear(&totals->ids);
}
