#include "read/mpe/clog2_scan.h"

#include "base/workers.h"
#include "read/mpe/meanings.h"

enum { READ_BYTES = 128 << 10, MIN_SHARE_BYTES = 1 << 20 };
enum { SEEN_WRITER, SEEN_ID, SEEN_TEXT };

/* Some consecutive blocks, and what was found in them. */
typedef struct {
    clog2_walk walk;
    clog2_survey survey;
    double first_time, last_time; /* of events; the last is -infinity before the first */
    bool *seen_ranks;             /* as writers on the world, from thread 0 */
    bool seen_ids[TRF_MPE_DENSE_IDS];
    trf_index seen; /* all else */
} share;

static trf_log *log_of(const share *part)
{
    return part->walk.layout->blob->files->log;
}

static bool is_first(share *part, unsigned sort, uint64_t which, int32_t thread)
{
    size_t before = part->seen.count;
    trf_index_claim(log_of(part), &part->seen, (trf_key){which, (uint64_t)thread << 2 | sort});
    return part->seen.count != before;
}

static bool mark(bool *seen)
{
    bool is_new = !*seen;
    *seen = true;
    return is_new;
}

trf_span trf_clog2_info_text(const uint8_t *record)
{
    trf_span text = trf_mpe_field(record + CLOG2_INFO_AT, CLOG2_INFO_BYTES);
    return trf_is_printable_ascii(text) ? text : (trf_span){text.start, 0};
}

static bool is_news(share *part, const uint8_t *record, int32_t type)
{
    const clog2_layout *layout = part->walk.layout;
    bool big = layout->is_big_endian;
    uint32_t rank = clog2_plain_rank(record, (uint32_t)layout->ranks, big);
    bool is_new = rank != TRF_NONE
                      ? mark(&part->seen_ranks[rank])
                      : is_first(part, SEEN_WRITER, trf_load_le64(record + CLOG2_COMMUNICATOR_AT),
                                 clog2_integer(record + CLOG2_THREAD_AT, big));
    if (type == CLOG2_MESSAGE)
        return is_new;
    uint32_t place = trf_mpe_dense_place(clog2_integer(record + CLOG2_ID_AT, big));
    is_new |= place < TRF_MPE_DENSE_IDS ? mark(&part->seen_ids[place])
                                        : is_first(part, SEEN_ID, place, 0);
    if (type == CLOG2_INFO_EVENT && trf_clog2_info_text(record).length)
        is_new |= is_first(part, SEEN_TEXT, place, 0);
    return is_new;
}

/* Returns whether the record is notable. */
static bool inspect_event(share *part, const uint8_t *record, int32_t type, uint64_t offset)
{
    bool big = part->walk.layout->is_big_endian;
    double time = clog2_real(record, big);
    int32_t id = clog2_integer(record + CLOG2_ID_AT, big);
    if (!trf_mpe_is_time(time)) {
        trf_clog2_fault(&part->walk.fault, offset, "the time is out of range");
        return false;
    }
    if (type == CLOG2_MESSAGE && !trf_mpe_is_message(id))
        trf_clog2_fault(&part->walk.fault, offset, "unknown kind of message %d", id);
    if (isinf(part->last_time))
        part->first_time = time;
    part->survey.is_unordered |= time < part->last_time;
    part->last_time = time;
    return is_news(part, record, type);
}

static void inspect_shift(share *part, const uint8_t *record, uint64_t offset)
{
    if (!trf_mpe_is_time(clog2_real(record + CLOG2_HEADER_BYTES, part->walk.layout->is_big_endian)))
        trf_clog2_fault(&part->walk.fault, offset, "the time shift is out of range");
    part->survey.is_unordered |= offset != CLOG2_PREAMBLE_BYTES;
}

/* Takes the record at the cursor. */
static void inspect(share *part, int32_t type)
{
    const uint8_t *record = part->walk.cursor.at;
    uint64_t offset = trf_cursor_offset(&part->walk.cursor);
    bool is_notable = type == CLOG2_STATE_DEFINITION || type == CLOG2_EVENT_DEFINITION ||
                      type == CLOG2_COMMUNICATOR;
    if (type == CLOG2_BARE_EVENT || type == CLOG2_INFO_EVENT || type == CLOG2_MESSAGE)
        is_notable = inspect_event(part, record, type, offset);
    else if (type == CLOG2_TIME_SHIFT && !part->walk.layout->is_merged)
        inspect_shift(part, record, offset);
    if (is_notable && trf_append(log_of(part), &part->survey.notable, &offset, sizeof offset))
        trf_append(log_of(part), &part->survey.notable, record, clog2_record_bytes(type));
    part->walk.cursor.at += clog2_record_bytes(type);
}

