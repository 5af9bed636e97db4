#include "write/slog2/shadows.h"

#include "write/slog2/list.h"

enum { SHADOW_BYTES = 60, WEIGHT_BYTES = 20 };
enum { FEW_TOTALS = 1024 }; /* the memory of so many is kept for the next node */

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
    trf_pile_free(&totals->below);
    *totals = (trf_slog2_totals){0};
}

static bool share_shadow(const trf_slog2_total *a, const trf_slog2_total *b)
{
    return a->topology == b->topology && a->from == b->from && a->to == b->to;
}

/* Moves the totals into the order of the entries, one cycle of the permutation at a time. */
static void permute(trf_slog2_total *totals, trf_slog2_entry *order, uint32_t count)
{
    for (uint32_t first = 0; first < count; first++) {
        trf_slog2_total held = totals[first];
        uint32_t at = first;
        for (uint32_t from; (from = order[at].offset) != first; at = from) {
            totals[at] = totals[from];
            order[at].offset = at;
        }
        totals[at] = held;
        order[at].offset = at;
    }
}

void trf_slog2_gather(trf_log *log, trf_slog2_totals *totals)
{
    size_t below = (size_t)trf_pile_size(&totals->below) / sizeof(trf_slog2_total);
    size_t count = totals->list.count + below;
    if (totals->list.count > FEW_TOTALS)
        trf_index_free(&totals->ids);
    trf_index_clear(&totals->ids);
    trf_slog2_entry *order = count && TRF_RESERVE(log, totals->list, below)
                                 ? TRF_NEW(log, trf_slog2_entry, count)
                                 : NULL;
    trf_slog2_total *all = totals->list.items;
    if (order && all) {
        trf_pile_read(&totals->below, all + totals->list.count, below * sizeof *all, 0);
        for (uint32_t i = 0; i < count; i++)
            order[i] = (trf_slog2_entry){(int64_t)all[i].topology << 32 | all[i].from,
                                         -((int64_t)all[i].to << 32 | all[i].category), i, 0};
        trf_slog2_sort(log, order, count);
        permute(all, order, (uint32_t)count);
        totals->list.count = 1;
        for (size_t i = 1; i < count; i++) {
            trf_slog2_total *last = &all[totals->list.count - 1];
            if (share_shadow(last, &all[i]) && last->category == all[i].category)
                trf_slog2_add_total(last, &all[i]);
            else
                all[totals->list.count++] = all[i];
        }
    }
    free(order);
    trf_pile_free(&totals->below);
}

/* A shadow is an entry whose offset and size pick its weights from the totals. */
static uint8_t *put_shadow(uint8_t *out, const trf_slog2_total *totals, trf_slog2_entry shadow)
{
    const trf_slog2_total *weights = totals + shadow.offset;
    trf_slog2_total sum = weights[0];
    for (size_t i = 1; i < shadow.size; i++)
        trf_slog2_add_total(&sum, &weights[i]);
    out = trf_store_be32(out, (uint32_t)trf_slog2_preview_category(sum.topology));
    out = trf_store_be16(out, 0);
    out = trf_store_be16(out, sum.topology == TRF_SLOG2_EVENT ? 1 : 2);
    out = trf_store_be32(trf_slog2_put_seconds(out, (double)sum.from_times / (double)sum.count),
                         sum.from);
    if (sum.topology != TRF_SLOG2_EVENT)
        out = trf_store_be32(trf_slog2_put_seconds(out, (double)sum.to_times / (double)sum.count),
                             sum.to);
    out = trf_slog2_put_time(trf_slog2_put_time(out, shadow.start), shadow.end);
    out = trf_store_be64(out, sum.count);
    out = trf_store_be32(out, shadow.size);
    for (const trf_slog2_total *weight = weights; weight < weights + shadow.size; weight++) {
        out = trf_store_be32(out, weight->category);
        out = trf_slog2_put_ratio(out, weight->inclusive, shadow.end - shadow.start);
        out = trf_slog2_put_ratio(out, weight->exclusive, shadow.end - shadow.start);
        out = trf_store_be64(out, weight->count);
    }
    return out;
}

/* Returns how many shadows the sorted totals make, of states or of all else. */
static size_t group(const trf_slog2_totals *totals, bool of_states, trf_slog2_entry *shadows)
{
    size_t made = 0;
    for (uint32_t i = 0; i < totals->list.count; i++) {
        const trf_slog2_total *total = &totals->list.items[i];
        if ((total->topology == TRF_SLOG2_STATE) != of_states)
            continue;
        if (!made || !share_shadow(total, total - 1))
            shadows[made++] = (trf_slog2_entry){total->start, total->end, i, 0};
        trf_slog2_entry *last = &shadows[made - 1];
        last->start = TRF_MIN(last->start, total->start);
        last->end = TRF_MAX(last->end, total->end);
        last->size++;
    }
    return made;
}

static void add_shadows(trf_files *files, const trf_slog2_totals *totals, bool of_states,
                        trf_pile *stub)
{
    trf_slog2_entry *shadows = TRF_NEW(files->log, trf_slog2_entry, totals->list.count);
    if (!shadows)
        return;
    size_t count = group(totals, of_states, shadows);
    trf_bytes bytes = {0};
    trf_slog2_sort(files->log, shadows, count);
    trf_slog2_add_int(files->log, &bytes, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        uint8_t *out = trf_slog2_room(files->log, &bytes,
                                      SHADOW_BYTES + (size_t)shadows[i].size * WEIGHT_BYTES);
        if (out)
            trf_slog2_written(&bytes, put_shadow(out, totals->list.items, shadows[i]));
    }
    trf_pile_append(files, stub, bytes.items, bytes.count);
    free(bytes.items);
    free(shadows);
}

void trf_slog2_cast_shadows(trf_files *files, trf_slog2_totals *totals, trf_pile *stub,
                            trf_slog2_totals *parent)
{
    trf_slog2_gather(files->log, totals);
    add_shadows(files, totals, false, stub);
    add_shadows(files, totals, true, stub);
    trf_pile_append(files, &parent->below, totals->list.items,
                    totals->list.count * sizeof(trf_slog2_total));
    if (totals->list.capacity > FEW_TOTALS)
        trf_slog2_free_totals(totals);
    totals->list.count = 0;
}
