/* From TAU's records to events. */
#include "read/tau/file.h"

enum { MAX_EVENTS_OF_RECORD = 3 };

/* The record being decoded, and where its events go. */
typedef struct {
    trf_tau_file *file;
    trf_tau_thread *thread;
    const trf_tau_record *record;
    const trf_tau_record *first, *end; /* of those that were read together */
    trf_event *out;
} step;

static inline uint64_t number_of(const step *now)
{
    return now->file->next_record + (uint64_t)(now->record - now->first);
}

static void count_fault(trf_tau_fault *fault, uint64_t record, int64_t detail)
{
    if (!fault->count++)
        *fault = (trf_tau_fault){1, record, detail};
}

static inline trf_event *emit(step *now, trf_kind kind, uint32_t ref)
{
    *now->out = (trf_event){.time = now->thread->time,
                            .kind = (uint8_t)kind,
                            .location = now->thread->location,
                            .ref = ref};
    return now->out++;
}

static inline void release_init(step *now, int64_t time)
{
    emit(now, TRF_LEAVE, now->thread->held_init)->time = time;
    now->thread->held_init = TRF_NONE;
}

static inline void emit_command(step *now, trf_role role, int64_t bytes)
{
    trf_event *command = emit(now, TRF_COMMAND, now->thread->copy.function);
    command->operation = (uint8_t)role;
    command->value = bytes;
    command->duration = now->thread->time - now->thread->copy.start;
}

/* What a state means besides its own enter or leave. False if that is to be held back. */
static inline bool decode_special_state(step *now, trf_tau_meaning meaning, bool enters)
{
    trf_tau_thread *thread = now->thread;
    if (meaning.action == TRF_TAU_COLLECTIVE && !enters) {
        trf_event *end = emit(now, TRF_COLLECTIVE_END, TRF_NONE);
        end->operation = meaning.operation;
        end->value = end->received = end->root = TRF_UNKNOWN;
    } else if (meaning.action == TRF_TAU_MPI_INIT && !enters && thread->synchronises) {
        thread->held_init = meaning.ref;
        return false;
    } else if (meaning.action == TRF_TAU_COPY && enters) {
        thread->copy.function = meaning.ref;
        thread->copy.start = thread->time;
    } else if (meaning.action == TRF_TAU_COPY && meaning.operation == TRF_ROLE_COPY_DEVICE &&
               thread->copy.function != TRF_NONE) {
        emit_command(now, TRF_ROLE_COPY_DEVICE, thread->copy_size);
    }
    return true;
}

static inline void decode_state(step *now, trf_tau_meaning meaning)
{
    int64_t direction = now->record->parameter;
    if (direction != 1 && direction != -1) {
        count_fault(&now->file->corrupt, number_of(now), 0);
        return;
    }
    if (meaning.action != TRF_TAU_STATE && !decode_special_state(now, meaning, direction == 1))
        return;
    emit(now, direction == 1 ? TRF_ENTER : TRF_LEAVE, meaning.ref);
    if (meaning.action == TRF_TAU_COLLECTIVE && direction == 1)
        emit(now, TRF_COLLECTIVE_BEGIN, 0);
    if (direction == -1 && meaning.action != TRF_TAU_FLUSH)
        now->thread->copy_size = TRF_UNKNOWN;
}

/* Whether this is the record that holds the value. The value may itself be 0, so they are counted.
 */
static inline bool is_value_of_triple(trf_tau_thread *thread, const trf_tau_record *record)
{
    unsigned open = thread->open_triples;
    while (open && thread->triples[open - 1].id != record->id)
        open--;
    if (!open) {
        if (record->parameter) /* a single record */
            return true;
        open = thread->open_triples % TRF_TAU_OPEN_TRIPLES;
        thread->triples[open].id = record->id;
        thread->triples[open].has_value = false;
        thread->open_triples = (uint8_t)(open + 1);
        return false;
    }
    if (!thread->triples[open - 1].has_value) {
        thread->triples[open - 1].has_value = true;
        return true;
    }
    thread->triples[open - 1] = thread->triples[--thread->open_triples];
    return false;
}

/* With MPI most records are in triples, and nearly all triples have nothing in between. */
static inline bool starts_plain_triple(const step *now)
{
    const trf_tau_record *record = now->record;
    const size_t id_and_place = offsetof(trf_tau_record, parameter);
    return record + 2 < now->end && !now->thread->open_triples && !record->parameter &&
           memcmp(record, record + 1, id_and_place) == 0 &&
           memcmp(record, record + 2, id_and_place) == 0 &&
           (uint64_t)now->thread->time <= record[1].microseconds * 1000 &&
           record[1].microseconds <= record[2].microseconds &&
           record[2].microseconds <= TRF_TIME_LIMIT / 1000;
}

