/* Each draws nothing if its table is NULL or empty. */
#ifndef TRF_WRITE_HTML_PICTURES_H
#define TRF_WRITE_HTML_PICTURES_H

#include "table/table.h"
#include "write/html/chart.h"
#include "write/html/overview.h"

/* The timeline is drawn without the critical path if there are no steps. */
void trf_draw_timeline(trf_markup *page, const trf_overview *view, const trf_table *steps);
void trf_draw_matrix(trf_markup *page, const trf_table *messages);
void trf_draw_balance(trf_markup *page, const trf_table *load);

#endif
