/* libtracefmt reads, merges, converts and analyses traces of parallel programs.
 *
 * Make a trf_trace, add inputs, then do one job with it: read its events, write it in some format
 * or run a report. The library never prints or exits; what it has to say is kept on the handle.
 * See libtracefmt(3) and tracefmt(7).
 *
 * SPDX-License-Identifier: GPL-3.0-or-later */
#ifndef TRACEFMT_H
#define TRACEFMT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TRF_VERSION "0.1.0"
#define TRF_API __attribute__((visibility("default")))
#define TRF_MUST_CHECK __attribute__((warn_unused_result))

/* ---- Results ---- */

/* Also the exit status of every tool. */
typedef enum {
    TRF_OK = 0,
    TRF_DAMAGED = 1, /* done, but only the whole part of the input was used */
    TRF_FAILED = 2   /* no result */
} trf_status;

typedef enum {
    TRF_REMARK, /* a habit of the tracer; of interest only to someone who asks */
    TRF_NOTE,   /* bears on this result */
    TRF_DAMAGE,
    TRF_ERROR
} trf_severity;

typedef struct {
    trf_severity severity;
    const char *text; /* names file, place and cause */
} trf_notice;

/* ---- Definitions ----
 * Ids count from 0 with no gaps, and all are known once the trace is open. Every string is valid
 * UTF-8 without control characters, and lives as long as the trace. Structs may grow at the end. */

#define TRF_NONE UINT32_MAX /* no such definition, or not recorded */
#define TRF_UNKNOWN (-1)    /* a rank, tag or size that the tracer did not record */

typedef enum { TRF_THREAD, TRF_DEVICE, TRF_SENSOR /* holds only counters */ } trf_location_kind;

/* A timeline. No two have the same rank and thread. */
typedef struct {
    int32_t rank;    /* in MPI_COMM_WORLD; 0 without MPI */
    uint32_t thread; /* numbers the timelines of a rank, devices included */
    trf_location_kind kind;
    const char *name; /* NULL if the tracer gave none */
    const char *node; /* host name; NULL if unknown */
} trf_location;

typedef enum {
    TRF_ROLE_USER,
    TRF_ROLE_MPI,
    TRF_ROLE_TRACER,     /* the tracer's own work, such as writing its buffer */
    TRF_ROLE_LIFETIME,   /* spans a timeline whether or not it works */
    TRF_ROLE_DEVICE_API, /* a host call to OpenCL, CUDA or HIP */
    TRF_ROLE_KERNEL,
    TRF_ROLE_COPY_IN, /* host to device */
    TRF_ROLE_COPY_OUT,
    TRF_ROLE_COPY_DEVICE,
    TRF_ROLE_DEVICE_OTHER,
    TRF_ROLE_MARK, /* names an instant, not a call */
    TRF_ROLE_COUNT
} trf_role;

typedef struct {
    const char *name;
    const char *group;
    const char *source;      /* NULL if unknown */
    const char *info_format; /* describes TRF_INFO bytes, as in tracefmt(7); or NULL */
    trf_role role;
    uint32_t colour; /* 0xFFRRGGBB if the program chose one, else 0 */
    bool throttled;  /* the tracer stopped recording it part-way */
} trf_function;

typedef struct {
    const char *name;
    const char *unit; /* NULL if unknown */
    bool is_real;     /* its events use `real`, not `value` */
    bool accumulates; /* each reading is a running total */
} trf_counter;

typedef struct {
    const char *name;       /* NULL if the tracer gave none */
    const int32_t *members; /* world ranks, in the communicator's order */
    uint32_t size;          /* 0: each rank that uses it is alone in it */
    uint32_t first_group;   /* members on one side of an inter-communicator, else 0 */
    uint64_t tracer_id;     /* tells apart those with the same members */
} trf_communicator;

typedef struct {
    int32_t rank; /* TRF_UNKNOWN: of the whole run */
    const char *key;
    const char *value;
} trf_metadata;

/* ---- Events ----
 * These numbers are stored in .trs files: add at the end, never renumber. */

