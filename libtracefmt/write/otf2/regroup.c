/* Hands each location its events. libotf2 holds a file and up to 4 MiB for each open location, so
 * a wide trace is first dealt into runs of the temporary file, and those again, until each is
 * narrow enough. */
#include "order/prefetch.h"
#include "order/run.h"
#include "pipeline/pipeline.h"
#include "write/otf2/writer.h"

enum { MAX_OPEN = 8, MAX_WRITERS = 4, FAN_OUT = 64, GATHERED = 64 };

/* A strand that holds only events of the locations from `first` on. */
typedef struct {
    otf2_writer *writer;
    trf_strand *strand;
    uint32_t first, count;
    unsigned worker;
    bool is_whole_trace;
} portion;

static size_t next_events(const portion *part, trf_event *events)
{
    if (!trf_otf2_check(part->writer, OTF2_SUCCESS))
        return 0;
    size_t count = part->strand->read(part->strand, events, TRF_BATCH);
    trf_otf2_cause(); /* an OTF2 reader reports its own */
    if (part->is_whole_trace)
        trf_count_progress(part->writer->trace, 0, count);
    return count;
}

static void write_directly(const portion *part)
{
    otf2_timeline timelines[MAX_OPEN];
    trf_event events[TRF_BATCH];
    for (uint32_t i = 0; i < part->count; i++)
        trf_otf2_open_timeline(&timelines[i], part->writer, part->worker, part->first + i);
    for (size_t count; (count = next_events(part, events));)
        for (size_t i = 0; i < count; i++)
            trf_otf2_put(&timelines[events[i].location - part->first], &events[i]);
    for (uint32_t i = 0; i < part->count; i++)
        trf_otf2_close_timeline(&timelines[i]);
}

typedef struct {
    trf_run run;
    trf_strand *strand;
    size_t count;
    trf_event gathered[GATHERED];
} pile;

typedef struct {
    const portion *whole;
    unsigned width_bits; /* a pile has 2 to this power locations */
    pile *piles;
} deal;

static void write_portion(const portion *part);

static void fill_piles(const deal *job, size_t pile_count)
{
    const portion *part = job->whole;
    trf_files *files = &part->writer->trace->files;
    trf_event events[TRF_BATCH];
    for (size_t count; (count = next_events(part, events));) {
        for (size_t i = 0; i < count; i++) {
            pile *own = &job->piles[(events[i].location - part->first) >> job->width_bits];
            own->gathered[own->count++] = events[i];
            if (own->count == GATHERED) {
                trf_run_append(files, &own->run, own->gathered, GATHERED);
                own->count = 0;
            }
        }
    }
    for (pile *own = job->piles; own < job->piles + pile_count; own++) {
        trf_run_append(files, &own->run, own->gathered, own->count);
        own->strand = trf_run_to_strand(files, &own->run);
    }
}

static void write_pile(void *context, unsigned worker, size_t task)
{
    const deal *job = context;
    const portion *whole = job->whole;
    uint32_t skipped = (uint32_t)task << job->width_bits;
    portion part = {.writer = whole->writer,
                    .strand = job->piles[task].strand,
                    .first = whole->first + skipped,
                    .count = TRF_MIN(whole->count - skipped, 1U << job->width_bits),
                    .worker = whole->worker + worker};
    if (!trf_failed(part.writer->log))
        write_portion(&part);
    trf_close_strand(part.strand);
}

static void write_portion(const portion *part)
{
    if (part->count <= (part->is_whole_trace ? MAX_OPEN : MAX_OPEN / MAX_WRITERS)) {
        write_directly(part);
        return;
    }
    deal job = {.whole = part};
    while ((part->count - 1) >> job.width_bits >= FAN_OUT)
        job.width_bits++;
    size_t pile_count = ((part->count - 1) >> job.width_bits) + 1;
    job.piles = TRF_NEW(part->writer->log, pile, pile_count);
    if (!job.piles)
        return;
    fill_piles(&job, pile_count);
    unsigned threads = TRF_MIN(part->writer->trace->threads, (unsigned)MAX_WRITERS);
    trf_share_tasks(pile_count, part->is_whole_trace ? threads : 1, write_pile, &job);
    free(job.piles);
}

bool trf_otf2_write_events(otf2_writer *writer)
{
    trf_trace *trace = writer->trace;
    trf_strand **strand = &trace->strands.items[0];
    if (trace->threads > 1)
        *strand = trf_prefetch(writer->log, *strand);
    write_portion(&(portion){.writer = writer,
                             .strand = *strand,
                             .count = (uint32_t)trace->defs.locations.count,
                             .is_whole_trace = true});
    /* No other thread may be left to add to the log. */
    trf_close_strand(*strand);
    trace->strands.count = 0;
    return !trf_failed(writer->log);
}
