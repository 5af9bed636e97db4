#include "read/chrome/json.h"

#include <stdio.h>
#include <yajl/yajl_parse.h>

#include "base/bytes.h"
#include "model/definitions.h"
#include "read/lanes/decimal.h"

enum { KEPT_BYTES = TRF_MAX_NAME_BYTES + 1 }; /* of a value: enough to know that it is cut */
enum { NO_FIELD = CHROME_FIELD_COUNT, ARGS_FIELD, FIRST_SYNONYM };
enum { KEY_BYTES = TRF_JSON_SLACK }; /* more than any of `keys` has */
_Static_assert(KEPT_BYTES <= UINT16_MAX && CHROME_FIELD_COUNT <= 32, "fields are stored narrowly");

#define KEY(text)              \
    {                          \
        text, sizeof(text) - 1 \
    }
static const trf_span keys[] = {
    [CHROME_PH] = KEY("ph"),
    [CHROME_NAME] = KEY("name"),
    [CHROME_CAT] = KEY("cat"),
    [CHROME_PID] = KEY("pid"),
    [CHROME_TID] = KEY("tid"),
    [CHROME_TS] = KEY("ts"),
    [CHROME_DUR] = KEY("dur"),
    [CHROME_ID] = KEY("id"),
    [CHROME_ARG_NAME] = KEY("name"),
    [CHROME_ARG_LABELS] = KEY("labels"),
    [CHROME_ARG_CORRELATION] = KEY("correlation"),
    [CHROME_ARG_BYTES] = KEY("bytes"),
    [CHROME_ARG_SIZE] = KEY("size"),
    [CHROME_ARG_STREAM] = KEY("stream"),
    [CHROME_ARG_BEGIN_NS] = KEY("BeginNs"),
    [CHROME_ARG_END_NS] = KEY("EndNs"),
    [CHROME_ARG_QUEUE_ID] = KEY("queue-id"),
    [CHROME_ARG_RANK] = KEY("rank"),
    [CHROME_ARG_NODE] = KEY("node"),
    [CHROME_ARG_THREAD] = KEY("thread"),
    [CHROME_ARG_KIND] = KEY("kind"),
    [CHROME_ARG_LABEL] = KEY("label"),
    [CHROME_ARG_ROLE] = KEY("role"),
    [CHROME_ARG_UNFINISHED] = KEY("unfinished"),
    [CHROME_ARG_PEER] = KEY("peer"),
    [CHROME_ARG_TAG] = KEY("tag"),
    [CHROME_ARG_ARROW] = KEY("arrow"),
    [NO_FIELD] = KEY(""),
    [ARGS_FIELD] = KEY("args"),
    [FIRST_SYNONYM] = KEY("destNode"),
    KEY("message-tag"),
    KEY("message-size"),
};
/* The fields of TAU's keys, from FIRST_SYNONYM on. */
static const uint8_t synonyms[] = {CHROME_ARG_PEER, CHROME_ARG_TAG, CHROME_ARG_BYTES};

typedef struct {
    char text[KEPT_BYTES];
    size_t length;
} kept_text;

typedef struct trf_json {
    const char *name;
    trf_log *log;
    trf_chrome_handler handler;
    yajl_handle yajl;
    trf_span chunk;
    uint64_t offset;    /* of the chunk */
    uint64_t event_end; /* where the last event ended */
    size_t stalled;     /* bytes since a token ended: yajl would hold one of any length */
    bool progressed;    /* some token ended in this chunk */

    unsigned depth;
    unsigned event_depth; /* of an event's own fields; 0 outside the list of events */
    bool found_events, in_args, in_series;
    unsigned field; /* that the next value is for */
    trf_chrome_event event;
    kept_text section, key;
    trf_index fields[2];        /* by key; the second is for "args" */
    char (*values)[KEPT_BYTES]; /* by field */
} parser;

static bool lies_in_chunk(const parser *json, const char *text)
{
    return (uintptr_t)text - (uintptr_t)json->chunk.start < json->chunk.length;
}

/* A key of under KEY_BYTES as two words, which compare without a call or a loop. */
static inline trf_key words_of(const parser *json, const char *key, size_t length)
{
    uint8_t copy[KEY_BYTES] = {0};
    const uint8_t *bytes =
        lies_in_chunk(json, key) ? (const uint8_t *)key : memcpy(copy, key, length);
    uint64_t mask = (UINT64_C(1) << 8 * (length % 8)) - 1;
    uint64_t first = trf_load_le64(bytes);
    return length < 8
               ? (trf_key){(uint64_t)length << 56, first & mask}
               : (trf_key){(uint64_t)length << 56 | (trf_load_le64(bytes + 8) & mask), first};
}

static void index_keys(parser *json)
{
    trf_index_spread(json->log, &json->fields[0]);
    trf_index_spread(json->log, &json->fields[1]);
    for (unsigned i = 0; i < TRF_COUNT_OF(keys); i++)
        trf_index_put(json->log, &json->fields[i >= CHROME_ARG_NAME && i != ARGS_FIELD],
                      words_of(json, keys[i].start, keys[i].length),
                      i < FIRST_SYNONYM ? i : synonyms[i - FIRST_SYNONYM]);
}

