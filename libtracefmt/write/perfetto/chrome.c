/* Chrome's trace event JSON, one event a line. */
#include <math.h>

#include "table/quote.h"
#include "transform/selection.h"
#include "write/perfetto/canvas.h"

#define PUT(at, literal) ((char *)mempcpy(at, literal, sizeof(literal) - 1))

enum { NUMBERS_ROOM = 1024 }; /* for all of an item but its texts */

static const char *quoted(trf_canvas *canvas, const char *text)
{
    char *copy = trf_arena_allocate(&canvas->trace->log, &canvas->arena, trf_quoted_room(text));
    if (copy)
        trf_put_json(copy, text);
    return copy ? copy : "";
}

/* The selection is kept so that a part which is read back is not taken for a killed job. */
static void start(trf_canvas *canvas)
{
    const trf_definitions *defs = &canvas->trace->defs;
    const char *options = NULL;
    for (size_t i = 0; i < defs->metadata.count; i++)
        if (strcmp(defs->metadata.items[i].key, TRF_SELECTION_KEY) == 0)
            options = trf_arena_printf(defs->log, &canvas->arena, "%s%s%s", options ? options : "",
                                       options ? " " : "", defs->metadata.items[i].value);
    trf_output_text(canvas->output, "{\"otherData\":{\"producer\":\"tracefmt\"");
    if (options)
        trf_output_printf(canvas->output, ",\"" TRF_SELECTION_KEY "\":%s", quoted(canvas, options));
    trf_output_text(canvas->output, "},\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
}

#define ENCODE(canvas, ...) \
    span_of(trf_arena_printf(&(canvas)->trace->log, &(canvas)->arena, __VA_ARGS__))

static trf_span span_of(const char *text)
{
    return trf_span_of(text ? text : "");
}

static void describe_label(trf_canvas *canvas, uint32_t id)
{
    trf_label *label = &canvas->labels.items[id];
    label->encoded = ENCODE(canvas, "\"name\":%s,\"cat\":%s,", quoted(canvas, label->name),
                            quoted(canvas, label->category));
}

/* Says exactly what the name says in words, so that the file can be read back. */
static void write_identity(trf_canvas *canvas, const trf_track *track)
{
    const trf_location *location = track->location;
    bool is_process = track->kind == TRF_TRACK_PROCESS;
    const char *text = is_process ? location->node : location->name;
    if (is_process)
        trf_output_printf(canvas->output, ",\"rank\":%d", location->rank);
    else
        trf_output_printf(canvas->output, ",\"thread\":%u,\"kind\":\"%s\"", location->thread,
                          trf_location_kind_name(location->kind));
    if (text)
        trf_output_printf(canvas->output, ",\"%s\":%s", is_process ? "node" : "label",
                          quoted(canvas, text));
}

static void describe_counter(trf_canvas *canvas, trf_track *track)
{
    trf_span id = track->tid == track->pid ? span_of(NULL)
                                           : ENCODE(canvas, "\"id\":%u,", track->location->thread);
    track->encoded = ENCODE(canvas, "\"name\":%s,%s\"pid\":%u,\"tid\":%u,\"ts\":",
                            quoted(canvas, track->counter->name), id.start, track->pid, track->tid);
}

static void describe_track(trf_canvas *canvas, uint32_t id)
{
    trf_track *track = &canvas->tracks.items[id];
    if (track->kind == TRF_TRACK_COUNTER) {
        describe_counter(canvas, track);
        return;
    }
    bool is_process = track->kind == TRF_TRACK_PROCESS;
    bool is_first = is_process && id == canvas->trace->defs.locations.count;
    const char *what = is_process ? "process" : "thread";
    trf_span place = is_process ? ENCODE(canvas, "\"pid\":%u", track->pid)
                                : ENCODE(canvas, "\"pid\":%u,\"tid\":%u", track->pid, track->tid);
    track->encoded = ENCODE(canvas, "%s,\"ts\":", place.start);
    trf_output_printf(canvas->output,
                      "%s\n{\"ph\":\"M\",\"name\":\"%s_name\",%s,\"args\":{\"name\":%s",
                      is_first ? "" : ",", what, place.start, quoted(canvas, track->name));
    if (track->location)
        write_identity(canvas, track);
    trf_output_printf(
        canvas->output,
        "}},\n{\"ph\":\"M\",\"name\":\"%s_sort_index\",%s,\"args\":{\"sort_index\":%u}}", what,
        place.start, track->order);
}

static inline char *put_span(char *at, trf_span text)
{
    return mempcpy(at, text.start, text.length);
}

static inline char *put_microseconds(char *at, int64_t nanoseconds)
{
    unsigned rest = (unsigned)((uint64_t)nanoseconds % 1000);
    at = trf_put_unsigned(at, (uint64_t)nanoseconds / 1000);
    if (!rest)
        return at;
    const char decimals[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                             (char)('0' + rest % 10)};
    at = mempcpy(at, decimals, sizeof decimals);
    /* Perfetto multiplies a double by 1000 and cuts it off, which turns 1.001 into 1,000 ns. */
    return (double)nanoseconds / 1000 * 1000 < (double)nanoseconds ? PUT(at, "1") : at;
}

static inline char *put_key(char *at, const char *key)
{
    at = stpcpy(PUT(at, "\""), key);
    return PUT(at, "\":");
}

static char *put_args(char *at, const trf_item *item, trf_role role)
{
    bool has_role = role > TRF_ROLE_MPI && item->kind == TRF_ITEM_BEGIN;
    if (!item->arg_count && !item->info && !has_role)
        return at;
    at = PUT(at, ",\"args\":{");
    for (size_t i = 0; i < item->arg_count; i++)
        at = PUT(trf_put_integer(put_key(at, trf_arg_names[item->args[i]]), item->values[i]), ",");
    if (item->info)
        at = PUT(trf_put_json(put_key(at, trf_arg_names[TRF_ARG_INFO]), item->info), ",");
    if (has_role)
        at = PUT(trf_put_json(put_key(at, "role"), trf_role_name(role)), ",");
    at[-1] = '}';
    return at;
}

/* It binds to the instant that was written just before it. */
static char *put_arrow_end(char *at, const trf_item *item, trf_span place)
{
    at = item->arrow_end == TRF_ARROW_TAIL ? PUT(at, ",\n{\"ph\":\"s\",")
                                           : PUT(at, ",\n{\"ph\":\"f\",\"bp\":\"e\",");
    at = trf_put_unsigned(PUT(at, "\"name\":\"data\",\"cat\":\"arrow\",\"id\":"), item->arrow);
    return PUT(put_span(PUT(at, ","), place), "}");
}

static void put_slice(const trf_canvas *canvas, const trf_item *item, const trf_track *track)
{
    const trf_label *label = &canvas->labels.items[item->label];
    size_t texts = label->encoded.length + (item->info ? trf_quoted_room(item->info) : 0);
    char *at = (char *)trf_output_room(canvas->output, NUMBERS_ROOM + texts);
    at = item->kind == TRF_ITEM_BEGIN ? PUT(at, ",\n{\"ph\":\"X\",")
                                      : PUT(at, ",\n{\"ph\":\"i\",\"s\":\"t\",");
    char *place = put_span(at, label->encoded);
    at = put_microseconds(put_span(place, track->encoded), item->time);
    trf_span place_and_time = {place, (size_t)(at - place)};
    if (item->kind == TRF_ITEM_BEGIN)
        at = put_microseconds(PUT(at, ",\"dur\":"), item->duration);
    at = PUT(put_args(at, item, label->role), "}");
    canvas->output->at =
        (uint8_t *)(item->arrow_end ? put_arrow_end(at, item, place_and_time) : at);
}

static void put_reading(const trf_canvas *canvas, const trf_item *item, const trf_track *track)
{
    char *at = (char *)trf_output_room(canvas->output, NUMBERS_ROOM + track->encoded.length);
    at = put_microseconds(put_span(PUT(at, ",\n{\"ph\":\"C\","), track->encoded), item->time);
    at = PUT(at, ",\"args\":{\"value\":");
    if (!track->counter || !track->counter->is_real)
        at = trf_put_integer(at, item->value);
    else if (fabs(item->real) < 1e15 && item->real == (double)(int64_t)item->real)
        at = trf_put_integer(at, (int64_t)item->real);
    else
        at = trf_put_real(at, "%.17g", item->real);
    canvas->output->at = (uint8_t *)PUT(at, "}}");
}

static void put(trf_canvas *canvas, const trf_item *item)
{
    const trf_track *track = &canvas->tracks.items[item->track];
    if (item->kind == TRF_ITEM_READING)
        put_reading(canvas, item, track);
    else if (item->kind != TRF_ITEM_END)
        put_slice(canvas, item, track);
}

const trf_encoder trf_chrome_encoder = {
    .output_kind = TRF_OUTPUT_TEXT,
    .viewable_bytes = 256 << 20,
    .start = start,
    .describe_track = describe_track,
    .describe_label = describe_label,
    .put = put,
    .ending = "\n]}\n",
};