/* Passes over events and messages in which `inspect` would find nothing: nearly all of a file. */
static inline __attribute__((always_inline)) void skim(share *part, const uint8_t *stop, bool big)
{
    const uint8_t *at = part->walk.cursor.at;
    uint32_t ranks = (uint32_t)part->walk.layout->ranks;
    double last_time = part->last_time;
    while (at < stop) {
        double time = clog2_real(at, big);
        uint32_t rank = clog2_plain_rank(at, ranks, big);
        int32_t type = clog2_integer(at + CLOG2_TYPE_AT, big);
        int32_t id = clog2_integer(at + CLOG2_ID_AT, big);
        uint32_t place = trf_mpe_dense_place(id);
        if (rank == TRF_NONE || !part->seen_ranks[rank] || time < last_time ||
            !trf_mpe_is_time(time))
            break;
        if (type == CLOG2_BARE_EVENT && place < TRF_MPE_DENSE_IDS && part->seen_ids[place])
            at += clog2_record_bytes(CLOG2_BARE_EVENT);
        else if (type == CLOG2_MESSAGE && trf_mpe_is_message(id))
            at += clog2_record_bytes(CLOG2_MESSAGE);
        else
            break;
        last_time = time;
    }
    part->walk.cursor.at = at;
    part->last_time = last_time;
}

static void scan_records(share *part, const uint8_t *stop)
{
    bool big = part->walk.layout->is_big_endian;
    const trf_cursor *cursor = &part->walk.cursor;
    while (cursor->at < stop) {
        int32_t type = clog2_integer(cursor->at + CLOG2_TYPE_AT, big);
        if (!clog2_record_bytes(type))
            return;
        inspect(part, type);
        if (big)
            skim(part, stop, true);
        else
            skim(part, stop, false);
    }
}

/* After a fault it goes on with the next block, which may hold definitions. */
static void scan_share(void *shares, unsigned worker, size_t task)
{
    (void)worker;
    share *part = (share *)shares + task;
    clog2_walk *walk = &part->walk;
    part->seen_ranks = TRF_NEW(log_of(part), bool, (size_t)walk->layout->ranks);
    while (part->seen_ranks && !trf_failed(log_of(part))) {
        const uint8_t *stop = trf_clog2_next_records(walk);
        if (stop)
            scan_records(part, stop);
        else if (walk->at_end_of_log || !trf_clog2_skip_block(walk))
            break;
    }
    free(part->seen_ranks);
    trf_index_free(&part->seen);
    trf_cursor_free(&walk->cursor);
}

static clog2_survey combine(const share *parts, size_t count)
{
    clog2_survey whole = {0};
    double last_time = -INFINITY;
    for (const share *part = parts; part < parts + count; part++) {
        const clog2_fault *fault = &part->walk.fault;
        trf_append(log_of(part), &whole.notable, part->survey.notable.items,
                   part->survey.notable.count);
        if (fault->cause[0])
            trf_clog2_fault(&whole.fault, fault->offset, "%s", fault->cause);
        if (!isinf(part->last_time)) {
            whole.is_unordered |= part->first_time < last_time;
            last_time = part->last_time;
        }
        whole.is_unordered |= part->survey.is_unordered;
        if (part->walk.at_end_of_log)
            break;
    }
    return whole;
}

clog2_survey trf_clog2_scan(const clog2_layout *layout, unsigned threads)
{
    uint64_t bytes = layout->blob->size - CLOG2_PREAMBLE_BYTES;
    uint64_t blocks = bytes / layout->block_bytes;
    size_t count = TRF_MAX(1, TRF_MIN(TRF_MIN(blocks, bytes / MIN_SHARE_BYTES), threads));
    share *parts = TRF_NEW(layout->blob->files->log, share, count);
    if (!parts)
        return (clog2_survey){0};
    uint64_t share_bytes = blocks / count * layout->block_bytes;
    for (size_t i = 0; i < count; i++) {
        uint64_t start = CLOG2_PREAMBLE_BYTES + i * share_bytes;
        parts[i].walk = trf_clog2_walk(
            layout, start, i + 1 < count ? start + share_bytes : UINT64_MAX, READ_BYTES);
        parts[i].last_time = -INFINITY;
    }
    trf_share_tasks(count, threads, scan_share, parts);
    clog2_survey survey = combine(parts, count);
    for (size_t i = 0; i < count; i++)
        free(parts[i].survey.notable.items);
    free(parts);
    return survey;
}

bool trf_clog2_next_notable(const clog2_layout *layout, const clog2_survey *survey,
                            clog2_notable *notable)
{
    if (notable->next >= survey->notable.count || trf_failed(layout->blob->files->log))
        return false;
    const uint8_t *at = survey->notable.items + notable->next;
    memcpy(&notable->offset, at, sizeof notable->offset);
    notable->record = at + sizeof notable->offset;
    notable->type = clog2_integer(notable->record + CLOG2_TYPE_AT, layout->is_big_endian);
    notable->next += sizeof notable->offset + clog2_record_bytes(notable->type);
    return true;
}
