/* A trace for the Perfetto UI. */
#include <math.h>

#include "analysis/analysis.h"
#include "model/info.h"
#include "order/run.h"
#include "pipeline/pipeline.h"
#include "write/perfetto/arrows.h"
#include "write/perfetto/path.h"

typedef struct {
    trf_canvas canvas;
    trf_nesting nesting;
    trf_arrows arrows;
    trf_info *infos;      /* by location: what waits for its enter, leave or mark */
    bool *is_called;      /* by function */
    trf_event copy_leave; /* waits for the command that may follow with its size */
    uint64_t unreal_readings;
    const char *path;
    trf_run kept; /* the events, while the critical path is being found */
} writer;

static char *format_info(writer *out, const trf_event *event)
{
    trf_trace *trace = out->canvas.trace;
    const char *format = trace->defs.functions.items[event->ref].info_format;
    char *text = TRF_NEW(&trace->log, char, (format ? strlen(format) : 0) + TRF_INFO_ROOM + 1);
    if (text)
        *trf_put_info(text, format, &out->infos[event->location]) = '\0';
    out->infos[event->location].size = 0;
    return text;
}

static inline char *take_info(writer *out, const trf_event *event)
{
    return out->infos[event->location].size ? format_info(out, event) : NULL;
}

static void draw_mark(writer *out, const trf_event *event)
{
    const trf_item mark = {.kind = TRF_ITEM_INSTANT,
                           .time = trf_canvas_time(&out->canvas, event->time),
                           .track = event->location,
                           .label = TRF_LABEL_FUNCTIONS + event->ref,
                           .info = take_info(out, event)};
    trf_nest_instant(&out->nesting, &mark);
}

static void draw_reading(writer *out, const trf_event *event)
{
    if (out->canvas.trace->defs.counters.items[event->ref].is_real && !isfinite(event->real)) {
        out->unreal_readings++;
        return;
    }
    const trf_item reading = {.kind = TRF_ITEM_READING,
                              .time = trf_canvas_time(&out->canvas, event->time),
                              .track = trf_counter_track(&out->canvas, event->location, event->ref),
                              .value = event->value};
    trf_draw(&out->canvas, &reading);
}

static void annotate_collective(writer *out, const trf_event *event)
{
    trf_item *begin = trf_open_begin(&out->nesting, event->location);
    if (!begin || begin->arg_count)
        return;
    trf_add_arg(begin, TRF_ARG_ROOT, event->root);
    trf_add_arg(begin, TRF_ARG_BYTES, event->value);
    trf_add_arg(begin, TRF_ARG_RECEIVED, event->received);
    if (event->ref != TRF_NONE)
        trf_add_arg(begin, TRF_ARG_COMMUNICATOR, event->ref);
}

/* Some tracers record a command as a call too, and some only as itself. */
static void draw_command(writer *out, const trf_event *event)
{
    trf_item own = {.kind = TRF_ITEM_BEGIN,
                    .time = trf_canvas_time(&out->canvas, event->time - event->duration),
                    .label = TRF_LABEL_FUNCTIONS + event->ref};
    trf_item *begin =
        out->is_called[event->ref] ? trf_open_begin(&out->nesting, event->location) : &own;
    if (begin && begin->label == own.label && !begin->arg_count && trf_is_copy(event->operation))
        trf_add_arg(begin, TRF_ARG_BYTES, event->value);
    own.duration = trf_canvas_time(&out->canvas, event->time) - own.time;
    if (begin == &own)
        trf_draw_in_lane(&out->nesting, event->location, &own);
}

static void leave_copy(writer *out)
{
    trf_nest_leave(&out->nesting, &out->copy_leave, take_info(out, &out->copy_leave));
    out->copy_leave.kind = TRF_NO_EVENT;
}

static inline void draw_event(writer *out, const trf_event *event)
{
    if (event->kind == TRF_COMMAND)
        draw_command(out, event);
    if (out->copy_leave.kind)
        leave_copy(out);
    switch (event->kind) {
    case TRF_ENTER:
        out->is_called[event->ref] = true;
        trf_nest_enter(&out->nesting, event, take_info(out, event));
        break;
    case TRF_LEAVE:
        if (trf_is_copy(out->canvas.trace->defs.functions.items[event->ref].role))
            out->copy_leave = *event;
        else
            trf_nest_leave(&out->nesting, event, take_info(out, event));
        break;
    case TRF_COUNTER:
        draw_reading(out, event);
        break;
    case TRF_MARK:
        draw_mark(out, event);
        break;
    case TRF_INFO:
        trf_info_gather(&out->infos[event->location], event);
        break;
    case TRF_COLLECTIVE_END:
        annotate_collective(out, event);
        break;
    default:
        if ((TRF_MESSAGES | TRF_COMMANDS) >> event->kind & 1)
            trf_arrows_add(&out->arrows, event);
    }
}

