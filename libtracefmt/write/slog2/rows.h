/* How the viewer arranges lines into rows. A location's line is its id. */
#ifndef TRF_WRITE_SLOG2_ROWS_H
#define TRF_WRITE_SLOG2_ROWS_H

#include "model/definitions.h"

/* Jumpshot fits all top rows into its window, and hangs when one gets less than a pixel. */
enum { TRF_SLOG2_MAX_ROWS = 256 };

/* Each group of ranks has a line of its own, for arrows that are drawn from group to group. */
uint32_t trf_slog2_line_of_group(const trf_definitions *defs, int32_t rank);

void trf_slog2_make_rows(const trf_definitions *defs, bool with_group_lines, trf_bytes *block);

#endif
