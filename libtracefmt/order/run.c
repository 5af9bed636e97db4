#include "order/run.h"

#include "model/packing.h"

enum { WRITE_BYTES = 128 << 10, READ_BYTES = 16 << 10, USUAL_PACKED = 20 };

typedef struct {
    trf_strand strand;
    trf_blob *blob;
    bool owns_blob;
    uint64_t offset;
    int64_t clock;
} run_reader;

static bool flush(trf_files *files, trf_run *run)
{
    if (!run->blob)
        run->blob = trf_blob_of_spill(files, "a temporary file");
    size_t size = run->unwritten.count;
    run->unwritten.count = 0;
    return run->blob && (!size || trf_blob_append(run->blob, run->unwritten.items, size));
}

bool trf_run_flush(trf_files *files, trf_run *run)
{
    bool whole = flush(files, run);
    free(run->unwritten.items);
    run->unwritten = (trf_bytes){0};
    return whole;
}

bool trf_run_append(trf_files *files, trf_run *run, const trf_event *events, size_t count)
{
    trf_bytes *bytes = &run->unwritten;
    for (size_t done = 0; done < count; done += TRF_BATCH) {
        size_t some = TRF_MIN(count - done, (size_t)TRF_BATCH);
        if (!TRF_RESERVE(files->log, *bytes, some * TRF_MAX_PACKED))
            return false;
        bytes->count =
            (size_t)(trf_pack(bytes->items + bytes->count, events + done, some, &run->clock) -
                     bytes->items);
        if (bytes->count >= WRITE_BYTES && !flush(files, run))
            return false;
    }
    return true;
}

bool trf_run_drain(trf_files *files, trf_run *run, trf_strand *strand)
{
    trf_event batch[TRF_BATCH];
    for (size_t count; !trf_failed(files->log) && (count = strand->read(strand, batch, TRF_BATCH));)
        trf_run_append(files, run, batch, count);
    trf_close_strand(strand);
    return trf_run_flush(files, run) && !trf_failed(files->log);
}

void trf_run_free(trf_run *run)
{
    trf_blob_free(run->blob);
    free(run->unwritten.items);
    *run = (trf_run){0};
}

static size_t read_run(trf_strand *strand, trf_event *events, size_t capacity)
{
    run_reader *reader = (run_reader *)strand;
    uint8_t bytes[READ_BYTES + TRF_MAX_PACKED];
    size_t got = trf_blob_read(
        reader->blob, bytes, TRF_MIN(capacity * USUAL_PACKED, (size_t)READ_BYTES), reader->offset);
    if (!got)
        return 0;
    memset(bytes + got, 0, TRF_MAX_PACKED);
    /* An event near the end of what was read may be cut; it is read again next time. */
    size_t whole = reader->offset + got == reader->blob->size ? got : got - TRF_MAX_PACKED;
    const uint8_t *at = bytes;
    size_t count = trf_unpack(&at, bytes + whole, events, capacity, &reader->clock);
    reader->offset += (uint64_t)(at - bytes);
    return count;
}

static void close_run(trf_strand *strand)
{
    run_reader *reader = (run_reader *)strand;
    if (reader->owns_blob)
        trf_blob_free(reader->blob);
    free(reader);
}

trf_strand *trf_run_read(trf_files *files, trf_run *run)
{
    run_reader *reader = trf_run_flush(files, run) ? TRF_NEW(files->log, run_reader, 1) : NULL;
    if (!reader)
        return NULL;
    *reader = (run_reader){.strand = {.read = read_run, .close = close_run}, .blob = run->blob};
    return &reader->strand;
}

trf_strand *trf_run_to_strand(trf_files *files, trf_run *run)
{
    trf_strand *strand = trf_run_read(files, run);
    if (strand) {
        ((run_reader *)strand)->owns_blob = true;
        run->blob = NULL;
    }
    trf_run_free(run);
    return strand;
}
