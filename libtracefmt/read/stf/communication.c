/* Messages and collectives. One record holds all their ends, which come out side by side. */
#include "read/stf/stf.h"

typedef struct {
    uint64_t records;
    bool is_incomplete; /* and that has been said */
    const char *name;   /* of the last part */
} tally;

typedef struct {
    trf_strand strand;
    const stf_trace *stf;
    size_t next_part;
    stf_reader reader;
    tally messages, collectives;
    tally *current; /* NULL between parts */
    /* A collective, which may have more members than a batch has room for */
    stf_record record;
    trf_event end;
    const int32_t *members;
    uint32_t member_count, next_member;
    bool has_left_out;
} communication_reader;

/* TRF_NONE after a fault. */
static inline uint32_t communicator_of(communication_reader *source, const stf_record *record)
{
    uint64_t id = stf_value(record, STF_F_COMMUNICATOR);
    uint32_t ours = id < STF_COMMUNICATOR_IDS ? source->stf->communicators[id] - 1 : TRF_NONE;
    if (ours == TRF_NONE)
        trf_stf_fault(&source->reader, "uses communicator %ju, which the declarations (.dcl) lack",
                      (uintmax_t)id);
    return ours;
}

typedef struct {
    int64_t bytes;
    int32_t tag;
    uint32_t link, communicator;
} envelope;

/* Field by field: GCC builds a compound literal on the stack, and copying that stalls. */
static inline void put_end(trf_event *end, const stf_trace *stf, trf_kind kind, uint64_t stamp,
                           uint64_t process, uint64_t peer, envelope shared)
{
    end->time = stf_key(stamp, kind == TRF_RECEIVE);
    end->value = shared.bytes;
    end->peer = (int32_t)peer;
    end->tag = shared.tag;
    end->link = shared.link;
    end->kind = (uint8_t)kind;
    end->operation = 0;
    end->flags = TRF_PAIRED;
    end->location = stf->first_location + (uint32_t)process;
    end->ref = shared.communicator;
}

/* The record lies at the earlier end, and its "receive_time" is receive minus send. */
static inline bool take_message(communication_reader *source, const stf_record *record,
                                trf_event *events)
{
    const stf_trace *stf = source->stf;
    uint64_t sender = stf_value(record, STF_F_SENDER);
    uint64_t receiver = stf_value(record, STF_F_RECEIVER);
    uint64_t delay = (uint64_t)stf_signed_element(record, STF_F_RECEIVE_TIME, 0);
    uint64_t sent = source->reader.clock - ((int64_t)delay < 0 ? delay : 0);
    uint64_t received = sent + delay;
    if (sender >= stf->processes || receiver >= stf->processes)
        return trf_stf_fault(&source->reader,
                             "has a message from process %ju to %ju, but there are %u",
                             (uintmax_t)sender, (uintmax_t)receiver, stf->processes);
    if (sent > STF_STAMP_LIMIT || received > STF_STAMP_LIMIT)
        return trf_stf_fault(&source->reader, "the time is out of range");
    envelope shared = {(int64_t)(stf_value(record, STF_F_SIZE) & INT64_MAX),
                       (int32_t)stf_value(record, STF_F_TAG), (uint32_t)source->messages.records++,
                       communicator_of(source, record)};
    put_end(&events[0], stf, TRF_SEND, sent, sender, receiver, shared);
    put_end(&events[1], stf, TRF_RECEIVE, received, receiver, sender, shared);
    return shared.communicator != TRF_NONE;
}

static bool times_are_in_range(uint64_t clock, const stf_record *record)
{
    for (uint32_t i = 0; i < stf_count(record, STF_F_START_TIME); i++) {
        uint64_t start = stf_element(record, STF_F_START_TIME, i);
        if (start > STF_STAMP_LIMIT - clock ||
            stf_element(record, STF_F_DELTA, i) > STF_STAMP_LIMIT - clock - start)
            return false;
    }
    return true;
}

static bool leave_out(communication_reader *source)
{
    if (!source->has_left_out)
        trf_note(&source->stf->trace->log,
                 "%s: collectives that do not block or that span two groups are read only as calls",
                 source->reader.cursor.blob->name);
    source->has_left_out = true;
    return false;
}

static bool start_collective(communication_reader *source, const stf_record *record)
{
    const stf_trace *stf = source->stf;
    stf_kind kind = record->layout->kind;
    uint32_t id = communicator_of(source, record);
    uint64_t type = stf_value(record, STF_F_TYPE);
    uint64_t root = stf_value(record, kind == STF_ONE_TO_ALL ? STF_F_SENDER : STF_F_RECEIVER);
    if (id == TRF_NONE)
        return false;
    if (type >= STF_OPERATION_IDS || !stf->operations[type].is_defined)
        return trf_stf_fault(&source->reader,
                             "uses operation %ju, which the declarations (.dcl) lack",
                             (uintmax_t)type);
    source->collectives.records++;
    const trf_communicator *communicator = &stf->trace->defs.communicators.items[id];
    if (stf->operations[type].is_nonblocking || communicator->first_group)
        return leave_out(source);
    if (stf_count(record, STF_F_START_TIME) != communicator->size || root >= stf->processes)
        return trf_stf_fault(&source->reader,
                             "has a collective that does not fit its communicator");
    if (!times_are_in_range(source->reader.clock, record))
        return trf_stf_fault(&source->reader, "the time is out of range");
    bool has_root = kind == STF_ONE_TO_ALL || kind == STF_ALL_TO_ONE;
    source->record = *record;
    source->end = (trf_event){.kind = TRF_COLLECTIVE_END,
                              .operation = (uint8_t)stf->operations[type].collective,
                              .root = has_root ? (int32_t)root : TRF_UNKNOWN,
                              .ref = id};
    source->members = communicator->members;
    source->member_count = communicator->size;
    source->next_member = 0;
    return true;
}

