#include "read/mpe/clog2.h"

#include <fnmatch.h>

#include "order/sort.h"
#include "read/format.h"
#include "read/mpe/builtin.h"

enum { FIRST_USER_SOLO = 5000 };
enum { START_AT = 28, END_AT = 32, STATE_TEXTS_AT = 40, SOLO_TEXTS_AT = 32 };
enum { COLOUR_BYTES = 24, NAME_BYTES = 32, FORMAT_BYTES = 40 };

#define UNMERGED_NAME "clog2_*taskID=*"

static trf_bid probe(const trf_input *input)
{
    if (trf_starts_with((const char *)input->head, "CLOG-0"))
        return TRF_BY_MAGIC;
    return fnmatch(UNMERGED_NAME, basename(input->name), 0) == 0 ? TRF_BY_NAME : TRF_NOT_MINE;
}

static void free_run(void *object)
{
    clog2_run *run = object;
    for (size_t i = 0; i < run->file_count; i++) {
        trf_blob_free(run->files[i].layout.blob);
        free(run->files[i].survey.notable.items);
    }
    trf_clog2_groups_free(&run->groups);
    trf_mpe_meanings_free(&run->meanings);
    free(run->files);
    free(run);
}

/* A file without a whole preamble is left out, unless it is the `last_hope`. */
static bool add_file(clog2_run *run, trf_input *input, bool last_hope)
{
    trf_log *log = &run->trace->log;
    trf_blob *blob = trf_input_to_blob(input);
    if (blob && blob->size < CLOG2_PREAMBLE_BYTES) {
        trf_say(log, last_hope ? TRF_ERROR : TRF_DAMAGE, "%s: %s", blob->name,
                blob->size ? "the file is cut off in its preamble"
                           : "is empty, as when a rank is killed before its buffer is full");
        trf_blob_free(blob);
        return !last_hope;
    }
    clog2_file *file = &run->files[run->file_count];
    *file = (clog2_file){.layout.blob = blob, .number = (uint32_t)run->file_count++};
    if (!blob || !trf_clog2_read_preamble(&file->layout))
        return false;
    const clog2_layout *first = &run->files[0].layout;
    if (file->number && (file->layout.is_merged || first->is_merged))
        return trf_fail(log, "%s and %s: a merged CLOG2 file holds a whole run; name one of them",
                        first->blob->name, blob->name);
    if (file->layout.ranks != first->ranks)
        return trf_fail(log, "%s and %s: are from different runs, of %d and %d ranks",
                        first->blob->name, blob->name, first->ranks, file->layout.ranks);
    file->survey = trf_clog2_scan(&file->layout, run->trace->threads);
    return !trf_failed(log);
}

static trf_mpe_description description_at(const uint8_t *texts)
{
    const char *format = (const char *)texts + COLOUR_BYTES + NAME_BYTES;
    return (trf_mpe_description){.colour = trf_mpe_field(texts, COLOUR_BYTES),
                                 .name = trf_mpe_field(texts + COLOUR_BYTES, NAME_BYTES),
                                 .format = {format, strnlen(format, FORMAT_BYTES)}};
}

/* Some versions of MPE leave one of their own states without a name. */
static void define_state(trf_mpe_meanings *meanings, const uint8_t *record, bool big)
{
    int32_t start = clog2_integer(record + START_AT, big);
    const char *builtin = trf_mpe_builtin_state(start / 2);
    trf_mpe_description description = description_at(record + STATE_TEXTS_AT);
    if (!description.name.length && builtin)
        description.name = trf_span_of(builtin);
    trf_mpe_define_state(meanings, start, clog2_integer(record + END_AT, big), description);
}

