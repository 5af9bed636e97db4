/* What the readers of CLOG and ALOG share. Both formats log events as an id, a number and a text.
 * Their records are sorted as they come, and get their meaning on the way out of the sorter. */
#ifndef TRF_READ_MPE_LEGACY_H
#define TRF_READ_MPE_LEGACY_H

#include "io/input.h"
#include "order/sort.h"
#include "read/mpe/meanings.h"

typedef struct {
    int32_t id;
    const char *name; /* NULL if it has none */
    bool is_used, has_info;
} trf_legacy_id;

typedef struct {
    trf_trace *trace;
    trf_mpe_meanings meanings;
    trf_sorter sorter;
    TRF_VECTOR(trf_legacy_id) ids;
    trf_index places;      /* in `ids` */
    const char *file_name; /* of the input that is being read */
    size_t first_location; /* of that input */
    bool lost_mpi_names;   /* they come last in a CLOG file, and its end is missing */
} trf_legacy_log;

typedef struct {
    int64_t time;
    int32_t rank, thread;
    int32_t id;
    int32_t data; /* of a message, the peer */
    trf_span text;
} trf_legacy_record;

/* Calls `read` for each input, and adds the strand of all that it found. */
bool trf_legacy_open(trf_trace *trace, trf_input *const *inputs, size_t count,
                     void (*read)(trf_legacy_log *log, trf_input *input));

void trf_legacy_define_state(trf_legacy_log *log, int32_t start, int32_t end, trf_span colour,
                             trf_span name);
/* The name counts only if no state has that id. */
void trf_legacy_name_event(trf_legacy_log *log, int32_t id, trf_span name);

/* These return NULL, or what is wrong with the record. The first takes messages too, if their
 * text holds the tag and size. */
const char *trf_legacy_add_event(trf_legacy_log *log, const trf_legacy_record *record);
const char *trf_legacy_add_message(trf_legacy_log *log, const trf_legacy_record *record,
                                   int32_t tag, int32_t bytes);

/* Takes a word off the front of the text. False if it is not a 32-bit integer. */
bool trf_legacy_next_integer(trf_span *text, int32_t *value);

#endif
