/* Streams a Chrome JSON file, and hands over the fields of one event at a time. */
#ifndef TRF_READ_CHROME_JSON_H
#define TRF_READ_CHROME_JSON_H

#include "io/input.h"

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
    /* Of a counter: for each of its "args", the key and the value, both terminated. */
    trf_bytes series;
    size_t series_count;
} trf_chrome_event;

typedef struct {
    void *context;
    void (*event)(void *context, const trf_chrome_event *event);
    /* A value outside the events. `section` is its key at the top, and `key` is empty if that is
     * its own. */
    void (*fact)(void *context, trf_span section, trf_span key, trf_span value);
} trf_chrome_handler;

/* A file that is cut off or goes wrong after some events is damaged. False if the job has failed.
 */
bool trf_parse_chrome(trf_input *input, trf_chrome_handler handler);

#endif
