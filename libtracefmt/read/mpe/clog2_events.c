/* The second pass over a CLOG2 file: its records as events. */
#include "read/mpe/clog2.h"

enum { READ_BUDGET = 8 << 20, MIN_READ_BYTES = 1 << 10, MAX_READ_BYTES = 128 << 10 };

typedef struct {
    trf_strand strand;
    const clog2_run *run;
    const clog2_file *file;
    clog2_walk walk;
    double shift;
    bool only_messages;
} decoder;

/* The first pass has seen every record, so whatever surprises the second was not there then. */
static bool changed(const decoder *reader)
{
    return trf_fail(&reader->run->trace->log, "%s: byte %ju: the file changed while it was read",
                    reader->file->layout.blob->name,
                    (uintmax_t)trf_cursor_offset(&reader->walk.cursor));
}

/* An unmerged file leaves out the peer's communicator; a merged one names the two groups. */
static uint32_t group_of_peer(const decoder *reader, const uint8_t *record, uint32_t *own)
{
    const clog2_groups *all = &reader->run->groups;
    const clog2_group *group = &all->groups.items[*own];
    int32_t id =
        clog2_integer(record + CLOG2_PEER_COMMUNICATOR_AT, reader->file->layout.is_big_endian);
    if (group->remote != TRF_NONE) {
        *own = group->local;
        return group->remote;
    }
    return id < 0 ? *own : trf_clog2_group(all, reader->file->number, id);
}

static inline void make_message(trf_event *event, const uint8_t *record, int32_t peer, bool big)
{
    trf_mpe_make_message(event, clog2_integer(record + CLOG2_ID_AT, big), peer,
                         clog2_integer(record + CLOG2_TAG_AT, big),
                         clog2_integer(record + CLOG2_SIZE_AT, big));
}

static trf_event *put_message(const decoder *reader, trf_event *out, const uint8_t *record,
                              const trf_event *header, uint32_t group)
{
    const clog2_groups *all = &reader->run->groups;
    bool big = reader->file->layout.is_big_endian;
    int32_t peer = clog2_integer(record + CLOG2_PEER_AT, big);
    if (peer < 0) /* MPI_PROC_NULL */
        return out;
    uint32_t other = group_of_peer(reader, record, &group);
    *out = *header;
    make_message(out, record, trf_clog2_world_rank(all, other, peer), big);
    out->ref = trf_clog2_communicator(all, group, other);
    return out + 1;
}

static trf_event *put_event(const decoder *reader, trf_event *out, const uint8_t *record,
                            const trf_event *header, bool has_info)
{
    const trf_mpe_meanings *meanings = &reader->run->meanings;
    const trf_mpe_meaning *meaning = trf_mpe_meaning_of(
        meanings, clog2_integer(record + CLOG2_ID_AT, reader->file->layout.is_big_endian));
    if (!meaning->kind && !changed(reader))
        return out;
    trf_info info = {0};
    if (has_info && !meaning->has_text) {
        memcpy(info.bytes, record + CLOG2_INFO_AT, CLOG2_INFO_BYTES);
        info.size = CLOG2_INFO_BYTES;
    } else if (has_info && trf_clog2_info_text(record).length) {
        trf_info_add_text(&info, trf_clog2_info_text(record));
    }
    return trf_mpe_put_events(out, meanings, meaning, header, &info);
}

static trf_event *put_record(decoder *reader, trf_event *out, const uint8_t *record, int32_t type)
{
    const clog2_run *run = reader->run;
    bool big = reader->file->layout.is_big_endian;
    if (type == CLOG2_TIME_SHIFT && !reader->file->layout.is_merged)
        reader->shift = clog2_real(record + CLOG2_HEADER_BYTES, big);
    if (type != CLOG2_MESSAGE &&
        (reader->only_messages || (type != CLOG2_BARE_EVENT && type != CLOG2_INFO_EVENT)))
        return out;
    uint32_t group;
    int32_t rank = clog2_writer(run, reader->file, record, &group);
    uint32_t location = trf_find_location(&run->trace->defs, rank,
                                          (uint32_t)clog2_integer(record + CLOG2_THREAD_AT, big));
    double time = clog2_real(record, big);
    if ((location == TRF_NONE || !trf_mpe_is_time(time) || !trf_mpe_is_time(reader->shift)) &&
        !changed(reader))
        return out;
    trf_event header = {.time = trf_mpe_nanoseconds(time + reader->shift),
                        .location = location,
                        .ref = run->groups.groups.items[group].communicator};
    return type == CLOG2_MESSAGE
               ? put_message(reader, out, record, &header, group)
               : put_event(reader, out, record, &header, type == CLOG2_INFO_EVENT);
}

/* As put_record, for as long as thread 0 logs simple events and messages on the world: nearly all
 * of most files. */
