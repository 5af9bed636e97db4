/* The state of one Chrome JSON file, shared by the parts of its reader. */
#ifndef TRF_READ_CHROME_CHROME_H
#define TRF_READ_CHROME_CHROME_H

#include "read/chrome/json.h"
#include "read/lanes/decimal.h"
#include "read/lanes/lanes.h"

/* What a "pid" stands for. In PyTorch's and rocprof's files it may be a device, or a kind of call.
 */
typedef struct {
    const char *id, *name, *labels, *node;
    int32_t rank; /* or TRF_UNKNOWN */
    bool is_used;
} trf_chrome_process;

typedef struct {
    trf_lanes lanes;
    trf_definitions *defs;
    TRF_VECTOR(trf_chrome_process) processes;
    trf_index process_ids;
    TRF_VECTOR(trf_metadata) facts;
    bool is_ours;        /* tr2perfetto wrote it */
    bool is_one_process; /* whatever its pids */
    int32_t rank;        /* of that process, or TRF_UNKNOWN */
    int64_t origin;
    trf_index senders;              /* of TAU's messages */
    uint64_t unusable, unsupported; /* events */
} trf_chrome;

/* NULL or TRF_NONE when the job has failed. The process may move at the next call of either. */
trf_chrome_process *trf_chrome_process_of(trf_chrome *file, trf_span pid);
uint32_t trf_chrome_lane(trf_chrome *file, trf_span pid, trf_span tid);

/* Takes an "M" event. */
void trf_chrome_describe(trf_chrome *file, const trf_chrome_event *event);
/* After the last event: gives each lane its rank and name. Returns the rank of the whole file, or
 * TRF_UNKNOWN. */
int32_t trf_chrome_settle_lanes(trf_chrome *file);

void trf_chrome_take_event(void *context, const trf_chrome_event *event);

/* The lane and label of a call, by its producer's habits. False when the job has failed. */
bool trf_chrome_classify(trf_chrome *file, const trf_chrome_event *event, trf_interval *call);

trf_function trf_chrome_tau_function(trf_chrome *file, trf_span name);
void trf_chrome_tau_place(trf_chrome *file, const trf_span *fields, const trf_interval *call);
/* Gets an end whose peer is the receiver, and gives a receive its sender. */
void trf_chrome_tau_message(trf_chrome *file, const trf_span *fields, trf_event *end);
/* False if this counter event is a real counter's. */
bool trf_chrome_tau_metadata(trf_chrome *file, const trf_chrome_event *event);

/* `otherwise` if the field is not a number from 0 to `limit`. */
static inline int64_t trf_chrome_count(trf_span field, int64_t limit, int64_t otherwise)
{
    int64_t value;
    return field.length && trf_parse_decimal(field, '.', 0, &value) && value >= 0 && value <= limit
               ? value
               : otherwise;
}

#endif
