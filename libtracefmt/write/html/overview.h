/* How each timeline spent each slice of time, in a grid of fixed size. */
#ifndef TRF_WRITE_HTML_OVERVIEW_H
#define TRF_WRITE_HTML_OVERVIEW_H

#include "replay/stacks.h"

enum { TRF_OVERVIEW_ROWS = 256, TRF_OVERVIEW_COLUMNS = 1024 };

typedef enum {
    TRF_COMPUTING,
    TRF_IN_DEVICE_API,
    TRF_IN_KERNEL,
    TRF_COPYING,
    TRF_IN_COLLECTIVE,
    TRF_IN_OTHER_MPI,
    TRF_IN_TRACER,
    TRF_IDLE
} trf_occupation;

typedef struct {
    int64_t time[TRF_IDLE];
} trf_overview_cell;

/* One location or, in a wide trace, the threads or the devices of some ranks. */
typedef struct {
    const trf_location *first, *last;
    uint32_t busy_locations;
    trf_overview_cell *cells;
} trf_overview_row;

typedef struct {
    uint16_t row;
    uint8_t between_calls; /* its occupation then */
    bool has_begun, has_worked;
} trf_overview_place;

typedef struct {
    trf_trace *trace;
    trf_stacks stacks;          /* a frame's cookie is its occupation */
    uint8_t *occupations;       /* by function */
    uint16_t *traits;           /* by function */
    bool *is_called;            /* by function */
    trf_overview_place *places; /* by location */
    trf_overview_row rows[TRF_OVERVIEW_ROWS];
    size_t row_count;
    bool has_events;
    bool may_skip_init, skips_init;
    int64_t start, end;
    unsigned shift; /* a column is 2 to this power nanoseconds wide */
} trf_overview;

/* The functions of a trf_observer. The overview starts zeroed. */
bool trf_overview_start(void *overview, trf_trace *trace);
void trf_overview_feed(void *overview, const trf_event *events, size_t count);
void trf_overview_restart(void *overview);
void trf_overview_free(trf_overview *overview);

#endif
