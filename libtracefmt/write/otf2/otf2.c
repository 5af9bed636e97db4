/* Any trace as an OTF2 archive, through libotf2. otf2-trace(5) says what goes where. */
#include <stdlib.h>

#include <otf2/OTF2_Pthread_Locks.h>

#include "pipeline/pipeline.h"
#include "write/otf2/writer.h"

bool trf_otf2_check(otf2_writer *writer, OTF2_ErrorCode code)
{
    if (code || trf_otf2_has_complained()) {
        writer->is_broken = true;
        trf_fail(writer->log, "%s: cannot write: %s", writer->path, trf_otf2_cause());
    }
    return !trf_failed(writer->log);
}

static OTF2_FlushType flush_unless_broken(void *writer, OTF2_FileType type,
                                          OTF2_LocationRef location, void *caller, bool is_final)
{
    (void)type, (void)location, (void)caller, (void)is_final;
    return trf_otf2_check(writer, OTF2_SUCCESS) ? OTF2_FLUSH : OTF2_NO_FLUSH;
}

/* Refusing a second chunk makes libotf2 write the first. Left alone, it keeps 128 MiB. */
static void *give_chunk(void *unused, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                        uint64_t size)
{
    (void)unused, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = malloc(size));
}

static void take_chunk(void *unused, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_final)
{
    (void)unused, (void)type, (void)location, (void)is_final;
    free(*chunk);
    *chunk = NULL;
}

static bool open_archive(otf2_writer *writer, const otf2_place *place)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = flush_unless_broken};
    static const OTF2_MemoryCallbacks memory = {give_chunk, take_chunk};
    /* libotf2 makes each folder of its path, also one that a signal has just had removed. */
    trf_hold_stages();
    /* A reader holds a chunk for each location, so they are as small as can be. */
    OTF2_Archive *archive = writer->archive =
        OTF2_Archive_Open(place->stage.path, place->name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          OTF2_UNDEFINED_UINT64, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    bool failed = !archive || OTF2_Archive_SetFlushCallbacks(archive, &flushing, writer) ||
                  OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL) ||
                  OTF2_Archive_SetSerialCollectiveCallbacks(archive) ||
                  OTF2_Pthread_Archive_SetLockingCallbacks(archive, NULL) ||
                  OTF2_Archive_SetCreator(archive, TRF_OTF2_CREATOR TRF_VERSION) ||
                  OTF2_Archive_OpenEvtFiles(archive);
    trf_release_stages();
    return trf_otf2_check(writer, failed ? OTF2_ERROR_INVALID : OTF2_SUCCESS);
}

static otf2_tally add_tallies(const otf2_writer *writer)
{
    otf2_tally total = {0};
    for (const otf2_tally *one = writer->tallies; one < writer->tallies + TRF_MAX_WORKERS; one++) {
        total.end = TRF_MAX(total.end, one->end);
        total.ranks = TRF_MAX(total.ranks, one->ranks);
        total.infos += one->infos;
        total.stray_leaves += one->stray_leaves;
        total.crossed_leaves += one->crossed_leaves;
        total.unfinished += one->unfinished;
        total.bare_messages += one->bare_messages;
        total.unknown_roots += one->unknown_roots;
        total.unknown_peers += one->unknown_peers;
    }
    return total;
}

static void note_losses(trf_log *log, const otf2_tally *total)
{
    const struct {
        uint64_t count;
        const char *thing, *fate;
    } losses[] = {
        {total->infos, "record", "of info values, which OTF2 has no place for, left out"},
        {total->stray_leaves, "leave", "without an enter: other tools see a call of no length"},
        {total->crossed_leaves, "leave", "out of order: other tools see the inner calls split"},
        {total->unfinished, "call", "never left: other tools see an end at the last event"},
        {total->unknown_roots, "collective call", "without a root: other tools see only the call"},
        {total->unknown_peers, "message", "without a peer: other tools see the rank itself"}};
    for (size_t i = 0; i < TRF_COUNT_OF(losses); i++)
        if (losses[i].count)
            trf_note(log, "%ju %s%s %s", (uintmax_t)losses[i].count, losses[i].thing,
                     trf_plural(losses[i].count), losses[i].fate);
}

static bool has_copies(const trf_definitions *defs)
{
    for (size_t i = 0; i < defs->functions.count; i++)
        if (trf_is_copy(defs->functions.items[i].role))
            return true;
    return false;
}

static bool write_archive(trf_trace *trace, const otf2_place *place, const char *path)
{
    otf2_writer writer = {.trace = trace,
                          .log = &trace->log,
                          .path = path,
                          .shift = TRF_MAX(-trace->start, 0),
                          .records = TRF_NEW(&trace->log, uint64_t, trace->defs.locations.count),
                          .has_copies = has_copies(&trace->defs)};
    trf_otf2_number_added_regions(&writer);
    if (writer.records && open_archive(&writer, place) && trf_otf2_write_events(&writer)) {
        otf2_tally total = add_tallies(&writer);
        trf_otf2_write_definitions(&writer, &total);
        trf_otf2_check(&writer, OTF2_Archive_CloseEvtFiles(writer.archive));
        note_losses(writer.log, &total);
    }
    if (writer.archive && !writer.is_broken)
        trf_otf2_check(&writer, OTF2_Archive_Close(writer.archive));
    for (size_t i = 0; i < TRF_MAX_WORKERS; i++)
        trf_index_free(&writer.tallies[i].positions);
    free(writer.records);
    return !trf_failed(writer.log);
}

trf_status trf_write_otf2(trf_trace *trace, const char *path)
{
    otf2_place place = {0};
    trf_otf2_silence();
    if (!trf_otf2_is_anchor_name(path))
        trf_fail(&trace->log, "an OTF2 archive is many files; name the output NAME.otf2, and "
                              "NAME.def and the folder NAME are made beside it");
    else if (trf_start(trace, (trf_needs){TRF_EVERYTHING, TRF_ORDER_TIME}) &&
             !trace->defs.locations.count)
        trf_fail(&trace->log, "%s: the trace has no timeline, and an OTF2 archive needs one", path);
    if (!trf_failed(&trace->log) && trf_otf2_stage(trace, &place, path) &&
        write_archive(trace, &place, path))
        trf_otf2_publish(trace, &place);
    trf_stage_discard(&place.stage);
    return trf_trace_status(trace);
}
