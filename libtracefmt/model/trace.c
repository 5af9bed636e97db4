#include "model/trace.h"

#include "base/workers.h"

trf_trace *trf_trace_new(void)
{
    trf_trace *trace = calloc(1, sizeof *trace);
    if (!trace)
        return NULL;
    trf_log_init(&trace->log);
    trf_files_init(&trace->files, &trace->log);
    trace->defs.log = &trace->log;
    trf_set_threads(trace, 0);
    return trace;
}

trf_trace *trf_trace_like(trf_trace *model)
{
    trf_trace *trace = trf_trace_new();
    if (!trace) {
        trf_fail(&model->log, "out of memory");
        return NULL;
    }
    for (size_t i = 0; i < model->transforms.count; i++)
        TRF_PUSH(&trace->log, trace->transforms, model->transforms.items[i]);
    trf_set_format(trace, model->forced_format);
    trf_set_threads(trace, model->threads);
    return trace;
}

void trf_close_strand(trf_strand *strand)
{
    if (strand)
        strand->close(strand);
}

bool trf_push_strand(trf_log *log, trf_strands *strands, trf_strand *strand)
{
    if (strand && TRF_PUSH(log, *strands, strand))
        return true;
    trf_close_strand(strand);
    return false;
}

void trf_close_strands(trf_strands *strands)
{
    for (size_t i = 0; i < strands->count; i++)
        trf_close_strand(strands->items[i]);
    free(strands->items);
    *strands = (trf_strands){0};
}

void trf_trace_free(trf_trace *trace)
{
    if (!trace)
        return;
    trf_close_strands(&trace->strands);
    for (size_t i = trace->deferred.count; i-- > 0;)
        trace->deferred.items[i].release(trace->deferred.items[i].object);
    free(trace->deferred.items);
    free(trace->paths.items);
    free(trace->transforms.items);
    free(trace->batch);
    trf_definitions_free(&trace->defs);
    trf_files_free(&trace->files);
    trf_log_free(&trace->log);
    free(trace);
}

static const char *copy_of(trf_trace *trace, const char *text)
{
    return trf_arena_printf(&trace->log, &trace->files.arena, "%s", text);
}

void trf_add_input(trf_trace *trace, const char *path)
{
    TRF_PUSH(&trace->log, trace->paths, copy_of(trace, path));
}

void trf_set_format(trf_trace *trace, const char *name)
{
    trace->forced_format = name ? copy_of(trace, name) : NULL;
}

void trf_set_threads(trf_trace *trace, unsigned threads)
{
    threads = threads ? threads : trf_processor_count();
    trace->threads = TRF_MIN(threads, (unsigned)TRF_MAX_WORKERS);
}

void trf_set_progress(trf_trace *trace, trf_progress_fn *progress, void *context)
{
    trace->progress = progress;
    trace->progress_context = context;
}

bool trf_add_strand(trf_trace *trace, trf_strand *strand)
{
    return trf_push_strand(&trace->log, &trace->strands, strand);
}

bool trf_defer(trf_trace *trace, void (*release)(void *object), void *object)
{
    if (!object)
        return false;
    if (TRF_PUSH(&trace->log, trace->deferred, (trf_deferred){release, object}))
        return true;
    release(object);
    return false;
}

void trf_starts_by(trf_trace *trace, int64_t time)
{
    trace->start = trace->has_start ? TRF_MIN(trace->start, time) : time;
    trace->has_start = true;
}

int64_t trf_start_time(const trf_trace *trace)
{
    return trace->start;
}

trf_status trf_trace_status(const trf_trace *trace)
{
    return trf_log_status(&trace->log);
}

const trf_notice *trf_notice_at(const trf_trace *trace, size_t index)
{
    return trf_log_notice(&trace->log, index);
}

#define ITEM_AT(vector, index) ((index) < (vector).count ? &(vector).items[index] : NULL)

const trf_location *trf_location_at(const trf_trace *trace, uint32_t id)
{
    return ITEM_AT(trace->defs.locations, id);
}

const trf_function *trf_function_at(const trf_trace *trace, uint32_t id)
{
    return ITEM_AT(trace->defs.functions, id);
}

const trf_counter *trf_counter_at(const trf_trace *trace, uint32_t id)
{
    return ITEM_AT(trace->defs.counters, id);
}

const trf_communicator *trf_communicator_at(const trf_trace *trace, uint32_t id)
{
    return ITEM_AT(trace->defs.communicators, id);
}

const trf_metadata *trf_metadata_at(const trf_trace *trace, size_t index)
{
    return ITEM_AT(trace->defs.metadata, index);
}
