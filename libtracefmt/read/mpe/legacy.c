#include "read/mpe/legacy.h"

#include <ctype.h>

#include "base/bytes.h"
#include "order/stepper.h"
#include "read/mpe/builtin.h"

#define INFO_FORMAT "data=%d text=%s"
enum { DATA_BYTES = 4, CLOG_NAME_LENGTH = 15 };

bool trf_legacy_next_integer(trf_span *text, int32_t *value)
{
    int64_t wide;
    if (!trf_parse_integer(trf_next_word(text), &wide) || wide != (int32_t)wide)
        return false;
    *value = (int32_t)wide;
    return true;
}

/* NULL when out of memory. */
static trf_legacy_id *claim_id(trf_legacy_log *log, int32_t id)
{
    trf_slot *slot = trf_index_claim(&log->trace->log, &log->places, (trf_key){0, (uint32_t)id});
    return TRF_ITEM_OF_SLOT(&log->trace->log, slot, log->ids, (trf_legacy_id){.id = id});
}

/* MPE wrote MPI's names in capitals and without "MPI_", and CLOG cuts them short. */
static bool stands_for(trf_span name, const char *call)
{
    const char *bare = call + strlen("MPI_");
    bool same = name.length == strlen(bare) ||
                (name.length == CLOG_NAME_LENGTH && name.length < strlen(bare));
    for (size_t i = 0; same && i < name.length; i++)
        same = name.start[i] == toupper(bare[i]);
    return same || (name.length == CLOG_NAME_LENGTH && !strncmp(call, name.start, name.length));
}

void trf_legacy_define_state(trf_legacy_log *log, int32_t start, int32_t end, trf_span colour,
                             trf_span name)
{
    const char *call = start % 2 == 1 ? trf_mpe_builtin_state(start / 2) : NULL;
    if (call && stands_for(name, call))
        name = trf_span_of(call);
    trf_mpe_define_state(&log->meanings, start, end,
                         (trf_mpe_description){.name = name, .colour = colour});
}

void trf_legacy_name_event(trf_legacy_log *log, int32_t id, trf_span name)
{
    trf_legacy_id *known = claim_id(log, id);
    if (known)
        known->name = trf_intern(&log->trace->defs, name);
}

/* The event is completed in place: a copy of one just built would wait for its narrow stores. */
static const char *add_sorted(trf_legacy_log *log, const trf_legacy_record *record,
                              trf_event *event, const trf_info *info)
{
    if (record->rank < 0 || record->rank >= TRF_MAX_RANKS || record->thread < 0)
        return "the process or task is out of range";
    trf_definitions *defs = &log->trace->defs;
    event->time = record->time;
    event->location = trf_mpe_thread(
        defs, (trf_location){.rank = record->rank, .thread = (uint32_t)record->thread},
        log->file_name, log->first_location);
    trf_starts_by(log->trace, event->time);
    if (info && info->size) {
        trf_event parts[TRF_MAX_INFO_EVENTS];
        trf_sorter_add(&log->sorter, parts, (size_t)(trf_info_scatter(parts, info, event) - parts));
    }
    trf_sorter_add(&log->sorter, event, 1);
    return NULL;
}

const char *trf_legacy_add_message(trf_legacy_log *log, const trf_legacy_record *record,
                                   int32_t tag, int32_t bytes)
{
    if (record->data >= TRF_MAX_RANKS)
        return "the peer is out of range";
    if (record->data < 0) /* MPI_PROC_NULL */
        return NULL;
    trf_event message = {.ref = TRF_NONE};
    trf_mpe_make_message(&message, record->id, record->data, tag, bytes);
    return add_sorted(log, record, &message, NULL);
}

static trf_info info_of(const trf_legacy_record *record)
{
    trf_info info = {0};
    if (record->data || record->text.length) {
        trf_store_be32(info.bytes, (uint32_t)record->data);
        info.size = DATA_BYTES;
        trf_info_add_text(&info, record->text);
    }
    return info;
}

const char *trf_legacy_add_event(trf_legacy_log *log, const trf_legacy_record *record)
{
    if (trf_mpe_is_message(record->id)) {
        trf_span text = record->text;
        int32_t tag;
        int32_t bytes;
        if (!trf_legacy_next_integer(&text, &tag) || !trf_legacy_next_integer(&text, &bytes))
            return "a message lacks its tag or size";
        return trf_legacy_add_message(log, record, tag, bytes);
    }
    trf_info info = info_of(record);
    const char *fault =
        add_sorted(log, record, &(trf_event){.kind = TRF_MARK, .ref = (uint32_t)record->id}, &info);
    trf_legacy_id *known = fault ? NULL : claim_id(log, record->id);
    if (known) {
        known->is_used = true;
        known->has_info |= info.size != 0;
    }
    return fault;
}

