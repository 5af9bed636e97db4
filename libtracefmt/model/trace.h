/* A trace as readers build it: definitions, and strands of events. */
#ifndef TRF_MODEL_TRACE_H
#define TRF_MODEL_TRACE_H

#include "io/files.h"
#include "model/definitions.h"
#include "model/vocabulary.h"

enum { TRF_BATCH = 1024, TRF_MIN_BATCH = 64 };
enum { TRF_MAX_DEPTH = 1000000 }; /* of calls open at once */
/* Keeps a run of stray leaves on a deep stack from taking quadratic time. */
enum { TRF_MAX_LEAVE_SEARCH = 4096 };

/* A source of events in time order. Embed it as the first member of a reader's own struct.
 *
 * All the calls of a location are in one strand. Different strands may be read from different
 * threads at once. A strand may deliver kinds that were not asked for. */
typedef struct trf_strand {
    /* Fills at most `capacity` events, which is at least TRF_MIN_BATCH. Returns 0 only at the end
     * or when the job has failed, and is not called again after that. */
    size_t (*read)(struct trf_strand *strand, trf_event *events, size_t capacity);
    void (*close)(struct trf_strand *strand); /* frees it */
    /* If not 0: from its first read to its close it holds a file and this much memory, whatever
     * the batch size. Only a few such strands are read at a time, each in a thread. */
    size_t held_bytes;
} trf_strand;

typedef TRF_VECTOR(trf_strand *) trf_strands;

/* From the weakest to the strictest. */
typedef enum {
    TRF_ORDER_LOCATION, /* time order within each location */
    TRF_ORDER_PAIRS,    /* only messages are wanted, and their two ends must come close together */
    TRF_ORDER_TIME
} trf_order;

typedef struct {
    uint32_t kinds;
    trf_order order;
} trf_needs;

typedef struct {
    void (*release)(void *object);
    void *object;
} trf_deferred;

/* A change to the events on their way from the readers to the consumer. */
typedef struct {
    /* What the readers must deliver, given what is needed after the transform. */
    trf_needs (*needs)(const void *settings, trf_needs after);
    /* Replaces trace->strands with strands that wrap them. Under any order but TRF_ORDER_LOCATION
     * it finds one strand there, and leaves one. */
    bool (*apply)(trf_trace *trace, void *settings);
    void *settings;
} trf_transform;

struct trf_trace {
    trf_log log;
    trf_files files;
    trf_definitions defs;

    TRF_VECTOR(const char *) paths;
    const char *forced_format;
    unsigned threads;
    trf_progress_fn *progress;
    void *progress_context;
    TRF_VECTOR(trf_transform) transforms; /* applied from first to last */

    bool is_open;
    uint32_t wanted_kinds; /* by the consumer */
    trf_needs needs;       /* from the readers */
    const char *format;    /* of the tracer's files, for people */
    int64_t start;         /* of the first event of any kind, asked for or not */
    bool has_start;
    bool ignores_start; /* the job has no use for it, so a reader need not look for it */
    /* Names an input that has durations but no timestamps. Its reader lays them end to end, and
     * only a consumer that has set `durations_suffice` gets to see that. */
    const char *untimed;
    bool durations_suffice;
    /* Under TRF_ORDER_PAIRS, a reader with the trace to itself may give one unsorted strand. */
    bool has_one_input;
    trf_strands strands; /* at equal times the earlier strand goes first */
    TRF_VECTOR(trf_deferred) deferred;
    struct trf_selection *selection; /* NULL if all is selected */

    const trf_team *team; /* NULL unless several processes share the job */
    bool is_divided;      /* each member has some of the strands; otherwise member 0 has all */
    trf_key fingerprint;  /* of what the members must have in common */

    trf_event *batch;
    atomic_uint_fast64_t events_read;
};

/* A new trace with the same settings and no inputs, which `model` must outlive. NULL on failure. */
trf_trace *trf_trace_like(trf_trace *model);

/* These two take ownership, even when they fail. */
bool trf_add_strand(trf_trace *trace, trf_strand *strand);
/* For what strands share: it is released after the last of them is closed. */
bool trf_defer(trf_trace *trace, void (*release)(void *object), void *object);

/* Readers report the time of the first event of each part. */
void trf_starts_by(trf_trace *trace, int64_t time);

static inline bool trf_needs_any(const trf_trace *trace, uint32_t kinds)
{
    return (trace->needs.kinds & kinds) != 0;
}

void trf_close_strand(trf_strand *strand); /* may be NULL */
/* Takes over the strand, even when it fails. False for NULL. */
bool trf_push_strand(trf_log *log, trf_strands *strands, trf_strand *strand);
/* Closes all, and leaves the list empty. */
void trf_close_strands(trf_strands *strands);

#endif
