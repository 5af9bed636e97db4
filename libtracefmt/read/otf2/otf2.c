/* OTF2 archives, read through libotf2 one location at a time. See otf2-trace(5). */
#include <stdlib.h>
#include <unistd.h>

#include <otf2/OTF2_Pthread_Locks.h>

#include "read/format.h"
#include "read/otf2/archive.h"

enum { LOCATIONS_A_READER = 128 };

static const char suffix[] = TRF_OTF2_SUFFIX;

static bool is_anchor(const trf_input *input)
{
    return input->head_size > 7 && input->head[0] == 3 && memcmp(input->head + 2, "OTF2", 5) == 0;
}

static trf_bid probe(const trf_input *input)
{
    if (is_anchor(input))
        return TRF_BY_MAGIC;
    bool is_part = (trf_ends_with(input->name, ".evt") || trf_ends_with(input->name, ".def")) &&
                   (!input->head_size || input->head[0] == 3);
    return is_part || trf_ends_with(input->name, suffix) ? TRF_BY_NAME : TRF_NOT_MINE;
}

/* For NAME.def, NAME/ID.def and NAME/ID.evt. */
static bool refuse_part(trf_trace *trace, const char *path)
{
    char stem[PATH_MAX];
    if (!realpath(path, stem))
        return false;
    char *name = basename(stem);
    bool is_local = strspn(name, "0123456789") == strcspn(name, ".");
    char *end = is_local ? name - 1 : strchrnul(name, '.');
    const char *anchor = trf_arena_printf(&trace->log, &trace->files.arena, "%.*s%s",
                                          (int)(end - stem), stem, suffix);
    if (anchor && access(anchor, F_OK) == 0)
        return trf_fail(&trace->log, "%s: is only a part of an OTF2 archive; give its anchor, %s",
                        path, anchor);
    return trf_fail(&trace->log,
                    "%s: is a part of an OTF2 archive that has no anchor file; tracers write that "
                    "and the definitions last, so the run was probably killed",
                    path);
}

static void close_archive(void *object)
{
    otf2_archive *archive = object;
    if (archive->reader)
        OTF2_Reader_Close(archive->reader);
    OTF2_EACH (reader, archive->location_readers)
        OTF2_Reader_Close(*reader);
    free(archive->location_readers.items);
    trf_otf2_free_definitions(archive);
    free(archive);
}

static bool read_anchor(otf2_archive *archive)
{
    OTF2_Reader *reader = archive->reader = OTF2_Reader_Open(archive->anchor);
    OTF2_FileSubstrate substrate = 0;
    OTF2_Compression compression = 0;
    uint64_t definition_chunk_bytes = 0;
    char *creator = NULL;
    if (!reader || OTF2_Reader_SetSerialCollectiveCallbacks(reader) ||
        OTF2_Reader_GetFileSubstrate(reader, &substrate) ||
        OTF2_Reader_GetCompression(reader, &compression) ||
        OTF2_Reader_GetChunkSize(reader, &archive->chunk_bytes, &definition_chunk_bytes) ||
        OTF2_Reader_GetCreator(reader, &creator))
        return trf_fail(archive->log, "%s: libotf2 cannot open this anchor file: %s",
                        archive->anchor, trf_otf2_cause());
    if (creator && *creator)
        archive->creator = trf_arena_printf(archive->log, &archive->arena, "%s", creator);
    free(creator);
    archive->is_ours = trf_otf2_is_ours(archive->creator);
    if (substrate != OTF2_SUBSTRATE_POSIX || compression != OTF2_COMPRESSION_NONE)
        return trf_fail(archive->log,
                        "%s: its files are compressed or in SION containers, which "
                        "cannot be read",
                        archive->anchor);
    if (TRF_MIN(archive->chunk_bytes, definition_chunk_bytes) < OTF2_CHUNK_SIZE_MIN ||
        TRF_MAX(archive->chunk_bytes, definition_chunk_bytes) > OTF2_CHUNK_SIZE_MAX)
        return trf_fail(archive->log, "%s: gives an impossible chunk size", archive->anchor);
    return true;
}

static bool read_definitions(otf2_archive *archive)
{
    const char *path = trf_arena_printf(archive->log, &archive->arena, "%s.def", archive->stem);
    if (!path)
        return false;
    otf2_part part = trf_otf2_inspect(path, 0);
    if (part.state != OTF2_PART_WHOLE)
        return trf_fail(archive->log, "%s: %s; no event can be read without these definitions",
                        path, trf_otf2_fault_of(&part));
    archive->definition_bytes = part.size;
    trf_protect(&archive->trace->files, path);
    trf_protect(&archive->trace->files, archive->stem);
    return trf_otf2_collect_definitions(archive);
}