static inline void decode_user_event(step *now, trf_tau_meaning meaning)
{
    bool is_plain = starts_plain_triple(now);
    if (!is_plain && !is_value_of_triple(now->thread, now->record))
        return;
    int64_t value = now->record[is_plain].parameter;
    trf_event *reading = emit(now, TRF_COUNTER, meaning.ref);
    reading->value = value;
    if (is_plain) {
        reading->time = (int64_t)now->record[1].microseconds * 1000;
        now->thread->time = (int64_t)now->record[2].microseconds * 1000;
        now->record += 2;
    }
    if (meaning.action == TRF_TAU_MESSAGE_SIZE)
        now->thread->message_size = value;
    else if (meaning.action == TRF_TAU_COPY_SIZE)
        now->thread->copy_size = TRF_MAX(value, TRF_UNKNOWN);
}

static inline trf_event *decode_message(step *now, trf_tau_action action)
{
    trf_tau_thread *thread = now->thread;
    trf_tau_message message = trf_tau_unpack_message(now->record->parameter);
    if (thread->next_message_is_copy) {
        thread->next_message_is_copy = false;
        count_fault(&now->file->merged_copies, number_of(now), 0);
        return NULL;
    }
    if (!message.peer && now->file->dictionary->spawns) {
        count_fault(&now->file->spawned, number_of(now), 0);
        message.peer = now->record->node ? 0 : TRF_UNKNOWN;
    }
    /* The length wraps at 64 MiB; the user event before it does not. */
    bool has_full_size =
        thread->message_size >= 0 && (thread->message_size & TRF_TAU_LENGTH_MASK) == message.bytes;
    trf_event *event = emit(now, action == TRF_TAU_SEND ? TRF_SEND : TRF_RECEIVE, TRF_NONE);
    event->peer = message.peer;
    event->tag = message.tag;
    event->value = has_full_size ? thread->message_size : message.bytes;
    thread->message_size = TRF_UNKNOWN;
    return event;
}

/* Each end of a copy is three records: its direction, and two halves of a key that names the queue.
 */
static inline void decode_half_of_copy(step *now, trf_tau_action action)
{
    trf_tau_thread *thread = now->thread;
    int64_t parameter = now->record->parameter;
    if (action == TRF_TAU_COPY_KEY) {
        thread->copy.key = parameter;
    } else if (action != TRF_TAU_COPY_KEY_END) {
        thread->copy.role = (action == TRF_TAU_COPY_RECEIVE) == thread->is_device
                                ? TRF_ROLE_COPY_IN
                                : TRF_ROLE_COPY_OUT;
        thread->copy.bytes = parameter >= 0                           ? parameter
                             : thread->copy.role == TRF_ROLE_COPY_OUT ? thread->copy_size
                                                                      : TRF_UNKNOWN;
    } else if (thread->copy.role != TRF_ROLE_USER &&
               (!thread->is_device || thread->copy.function != TRF_NONE)) {
        const int64_t key[] = {thread->copy.key, parameter};
        trf_event *event = now->out;
        if (thread->is_device)
            emit_command(now, thread->copy.role, thread->copy.bytes);
        else
            emit(now, TRF_LAUNCH, 0)->value = thread->copy.bytes;
        event->operation = (uint8_t)thread->copy.role;
        event->flags = TRF_PAIRED;
        event->link = (uint32_t)trf_key_of(key, sizeof key).low;
        thread->copy.role = TRF_ROLE_USER;
    }
}

static inline void decode_event(step *now, trf_tau_meaning meaning)
{
    switch (meaning.action) {
    case TRF_TAU_USER_EVENT:
    case TRF_TAU_MESSAGE_SIZE:
    case TRF_TAU_COPY_SIZE:
        decode_user_event(now, meaning);
        break;
    case TRF_TAU_METRIC:
        emit(now, TRF_COUNTER, meaning.ref)->value = now->record->parameter;
        break;
    case TRF_TAU_SEND:
    case TRF_TAU_RECEIVE:
        decode_message(now, meaning.action);
        break;
    case TRF_TAU_COPY_SEND:
    case TRF_TAU_COPY_RECEIVE:
    case TRF_TAU_COPY_KEY:
    case TRF_TAU_COPY_KEY_END:
        decode_half_of_copy(now, meaning.action);
        break;
    case TRF_TAU_PEER_THREAD:
        now->thread->next_message_is_copy = true;
        break;
    default:
        if (trf_tau_is_state(meaning.action))
            decode_state(now, meaning);
    }
}

