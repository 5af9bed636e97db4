/* Puts calls on tracks where they nest.
 *
 * Only when a call ends is it known whether it crossed another and needs a lane of its own, so it
 * is written then. Perfetto sorts by time, but nests the items of one time in the order of the
 * file. So what starts together with an open call is held until that call is written. */
#ifndef TRF_WRITE_PERFETTO_NESTING_H
#define TRF_WRITE_PERFETTO_NESTING_H

#include "replay/stacks.h"
#include "write/perfetto/canvas.h"

typedef struct {
    uint32_t track;
    int64_t busy_until;
} trf_lane;

typedef struct {
    /* For each open call its begin, where the frame's cookie points, and then what it holds. */
    TRF_VECTOR(trf_item) held;
    TRF_VECTOR(trf_lane) lanes;
    TRF_VECTOR(uint32_t) deeper_tracks;
} trf_nest;

typedef struct {
    trf_canvas *canvas;
    trf_stacks stacks;
    trf_nest *of; /* by location */
} trf_nesting;

bool trf_nesting_init(trf_nesting *nesting, trf_canvas *canvas);
void trf_nesting_free(trf_nesting *nesting);

/* These two take over `info`, which is on the heap or NULL. */
void trf_nest_enter(trf_nesting *nesting, const trf_event *event, char *info);
void trf_nest_leave(trf_nesting *nesting, const trf_event *event, char *info);
/* Writes a slice that need not nest with the calls, on a lane beside the location's track. */
void trf_draw_in_lane(trf_nesting *nesting, uint32_t location, trf_item *begin);
/* For an instant on the track of a location. */
void trf_nest_instant(trf_nesting *nesting, const trf_item *instant);
/* For a head with the time of its tail: writes the tail now, if it is held at that location. */
void trf_release_tail(trf_nesting *nesting, uint32_t location, const trf_item *head);
/* The begin of the innermost open call, to which arguments may be added; or NULL. */
trf_item *trf_open_begin(const trf_nesting *nesting, uint32_t location);
/* Writes the calls that never returned. */
void trf_nesting_finish(trf_nesting *nesting);

#endif
