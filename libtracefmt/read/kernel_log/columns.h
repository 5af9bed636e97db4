/* The tables that GPU profilers write, and what their columns mean. */
#ifndef TRF_READ_KERNEL_LOG_COLUMNS_H
#define TRF_READ_KERNEL_LOG_COLUMNS_H

#include "base/text.h"

typedef enum {
    LOG_NAME,
    LOG_START,
    LOG_END,
    LOG_DURATION,
    LOG_BYTES,
    LOG_UNIFIED_BYTES, /* in a row that is no copy, it is something else */
    LOG_DEVICE,
    LOG_CONTEXT,
    LOG_QUEUE,
    LOG_THREAD,
    LOG_DOMAIN,
    LOG_CORRELATION,
    LOG_SOURCE, /* the agent that a copy is from */
    LOG_FIELD_COUNT
} trf_log_field;

typedef enum {
    LOG_OF_KERNELS,
    LOG_OF_COPIES,
    LOG_OF_DEVICE_WORK, /* copies are told from kernels by `command_prefixes` */
    LOG_OF_HOST_CALLS
} trf_log_content;

typedef struct {
    const char *columns[LOG_FIELD_COUNT]; /* in any case */
    unsigned required;                    /* a bit for each field */
    trf_log_content content;
    const char *command_prefixes[5];
    const char *queue_word;
    const char *refusal; /* if the table is known, but of no use */
    /* Without a row of units, times are whole nanoseconds and durations are microseconds. */
    bool has_unit_row, has_hex_times;
    bool has_short_rows;
    bool has_id_in_name; /* "kernel(int) [230]" */
} trf_log_table;

enum { TRF_LOG_MAX_COLUMNS = 1024 };

/* The cells of a line, trimmed and without their quotes. */
typedef struct {
    trf_span cells[TRF_LOG_MAX_COLUMNS];
    size_t count;   /* without empty ones at the end; may be more than are kept */
    size_t written; /* with them */
    bool has_open_quote;
} trf_log_row;

/* `room` has the length of the line, and holds the cells that had quotes. */
void trf_log_split(trf_span line, char separator, char *room, trf_log_row *row);

typedef struct {
    const trf_log_table *table;
    char separator;
    size_t width;
    size_t columns[LOG_FIELD_COUNT]; /* SIZE_MAX if absent */
} trf_log_header;

/* False, with `header` as it was, if the line is not the header of a known table. */
bool trf_log_read_header(trf_span line, char *room, trf_log_row *row, trf_log_header *header);

#endif