static unsigned field_of(const parser *json, const char *key, size_t length)
{
    if (length >= KEY_BYTES)
        return NO_FIELD;
    uint32_t field = trf_index_find(&json->fields[json->in_args], words_of(json, key, length));
    return field == TRF_NONE ? NO_FIELD : field;
}

/* A value is borrowed from the chunk, until either is about to go. */
static void copy_value(parser *json, unsigned field)
{
    trf_span *value = &json->event.fields[field];
    value->start = memmove(json->values[field], value->start, value->length);
}

static uintmax_t place_of(const parser *json)
{
    return json->offset + yajl_get_bytes_consumed(json->yajl);
}

static bool refuse_long_token(parser *json)
{
    return trf_fail(
        json->log,
        "%s: before byte %ju: a string or other token is longer than the limit of %d bytes",
        json->name, place_of(json), TRF_JSON_MAX_TOKEN);
}

static void keep(kept_text *kept, const char *text, size_t length)
{
    kept->length = TRF_MIN(length, sizeof kept->text);
    memcpy(kept->text, text, kept->length);
}

static trf_span span_of_kept(const kept_text *kept)
{
    return (trf_span){kept->text, kept->length};
}

static void append_terminated(parser *json, const char *text, size_t length)
{
    trf_append(json->log, &json->event.series, text,
               strnlen(text, TRF_MIN(length, (size_t)KEPT_BYTES)));
    trf_append(json->log, &json->event.series, "", 1);
}

static int on_value(void *context, const char *text, size_t length)
{
    parser *json = context;
    json->progressed = true;
    if (length > TRF_JSON_MAX_TOKEN)
        return refuse_long_token(json);
    if (json->field < NO_FIELD) {
        json->event.fields[json->field] = (trf_span){text, TRF_MIN(length, (size_t)KEPT_BYTES)};
        json->event.given |= UINT32_C(1) << json->field;
        if (!lies_in_chunk(json, text))
            copy_value(json, json->field);
    }
    json->field = NO_FIELD;
    if (!json->event_depth)
        json->handler.fact(json->handler.context, span_of_kept(&json->section),
                           span_of_kept(&json->key), (trf_span){text, length});
    else if (json->in_series && json->depth == json->event_depth + 1 &&
             json->event.series_count++ < TRF_JSON_MAX_SERIES) {
        append_terminated(json, json->key.text, json->key.length);
        append_terminated(json, text, length);
    }
    return true;
}

static int on_number(void *context, const char *text, size_t length)
{
    /* A counter's reading stays real. */
    bool is_field = ((parser *)context)->field < NO_FIELD;
    return on_value(context, text,
                    is_field ? trf_without_zero_fraction((trf_span){text, length}).length : length);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return on_value(context, (const char *)text, length);
}

static int on_null(void *context)
{
    ((parser *)context)->progressed = true;
    ((parser *)context)->field = NO_FIELD;
    return true;
}

static int on_boolean(void *context, int value)
{
    return on_value(context, value ? "1" : "0", 1);
}

static int on_key(void *context, const unsigned char *bytes, size_t length)
{
    parser *json = context;
    const char *key = (const char *)bytes;
    json->progressed = true;
    json->field = NO_FIELD;
    if (length > TRF_JSON_MAX_TOKEN)
        return refuse_long_token(json);
    if (!json->event_depth) {
        json->key.length = 0;
        keep(json->depth == 1 ? &json->section : &json->key, key, length);
    } else if (json->depth == json->event_depth + json->in_args) {
        json->field = field_of(json, key, length);
        if (json->in_series)
            keep(&json->key, key, length);
    }
    return true;
}

static bool descend(parser *json)
{
    json->progressed = true;
    json->field = NO_FIELD;
    return ++json->depth <= TRF_JSON_MAX_DEPTH ||
           trf_fail(json->log, "%s: byte %ju: nested deeper than the limit of %d levels",
                    json->name, place_of(json), TRF_JSON_MAX_DEPTH);
}

static int on_map(void *context)
{
    parser *json = context;
    trf_chrome_event *event = &json->event;
    if (json->field == ARGS_FIELD) {
        json->in_args = true;
        json->in_series =
            !event->fields[CHROME_PH].length || event->fields[CHROME_PH].start[0] == 'C';
    } else if (json->depth + 1 == json->event_depth) {
        trf_chrome_clear_event(event);
    }
    return descend(json);
}

static int on_map_end(void *context)
{
    parser *json = context;
    json->progressed = true;
    if (json->depth == json->event_depth + 1) {
        json->in_args = json->in_series = false;
    } else if (json->depth == json->event_depth) {
        json->event.number++;
        json->event_end = place_of(json);
        json->handler.event(json->handler.context, &json->event);
    }
    json->depth--;
    return !trf_failed(json->log);
}

static int on_array(void *context)
{
    parser *json = context;
    if (!json->depth || (json->depth == 1 && !json->event_depth &&
                         trf_span_is(span_of_kept(&json->section), "traceEvents"))) {
        json->event_depth = json->depth + 2;
        json->found_events = true;
    }
    return descend(json);
}