typedef enum {
    TRF_NO_EVENT,
    TRF_ENTER,            /* ref: function */
    TRF_LEAVE,            /* ref: function */
    TRF_SEND,             /* ref: communicator; peer, tag, value: bytes; link; flags */
    TRF_RECEIVE,          /* as a send, at the completion of the receive */
    TRF_RECEIVE_POSTED,   /* link: request */
    TRF_SEND_COMPLETED,   /* link: request */
    TRF_CANCELLED,        /* link: request; with TRF_OF_SEND, all else as in that send */
    TRF_COLLECTIVE_BEGIN, /* no fields; its end describes it */
    TRF_COLLECTIVE_END,   /* operation; ref: communicator; root; value: bytes sent; received */
    TRF_LAUNCH,           /* the host queues a command. operation: its trf_role; link; value */
    TRF_COMMAND,          /* a device finished it. As a launch, and ref: function; duration */
    TRF_COUNTER,          /* ref: counter; value or real */
    TRF_MARK,             /* ref: function */
    TRF_INFO,             /* `operation` bytes of `info` for the next enter, leave or mark */
    TRF_KIND_COUNT
} trf_kind;

typedef enum {
    TRF_PAIRED = 1,     /* both ends have the same `link`, and nothing else decides the pairing */
    TRF_REQUEST = 2,    /* `link` is a request of this rank */
    TRF_EXACT_SIZE = 4, /* both ends have the true size, so it helps to pair them */
    TRF_OF_SEND = 8,
    TRF_CONTINUED = 16 /* made at the edge of a time window, beyond which the call goes on */
} trf_event_flag;

typedef enum {
    TRF_OTHER_COLLECTIVE,
    TRF_BARRIER,
    TRF_BCAST,
    TRF_GATHER,
    TRF_GATHERV,
    TRF_SCATTER,
    TRF_SCATTERV,
    TRF_ALLGATHER,
    TRF_ALLGATHERV,
    TRF_ALLTOALL,
    TRF_ALLTOALLV,
    TRF_ALLTOALLW,
    TRF_ALLREDUCE,
    TRF_REDUCE,
    TRF_REDUCE_SCATTER,
    TRF_REDUCE_SCATTER_BLOCK,
    TRF_SCAN,
    TRF_EXSCAN,
    TRF_COLLECTIVE_COUNT
} trf_collective;

/* Fields that a kind does not use are 0. Peers and roots are world ranks. */
typedef struct {
    int64_t time; /* nanoseconds on the tracer's clock; see trf_start_time */
    __extension__ union {
        __extension__ struct {
            __extension__ union {
                int64_t value;
                double real;
            };
            __extension__ union {
                __extension__ struct {
                    int32_t peer;
                    int32_t tag;
                };
                int64_t received;
                int64_t duration;
            };
        };
        uint8_t info[16];
    };
    __extension__ union {
        uint32_t link;
        int32_t root;
    };
    uint8_t kind;
    uint8_t operation;
    uint16_t flags;
    uint32_t location;
    uint32_t ref;
} trf_event;

#define TRF_KIND_BIT(kind) (UINT32_C(1) << (kind))
#define TRF_CALLS (TRF_KIND_BIT(TRF_ENTER) | TRF_KIND_BIT(TRF_LEAVE))
#define TRF_MESSAGES                                                                         \
    (TRF_KIND_BIT(TRF_SEND) | TRF_KIND_BIT(TRF_RECEIVE) | TRF_KIND_BIT(TRF_RECEIVE_POSTED) | \
     TRF_KIND_BIT(TRF_CANCELLED))
#define TRF_COLLECTIVES (TRF_KIND_BIT(TRF_COLLECTIVE_BEGIN) | TRF_KIND_BIT(TRF_COLLECTIVE_END))
#define TRF_COMMANDS (TRF_KIND_BIT(TRF_LAUNCH) | TRF_KIND_BIT(TRF_COMMAND))
#define TRF_EVERYTHING (TRF_KIND_BIT(TRF_KIND_COUNT) - 2)

TRF_API const char *trf_kind_name(trf_kind kind);
TRF_API const char *trf_collective_name(trf_collective operation);

/* ---- A trace ---- */

typedef struct trf_trace trf_trace;

/* NULL when out of memory. */
TRF_API TRF_MUST_CHECK trf_trace *trf_trace_new(void);
TRF_API void trf_trace_free(trf_trace *trace);