static void read_definitions(clog2_run *run, clog2_file *file)
{
    bool big = file->layout.is_big_endian;
    for (clog2_notable found = {0}; trf_clog2_next_notable(&file->layout, &file->survey, &found);) {
        const uint8_t *record = found.record;
        if (found.type == CLOG2_STATE_DEFINITION)
            define_state(&run->meanings, record, big);
        else if (found.type == CLOG2_EVENT_DEFINITION)
            trf_mpe_define_solo(&run->meanings, clog2_integer(record + CLOG2_ID_AT, big),
                                description_at(record + SOLO_TEXTS_AT));
        else if (found.type == CLOG2_COMMUNICATOR &&
                 !trf_clog2_learn_group(&run->groups, file->number, record, big))
            trf_clog2_fault(&file->survey.fault, found.offset,
                            "a communicator has a member outside the run's %d ranks",
                            file->layout.ranks);
    }
}

static void define_by_number(trf_mpe_meanings *meanings, int32_t id)
{
    bool is_state = id >= 0 && id < FIRST_USER_SOLO;
    const char *name = is_state ? trf_mpe_builtin_state(id / 2) : trf_mpe_builtin_solo(id);
    trf_mpe_description description = {.name = trf_span_of(name ? name : "")};
    if (!is_state) {
        trf_mpe_define_solo(meanings, id, description);
    } else if (trf_mpe_meaning_of(meanings, id ^ 1)->kind) {
        /* The program has put the other half to a use of its own. */
        trf_mpe_define_solo(meanings, id, (trf_mpe_description){0});
    } else {
        trf_mpe_define_state(meanings, id & ~1, id | 1, description);
    }
}

static void define_use(trf_mpe_meanings *meanings, const clog2_notable *found, bool big)
{
    int32_t id = clog2_integer(found->record + CLOG2_ID_AT, big);
    if (!trf_mpe_meaning_of(meanings, id)->kind)
        define_by_number(meanings, id);
    if (found->type == CLOG2_INFO_EVENT && trf_clog2_info_text(found->record).length) {
        trf_mpe_meaning *meaning = trf_mpe_offer_format(meanings, id, "%s");
        if (meaning)
            meaning->has_text = true;
    }
}

typedef TRF_VECTOR(trf_location) location_list;

/* Lists the writers, and defines the ids that the file uses without a definition. */
static void read_uses(clog2_run *run, clog2_file *file, location_list *writers)
{
    bool big = file->layout.is_big_endian;
    clog2_fault *fault = &file->survey.fault;
    for (clog2_notable found = {0}; trf_clog2_next_notable(&file->layout, &file->survey, &found);) {
        if (fault->cause[0] && found.offset >= fault->offset)
            return;
        if (found.type == CLOG2_STATE_DEFINITION || found.type == CLOG2_EVENT_DEFINITION)
            continue;
        uint32_t group;
        int32_t rank = clog2_writer(run, file, found.record, &group);
        int32_t thread = clog2_integer(found.record + CLOG2_THREAD_AT, big);
        if (rank == TRF_UNKNOWN || thread < 0) {
            trf_clog2_fault(fault, found.offset,
                            "there is no rank %d, thread %d in communicator %d",
                            clog2_integer(found.record + CLOG2_RANK_AT, big), thread,
                            clog2_integer(found.record + CLOG2_COMMUNICATOR_AT, big));
            return;
        }
        TRF_PUSH(&run->trace->log, *writers,
                 (trf_location){.rank = rank, .thread = (uint32_t)thread});
        if (found.type == CLOG2_BARE_EVENT || found.type == CLOG2_INFO_EVENT)
            define_use(&run->meanings, &found, big);
    }
}

/* Every rank gets a thread 0, which is then its main location. */
static void define_timelines(clog2_run *run, clog2_file *file)
{
    trf_definitions *defs = &run->trace->defs;
    size_t first_own = defs->locations.count;
    location_list writers = {0};
    read_uses(run, file, &writers);
    TRF_SORT(writers, trf_compare_locations);
    for (size_t i = 0; i < writers.count; i++) {
        int32_t rank = writers.items[i].rank;
        trf_location location = {.rank = rank, .node = trf_clog2_node(&run->groups, rank)};
        trf_mpe_thread(defs, location, file->layout.blob->name, first_own);
        location.thread = writers.items[i].thread;
        trf_mpe_thread(defs, location, file->layout.blob->name, first_own);
    }
    free(writers.items);
}

