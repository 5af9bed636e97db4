/* Builds a trace from intervals that come in any order, for the readers of text logs.
 *
 * A lane becomes a location, and a label a function or a counter, only when all is read, so a
 * reader may learn their names and ranks late. An interval that does not nest in its lane moves to
 * a further location, whose name ends in TRF_OVERLAP_SUFFIX. */
#ifndef TRF_READ_LANES_LANES_H
#define TRF_READ_LANES_LANES_H

#include "order/sort.h"

enum { TRF_MAX_OVERLAP = 4096 }; /* further locations for one lane */

#define TRF_NEVER_ENDS INT64_MAX

/* A tie is a number that a launch shares with its commands. */
#define TRF_NO_TIE INT64_C(-1)
int64_t trf_tie_of(uint32_t scope, trf_span id);

typedef struct {
    /* For the reader to set. A thread of TRF_NONE is numbered by kind, then by `order`. A lane
     * with a thread of its own is one location, whatever overlaps in it. */
    trf_location place;
    const char *order;
    const char *file;
    uint32_t process;       /* the reader's own */
    bool calls_are_kernels; /* for tracers that do not say which calls are */

    bool has_calls, has_counters, has_others;
} trf_source_lane;

typedef struct {
    trf_function function; /* a counter uses only the name */
    bool has_real_readings;
    uint32_t ids[2]; /* once defined; the second is as a kernel */
} trf_source_label;

typedef struct {
    uint32_t lane, label;
    int64_t start, end; /* the end may be TRF_NEVER_ENDS */
    int64_t bytes;      /* or TRF_UNKNOWN */
    int64_t tie; /* on device work, that of its launch; on any other call, that of a launch */
} trf_interval;

typedef struct {
    trf_trace *trace;
    const char *file; /* now being read */
    TRF_VECTOR(trf_source_lane) lanes;
    TRF_VECTOR(trf_source_label) labels;
    trf_index lane_ids, label_ids;
    trf_sorter timed, halves, tied;
    uint32_t sequence;
    int64_t earliest, latest;
} trf_lanes;

void trf_lanes_init(trf_lanes *lanes, trf_trace *trace, const char *file);

/* These give TRF_NONE when the job has failed. Look in `lane_ids` and `label_ids` first. */
uint32_t trf_lanes_add_lane(trf_lanes *lanes, trf_key key, trf_source_lane lane);
uint32_t trf_lanes_add_label(trf_lanes *lanes, trf_key key, trf_function function);
/* Finds or adds the label of a name, group and role. Equal groups must have equal addresses. */
uint32_t trf_label_named(trf_lanes *lanes, trf_span name, const char *group, trf_role role);

/* Times lie within TRF_TIME_LIMIT. All of these do nothing once the job has failed. */
void trf_add_interval(trf_lanes *lanes, const trf_interval *interval);
/* Half an interval, at `start`. A leave whose label is TRF_NONE ends the innermost call. */
void trf_add_half(trf_lanes *lanes, trf_kind enter_or_leave, const trf_interval *half);
/* The size of the device work that has this tie, where there is no launch to carry it. */
void trf_add_size(trf_lanes *lanes, int64_t tie, int64_t bytes);
/* The event's location is a lane, and its ref a label. A counter has `operation` set if its reading
 * is real. */
void trf_add_instant(trf_lanes *lanes, trf_event event);

/* Makes the definitions and the strand, with `origin` added to all times, and frees the rest. Call
 * it also after a failure. */
bool trf_lanes_finish(trf_lanes *lanes, int64_t origin);

#endif