/* A file, a directory, or "-" for standard input. Faults show when the trace is opened. */
TRF_API void trf_add_input(trf_trace *trace, const char *path);
/* Read every input as this format, whatever it looks like. */
TRF_API void trf_set_format(trf_trace *trace, const char *name);
/* 0, the default, is one for each processor. Results never depend on it. */
TRF_API void trf_set_threads(trf_trace *trace, unsigned threads);
/* Called now and then, from the thread that called the library, with the events read so far. */
typedef void trf_progress_fn(void *context, uint64_t events);
TRF_API void trf_set_progress(trf_trace *trace, trf_progress_fn *progress, void *context);
/* Before the trace is opened: changes times so that no effect precedes its cause, as trmerge(1)
 * describes under --sync. Opening then reads the whole trace, through a temporary file. */
TRF_API void trf_repair_clocks(trf_trace *trace);

/* What the text of trf_select is. trfilter(1) gives the syntax and the rules. */
typedef enum {
    TRF_SELECT_TIME,     /* "1.5s:2s", counted from the first event */
    TRF_SELECT_RANKS,    /* "0-3,8" */
    TRF_SELECT_THREADS,  /* likewise */
    TRF_SELECT_FUNCTION, /* a name, or a pattern such as "MPI_*" */
    TRF_DROP_FUNCTION,
    TRF_SELECT_GROUP,
    TRF_DROP_GROUP,
    TRF_SELECT_DURATION, /* the least of a call: "20us" */
    TRF_SELECT_SIZE,     /* of messages: "1k:4M" */
    TRF_SELECT_TAGS
} trf_criterion;

/* Narrows the trace for whatever job follows. Faults show when the trace is opened or read. */
TRF_API void trf_select(trf_trace *trace, trf_criterion what, const char *text);

/* Reads the definitions. `kinds` is a set of TRF_KIND_BIT: parts that hold none are not opened. */
TRF_API TRF_MUST_CHECK trf_status trf_open(trf_trace *trace, uint32_t kinds);
/* Lends the next events in time order, until the next call. 0 at the end or on failure. */
TRF_API TRF_MUST_CHECK size_t trf_read(trf_trace *trace, const trf_event **events);

TRF_API trf_status trf_trace_status(const trf_trace *trace);
/* These return NULL past the last one. */
TRF_API const trf_notice *trf_notice_at(const trf_trace *trace, size_t index);
TRF_API const trf_location *trf_location_at(const trf_trace *trace, uint32_t id);
TRF_API const trf_function *trf_function_at(const trf_trace *trace, uint32_t id);
TRF_API const trf_counter *trf_counter_at(const trf_trace *trace, uint32_t id);
TRF_API const trf_communicator *trf_communicator_at(const trf_trace *trace, uint32_t id);
TRF_API const trf_metadata *trf_metadata_at(const trf_trace *trace, size_t index);
/* After trf_open: the time of the first event, from which all times shown to users count. */
TRF_API int64_t trf_start_time(const trf_trace *trace);

/* ---- Writing ----
 * Each opens the trace and reads it to its end. A path of NULL or "-" is standard output; any
 * other appears whole or not at all. */

typedef enum { TRF_TEXT, TRF_CSV, TRF_JSON } trf_style;

typedef struct {
    uint32_t children;   /* of a tree node; 0 chooses */
    uint32_t leaf_bytes; /* 0 chooses */
} trf_slog2_options;

typedef struct {
    const char *edf_path; /* NULL: the trace's path with .edf for .trc */
    bool from_zero;       /* shift the first time to 0 */
} trf_tau_options;

typedef struct {
    bool json;          /* Chrome JSON instead of protobuf */
    bool critical_path; /* adds a track that shows it */
} trf_perfetto_options;

TRF_API TRF_MUST_CHECK trf_status trf_write_stream(trf_trace *trace, const char *path);
TRF_API TRF_MUST_CHECK trf_status trf_write_dump(trf_trace *trace, const char *path, bool csv);
/* `path` is NAME.otf2; NAME.def and the folder NAME are made beside it. */
TRF_API TRF_MUST_CHECK trf_status trf_write_otf2(trf_trace *trace, const char *path);
TRF_API TRF_MUST_CHECK trf_status trf_write_slog2(trf_trace *trace, const char *path,
                                                  const trf_slog2_options *options);
TRF_API TRF_MUST_CHECK trf_status trf_write_tau(trf_trace *trace, const char *path,
                                                const trf_tau_options *options);
