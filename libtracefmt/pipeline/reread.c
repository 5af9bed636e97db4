#include "pipeline/reread.h"

#include "pipeline/pipeline.h"

typedef struct {
    trf_strand strand;
    trf_log *log;
    trf_trace *twin;
} twin_reader;

static bool can_open_again(const char *path)
{
    struct stat file;
    /* Opening /dev/stdin again may go on from where the first pass stopped. */
    return strcmp(path, "-") != 0 && !trf_starts_with(path, "/dev/") && stat(path, &file) == 0 &&
           (S_ISREG(file.st_mode) || S_ISDIR(file.st_mode));
}

void trf_reread_init(trf_reread *again, trf_trace *trace)
{
    *again = (trf_reread){.trace = trace, .spools = !trace->paths.count};
    for (size_t i = 0; i < trace->paths.count; i++)
        again->spools |= !can_open_again(trace->paths.items[i]);
}

void trf_reread_free(trf_reread *again)
{
    trf_run_free(&again->spool);
}

/* The twin's other notices only repeat those of the first pass. */
static bool pass_on_failure(const twin_reader *reader)
{
    return !trf_failed(&reader->twin->log) ||
           trf_fail(reader->log, "%s", reader->twin->log.error.text);
}

static size_t read_twin(trf_strand *strand, trf_event *events, size_t capacity)
{
    const twin_reader *reader = (twin_reader *)strand;
    trf_strand *source = reader->twin->strands.items[0];
    size_t count = source->read(source, events, capacity);
    return pass_on_failure(reader) ? count : 0;
}

static void close_twin(trf_strand *strand)
{
    trf_trace_free(((twin_reader *)strand)->twin);
    free(strand);
}

static bool have_same_ids(const trf_definitions *a, const trf_definitions *b)
{
    return a->locations.count == b->locations.count && a->functions.count == b->functions.count &&
           a->counters.count == b->counters.count && a->ranks.count == b->ranks.count &&
           a->communicators.count == b->communicators.count;
}

static bool open_twin(twin_reader *reader, trf_trace *trace)
{
    trf_trace *twin = reader->twin = trf_trace_like(trace);
    if (!twin)
        return false;
    for (size_t i = 0; i < trace->paths.count; i++)
        trf_add_input(twin, trace->paths.items[i]);
    trf_start(twin, (trf_needs){trace->wanted_kinds, TRF_ORDER_TIME});
    return pass_on_failure(reader) &&
           (have_same_ids(&trace->defs, &twin->defs) ||
            trf_fail(&trace->log, "%s: changed while it was being read", trace->paths.items[0]));
}

trf_strand *trf_reread_events(trf_reread *again)
{
    trf_trace *trace = again->trace;
    if (again->spools)
        return trf_run_read(&trace->files, &again->spool);
    twin_reader *reader = TRF_NEW(&trace->log, twin_reader, 1);
    if (!reader)
        return NULL;
    *reader = (twin_reader){.strand = {.read = read_twin, .close = close_twin}, .log = &trace->log};
    if (open_twin(reader, trace))
        return &reader->strand;
    close_twin(&reader->strand);
    return NULL;
}
