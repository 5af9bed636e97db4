/* One line an event, as text or CSV. */
#include "model/info.h"
#include "pipeline/pipeline.h"
#include "table/quote.h"

/* The columns between the event's kind and its name. Text has "key=value" for those in use. */
typedef enum { PEER, TAG, BYTES, RECEIVED, COMMUNICATOR, LINK, DURATION, VALUE, NAME } field;
static const char *const field_names[] = {"peer", "tag",        "bytes", "received", "communicator",
                                          "link", "duration_s", "value", "name"};

enum {
    SHORT_TEXT = 32,
    INFO_TEXT = TRF_MAX_NAME_BYTES + TRF_INFO_ROOM,
    LINE_ROOM = 2 * INFO_TEXT + 1024
};

/* Most of a line is the same as in many others, and is made once. */
typedef struct {
    char text[SHORT_TEXT - 1];
    uint8_t length;
} short_text;

typedef struct {
    trf_trace *trace;
    bool csv;
    trf_arena arena;
    short_text *places; /* by location */
    short_text kinds[TRF_KIND_COUNT];
    short_text keys[NAME + 1];
    trf_span *functions, *counters;
    trf_info *infos; /* by location, until the event that they annotate */
} dumper;

typedef struct {
    const dumper *dump;
    char *at;
    field next;
} line;

static void put_short(line *out, const short_text *text)
{
    memcpy(out->at, text, sizeof *text);
    out->at += text->length;
}

static inline void start_field(line *out, field wanted)
{
    if (!out->dump->csv) {
        put_short(out, &out->dump->keys[wanted]);
        return;
    }
    memset(out->at, ',', 16);
    out->at += wanted + 1 - out->next;
    out->next = wanted + 1;
}

static inline void put_integer(line *out, field which, int64_t value)
{
    start_field(out, which);
    out->at = trf_put_integer(out->at, value);
}

static inline void put_known(line *out, field which, int64_t value)
{
    if (value != TRF_UNKNOWN)
        put_integer(out, which, value);
}

static void put_communicator(line *out, const trf_event *event)
{
    if (event->ref != TRF_NONE)
        put_integer(out, COMMUNICATOR, event->ref);
}

static trf_span put_device_work(line *out, const trf_event *event)
{
    put_known(out, BYTES, event->value);
    if (event->flags & TRF_PAIRED)
        put_integer(out, LINK, event->link);
    if (event->kind == TRF_COMMAND) {
        start_field(out, DURATION);
        out->at = trf_put_seconds(out->at, event->duration);
    }
    start_field(out, VALUE);
    out->at = stpcpy(out->at, trf_role_name(event->operation));
    return event->kind == TRF_COMMAND ? out->dump->functions[event->ref] : (trf_span){0};
}

/* Returns the name, which comes last because it may hold blanks. */
static trf_span put_fields(line *out, const trf_event *event)
{
    switch (event->kind) {
    case TRF_ENTER:
    case TRF_LEAVE:
    case TRF_MARK:
        return out->dump->functions[event->ref];
    case TRF_COUNTER:
        start_field(out, VALUE);
        out->at = out->dump->trace->defs.counters.items[event->ref].is_real
                      ? trf_put_real(out->at, "%.17g", event->real)
                      : trf_put_integer(out->at, event->value);
        return out->dump->counters[event->ref];
    case TRF_SEND:
    case TRF_RECEIVE:
        put_known(out, PEER, event->peer);
        put_known(out, TAG, event->tag);
        put_known(out, BYTES, event->value);
        put_communicator(out, event);
        if (event->flags & (TRF_PAIRED | TRF_REQUEST))
            put_integer(out, LINK, event->link);
        break;
    case TRF_RECEIVE_POSTED:
    case TRF_SEND_COMPLETED:
    case TRF_CANCELLED:
        put_integer(out, LINK, event->link);
        break;
    case TRF_COLLECTIVE_END:
        put_known(out, PEER, event->root);
        put_known(out, BYTES, event->value);
        put_known(out, RECEIVED, event->received);
        put_communicator(out, event);
        return trf_span_of(trf_collective_name(event->operation));
    case TRF_LAUNCH:
    case TRF_COMMAND:
        return put_device_work(out, event);
    default:
        break;
    }
    return (trf_span){0};
}

static inline line start_line(const dumper *dump, trf_output *output, const trf_event *event,
                              trf_kind kind)
{
    line out = {dump, (char *)trf_output_room(output, LINE_ROOM), PEER};
    out.at = trf_put_seconds(out.at, event->time - dump->trace->start);
    put_short(&out, &dump->places[event->location]);
    put_short(&out, &dump->kinds[kind]);
    return out;
}