static void define_by_number(trf_legacy_log *log, const trf_legacy_id *used)
{
    int32_t number = used->id > 0 ? (used->id - 1) / 2 : TRF_UNKNOWN;
    const char *call = log->lost_mpi_names && !used->name ? trf_mpe_builtin_state(number) : NULL;
    if (call && !trf_mpe_is_own(call))
        trf_mpe_define_state(&log->meanings, 2 * number + 1, 2 * number + 2,
                             (trf_mpe_description){.name = trf_span_of(call)});
    else
        trf_mpe_define_solo(
            &log->meanings, used->id,
            (trf_mpe_description){.name = trf_span_of(used->name ? used->name : "")});
}

static void define_used_ids(trf_legacy_log *log)
{
    const trf_definitions *defs = &log->trace->defs;
    for (size_t i = 0; i < log->ids.count; i++) {
        const trf_legacy_id *used = &log->ids.items[i];
        if (used->is_used && !trf_mpe_meaning_of(&log->meanings, used->id)->kind)
            define_by_number(log, used);
        const trf_mpe_meaning *meaning = trf_mpe_meaning_of(&log->meanings, used->id);
        /* With an MPI call, MPE logs only a running count. */
        if (used->has_info && meaning->kind &&
            defs->functions.items[meaning->function].role != TRF_ROLE_MPI)
            trf_mpe_offer_format(&log->meanings, used->id, INFO_FORMAT);
    }
}

/* Turns the sorted marks, whose `ref` is MPE's id, into what they mean. */
typedef struct {
    trf_strand strand;
    const trf_mpe_meanings *meanings;
    trf_stepper sorted;
    trf_info info;
} interpreter;

static size_t interpret(trf_strand *strand, trf_event *events, size_t capacity)
{
    interpreter *reader = (interpreter *)strand;
    trf_event *out = events;
    while (out < events + capacity - TRF_MPE_MAX_EVENTS && trf_peek(&reader->sorted)) {
        trf_event record = *trf_step(&reader->sorted);
        if (record.kind == TRF_INFO) {
            trf_info_gather(&reader->info, &record);
        } else if (record.kind == TRF_MARK) {
            const trf_mpe_meaning *meaning =
                trf_mpe_meaning_of(reader->meanings, (int32_t)record.ref);
            record.ref = TRF_NONE;
            out = trf_mpe_put_events(out, reader->meanings, meaning, &record, &reader->info);
            reader->info.size = 0;
        } else {
            *out++ = record;
        }
    }
    return (size_t)(out - events);
}

static void close_interpreter(trf_strand *strand)
{
    trf_close_strand(((interpreter *)strand)->sorted.strand);
    free(strand);
}

static void free_log(void *object)
{
    trf_legacy_log *log = object;
    trf_mpe_meanings_free(&log->meanings);
    trf_index_free(&log->places);
    free(log->ids.items);
    free(log);
}

bool trf_legacy_open(trf_trace *trace, trf_input *const *inputs, size_t count,
                     void (*read)(trf_legacy_log *log, trf_input *input))
{
    trf_legacy_log *log = TRF_NEW(&trace->log, trf_legacy_log, 1);
    if (!trf_defer(trace, free_log, log))
        return false;
    log->trace = log->sorter.trace = trace;
    log->meanings.defs = &trace->defs;
    for (size_t i = 0; i < count && !trf_failed(&trace->log); i++) {
        log->file_name = inputs[i]->name;
        log->first_location = trace->defs.locations.count;
        read(log, inputs[i]);
    }
    define_used_ids(log);
    trf_strand *sorted = trf_sorter_finish(&log->sorter);
    interpreter *reader = sorted ? TRF_NEW(&trace->log, interpreter, 1) : NULL;
    if (!reader) {
        trf_close_strand(sorted);
        return false;
    }
    reader->strand = (trf_strand){.read = interpret, .close = close_interpreter};
    reader->meanings = &log->meanings;
    reader->sorted.strand = sorted;
    return trf_add_strand(trace, &reader->strand) && !trf_failed(&trace->log);
}
