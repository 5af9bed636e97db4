/* A first look at each location, in threads: whether its files are whole, its local definitions,
 * its first event, and for a device the regions that it runs. */
#include <errno.h>

#include "base/workers.h"
#include "read/otf2/archive.h"

/* A chunk's header and the end mark. */
enum { EMPTY_FILE_BYTES = 20 };

/* libotf2 keeps the mappings and clock offsets, and applies them to every later event reader. */
static bool load_definitions(const otf2_location *location)
{
    OTF2_DefReader *reader = OTF2_Reader_GetDefReader(location->reader, location->id);
    if (!reader)
        return false;
    uint64_t most = location->definitions.size / 2;
    uint64_t count = 0;
    bool whole = !OTF2_Reader_ReadLocalDefinitions(location->reader, reader, most, &count);
    OTF2_Reader_CloseDefReader(location->reader, reader);
    return whole && count < most;
}

/* After a cut in the first chunk libotf2 finds zeros and stops, but the record that it gave last
 * may be a part of one. */
static uint64_t records_before_cut(const otf2_location *location)
{
    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(location->reader, location->id);
    uint64_t count = 0;
    for (uint64_t got = 0; reader && count < location->events.size; count++)
        if (OTF2_Reader_ReadLocalEvents(location->reader, reader, 1, &got) || !got)
            break;
    if (reader)
        OTF2_Reader_CloseEvtReader(location->reader, reader);
    return count ? count - 1 : 0;
}

static void try_events(otf2_archive *archive, otf2_location *location)
{
    trf_strand *strand = trf_otf2_strand(archive, location, TRF_EVERYTHING, true);
    trf_event events[TRF_MIN_BATCH];
    size_t count = strand ? strand->read(strand, events, TRF_MIN_BATCH) : 0;
    location->has_first_time = count > 0;
    location->first_time = count ? events[0].time : 0;
    for (; count && location->model.kind == TRF_DEVICE && !archive->is_ours;
         count = strand->read(strand, events, TRF_MIN_BATCH))
        for (size_t i = 0; i < count; i++)
            if (events[i].kind == TRF_ENTER && events[i].ref != TRF_NONE)
                archive->regions.items[events[i].ref].runs_on_device = true;
    trf_close_strand(strand);
}

static void survey_location(void *context, unsigned worker, size_t task)
{
    (void)worker;
    otf2_archive *archive = context;
    otf2_location *location = &archive->locations.items[task];
    otf2_part *events = &location->events;
    otf2_part *definitions = &location->definitions;
    *events = trf_otf2_inspect(trf_otf2_path(archive, location, "evt").text, archive->chunk_bytes);
    *definitions = trf_otf2_inspect(trf_otf2_path(archive, location, "def").text, 0);
    if (events->state == OTF2_PART_UNREADABLE || trf_failed(archive->log))
        return;
    if (definitions->state == OTF2_PART_WHOLE && definitions->size > EMPTY_FILE_BYTES)
        location->has_bad_definitions = !load_definitions(location);
    if (events->state == OTF2_PART_CUT && events->size > EMPTY_FILE_BYTES &&
        events->size < archive->chunk_bytes)
        events->records = records_before_cut(location);
    /* Each opening costs libotf2 the clearing of a whole chunk. */
    if (!archive->trace->ignores_start || location->model.kind == TRF_DEVICE)
        try_events(archive, location);
    trf_otf2_cause(); /* whatever it was, the real reading meets it again */
}

/* What the other locations tell about local definitions that are lost. */
typedef struct {
    bool are_written, matter;
} custom;

static custom custom_of(const otf2_archive *archive)
{
    bool is_scorep = archive->creator && trf_starts_with(archive->creator, "Score-P");
    custom found = {is_scorep, is_scorep};
    OTF2_EACH (location, archive->locations) {
        found.are_written |= location->definitions.error != ENOENT;
        found.matter |= location->definitions.size > EMPTY_FILE_BYTES;
    }
    return found;
}

static bool leave_out(const otf2_archive *archive, const otf2_location *location,
                      const char *extension, const otf2_part *part, const char *why)
{
    trf_damage(archive->log, "%s: %s; %srank %d, thread %u is left out",
               trf_otf2_path(archive, location, extension).text, trf_otf2_fault_of(part), why,
               location->model.rank, location->model.thread);
    return false;
}

/* Says what is wrong with a location, and whether it can be used. */
static bool judge(const otf2_archive *archive, const otf2_location *location, custom definitions)
{
    const otf2_part *events = &location->events;
    if (archive->is_ours && location->model.name &&
        strcmp(location->model.name, TRF_OTF2_ABSENT) == 0)
        return false;
    if (events->error == ENOENT && !location->claimed_records)
        return true;
    if (events->state != OTF2_PART_WHOLE && !events->records)
        return leave_out(archive, location, "evt", events, "");
    if (location->has_bad_definitions ||
        (location->definitions.state != OTF2_PART_WHOLE && definitions.are_written)) {
        if (definitions.matter)
            return leave_out(archive, location, "def", &location->definitions,
                             "without it names, peers and times would be wrong, so ");
        trf_damage(archive->log, "%s: %s; it is taken to define nothing, like the others",
                   trf_otf2_path(archive, location, "def").text,
                   trf_otf2_fault_of(&location->definitions));
    }
    if (events->state == OTF2_PART_CUT)
        trf_damage(archive->log, "%s: is cut short at byte %ju; its first %ju records are used",
                   trf_otf2_path(archive, location, "evt").text, (uintmax_t)events->size,
                   (uintmax_t)events->records);
    return true;
}

static void protect(trf_files *files, const otf2_part *part)
{
    struct stat file = {.st_mode = S_IFREG, .st_dev = part->device, .st_ino = part->inode};
    if (part->state != OTF2_PART_UNREADABLE)
        trf_protect_stat(files, &file);
}

bool trf_otf2_survey(otf2_archive *archive)
{
    trf_trace *trace = archive->trace;
    trf_share_tasks(archive->locations.count, trace->threads, survey_location, archive);
    custom definitions = custom_of(archive);
    size_t usable = 0;
    OTF2_EACH (location, archive->locations) {
        protect(&trace->files, &location->events);
        protect(&trace->files, &location->definitions);
        location->location =
            judge(archive, location, definitions)
                ? trf_define_location(&trace->defs, location->model, archive->anchor)
                : TRF_NONE;
        usable += location->location != TRF_NONE;
        if (location->location != TRF_NONE && location->has_first_time)
            trf_starts_by(trace, location->first_time);
    }
    if (!usable && trace->log.damaged)
        trf_fail(archive->log, "%s: none of its locations can be read from %s/", archive->anchor,
                 archive->stem);
    return !trf_failed(archive->log);
}