static int on_array_end(void *context)
{
    parser *json = context;
    json->progressed = true;
    if (json->depth-- + 1 == json->event_depth)
        json->event_depth = 0;
    return true;
}

static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                         .yajl_boolean = on_boolean,
                                         .yajl_number = on_number,
                                         .yajl_string = on_string,
                                         .yajl_start_map = on_map,
                                         .yajl_map_key = on_key,
                                         .yajl_end_map = on_map_end,
                                         .yajl_start_array = on_array,
                                         .yajl_end_array = on_array_end};

static void report_fault(const parser *json, uintmax_t place, trf_span cause)
{
    uintmax_t events = json->event.number;
    if (events)
        trf_damage(json->log, "%s: byte %ju: %.*s (the %ju event%s before that %s used)",
                   json->name, place, (int)cause.length, cause.start, events, trf_plural(events),
                   events == 1 ? "is" : "are");
    else
        trf_fail(json->log, "%s: byte %ju: %.*s", json->name, place, (int)cause.length,
                 cause.start);
}

/* The text around the fault shows what yajl's words do not, such as a NaN. */
static void report_syntax(const parser *json)
{
    enum { SHOWN_BYTES = 12 }; /* on each side */
    unsigned char *cause = yajl_get_error(json->yajl, false, NULL, 0);
    trf_span words = trf_trim(trf_span_of(cause ? (const char *)cause : "invalid JSON."));
    size_t at = TRF_MIN(yajl_get_bytes_consumed(json->yajl), json->chunk.length);
    size_t from = at - TRF_MIN(at, (size_t)SHOWN_BYTES);
    char text[256];
    snprintf(text, sizeof text, "%.*s Near: %.*s", (int)words.length, words.start,
             (int)(TRF_MIN(at + SHOWN_BYTES, json->chunk.length) - from), json->chunk.start + from);
    if (!trf_failed(json->log))
        report_fault(json, place_of(json), trf_span_of(text));
    yajl_free_error(json->yajl, cause);
}

trf_json *trf_json_new(trf_log *log, const char *name, trf_chrome_handler handler)
{
    parser *json = TRF_NEW(log, parser, 1);
    if (!json)
        return NULL;
    json->name = name;
    json->log = log;
    json->handler = handler;
    json->field = NO_FIELD;
    json->values = trf_grow(log, NULL, &(size_t){0}, CHROME_FIELD_COUNT, KEPT_BYTES);
    index_keys(json);
    for (size_t i = 0; i < CHROME_FIELD_COUNT; i++)
        json->event.fields[i].start = "";
    json->yajl = yajl_alloc(&callbacks, NULL, json);
    /* Names are repaired when they are interned. */
    yajl_config(json->yajl, yajl_dont_validate_strings, 1);
    return json;
}

static void free_parser(parser *json)
{
    yajl_free(json->yajl);
    trf_index_free(&json->fields[0]);
    trf_index_free(&json->fields[1]);
    free(json->event.series.items);
    free(json->values);
    free(json);
}

bool trf_json_parse(trf_json *json, trf_span text)
{
    json->chunk = text;
    json->progressed = false;
    if (trf_failed(json->log))
        return false;
    if (yajl_parse(json->yajl, (const unsigned char *)text.start, text.length) != yajl_status_ok) {
        report_syntax(json);
        return false;
    }
    for (unsigned field = 0; field < CHROME_FIELD_COUNT; field++)
        copy_value(json, field);
    json->stalled = json->progressed ? 0 : json->stalled + text.length;
    if (json->stalled > TRF_JSON_MAX_TOKEN)
        return refuse_long_token(json);
    json->offset += text.length;
    return true;
}

void trf_json_finish(trf_json *json, bool was_parsed)
{
    if (was_parsed && json->depth && !trf_failed(json->log))
        report_fault(json, json->offset, trf_span_of("the JSON is cut off"));
    if (!json->found_events)
        trf_fail(json->log, "%s: is not Chrome JSON, as it has no list \"traceEvents\"",
                 json->name);
    free_parser(json);
}

uint64_t trf_json_event_count(const trf_json *json)
{
    return json->event.number;
}

bool trf_json_is_after_event(const trf_json *json)
{
    return json->event.number && json->event_end == json->offset;
}

bool trf_json_parse_more_events(const trf_json *json, trf_span text, trf_chrome_handler handler)
{
    trf_log faults;
    trf_log_init(&faults);
    parser *part = trf_json_new(&faults, json->name, handler);
    bool is_whole = false;
    if (part) {
        part->depth = json->depth - 1;
        part->event_depth = json->event_depth;
        is_whole = trf_json_parse(part, trf_span_of("[0")) && trf_json_parse(part, text) &&
                   part->event_end == part->offset && !trf_failed(&faults);
        free_parser(part);
    }
    trf_log_free(&faults);
    return is_whole;
}

void trf_json_skip(trf_json *json, size_t bytes, uint64_t events)
{
    json->event_end = json->offset += bytes;
    json->event.number += events;
}
