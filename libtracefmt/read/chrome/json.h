/* Parses Chrome JSON piece by piece, and hands over the fields of one event at a time. */
#ifndef TRF_READ_CHROME_JSON_H
#define TRF_READ_CHROME_JSON_H

#include "base/memory.h"
#include "base/text.h"

/* The limits of gpu-trace(5). */
enum { TRF_JSON_MAX_TOKEN = 4 << 20, TRF_JSON_MAX_DEPTH = 256, TRF_JSON_MAX_SERIES = 256 };

typedef enum {
    CHROME_PH,
    CHROME_NAME,
    CHROME_CAT,
    CHROME_PID,
    CHROME_TID,
    CHROME_TS,
    CHROME_DUR,
    CHROME_ID,
    /* The rest are in "args". */
    CHROME_ARG_NAME,
    CHROME_ARG_LABELS,
    CHROME_ARG_CORRELATION,
    CHROME_ARG_BYTES,
    CHROME_ARG_SIZE,
    CHROME_ARG_STREAM,
    CHROME_ARG_BEGIN_NS,
    CHROME_ARG_END_NS,
    CHROME_ARG_QUEUE_ID,
    CHROME_ARG_RANK,
    CHROME_ARG_NODE,
    CHROME_ARG_THREAD,
    CHROME_ARG_KIND,
    CHROME_ARG_LABEL,
    CHROME_ARG_ROLE,
    CHROME_ARG_UNFINISHED,
    CHROME_ARG_PEER,
    CHROME_ARG_TAG,
    CHROME_ARG_ARROW,
    CHROME_FIELD_COUNT
} trf_chrome_field;

typedef struct {
    uint64_t number; /* from 1 */
    /* Strings and numbers alike are text. An absent field is empty. */
    trf_span fields[CHROME_FIELD_COUNT];
    uint32_t given; /* a bit for each field that may have text */
    /* Of a counter: for each of its "args", the key and the value, both terminated. */
    trf_bytes series;
    size_t series_count;
} trf_chrome_event;

static inline void trf_chrome_clear_event(trf_chrome_event *event)
{
    for (; event->given; event->given &= event->given - 1)
        event->fields[__builtin_ctz(event->given)].length = 0;
    event->series.count = event->series_count = 0;
}

typedef struct {
    void *context;
    void (*event)(void *context, const trf_chrome_event *event);
    /* A value outside the events. `section` is its key at the top, and `key` is empty if that is
     * its own. */
    void (*fact)(void *context, trf_span section, trf_span key, trf_span value);
} trf_chrome_handler;

typedef struct trf_json trf_json;

/* Bytes past the end of a text that must be readable. */
enum { TRF_JSON_SLACK = 16 };

/* NULL when out of memory. */
trf_json *trf_json_new(trf_log *log, const char *name, trf_chrome_handler handler);
/* Takes the next piece of the file, which may end anywhere. False after a fault. */
bool trf_json_parse(trf_json *json, trf_span text);
/* Says what is missing, and frees the parser. */
void trf_json_finish(trf_json *json, bool was_parsed);

uint64_t trf_json_event_count(const trf_json *json);
/* Whether the last piece ended with the closing brace of an event. */
bool trf_json_is_after_event(const trf_json *json);
/* Parses a text that would follow such a piece, on its own and in any thread. True if it has no
 * fault and ends with an event of the same list. */
bool trf_json_parse_more_events(const trf_json *json, trf_span text, trf_chrome_handler handler);
/* Counts text that needs no parsing: those events, or a byte-order mark. */
void trf_json_skip(trf_json *json, size_t bytes, uint64_t events);

#endif
