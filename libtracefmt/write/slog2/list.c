#include "write/slog2/list.h"

#include <string.h>

static bool precedes(const trf_slog2_entry *a, const trf_slog2_entry *b)
{
    return a->start < b->start + (a->end > b->end - (a->offset > b->offset));
}

/* qsort's calls to a comparison would take half the time of converting a wide trace. */
static void merge_sort(trf_slog2_entry *entries, trf_slog2_entry *scratch, size_t count)
{
    size_t half = count / 2;
    if (half > 1)
        merge_sort(entries, scratch, half);
    if (count - half > 1)
        merge_sort(entries + half, scratch, count - half);
    if (!precedes(&entries[half], &entries[half - 1]))
        return;
    const trf_slog2_entry *left = memcpy(scratch, entries, half * sizeof *entries);
    const trf_slog2_entry *right = entries + half;
    trf_slog2_entry *out = entries;
    while (left < scratch + half && right < entries + count) {
        bool from_right = precedes(right, left);
        *out++ = *(from_right ? right : left);
        right += from_right;
        left += !from_right;
    }
    memcpy(out, left, (size_t)(scratch + half - left) * sizeof *left);
}

void trf_slog2_sort(trf_log *log, trf_slog2_entry *entries, size_t count)
{
    trf_slog2_entry *scratch = count > 1 ? TRF_NEW(log, trf_slog2_entry, count / 2) : NULL;
    if (scratch)
        merge_sort(entries, scratch, count);
    free(scratch);
}