TRF_API TRF_MUST_CHECK trf_status trf_write_perfetto(trf_trace *trace, const char *path,
                                                     const trf_perfetto_options *options);

/* Removes every unfinished output and blocks any more from appearing. For a program about to die
 * of a signal: call it from a thread that waits for signals, not from a handler. */
TRF_API void trf_abandon_outputs(void);

/* ---- Reports ---- */

typedef struct trf_report trf_report;
typedef struct trf_table trf_table;

typedef struct {
    const char *by;   /* "rank", "thread", "node", ...; NULL for each table's own default */
    const char *sort; /* a column name, or NULL */
    size_t top;       /* keep this many rows; 0 keeps all */
} trf_report_options;

typedef struct {
    const char *name;
    const char *summary; /* NULL for those that trreport does not offer */
} trf_report_description;

/* NULL past the last one. */
TRF_API const trf_report_description *trf_report_description_at(size_t index);

/* Runs the named reports, such as "messageprofile", in one pass. `names` ends with NULL and
 * `options` may be NULL. Returns NULL on failure. Free the report before its trace. */
TRF_API TRF_MUST_CHECK trf_report *trf_report_run(trf_trace *trace, const char *const *names,
                                                  const trf_report_options *options);
TRF_API TRF_MUST_CHECK trf_status trf_report_write(const trf_report *report, const char *path,
                                                   trf_style style);
TRF_API void trf_report_free(trf_report *report);

#define TRF_PIECE_BYTES 65536

/* Processes of one kind of machine that see the same files, and a way to pass bytes between them,
 * such as MPI. Pieces arrive whole and in order, and may be empty. Both functions may block, must
 * not fail, and are called only from the thread that called the library. */
typedef struct {
    uint32_t member; /* this process, from 0 */
    uint32_t size;
    void (*send)(void *context, uint32_t to, const void *piece, size_t size);
    /* `piece` has room for TRF_PIECE_BYTES. Returns the size. */
    size_t (*receive)(void *context, uint32_t from, void *piece);
    void *context;
} trf_team;

/* As trf_report_run, but each member reads a share of the trace; see trreport-mpi(1). All must call
 * it alike. Member 0 gets the report, the status and the notices of all; the others get NULL. */
TRF_API TRF_MUST_CHECK trf_report *trf_report_run_in_team(trf_trace *trace,
                                                          const char *const *names,
                                                          const trf_report_options *options,
                                                          const trf_team *team);

typedef struct {
    trf_style style;
    bool strict; /* notes count as faults */
} trf_check_options;

/* Writes the findings of trcheck(1). TRF_DAMAGED if there is a fault. `options` may be NULL. */
TRF_API TRF_MUST_CHECK trf_status trf_check(trf_trace *trace, const char *path,
                                            const trf_check_options *options);

/* Runs the main reports, and those in `more_reports` (which may be NULL), in one pass, and writes
 * them as one page with pictures. A table keeps `max_rows`; 0 chooses. */
TRF_API TRF_MUST_CHECK trf_status trf_write_html(trf_trace *trace, const char *path,
                                                 const char *const *more_reports, size_t max_rows);

typedef struct {
    const char *const *limits; /* such as "10%" or "solve=5%"; ends with NULL. Or NULL */
    const char *noise_floor;   /* such as "50ms"; NULL is 1 ms */
    size_t top;                /* rows of each list; 0 keeps all */
    bool weak;                 /* the work grows with the ranks */
} trf_diff_options;

/* Takes each input as a run of its own. Tells what changed between two runs, or how three or more
 * scale; trdiff(1) gives the tables. `options` may be NULL. Returns NULL on failure. */
TRF_API TRF_MUST_CHECK trf_report *trf_diff(trf_trace *trace, const trf_diff_options *options);
TRF_API bool trf_limit_exceeded(const trf_report *report);

#define TRF_NO_INTEGER INT64_MIN

/* An empty cell holds TRF_NO_INTEGER, NaN or NULL. Times are integer nanoseconds. */
typedef union {
    int64_t integer;
    double real;
    const char *text;
} trf_cell;

/* NULL if there is no such table, row or column. trreport(1) gives the names and types. */
TRF_API const trf_table *trf_report_table(const trf_report *report, const char *name);
TRF_API const trf_cell *trf_table_cell(const trf_table *table, size_t row, const char *column);

#ifdef __cplusplus
}
#endif

#endif
