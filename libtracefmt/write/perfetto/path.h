/* The critical path as a track: each stay on a rank, and within it the functions. */
#ifndef TRF_WRITE_PERFETTO_PATH_H
#define TRF_WRITE_PERFETTO_PATH_H

#include "table/table.h"
#include "write/perfetto/canvas.h"

/* `steps` is the table of the report "criticalsteps". */
void trf_draw_critical_path(trf_canvas *canvas, const trf_table *steps);

#endif
