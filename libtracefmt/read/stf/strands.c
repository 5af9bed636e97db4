/* Puts the events of the parts in the order that the consumer needs, and gives them their times. */
#include <math.h>

#include "order/merge.h"
#include "order/run.h"
#include "order/sort.h"
#include "read/stf/stf.h"

enum { READ_BUDGET = 32 << 20, MIN_READ_BYTES = 1 << 10, CHUNK_EVENTS = 256 << 10 };

typedef struct {
    trf_strand strand;
    const stf_trace *stf;
    trf_strands sorted; /* the calls come first, as a send follows the enter with its key */
    /* Sorted at the first read, so that only the strands in use hold memory: */
    trf_strand *unsorted;
    const trf_event *more_unsorted;
    size_t more_count;
    trf_strand *merged;
} weave;

static void turn_keys_into_times(const stf_trace *stf, trf_event *events, size_t count)
{
    unsigned shift = 1 + stf->event_bits;
    for (size_t i = 0; i < count; i++)
        events[i].time = (events[i].time + TRF_TIME_LIMIT) >> shift;
    for (size_t i = 0; stf->tick_ns != 1 && i < count; i++)
        events[i].time =
            llroundl(fminl((long double)events[i].time * stf->tick_ns, TRF_TIME_LIMIT));
}

static void start_weaving(weave *own)
{
    trf_trace *trace = own->stf->trace;
    if (own->unsorted || own->more_count) {
        trf_sorter sorter = {.trace = trace};
        if (own->unsorted)
            trf_sorter_drain(&sorter, own->unsorted);
        own->unsorted = NULL;
        for (size_t done = 0; done < own->more_count; done += TRF_BATCH)
            trf_sorter_add(&sorter, own->more_unsorted + done,
                           TRF_MIN(own->more_count - done, TRF_BATCH));
        trf_push_strand(&trace->log, &own->sorted, trf_sorter_finish(&sorter));
    }
    own->merged = trf_merge(trace, &own->sorted);
}

static size_t read_woven(trf_strand *strand, trf_event *events, size_t capacity)
{
    weave *own = (weave *)strand;
    if (!own->merged)
        start_weaving(own);
    size_t count = own->merged ? own->merged->read(own->merged, events, capacity) : 0;
    turn_keys_into_times(own->stf, events, count);
    return count;
}

static void close_woven(trf_strand *strand)
{
    weave *own = (weave *)strand;
    trf_close_strands(&own->sorted);
    trf_close_strand(own->unsorted);
    trf_close_strand(own->merged);
    free(own);
}

static weave *add_weave(const stf_trace *stf)
{
    weave *own = TRF_NEW(&stf->trace->log, weave, 1);
    if (!own)
        return NULL;
    *own = (weave){.strand = {.read = read_woven, .close = close_woven}, .stf = stf};
    return trf_add_strand(stf->trace, &own->strand) ? own : NULL;
}

static void add_calls(weave *own, const stf_part *part, size_t read_ahead)
{
    trf_push_strand(&own->stf->trace->log, &own->sorted, trf_stf_calls(own->stf, part, read_ahead));
}

static bool has_calls(const stf_part *part)
{
    return part->content == STF_CALLS && part->blob;
}

static void add_one_strand(const stf_trace *stf)
{
    const trf_trace *trace = stf->trace;
    size_t share = TRF_MIN(TRF_MAX(READ_BUDGET / stf->processes, MIN_READ_BYTES), STF_READ_BYTES);
    weave *own = add_weave(stf);
    if (!own)
        return;
    for (size_t i = 0; i < stf->parts.count; i++)
        if (has_calls(&stf->parts.items[i]))
            add_calls(own, &stf->parts.items[i], share);
    bool needs_no_order = trace->needs.order == TRF_ORDER_PAIRS && trace->has_one_input &&
                          !trf_needs_any(trace, TRF_CALLS | TRF_COLLECTIVES);
    *(needs_no_order ? &own->merged : &own->unsorted) = trf_stf_communication(stf);
}

