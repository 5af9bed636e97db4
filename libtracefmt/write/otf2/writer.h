/* Writing an OTF2 archive. Functions and counters keep their ids; communicator n is n + 1. */
#ifndef TRF_WRITE_OTF2_WRITER_H
#define TRF_WRITE_OTF2_WRITER_H

#include "base/workers.h"
#include "io/stage.h"
#include "model/trace.h"
#include "read/otf2/library.h"

/* What one thread has learnt from the events that it wrote. */
typedef struct {
    trf_index positions; /* from communicator and world rank to rank in it */
    int64_t end;         /* the latest time */
    int32_t ranks;       /* above every peer and root */
    uint64_t infos, stray_leaves, crossed_leaves, unfinished, bare_messages;
    uint64_t unknown_peers, unknown_roots;
} otf2_tally;

typedef struct {
    trf_trace *trace;
    trf_log *log;
    const char *path; /* of the anchor, for messages */
    OTF2_Archive *archive;
    int64_t shift;     /* makes every time positive */
    uint64_t *records; /* by location */
    bool has_copies;
    /* Regions for stand-ins. Those that are no function of the trace follow its functions, in this
     * order. The first two are TRF_NONE without MPI. */
    OTF2_RegionRef init, finalize, wrapper;
    /* After a failed write libotf2 has freed a buffer that it would use again on closing the file,
     * so the archive is then abandoned, not closed. */
    atomic_bool is_broken;
    otf2_tally tallies[TRF_MAX_WORKERS];
} otf2_writer;

/* Keeps libotf2's complaint, if this result or an earlier one in this thread was one. */
bool trf_otf2_check(otf2_writer *writer, OTF2_ErrorCode code);

/* As Score-P does. ViTE crashes unless the first location of a rank has the rank as its id. */
static inline OTF2_LocationRef trf_otf2_location_id(const trf_location *location)
{
    return (uint64_t)location->thread << 32 | (uint32_t)location->rank;
}

enum { TRF_OTF2_MAX_HELD = 64 };

/* The events of one location, on their way out. */
typedef struct {
    otf2_writer *writer;
    otf2_tally *tally;
    OTF2_EvtWriter *events;
    OTF2_AttributeList *attributes;
    OTF2_TimeStamp now;
    TRF_VECTOR(uint32_t) open_calls;
    uint64_t message_flags;
    uint32_t location;
    bool is_device;
    bool lacks_init, lacks_finalize; /* so far, on the first thread of an MPI rank */
    bool hides_collective;           /* the open one goes into parameter records */
    /* Held back, as how they are written depends on an event to come: from the begin of a
     * collective on, or a device's leave, which its copy may follow. */
    size_t held_count;
    trf_event held[TRF_OTF2_MAX_HELD];
} otf2_timeline;

/* The attributes of the next record, with these flags if there are any. */
static inline OTF2_AttributeList *trf_otf2_flagged(const otf2_timeline *timeline, uint64_t flags)
{
    if (flags)
        OTF2_AttributeList_AddUint64(timeline->attributes, TRF_OTF2_FLAGS, flags);
    return timeline->attributes;
}

/* timeline.c. Close it also if opening fails. */
bool trf_otf2_open_timeline(otf2_timeline *timeline, otf2_writer *writer, unsigned worker,
                            uint32_t location);
void trf_otf2_put(otf2_timeline *timeline, const trf_event *event);
void trf_otf2_close_timeline(otf2_timeline *timeline);

/* init_finalize.c. While a timeline lacks MPI_Init, each event is shown to trf_otf2_await_init. */
void trf_otf2_number_added_regions(otf2_writer *writer);
void trf_otf2_await_init(otf2_timeline *timeline, const trf_event *next);
void trf_otf2_complete_run(const otf2_timeline *timeline);

/* traffic.c: the kinds in TRF_MESSAGES that have a peer, and the end of a collective. */
void trf_otf2_put_message(otf2_timeline *timeline, const trf_event *event);
bool trf_otf2_is_plain_collective(const otf2_timeline *timeline, const trf_event *end);
void trf_otf2_put_collective(otf2_timeline *timeline, const trf_event *event);

/* regroup.c: writes the events of every location. */
bool trf_otf2_write_events(otf2_writer *writer);

/* definitions.c */
bool trf_otf2_write_definitions(otf2_writer *writer, const otf2_tally *total);

/* place.c: the three names of an archive, which is made in a hidden folder beside them. */
typedef struct {
    trf_stage stage;
    char name[NAME_MAX + 1]; /* without ".otf2" */
} otf2_place;

bool trf_otf2_is_anchor_name(const char *path);
bool trf_otf2_stage(trf_trace *trace, otf2_place *place, const char *anchor);
bool trf_otf2_publish(trf_trace *trace, otf2_place *place);

#endif
