/* One .trc file, which holds one thread or, if merged, many. */
#ifndef TRF_READ_TAU_FILE_H
#define TRF_READ_TAU_FILE_H

#include "read/tau/dictionary.h"
#include "read/tau/record.h"

enum { TRF_TAU_OPEN_TRIPLES = 4 };

typedef struct {
    uint16_t node, number;
    uint32_t location;
    bool is_device;
    bool synchronises; /* TAU aligns clocks after its MPI_Init */

    /* For the survey. */
    int64_t born; /* time of its first record */
    bool has_events, has_work;
    int64_t device_handle; /* of an OpenCL queue, or 0 */
    uint32_t just_left;    /* entry of the state that its last state record left, or TRF_NONE */

    /* For decoding. */
    int64_t time;
    struct {
        int32_t id;
        bool has_value;
    } triples[TRF_TAU_OPEN_TRIPLES];
    uint8_t open_triples;
    bool is_closing, is_closed;
    bool next_message_is_copy;
    uint32_t held_init; /* MPI_Init, if it has returned and its leave is held back; or TRF_NONE */
    int64_t message_size, copy_size; /* from the last user events that gave them */
    struct {
        uint32_t function; /* the device's last copy state, or TRF_NONE */
        int64_t start;
        trf_role role; /* of the half whose key is awaited; TRF_ROLE_USER if there is none */
        int64_t bytes, key;
    } copy;
} trf_tau_thread;

/* A kind of fault in a file's records: how many, and which was first. */
typedef struct {
    uint64_t count, first_record;
    int64_t detail;
} trf_tau_fault;

typedef struct {
    trf_strand strand;
    trf_trace *trace;
    trf_blob *blob;
    trf_tau_layout layout;
    trf_tau_record first;
    const trf_tau_dictionary *dictionary;
    bool is_per_thread; /* named as the tracer names it */
    bool is_unsorted;
    TRF_VECTOR(trf_tau_thread) threads;
    trf_index thread_ids; /* unless it is per thread */

    uint64_t next_record;
    size_t threads_ended;
    int64_t latest;
    trf_tau_fault undefined, corrupt, foreign, backward, merged_copies, spawned;
} trf_tau_file;

static inline trf_key trf_tau_thread_key(const trf_tau_record *record)
{
    return (trf_key){record->node, record->thread};
}

/* Zeroes are what a crashed file system leaves. */
static inline bool trf_tau_has_sound_time(const trf_tau_record *record)
{
    return record->microseconds <= TRF_TIME_LIMIT / 1000 && (record->microseconds || record->id);
}

/* Finds the threads, devices and metadata of the files that share a dictionary, and defines them.
 */
bool trf_tau_survey(trf_trace *trace, trf_tau_dictionary *dictionary, trf_tau_file *const *files,
                    size_t count);

/* These two come after the survey, and say what they find. The inputs are the .trc files. */
void trf_tau_check_for_missing(trf_trace *trace, trf_input *const *inputs, size_t count);
/* Whether it seems older than `first`, the file of rank 0's first thread, which every run writes.
 */
bool trf_tau_is_stale(const trf_tau_file *file, const trf_tau_file *first);

size_t trf_tau_read_events(trf_strand *strand, trf_event *events, size_t capacity);
/* After the last record. */
void trf_tau_report_faults(const trf_tau_file *file);

#endif