static inline __attribute__((always_inline)) trf_event *
put_plain_records(decoder *reader, trf_event *out, const trf_event *full, const uint8_t *stop,
                  bool big)
{
    const clog2_run *run = reader->run;
    const uint32_t *locations = run->trace->defs.ranks.items;
    const uint32_t ranks =
        (uint32_t)TRF_MIN(run->trace->defs.ranks.count, (size_t)run->groups.ranks);
    const uint32_t world = run->groups.groups.items[CLOG2_WORLD].communicator;
    const double shift = reader->shift;
    const size_t calls_wanted = !reader->only_messages;
    const uint8_t *at = reader->walk.cursor.at;
    while (at < stop && out < full) {
        int32_t type = clog2_integer(at + CLOG2_TYPE_AT, big);
        uint32_t rank = clog2_plain_rank(at, ranks, big);
        double time = clog2_real(at, big) + shift;
        if (rank == TRF_NONE || locations[rank] == TRF_NONE || !trf_mpe_is_time(time))
            break;
        if (type == CLOG2_BARE_EVENT) {
            const trf_mpe_meaning *meaning =
                trf_mpe_meaning_of(&run->meanings, clog2_integer(at + CLOG2_ID_AT, big));
            if (!meaning->is_simple)
                break;
            *out = (trf_event){.time = trf_mpe_nanoseconds(time),
                               .kind = meaning->kind,
                               .location = locations[rank],
                               .ref = meaning->function};
            out += calls_wanted;
            at += clog2_record_bytes(CLOG2_BARE_EVENT);
        } else if (type == CLOG2_MESSAGE &&
                   clog2_integer(at + CLOG2_PEER_COMMUNICATOR_AT, big) <= 0 &&
                   (uint32_t)clog2_integer(at + CLOG2_PEER_AT, big) < ranks) {
            *out = (trf_event){
                .time = trf_mpe_nanoseconds(time), .location = locations[rank], .ref = world};
            make_message(out++, at, clog2_integer(at + CLOG2_PEER_AT, big), big);
            at += clog2_record_bytes(CLOG2_MESSAGE);
        } else {
            break;
        }
    }
    reader->walk.cursor.at = at;
    return out;
}

static trf_event *put_records(decoder *reader, trf_event *out, const trf_event *full,
                              const uint8_t *stop)
{
    bool big = reader->file->layout.is_big_endian;
    trf_cursor *cursor = &reader->walk.cursor;
    while (cursor->at < stop && out < full) {
        int32_t type = clog2_integer(cursor->at + CLOG2_TYPE_AT, big);
        if (!clog2_record_bytes(type))
            break;
        out = put_record(reader, out, cursor->at, type);
        cursor->at += clog2_record_bytes(type);
        out = big ? put_plain_records(reader, out, full, stop, true)
                  : put_plain_records(reader, out, full, stop, false);
    }
    return out;
}

static size_t read_events(trf_strand *strand, trf_event *events, size_t capacity)
{
    decoder *reader = (decoder *)strand;
    clog2_walk *walk = &reader->walk;
    const trf_event *full = events + capacity - TRF_MPE_MAX_EVENTS;
    trf_event *out = events;
    for (const uint8_t *stop; out < full && (stop = trf_clog2_next_records(walk));)
        out = put_records(reader, out, full, stop);
    if (walk->fault.cause[0] && walk->fault.offset < walk->end)
        changed(reader);
    return trf_failed(&reader->run->trace->log) ? 0 : (size_t)(out - events);
}

static void close_decoder(trf_strand *strand)
{
    trf_cursor_free(&((decoder *)strand)->walk.cursor);
    free(strand);
}

trf_strand *trf_clog2_events(const clog2_run *run, const clog2_file *file, uint32_t kinds)
{
    decoder *reader = TRF_NEW(&run->trace->log, decoder, 1);
    if (!reader)
        return NULL;
    const clog2_fault *fault = &file->survey.fault;
    size_t read_bytes =
        TRF_MIN(TRF_MAX(READ_BUDGET / run->file_count, MIN_READ_BYTES), MAX_READ_BYTES);
    bool is_worth_a_thread = run->file_count == 1 && file->layout.blob->size > 8 * read_bytes;
    *reader =
        (decoder){.strand = {.read = read_events,
                             .close = close_decoder,
                             .held_bytes = is_worth_a_thread ? read_bytes : 0},
                  .run = run,
                  .file = file,
                  .walk = trf_clog2_walk(&file->layout, CLOG2_PREAMBLE_BYTES,
                                         fault->cause[0] ? fault->offset : UINT64_MAX, read_bytes),
                  .only_messages = !(kinds & (TRF_CALLS | TRF_COLLECTIVES | TRF_KIND_BIT(TRF_MARK) |
                                              TRF_KIND_BIT(TRF_INFO)))};
    return &reader->strand;
}