static void take_member(communication_reader *source, trf_event *events)
{
    const stf_record *record = &source->record;
    uint32_t member = source->next_member++;
    int32_t rank = source->members[member];
    uint64_t start = source->reader.clock + stf_element(record, STF_F_START_TIME, member);
    uint64_t length = stf_element(record, STF_F_DELTA, member);
    /* A record has either the root's size or an array of them, and what it lacks reads as 0. */
    bool is_root = rank == source->end.root;
    uint64_t sent = stf_element(record, STF_F_SEND_SIZE, member) +
                    (is_root ? stf_value(record, STF_F_SENT) : 0);
    uint64_t received = stf_element(record, STF_F_RECEIVE_SIZE, member) +
                        (is_root ? stf_value(record, STF_F_RECEIVED) : 0);
    events[0] = (trf_event){.time = stf_key(start, false),
                            .kind = TRF_COLLECTIVE_BEGIN,
                            .location = source->stf->first_location + (uint32_t)rank};
    events[1] = source->end;
    events[1].time = stf_key(start + length, length > 0);
    events[1].location = events[0].location;
    events[1].value = (int64_t)(sent & INT64_MAX);
    events[1].received = (int64_t)(received & INT64_MAX);
}

/* These two return the end of the events, which is short of `full` only at the end of the part. */

static trf_event *read_messages(communication_reader *source, trf_event *out, const trf_event *full)
{
    for (stf_record record; out < full && stf_next_event(&source->reader, &record);) {
        if (record.layout->kind != STF_MESSAGE)
            trf_stf_note_skipped(&source->reader, record.layout);
        else if (take_message(source, &record, out))
            out += 2;
    }
    return out;
}

static trf_event *read_collectives(communication_reader *source, trf_event *out,
                                   const trf_event *full)
{
    for (stf_record record; out < full;) {
        if (source->next_member < source->member_count) {
            take_member(source, out);
            out += 2;
        } else if (!stf_next_event(&source->reader, &record)) {
            break;
        } else if (record.layout->kind >= STF_BARRIER) {
            start_collective(source, &record);
        } else {
            trf_stf_note_skipped(&source->reader, record.layout);
        }
    }
    return out;
}

static bool start_next_part(communication_reader *source)
{
    const stf_trace *stf = source->stf;
    while (!source->current && source->next_part < stf->parts.count) {
        const stf_part *part = &stf->parts.items[source->next_part++];
        if (part->content != STF_MESSAGES && part->content != STF_COLLECTIVES)
            continue;
        tally *sort = part->content == STF_MESSAGES ? &source->messages : &source->collectives;
        sort->is_incomplete |= !part->blob;
        if (part->blob) {
            source->reader = stf_reader_at(stf, part->blob, 0, STF_READ_BYTES, TRF_DAMAGE);
            source->current = sort;
            sort->name = part->blob->name;
        }
    }
    return source->current != NULL;
}

/* Parts have no end marker: only the collector's count shows a cut between two records. It counts
 * in 32 bits. */
static void check_total(const stf_trace *stf, const tally *read, int64_t total, const char *what)
{
    if (read->name && !read->is_incomplete && total != TRF_UNKNOWN &&
        (uint32_t)total != (uint32_t)read->records)
        trf_damage(
            &stf->trace->log,
            "%s: is cut off or of another run: it holds %ju %s%s, and the collector wrote %jd",
            read->name, (uintmax_t)read->records, what, trf_plural(read->records), (intmax_t)total);
}

static size_t read_communication(trf_strand *strand, trf_event *events, size_t capacity)
{
    communication_reader *source = (communication_reader *)strand;
    const trf_event *full = events + capacity - capacity % 2;
    trf_event *out = events;
    while (out < full && start_next_part(source)) {
        out = (source->current == &source->messages ? read_messages : read_collectives)(source, out,
                                                                                        full);
        if (out < full) {
            source->current->is_incomplete |= source->reader.has_stopped;
            source->current = NULL;
            trf_stf_reader_free(&source->reader);
        }
    }
    if (out == events) {
        check_total(source->stf, &source->messages, source->stf->message_total, "message");
        check_total(source->stf, &source->collectives, source->stf->collective_total, "collective");
    }
    return (size_t)(out - events);
}

static void close_communication(trf_strand *strand)
{
    trf_stf_reader_free(&((communication_reader *)strand)->reader);
    free(strand);
}

trf_strand *trf_stf_communication(const stf_trace *stf)
{
    communication_reader *source = TRF_NEW(&stf->trace->log, communication_reader, 1);
    if (!source)
        return NULL;
    source->strand = (trf_strand){.read = read_communication, .close = close_communication};
    source->stf = stf;
    return &source->strand;
}
