/* The categories of a SLOG-2 file. */
#ifndef TRF_WRITE_SLOG2_LEGEND_H
#define TRF_WRITE_SLOG2_LEGEND_H

#include "model/definitions.h"
#include "write/slog2/shadows.h"

/* A category is the id of a definition times TRF_SLOG2_SORTS, plus one of these. For an arrow the
 * id is the role of a copy, or one of the two below. */
enum { TRF_SLOG2_CALL, TRF_SLOG2_MARK, TRF_SLOG2_COUNTER, TRF_SLOG2_TRANSFER, TRF_SLOG2_SORTS };
enum { TRF_SLOG2_MESSAGE, TRF_SLOG2_GROUPED_MESSAGE };

static inline uint32_t trf_slog2_category(uint32_t sort, uint32_t id)
{
    return id * TRF_SLOG2_SORTS + sort;
}

/* Makes the category map from the root's totals, which it reorders. */
void trf_slog2_make_legend(const trf_definitions *defs, trf_slog2_totals *totals, int64_t duration,
                           trf_bytes *block);

#endif