static void draw_events(writer *out, const trf_event *events, size_t count)
{
    for (const trf_event *event = events; event < events + count; event++)
        draw_event(out, event);
}

static bool open_output(void *context, trf_trace *trace)
{
    writer *out = context;
    out->canvas.output = trf_create_output(trace, out->path, out->canvas.encoder->output_kind);
    return out->canvas.output != NULL;
}

static bool start_drawing(writer *out)
{
    trf_trace *trace = out->canvas.trace;
    out->infos = TRF_NEW(&trace->log, trf_info, trace->defs.locations.count);
    out->is_called = TRF_NEW(&trace->log, bool, trace->defs.functions.count);
    return out->infos && out->is_called && trf_canvas_start(&out->canvas) &&
           trf_nesting_init(&out->nesting, &out->canvas) &&
           trf_arrows_init(&out->arrows, &out->nesting);
}

static void draw_trace(writer *out)
{
    trf_trace *trace = out->canvas.trace;
    const trf_event *events;
    if (trf_start(trace, (trf_needs){TRF_EVERYTHING, TRF_ORDER_TIME}) && open_output(out, trace) &&
        start_drawing(out))
        for (size_t count; (count = trf_pull(trace, &events));)
            draw_events(out, events, count);
}

static void keep_events(void *context, const trf_event *events, size_t count)
{
    writer *out = context;
    trf_run_append(&out->canvas.trace->files, &out->kept, events, count);
}

static void forget_events(void *context)
{
    writer *out = context;
    trf_run_free(&out->kept);
    out->kept = (trf_run){0};
}

static void draw_kept_events(writer *out)
{
    trf_trace *trace = out->canvas.trace;
    trf_strand *kept = trf_run_read(&trace->files, &out->kept);
    for (size_t count;
         kept && !trf_failed(&trace->log) && (count = kept->read(kept, trace->batch, TRF_BATCH));)
        draw_events(out, trace->batch, count);
    trf_close_strand(kept);
}

/* The path has its meaning on the clocks of the analysis, and only its end tells which they are. */
static void draw_trace_and_critical_path(writer *out)
{
    static const char *const names[] = {"criticalsteps", NULL};
    const trf_observer observer = {.kinds = TRF_EVERYTHING,
                                   .start = open_output,
                                   .feed = keep_events,
                                   .restart = forget_events,
                                   .context = out};
    trf_report *report = trf_report_gather(out->canvas.trace, names, &observer);
    if (report && start_drawing(out)) {
        draw_kept_events(out);
        trf_draw_critical_path(&out->canvas, trf_report_table(report, names[0]));
    }
    trf_report_free(report);
    trf_run_free(&out->kept);
}

static void finish_drawing(writer *out)
{
    trf_log *log = &out->canvas.trace->log;
    if (out->copy_leave.kind)
        leave_copy(out);
    trf_arrows_finish(&out->arrows);
    trf_nesting_finish(&out->nesting);
    trf_output_text(out->canvas.output, out->canvas.encoder->ending);
    if (out->unreal_readings)
        trf_note(log, "left out: %ju counter reading%s that is infinite or not a number",
                 (uintmax_t)out->unreal_readings, trf_plural(out->unreal_readings));
    uint64_t size = trf_output_offset(out->canvas.output);
    if (size > out->canvas.encoder->viewable_bytes)
        trf_note(log,
                 "at %s the output may be too large for a browser; --time, --ranks and "
                 "--min-duration make it smaller",
                 trf_show_bytes((int64_t)size).text);
}

trf_status trf_write_perfetto(trf_trace *trace, const char *path,
                              const trf_perfetto_options *options)
{
    bool json = options && options->json;
    writer out = {
        .canvas = {.trace = trace, .encoder = json ? &trf_chrome_encoder : &trf_protobuf_encoder},
        .path = path};
    (options && options->critical_path ? draw_trace_and_critical_path : draw_trace)(&out);
    if (!trf_failed(&trace->log))
        finish_drawing(&out);
    trf_arrows_free(&out.arrows);
    trf_nesting_free(&out.nesting);
    trf_canvas_free(&out.canvas);
    free(out.infos);
    free(out.is_called);
    return trf_finish(trace, out.canvas.output);
}
