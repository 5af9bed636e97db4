#include "transform/spool.h"

#include "order/stepper.h"

enum { CHUNK_BYTES = 32 << 10 };

typedef struct {
    trf_strand strand;
    trf_strand *events;
    trf_cursor bits;
    uint64_t number;
    trf_stepper late;
} spool_reader;

static bool store_bits(trf_spool *spool, size_t bytes)
{
    if (!spool->older)
        spool->older = trf_blob_of_spill(&spool->trace->files, "a temporary file");
    if (!spool->older || !bytes)
        return spool->older != NULL;
    bool stored = trf_blob_append(spool->older, spool->recent.items, bytes);
    spool->recent.count -= bytes;
    memmove(spool->recent.items, spool->recent.items + bytes, spool->recent.count);
    spool->first_recent += 8 * bytes;
    return stored;
}

bool trf_spool_append(trf_spool *spool, const trf_event *events, size_t count)
{
    trf_bytes *recent = &spool->recent;
    if (recent->count >= 2 * (size_t)CHUNK_BYTES && !store_bits(spool, CHUNK_BYTES))
        return false;
    spool->count += count;
    size_t more = (size_t)(spool->count - spool->first_recent + 7) / 8 - recent->count;
    if (!TRF_RESERVE(&spool->trace->log, *recent, more))
        return false;
    if (more)
        memset(recent->items + recent->count, 0, more);
    recent->count += more;
    return trf_run_append(&spool->trace->files, &spool->run, events, count);
}

void trf_spool_mark_late(trf_spool *spool, uint64_t number)
{
    spool->late.trace = spool->trace;
    trf_sorter_add(&spool->late, &(trf_event){.time = (int64_t)number, .kind = TRF_MARK}, 1);
}

void trf_spool_set_value(trf_spool *spool, uint64_t number, int64_t value)
{
    spool->late.trace = spool->trace;
    trf_sorter_add(&spool->late,
                   &(trf_event){.time = (int64_t)number, .kind = TRF_COUNTER, .value = value}, 1);
}

static void add_late_marks(spool_reader *reader, trf_event *events, size_t count)
{
    for (const trf_event *mark; (mark = trf_peek(&reader->late)); trf_step(&reader->late)) {
        uint64_t at = (uint64_t)mark->time - reader->number;
        if (at >= count)
            return;
        if (mark->kind == TRF_MARK)
            events[at].flags |= TRF_MARKED;
        else
            events[at].value = mark->value;
    }
}

static size_t read_spool(trf_strand *strand, trf_event *events, size_t capacity)
{
    spool_reader *reader = (spool_reader *)strand;
    size_t count = reader->events->read(reader->events, events, capacity);
    size_t bit = reader->number % 8;
    if (!count || !trf_cursor_need(&reader->bits, (bit + count + 7) / 8))
        return 0;
    const uint8_t *bits = reader->bits.at;
    for (size_t i = 0; i < count; i++, bit++)
        events[i].flags = (uint16_t)((events[i].flags & ~TRF_MARKED) |
                                     (bits[bit / 8] >> bit % 8 & 1) * TRF_MARKED);
    reader->bits.at += bit / 8;
    add_late_marks(reader, events, count);
    reader->number += count;
    return count;
}

static void close_spool(trf_strand *strand)
{
    spool_reader *reader = (spool_reader *)strand;
    trf_close_strand(reader->events);
    trf_close_strand(reader->late.strand);
    trf_cursor_free(&reader->bits);
    trf_blob_free(reader->bits.blob);
    free(reader);
}

trf_strand *trf_spool_finish(trf_spool *spool)
{
    trf_trace *trace = spool->trace;
    store_bits(spool, spool->recent.count);
    free(spool->recent.items);
    trf_strand *events = trf_run_to_strand(&trace->files, &spool->run);
    trf_strand *late = spool->late.trace ? trf_sorter_finish(&spool->late) : NULL;
    spool_reader *reader = trf_failed(&trace->log) ? NULL : TRF_NEW(&trace->log, spool_reader, 1);
    if (!reader) {
        trf_close_strand(events);
        trf_close_strand(late);
        trf_blob_free(spool->older);
        return NULL;
    }
    *reader = (spool_reader){.strand = {.read = read_spool, .close = close_spool},
                             .events = events,
                             .bits = trf_cursor_at(spool->older, 0, CHUNK_BYTES),
                             .late.strand = late};
    return &reader->strand;
}