static void report_damage(trf_log *log, const clog2_file *file)
{
    const clog2_fault *fault = &file->survey.fault;
    const trf_blob *blob = file->layout.blob;
    if (fault->cause[0])
        trf_damage(log, "%s: byte %ju: %s; only the events before it are used", blob->name,
                   (uintmax_t)fault->offset, fault->cause);
    else if (!trf_clog2_has_whole_table(&file->layout))
        trf_damage(log, "%s: byte %ju: the file is cut off after its last record; no event is lost",
                   blob->name, (uintmax_t)blob->size);
}

static trf_strand *open_events(const clog2_run *run, const clog2_file *file, uint32_t kinds)
{
    trf_strand *strand = trf_clog2_events(run, file, kinds);
    return strand && file->survey.is_unordered ? trf_sort(run->trace, strand) : strand;
}

static void find_start(const clog2_run *run, const clog2_file *file)
{
    trf_strand *strand = trf_clog2_events(run, file, TRF_EVERYTHING);
    trf_event events[TRF_MIN_BATCH];
    for (size_t count; strand && (count = strand->read(strand, events, TRF_MIN_BATCH));) {
        for (size_t i = 0; i < count; i++)
            trf_starts_by(run->trace, events[i].time);
        if (!file->survey.is_unordered)
            break;
    }
    trf_close_strand(strand);
}

static bool define_all(clog2_run *run)
{
    trf_definitions *defs = &run->trace->defs;
    const clog2_layout *first = &run->files[0].layout;
    if (!trf_clog2_groups_init(&run->groups, defs, first->ranks))
        return false;
    for (size_t i = 0; i < run->file_count; i++)
        read_definitions(run, &run->files[i]);
    trf_clog2_define_communicators(&run->groups);
    for (size_t i = 0; i < run->file_count; i++) {
        trf_bytes *notable = &run->files[i].survey.notable;
        define_timelines(run, &run->files[i]);
        free(notable->items);
        *notable = (trf_bytes){0};
    }
    trf_define_metadata(defs, TRF_UNKNOWN, trf_span_of("Version"), trf_span_of(first->version));
    if (!first->is_merged && run->file_count < (size_t)first->ranks)
        trf_note(defs->log, "%s: is an unmerged file; the inputs hold %zu of the run's %d ranks",
                 first->blob->name, run->file_count, first->ranks);
    return !trf_failed(defs->log);
}

static bool open_files(trf_trace *trace, trf_input *const *inputs, size_t count)
{
    clog2_run *run = TRF_NEW(&trace->log, clog2_run, 1);
    if (!run || !trf_defer(trace, free_run, run))
        return false;
    run->trace = trace;
    run->meanings.defs = &trace->defs;
    run->files = TRF_NEW(&trace->log, clog2_file, count);
    for (size_t i = 0; i < count; i++)
        if (!run->files || !add_file(run, inputs[i], !run->file_count && i + 1 == count))
            return false;
    if (!define_all(run))
        return false;
    for (size_t i = 0; i < run->file_count && !trf_failed(&trace->log); i++) {
        report_damage(&trace->log, &run->files[i]);
        find_start(run, &run->files[i]);
        trf_add_strand(trace, open_events(run, &run->files[i], trace->needs.kinds));
    }
    return !trf_failed(&trace->log);
}

static const char *const patterns[] = {"*.clog2", UNMERGED_NAME, NULL};

const trf_format trf_clog2_format = {.name = "clog2",
                                     .title = "CLOG2",
                                     .patterns = patterns,
                                     .tracer_names = patterns,
                                     .probe = probe,
                                     .open = open_files};