/* All the info of an event makes one line, whose name is the text. */
static void write_info(const dumper *dump, trf_output *output, const trf_event *annotated)
{
    char text[INFO_TEXT + 1];
    trf_info *info = &dump->infos[annotated->location];
    *trf_put_info(text, dump->trace->defs.functions.items[annotated->ref].info_format, info) = '\0';
    info->size = 0;
    line out = start_line(dump, output, annotated, TRF_INFO);
    start_field(&out, NAME);
    out.at = dump->csv ? trf_put_csv(out.at, text) : stpcpy(out.at, text);
    *out.at++ = '\n';
    output->at = (uint8_t *)out.at;
}

static void write_events(const dumper *dump, trf_output *output, const trf_event *events,
                         size_t count)
{
    for (const trf_event *event = events; event < events + count; event++) {
        if (event->kind == TRF_INFO) {
            trf_info_gather(&dump->infos[event->location], event);
            continue;
        }
        if (dump->infos[event->location].size &&
            (TRF_KIND_BIT(event->kind) & (TRF_CALLS | TRF_KIND_BIT(TRF_MARK))))
            write_info(dump, output, event);
        line out = start_line(dump, output, event, event->kind);
        trf_span name = put_fields(&out, event);
        if (name.length || dump->csv)
            start_field(&out, NAME);
        if (name.length)
            out.at = mempcpy(out.at, name.start, name.length);
        *out.at++ = '\n';
        output->at = (uint8_t *)out.at;
    }
}

static short_text shorten(const char *text)
{
    short_text copy = {.length = text ? (uint8_t)strlen(text) : 0};
    if (text)
        memcpy(copy.text, text, copy.length);
    return copy;
}

static trf_span prepare_name(dumper *dump, const char *name)
{
    char *quoted = dump->csv
                       ? trf_arena_allocate(&dump->trace->log, &dump->arena, trf_quoted_room(name))
                       : NULL;
    return quoted ? (trf_span){quoted, (size_t)(trf_put_csv(quoted, name) - quoted)}
                  : trf_span_of(name);
}

static bool prepare(dumper *dump)
{
    const trf_definitions *defs = &dump->trace->defs;
    trf_log *log = defs->log;
    char gap = dump->csv ? ',' : ' ';
    dump->places =
        trf_arena_allocate(log, &dump->arena, defs->locations.count * sizeof(short_text));
    dump->functions =
        trf_arena_allocate(log, &dump->arena, defs->functions.count * sizeof(trf_span));
    dump->counters = trf_arena_allocate(log, &dump->arena, defs->counters.count * sizeof(trf_span));
    dump->infos = trf_arena_allocate(log, &dump->arena, defs->locations.count * sizeof(trf_info));
    if (!dump->places || !dump->functions || !dump->counters || !dump->infos)
        return false;
    for (size_t i = 0; i < defs->locations.count; i++)
        dump->places[i] = shorten(trf_arena_printf(log, &dump->arena, "%c%d%c%u%c", gap,
                                                   defs->locations.items[i].rank, gap,
                                                   defs->locations.items[i].thread, gap));
    for (trf_kind kind = TRF_NO_EVENT; kind < TRF_KIND_COUNT; kind++)
        dump->kinds[kind] = shorten(trf_kind_name(kind));
    for (field which = PEER; which < NAME; which++)
        dump->keys[which] =
            shorten(trf_arena_printf(log, &dump->arena, " %s=", field_names[which]));
    dump->keys[NAME] = shorten(" ");
    for (size_t i = 0; i < defs->functions.count; i++)
        dump->functions[i] = prepare_name(dump, defs->functions.items[i].name);
    for (size_t i = 0; i < defs->counters.count; i++)
        dump->counters[i] = prepare_name(dump, defs->counters.items[i].name);
    return true;
}

trf_status trf_write_dump(trf_trace *trace, const char *path, bool csv)
{
    dumper dump = {.trace = trace, .csv = csv};
    trf_start(trace, (trf_needs){TRF_EVERYTHING, TRF_ORDER_TIME});
    trf_output *output = trf_create_output(trace, path, TRF_OUTPUT_TEXT);
    if (output && prepare(&dump)) {
        const trf_event *events;
        for (field which = PEER; csv && which <= NAME; which++)
            trf_output_printf(output, "%s,%s%s", which == PEER ? "time_s,rank,thread,event" : "",
                              field_names[which], which == NAME ? "\n" : "");
        for (size_t count; (count = trf_pull(trace, &events));)
            write_events(&dump, output, events, count);
    }
    trf_arena_free(&dump.arena);
    return trf_finish(trace, output);
}