static inline void advance_time(step *now, trf_tau_action action)
{
    trf_tau_thread *thread = now->thread;
    trf_tau_file *file = now->file;
    int64_t time = (int64_t)now->record->microseconds * 1000;
    if (__builtin_expect(time < thread->time, 0)) {
        if (thread->time - time > file->backward.detail)
            file->backward =
                (trf_tau_fault){file->backward.count, number_of(now), thread->time - time};
        file->backward.count++;
        time = thread->time;
    }
    /* The synchronisation of clocks after MPI_Init belongs to that call. */
    if (__builtin_expect(thread->held_init != TRF_NONE, 0) && action != TRF_TAU_FLUSH &&
        action != TRF_TAU_METRIC && action != TRF_TAU_UNWANTED)
        release_init(now, action == TRF_TAU_CLOCKS_SYNCHRONISED || !file->is_per_thread
                              ? time
                              : thread->time);
    thread->time = time;
}

/* The wrappers of one-sided libraries record the far end of a transfer in their own file. */
static void decode_foreign(step *now, trf_tau_action action)
{
    const trf_definitions *defs = &now->file->trace->defs;
    uint32_t location = trf_find_location(defs, now->record->node, now->record->thread);
    location = location == TRF_NONE ? trf_main_location(defs, now->record->node) : location;
    if (action != TRF_TAU_SEND && action != TRF_TAU_RECEIVE) {
        count_fault(&now->file->corrupt, number_of(now), 0);
    } else if (location == TRF_NONE) {
        count_fault(&now->file->foreign, number_of(now), now->record->node);
    } else {
        advance_time(now, action);
        trf_event *event = decode_message(now, action);
        if (event)
            event->location = location;
    }
}

static inline void decode(step *now)
{
    trf_tau_file *file = now->file;
    const trf_tau_record *record = now->record;
    trf_tau_meaning meaning = *trf_tau_look_up(file->dictionary, record->id);
    if (__builtin_expect(!trf_tau_has_sound_time(record) || meaning.action == TRF_TAU_UNDEFINED,
                         0)) {
        count_fault(trf_tau_has_sound_time(record) ? &file->undefined : &file->corrupt,
                    number_of(now), record->id);
        return;
    }
    if (now->thread->node != record->node || now->thread->number != record->thread) {
        uint32_t id = trf_index_find(&file->thread_ids, trf_tau_thread_key(record));
        if (id == TRF_NONE) {
            step apart = *now; /* keeps `now` in registers */
            decode_foreign(&apart, file->is_per_thread ? meaning.action : TRF_TAU_UNDEFINED);
            now->out = apart.out;
            return;
        }
        now->thread = &file->threads.items[id];
    }
    if (__builtin_expect(meaning.action < TRF_TAU_STATE, 0)) {
        now->thread->is_closing |= meaning.action == TRF_TAU_CLOSE;
        now->thread->is_closed = now->thread->is_closing && meaning.action == TRF_TAU_WALL_CLOCK;
        return;
    }
    advance_time(now, meaning.action);
    decode_event(now, meaning);
}

/* A job that was killed just after MPI_Init leaves its end held back. */
static size_t end_threads(trf_tau_file *file, trf_event *events, size_t capacity)
{
    step now = {.file = file, .out = events};
    for (; file->threads_ended < file->threads.count && now.out < events + capacity;
         file->threads_ended++) {
        now.thread = &file->threads.items[file->threads_ended];
        if (now.thread->held_init != TRF_NONE)
            release_init(&now, TRF_MAX(now.thread->time, file->latest));
    }
    if (now.out == events)
        trf_tau_report_faults(file);
    return (size_t)(now.out - events);
}

__attribute__((flatten)) size_t trf_tau_read_events(trf_strand *strand, trf_event *events,
                                                    size_t capacity)
{
    trf_tau_file *file = (trf_tau_file *)strand;
    trf_tau_record records[TRF_TAU_MAX_RECORDS];
    step now = {.file = file, .thread = file->threads.items, .first = records, .out = events};
    const trf_event *full = events + capacity - MAX_EVENTS_OF_RECORD;
    while (now.out == events) {
        /* Few traces give more than two events for three records; what is left is read again. */
        size_t count = trf_tau_read_records(file->blob, file->layout, file->next_record, records,
                                            TRF_MIN(capacity * 3 / 2, (size_t)TRF_TAU_MAX_RECORDS));
        if (!count)
            return end_threads(file, events, capacity);
        now.end = records + count;
        for (now.record = records; now.record < now.end && now.out <= full; now.record++)
            decode(&now);
        file->next_record = number_of(&now);
    }
    file->latest = TRF_MAX(file->latest, now.out[-1].time);
    return (size_t)(now.out - events);
}
