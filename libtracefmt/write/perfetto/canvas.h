/* Tracks and the items on them, which an encoder writes as protobuf or as Chrome JSON. */
#ifndef TRF_WRITE_PERFETTO_CANVAS_H
#define TRF_WRITE_PERFETTO_CANVAS_H

#include "io/output.h"
#include "model/trace.h"

typedef enum {
    TRF_TRACK_PROCESS,
    TRF_TRACK_THREAD,
    TRF_TRACK_LANE, /* more room for the calls of a thread */
    TRF_TRACK_COUNTER
} trf_track_kind;

typedef struct {
    trf_track_kind kind;
    const char *name;
    const trf_location *location; /* NULL on the critical path */
    const trf_counter *counter;
    uint32_t parent;
    uint32_t pid, tid; /* a rank's first thread has its pid as tid */
    uint32_t order;    /* among its siblings */
    trf_span encoded;  /* the encoder's own */
} trf_track;

typedef struct {
    const char *name, *category;
    trf_role role;
    trf_span encoded; /* the encoder's own */
} trf_label;

/* The labels of functions follow these, in the order of their ids. */
enum {
    TRF_LABEL_SEND,
    TRF_LABEL_RECEIVE,
    TRF_LABEL_EARLY_RECEIVE,
    TRF_LABEL_COPY_START,
    TRF_LABEL_COPY_END,
    TRF_LABEL_FUNCTIONS
};

typedef enum {
    TRF_ARG_PEER,
    TRF_ARG_TAG,
    TRF_ARG_ROOT,
    TRF_ARG_BYTES,
    TRF_ARG_RECEIVED,
    TRF_ARG_COMMUNICATOR,
    TRF_ARG_ARROW,
    TRF_ARG_EARLY,
    TRF_ARG_UNFINISHED,
    TRF_ARG_INFO,
    TRF_ARG_COUNT
} trf_arg;

extern const char *const trf_arg_names[TRF_ARG_COUNT];

typedef enum { TRF_ITEM_BEGIN, TRF_ITEM_END, TRF_ITEM_INSTANT, TRF_ITEM_READING } trf_item_kind;
typedef enum { TRF_NO_ARROW, TRF_ARROW_TAIL, TRF_ARROW_HEAD } trf_arrow_end;

enum { TRF_MAX_ARGS = 6 };

typedef struct {
    int64_t time; /* from the start of the trace */
    __extension__ union {
        int64_t duration; /* of a begin */
        int64_t value;
        double real;
        uint64_t arrow;
    };
    char *info; /* on the heap, or NULL */
    uint32_t track, label;
    uint8_t kind, arrow_end, arg_count;
    uint8_t args[TRF_MAX_ARGS];
    int64_t values[TRF_MAX_ARGS];
} trf_item;

/* Leaves out what is TRF_UNKNOWN. */
static inline void trf_add_arg(trf_item *item, trf_arg arg, int64_t value)
{
    if (value == TRF_UNKNOWN || item->arg_count == TRF_MAX_ARGS)
        return;
    item->args[item->arg_count] = (uint8_t)arg;
    item->values[item->arg_count++] = value;
}

typedef struct trf_canvas trf_canvas;

/* Each track and label is described before its first use. */
typedef struct {
    trf_output_kind output_kind;
    uint64_t viewable_bytes; /* about what a browser can load */
    void (*start)(trf_canvas *canvas);
    void (*describe_track)(trf_canvas *canvas, uint32_t id);
    void (*describe_label)(trf_canvas *canvas, uint32_t id);
    void (*put)(trf_canvas *canvas, const trf_item *item);
    const char *ending;
} trf_encoder;

extern const trf_encoder trf_protobuf_encoder, trf_chrome_encoder;

struct trf_canvas {
    trf_trace *trace;
    trf_output *output;
    const trf_encoder *encoder;
    int64_t origin;
    TRF_VECTOR(trf_track) tracks; /* those of the locations come first, under their ids */
    TRF_VECTOR(trf_label) labels;
    trf_index counter_tracks;
    uint32_t last_tid;
    trf_arena arena;
};

/* Describes the ranks, locations and functions. The first three members must be set. */
bool trf_canvas_start(trf_canvas *canvas);
void trf_canvas_free(trf_canvas *canvas);

/* "Rank 07": viewers that ignore the order of tracks sort their names. NULL on failure. */
const char *trf_rank_label(trf_canvas *canvas, int32_t rank);

/* Each returns an id that is safe to use, even when the job has failed. */
uint32_t trf_add_label(trf_canvas *canvas, const char *name, const char *category);
uint32_t trf_add_lane(trf_canvas *canvas, uint32_t location, const char *purpose, size_t number);
uint32_t trf_counter_track(trf_canvas *canvas, uint32_t location, uint32_t counter);
/* A track above all ranks that belongs to none. */
uint32_t trf_add_top_track(trf_canvas *canvas, const char *name);

static inline int64_t trf_canvas_time(const trf_canvas *canvas, int64_t time)
{
    return TRF_MAX(time - canvas->origin, 0);
}

/* Writes the item and frees its info. Items need no order, except those of one time. */
static inline void trf_draw(trf_canvas *canvas, const trf_item *item)
{
    canvas->encoder->put(canvas, item);
    if (item->info)
        free(item->info);
}

/* Writes a begin and its end, for a call that shares its start with no other on its track. */
void trf_draw_slice(trf_canvas *canvas, const trf_item *begin);

static inline trf_item trf_end_of(const trf_item *begin)
{
    return (trf_item){
        .kind = TRF_ITEM_END, .time = begin->time + begin->duration, .track = begin->track};
}

#endif
