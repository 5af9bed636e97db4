/* From a row of any known table to an interval. */
#ifndef TRF_READ_KERNEL_LOG_ROWS_H
#define TRF_READ_KERNEL_LOG_ROWS_H

#include "read/kernel_log/columns.h"
#include "read/lanes/lanes.h"

typedef struct {
    trf_lanes *lanes;
    trf_log_header header;
    int32_t rank;
    const char *device, *context; /* for a table that has them in comments; else NULL */
    /* A time is its number times ten to this; a size is its number times this. */
    int64_t scales[LOG_FIELD_COUNT];
    char point;            /* the decimal mark, once one has been seen */
    int64_t untimed_clock; /* where the next row without a timestamp goes */
    uint64_t rows, instants;
    char fault[512]; /* why the last call was false */
} trf_log_reader;

/* `fields` has a cell for each trf_log_field, empty if it is absent. */
bool trf_log_take_units(trf_log_reader *reader, const trf_span *fields);
bool trf_log_take_row(trf_log_reader *reader, const trf_span *fields);

#endif
