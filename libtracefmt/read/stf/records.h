/* STF's records. The index declares their layouts, and kinds and fields are bound by name. */
#ifndef TRF_READ_STF_RECORDS_H
#define TRF_READ_STF_RECORDS_H

#include "base/bytes.h"
#include "base/text.h"
#include "io/blob.h"

/* Twice a time stamp must fit the model's range of times; see stf_key. */
#define STF_STAMP_LIMIT ((UINT64_C(1) << 62) - 2)

typedef enum {
    STF_UNUSED, /* skipped by its layout */
    STF_ADD_TIME,
    STF_STRING,
    STF_FILE,
    STF_FILE_CONTENT,
    STF_PROCESS_LIST,
    STF_CLOCK,
    STF_PROCESSES,
    STF_GROUP,
    STF_COMMUNICATOR,
    STF_CLASS,
    STF_FUNCTION,
    STF_OPERATION,
    STF_INFO,
    STF_ENTER,
    STF_LEAVE,
    STF_MESSAGE,
    STF_BARRIER,
    STF_ONE_TO_ALL,
    STF_ALL_TO_ONE,
    STF_ALL_TO_ALL,
    STF_KIND_COUNT
} stf_kind;

typedef enum {
    STF_F_UNUSED,
    STF_F_TIME,
    STF_F_SENDER,
    STF_F_RECEIVER,
    STF_F_RECEIVE_TIME,
    STF_F_COMMUNICATOR,
    STF_F_SIZE,
    STF_F_TAG,
    STF_F_PROCESS,
    STF_F_FUNCTION,
    STF_F_TYPE,
    STF_F_START_TIME,
    STF_F_DELTA,
    STF_F_SENT,
    STF_F_RECEIVED,
    STF_F_SEND_SIZE,
    STF_F_RECEIVE_SIZE,
    STF_F_ID,
    STF_F_NAME,
    STF_F_STRING,
    STF_F_FILE_TYPE,
    STF_F_SUFFIX,
    STF_F_DATA_FILE,
    STF_F_CATEGORIES,
    STF_F_PROCESS_LIST,
    STF_F_FIRST,
    STF_F_LAST,
    STF_F_STRIDE,
    STF_F_LEFT_SIZE,
    STF_F_RESOLUTION,
    STF_F_EVENT_BITS,
    STF_F_THREADS,
    STF_F_MEMBERS,
    STF_F_CLASS,
    STF_F_INFO,
    STF_FIELD_COUNT
} stf_field;

/* Where a field lies in a record. A single value is an array of one, and an absent one of none. */
typedef struct {
    uint32_t offset, count;
    uint8_t size;
    uint8_t shift; /* takes the value out of the eight bytes that start with it */
    bool is_signed;
} stf_place;

typedef struct {
    stf_field field;
    uint8_t size;
    bool is_signed;
    bool is_count;
    uint8_t arrays; /* that follow a count */
} stf_entry;

typedef struct {
    stf_kind kind;
    uint32_t size;                     /* with the byte of its kind; 0 if it varies or is refused */
    stf_place places[STF_FIELD_COUNT]; /* if it has a size */
    const char *name;
    const char *refusal; /* why no such record can be read, or NULL */
    atomic_bool was_noted;
    uint8_t entry_count;
    stf_entry entries[];
} stf_layout;

typedef struct {
    trf_log *log;
    trf_arena arena;
    stf_layout *layouts[256];
} stf_schema;

/* Good until the reader's next record. */
typedef struct {
    stf_layout *layout;
    const uint8_t *bytes;
    const stf_place *places;
} stf_record;

typedef struct {
    const stf_schema *schema;
    trf_cursor cursor;
    trf_severity severity; /* of a fault in this part */
    bool has_stopped;      /* at a fault */
    uint64_t clock;
    size_t record_size;  /* of the last record, which the cursor has passed */
    stf_place *measured; /* for records whose size varies */
} stf_reader;

/* Reads the layouts that start at the cursor, up to the first other record. */
bool trf_stf_read_layouts(stf_reader *index, stf_schema *schema);

void trf_stf_reader_free(stf_reader *reader);
/* Reports a fault of the last record, and ends the part. Its value is false. */
bool trf_stf_fault(stf_reader *reader, const char *format, ...) TRF_PRINTF(2);
/* Notes, once for each kind, that the record is left out. */
void trf_stf_note_skipped(const stf_reader *reader, stf_layout *layout);
/* Makes the next record whole in the buffer and sets `record_size`. NULL if there is none. */
stf_layout *trf_stf_buffer_record(stf_reader *reader);

/* False at the end of the part or at a fault. */
static inline bool stf_next(stf_reader *reader, stf_record *record)
{
    const uint8_t *at = reader->cursor.at;
    size_t buffered = (size_t)(reader->cursor.end - at);
    stf_layout *layout = buffered ? reader->schema->layouts[*at] : NULL;
    if (__builtin_expect(layout && layout->size && layout->size <= buffered, 1)) {
        *record = (stf_record){layout, at, layout->places};
        reader->record_size = layout->size;
    } else if ((layout = trf_stf_buffer_record(reader)) != NULL) {
        *record = (stf_record){layout, reader->cursor.at,
                               layout->size ? layout->places : reader->measured};
    } else {
        return false;
    }
    reader->cursor.at = record->bytes + reader->record_size;
    return true;
}

static inline stf_place stf_place_of(const stf_entry *entry, size_t offset, uint64_t count)
{
    return (stf_place){(uint32_t)offset, (uint32_t)count, entry->size,
                       (uint8_t)(64 - 8 * entry->size), entry->is_signed};
}

static inline uint32_t stf_count(const stf_record *record, stf_field field)
{
    return record->places[field].count;
}

/* 0 past the end of the array. */
static inline uint64_t stf_element(const stf_record *record, stf_field field, uint32_t index)
{
    const stf_place *place = &record->places[field];
    if (__builtin_expect(index >= place->count, 0))
        return 0;
    return trf_load_be64(record->bytes + place->offset + (size_t)index * place->size) >>
           place->shift;
}

static inline int64_t stf_signed_element(const stf_record *record, stf_field field, uint32_t index)
{
    const stf_place *place = &record->places[field];
    uint64_t value = stf_element(record, field, index);
    return place->is_signed ? (int64_t)(value << place->shift) >> place->shift : (int64_t)value;
}

static inline uint64_t stf_value(const stf_record *record, stf_field field)
{
    return stf_element(record, field, 0);
}

static inline trf_span stf_text(const stf_record *record, stf_field field)
{
    return (trf_span){(const char *)record->bytes + record->places[field].offset,
                      stf_count(record, field)};
}

/* As stf_next, but runs the part's clock, and passes over the records that only do that. */
static inline bool stf_next_event(stf_reader *reader, stf_record *record)
{
    while (stf_next(reader, record)) {
        uint64_t step = stf_value(record, STF_F_TIME);
        if (step > STF_STAMP_LIMIT - reader->clock)
            return trf_stf_fault(reader, "the time is out of range");
        reader->clock += step;
        if (record->layout->kind != STF_ADD_TIME)
            return true;
    }
    return false;
}

#endif
