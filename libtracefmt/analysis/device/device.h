/* What the devices did. The pass keeps what bears on them, and the rest is worked out afterwards,
 * so events need to be in order only within each location. */
#ifndef TRF_ANALYSIS_DEVICE_DEVICE_H
#define TRF_ANALYSIS_DEVICE_DEVICE_H

#include "analysis/analysis.h"
#include "order/run.h"
#include "order/sort.h"

enum { TRF_DEVICE_GAPS = 10 };

/* Of one function on one queue; or, for blocking calls, on one rank. */
typedef struct {
    uint32_t location, function;
    trf_role role;
    uint64_t count;
    int64_t time;
    uint64_t sized; /* how many have a known size */
    int64_t bytes, sized_time;
} trf_device_sum;

typedef struct {
    TRF_VECTOR(trf_device_sum) list;
    trf_index ids;
} trf_device_sums;

void trf_device_add(trf_log *log, trf_device_sums *sums, trf_device_sum part);

/* Of a queue, or of all queues of a device. Work that overlaps counts once. */
typedef struct {
    bool has_worked;
    int64_t first, last;
    int64_t busy, kernels, copies;
    int64_t overlap; /* it copied while some queue of its device ran a kernel */
} trf_device_usage;

/* No queue of the device worked. */
typedef struct {
    int32_t rank;
    uint32_t device;
    int64_t start, end;
    const char *host_function; /* where the host spent most of it; NULL if it was not traced */
    int64_t host_time;
} trf_device_gap;

typedef struct {
    trf_trace *trace;
    int64_t origin; /* its start as recorded, which a repair of clocks in the same pass may move */
    uint32_t *queue_of;  /* by location: where its work is counted; TRF_NONE if it is no device */
    uint32_t *device_of; /* by queue: its device, which is known by one of its queues */
    bool *shares_rank;   /* by device: its rank has others */
    bool *feeds_device;  /* by location: a thread that called the runtime */

    /* Each piece of work is an enter at its start, with `operation` and `duration`. Launches and
     * commands come along for their sizes. */
    trf_sorter work;
    /* Each event says which function a host thread is in from then on; its ref may be TRF_NONE. */
    TRF_VECTOR(trf_run) host_runs;

    trf_device_sums sums, waits;
    trf_device_usage *by_queue, *by_device;
    trf_device_gap gaps[TRF_DEVICE_GAPS]; /* the longest first */
    size_t gap_count;
} trf_devices;

/* Fills in `queue_of`, `device_of` and `shares_rank`. */
void trf_find_queues(trf_devices *devices);

/* Whether it is a host call that can wait for a device. */
bool trf_may_block(const trf_function *function);

extern const trf_report_type trf_device_report;
/* The results in a state of that report's analysis, after the last event. */
const trf_devices *trf_settled_devices(void *state);

/* Empties `work` and `host_runs`, and fills in sizes, usage and gaps. */
void trf_device_sweep(trf_devices *devices);
/* Adds the usage and gaps of other ranks. Both have been swept. */
void trf_device_join(trf_devices *devices, const trf_devices *other);

typedef enum {
    TRF_DEVICES_BY_QUEUE,
    TRF_DEVICES_BY_RANK,
    TRF_DEVICES_BY_FUNCTION
} trf_device_grouping;

trf_table *trf_device_add_profile(const trf_devices *devices, trf_device_grouping by,
                                  trf_report *report);
trf_table *trf_device_add_usage(const trf_devices *devices, trf_report *report);
trf_table *trf_device_add_waits(const trf_devices *devices, trf_report *report);
trf_table *trf_device_add_gaps(const trf_devices *devices, trf_report *report);

#endif
