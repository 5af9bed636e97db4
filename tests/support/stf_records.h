/* The bytes of STF, for the generator: layouts, records and the single-file container. */
#ifndef TESTS_SUPPORT_STF_RECORDS_H
#define TESTS_SUPPORT_STF_RECORDS_H

#include <stdbool.h>

#include "support/spool.h"

/* The collector's own numbers. */
typedef enum {
    ADD_TIME = 0x01,
    ADD_LONG_TIME = 0x02,
    ALL_COMMUNICATION = 0x04,
    ALL_TO_ALL = 0x06,
    ALL_TO_ONE = 0x08,
    ANCHOR_FILE_DECLARATION = 0x0A,
    CLASS_DEFINITION = 0x0C,
    CLOCK_RESOLUTION = 0x0D,
    OPERATION_DEFINITION = 0x0E,
    COMMUNICATOR_DEFINITION = 0x13,
    COUNTER_VALUE = 0x16,
    DURATION = 0x19,
    ENTER_FUNCTION = 0x1C,
    WIDE_ENTER_FUNCTION = 0x1D,
    FILE_DECLARATION = 0x21,
    FUNCTION_DEFINITION = 0x28,
    GROUP_DEFINITION = 0x2D,
    INFO = 0x2F,
    LEAVE_FUNCTION = 0x30,
    WIDE_LEAVE_FUNCTION = 0x31,
    ONE_TO_ALL = 0x38,
    ONE_TO_ONE = 0x39,
    WIDE_ONE_TO_ONE = 0x3C,
    PROCESS_DECLARATION = 0x41,
    STRING = 0x45,
    WILLY_LIST = 0x49,
    KIND_LIMIT
} record_kind;

typedef struct {
    spool file;
    uint64_t clock;
    bool renumbers; /* its kinds, which a reader must find by name */
} stf_writer;

void put_layouts(stf_writer *index);

/* `sizes` has a digit for each value: its size in bytes. */
void put_values(stf_writer *part, const char *sizes, const uint64_t *values);
#define PUT(part, sizes, ...) put_values(part, sizes, (const uint64_t[]){__VA_ARGS__})

void put_kind(stf_writer *part, record_kind kind);
/* Starts an event record, up to and including its time. */
void put_event_kind(stf_writer *part, record_kind kind, uint64_t stamp);
void put_text(stf_writer *part, const char *text);

/* Replaces the index at `path` and the parts beside it with one file. Their blocks alternate. */
void pack_single_file(const char *path, char *const *suffixes, size_t count, uint32_t block_bytes);

#endif