/* Ticks go beyond a double's precision, so they are scaled in fixed point. */
static bool set_clock(otf2_archive *archive)
{
    __extension__ typedef unsigned __int128 wide;
    const uint64_t second = 1000000000;
    uint64_t rate = archive->ticks_per_second;
    if (!rate)
        return trf_fail(archive->log, "%s.def: does not give the clock's rate", archive->stem);
    archive->whole_ns = second / rate;
    archive->fraction_ns = (uint64_t)((((wide)(second % rate) << 64) + rate - 1) / rate);
    archive->max_ticks = (uint64_t)TRF_MIN((wide)(TRF_TIME_LIMIT - 1) * rate / second, INT64_MAX);
    return true;
}

/* A libotf2 reader finds a location by linear search, under a lock. So each gets only a few, and
 * neighbours, which threads read at the same time, are with different ones. */
static bool select_locations(otf2_archive *archive)
{
    size_t count = archive->locations.count;
    size_t readers = (count + LOCATIONS_A_READER - 1) / LOCATIONS_A_READER;
    if (!TRF_RESERVE(archive->log, archive->location_readers, readers))
        return false;
    for (size_t first = 0; first < readers; first++) {
        OTF2_Reader *reader = OTF2_Reader_Open(archive->anchor);
        bool failed = !reader || !TRF_PUSH(archive->log, archive->location_readers, reader) ||
                      OTF2_Reader_SetSerialCollectiveCallbacks(reader) ||
                      OTF2_Pthread_Reader_SetLockingCallbacks(reader, NULL);
        for (size_t i = first; i < count && !failed; i += readers) {
            archive->locations.items[i].reader = reader;
            failed = OTF2_Reader_SelectLocation(reader, archive->locations.items[i].id);
        }
        if (failed || OTF2_Reader_OpenDefFiles(reader) || OTF2_Reader_OpenEvtFiles(reader))
            return trf_fail(archive->log, "%s: %s", archive->anchor, trf_otf2_cause());
    }
    return true;
}

static bool open_archive(trf_trace *trace, const char *anchor)
{
    otf2_archive *archive = TRF_NEW(&trace->log, otf2_archive, 1);
    if (!trf_defer(trace, close_archive, archive))
        return false;
    *archive = (otf2_archive){.trace = trace, .log = &trace->log, .anchor = anchor};
    archive->stem = trf_arena_printf(archive->log, &archive->arena, "%.*s",
                                     (int)(strlen(anchor) - strlen(suffix)), anchor);
    if (!archive->stem || !read_anchor(archive) || !read_definitions(archive) ||
        !set_clock(archive) || !trf_otf2_place_locations(archive) ||
        !trf_otf2_define_communicators(archive) || !trf_otf2_define_counters(archive) ||
        !trf_otf2_define_metadata(archive) || !select_locations(archive))
        return false;
    trf_otf2_number_regions(archive);
    if (!trf_otf2_survey(archive) || !trf_otf2_define_functions(archive))
        return false;
    OTF2_EACH (location, archive->locations)
        if (location->location != TRF_NONE && location->events.records)
            trf_add_strand(trace, trf_otf2_strand(archive, location, trace->needs.kinds, false));
    return !trf_failed(archive->log);
}

static bool open_input(trf_trace *trace, const trf_input *input)
{
    if (!input->is_file || input->is_gzip || !input->path)
        return trf_fail(&trace->log,
                        "%s: an OTF2 archive is many files, and cannot be read from a "
                        "pipe or through gzip; give the path of its plain anchor file",
                        input->name);
    if (trf_ends_with(input->path, ".evt") || trf_ends_with(input->path, ".def"))
        return refuse_part(trace, input->path);
    if (!trf_ends_with(input->path, suffix))
        return trf_fail(&trace->log, "%s: the name of an OTF2 anchor file must end in %s",
                        input->name, suffix);
    if (!input->size)
        return trf_fail(&trace->log, "%s: is empty", input->name);
    return open_archive(trace, input->path);
}

static bool open_inputs(trf_trace *trace, trf_input *const *inputs, size_t count)
{
    trf_otf2_silence();
    for (size_t i = 0; i < count; i++)
        if (!open_input(trace, inputs[i]))
            return false;
    return true;
}

const trf_format trf_otf2_format = {
    .name = "otf2",
    .title = "OTF2",
    .patterns = (const char *const[]){"*.otf2", "[0-9]*.evt", "[0-9]*.def", NULL},
    .remains = (const char *const[]){"[0-9]*.evt", "[0-9]*.def", NULL},
    .probe = probe,
    .open = open_inputs,
};