/* Messages and collectives are stored for all processes together. They are dealt out a chunk at a
 * time: the last chunk stays in memory, and those before it go to a run for each process. */
typedef struct {
    const stf_trace *stf;
    weave **weaves;
    trf_run *runs;
    trf_event *chunk, *dealt;
    size_t *next; /* by process, in `dealt` */
} dealer;

static void deal_chunk(dealer *job, size_t count)
{
    const stf_trace *stf = job->stf;
    memset(job->next, 0, stf->processes * sizeof *job->next);
    for (size_t i = 0; i < count; i++)
        job->next[job->chunk[i].location - stf->first_location]++;
    for (size_t process = 0, start = 0; process < stf->processes; process++) {
        weave *own = job->weaves[process];
        own->more_unsorted = job->dealt + start;
        own->more_count = job->next[process];
        job->next[process] = start;
        start += own->more_count;
    }
    for (size_t i = 0; i < count; i++)
        job->dealt[job->next[job->chunk[i].location - stf->first_location]++] = job->chunk[i];
}

static void spill_chunk(dealer *job)
{
    trf_files *files = &job->stf->trace->files;
    for (uint32_t process = 0; process < job->stf->processes; process++) {
        const weave *own = job->weaves[process];
        if (own->more_count &&
            trf_run_append(files, &job->runs[process], own->more_unsorted, own->more_count))
            trf_run_flush(files, &job->runs[process]);
    }
}

static void deal(dealer *job, trf_strand *source)
{
    trf_trace *trace = job->stf->trace;
    size_t count = 0;
    for (size_t got;
         !trf_failed(&trace->log) && (got = source->read(source, job->chunk + count, TRF_BATCH));) {
        count += got;
        if (count + TRF_BATCH > CHUNK_EVENTS) {
            deal_chunk(job, count);
            spill_chunk(job);
            count = 0;
        }
    }
    deal_chunk(job, count);
    for (uint32_t process = 0; process < job->stf->processes; process++) {
        if (job->runs[process].blob)
            job->weaves[process]->unsorted = trf_run_to_strand(&trace->files, &job->runs[process]);
        trf_run_free(&job->runs[process]);
    }
}

static void deal_communication(const stf_trace *stf, weave **weaves)
{
    trf_log *log = &stf->trace->log;
    dealer job = {.stf = stf,
                  .weaves = weaves,
                  .runs = TRF_NEW(log, trf_run, stf->processes),
                  .chunk = TRF_NEW(log, trf_event, CHUNK_EVENTS),
                  .dealt = TRF_NEW(log, trf_event, CHUNK_EVENTS),
                  .next = TRF_NEW(log, size_t, stf->processes)};
    trf_strand *source = trf_stf_communication(stf);
    if (trf_defer(stf->trace, free, job.dealt) && job.runs && job.chunk && job.next && source)
        deal(&job, source);
    trf_close_strand(source);
    free(job.runs);
    free(job.chunk);
    free(job.next);
}

static void add_process_strands(const stf_trace *stf)
{
    trf_log *log = &stf->trace->log;
    weave **weaves = TRF_NEW(log, weave *, stf->processes);
    uint32_t made = 0;
    while (weaves && made < stf->processes && (weaves[made] = add_weave(stf)))
        made++;
    if (weaves && made == stf->processes) {
        for (const stf_part *part = stf->parts.items; part < stf->parts.items + stf->parts.count;
             part++)
            if (has_calls(part))
                add_calls(weaves[part->process], part, STF_READ_BYTES);
        if (trf_needs_any(stf->trace, TRF_MESSAGES | TRF_COLLECTIVES))
            deal_communication(stf, weaves);
    }
    free(weaves);
}

bool trf_stf_add_strands(stf_trace *stf)
{
    if (stf->trace->needs.order == TRF_ORDER_LOCATION)
        add_process_strands(stf);
    else
        add_one_strand(stf);
    return !trf_failed(&stf->trace->log);
}
