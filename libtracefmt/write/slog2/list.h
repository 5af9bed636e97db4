/* Things in the order that the viewer wants: by start, then the longest first. */
#ifndef TRF_WRITE_SLOG2_LIST_H
#define TRF_WRITE_SLOG2_LIST_H

#include "base/memory.h"

enum { TRF_SLOG2_MAX_SHIFT = 24 };

/* Where a thing is, and what it is sorted by. Of equal spans, the higher offset comes first. */
typedef struct {
    int64_t start, end;
    uint32_t offset, size;
} trf_slog2_entry;

/* Starts zeroed. */
typedef struct {
    TRF_VECTOR(trf_slog2_entry) entries;
    bool is_unsorted;
} trf_slog2_list;

/* Drawables are nearly in order as they come, so they are kept so. Of states with equal spans the
 * outer comes last, and must be first. The list must have room. */
static inline void trf_slog2_insert(trf_slog2_list *list, trf_slog2_entry entry, bool before_equals)
{
    trf_slog2_entry *first = list->entries.items;
    trf_slog2_entry *at = first + list->entries.count++;
    for (unsigned shifted = 0;
         at > first && at[-1].start >= entry.start + (at[-1].end >= entry.end + before_equals);
         shifted++, at--) {
        if (list->is_unsorted || shifted == TRF_SLOG2_MAX_SHIFT) {
            list->is_unsorted = true;
            break;
        }
        *at = at[-1];
    }
    *at = entry;
}

void trf_slog2_sort(trf_log *log, trf_slog2_entry *entries, size_t count);

#endif
