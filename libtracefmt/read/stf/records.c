#include "read/stf/records.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_RECORD_BYTES = 16 << 20 };

void trf_stf_reader_free(stf_reader *reader)
{
    if (reader->cursor.blob)
        trf_cursor_free(&reader->cursor);
    free(reader->measured);
    reader->measured = NULL;
}

bool trf_stf_fault(stf_reader *reader, const char *format, ...)
{
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    trf_say(reader->schema->log, reader->severity, "%s: byte %ju: %s%s", reader->cursor.blob->name,
            (uintmax_t)(trf_cursor_offset(&reader->cursor) - reader->record_size), cause,
            reader->severity == TRF_DAMAGE ? "; the records before that are used" : "");
    reader->has_stopped = true;
    reader->cursor.at = reader->cursor.end;
    return false;
}

void trf_stf_note_skipped(const stf_reader *reader, stf_layout *layout)
{
    if (!atomic_exchange(&layout->was_noted, true))
        trf_note(reader->schema->log, "%s: records of kind \"%s\" are not read",
                 reader->cursor.blob->name, layout->name);
}

static bool need(stf_reader *reader, const stf_layout *layout, uint64_t size)
{
    if (size > MAX_RECORD_BYTES)
        return trf_stf_fault(reader, "a record of kind \"%s\" is longer than the limit of %d bytes",
                             layout->name, MAX_RECORD_BYTES);
    return trf_cursor_need(&reader->cursor, size) ||
           trf_stf_fault(reader, "is cut off inside a record of kind \"%s\"", layout->name);
}

/* Arrays that share a count are stored one after the other. Returns the record's size, or 0. */
static size_t measure(stf_reader *reader, const stf_layout *layout)
{
    if (!reader->measured &&
        !(reader->measured = TRF_NEW(reader->schema->log, stf_place, STF_FIELD_COUNT)))
        return 0;
    memset(reader->measured, 0, STF_FIELD_COUNT * sizeof *reader->measured);
    size_t size = 1;
    uint64_t length = 0;
    unsigned arrays_left = 0;
    for (const stf_entry *entry = layout->entries; entry < layout->entries + layout->entry_count;
         entry++) {
        uint64_t count = arrays_left && !entry->is_count ? length : 1;
        if (!need(reader, layout, size + count * entry->size))
            return 0;
        stf_place place = reader->measured[entry->field] = stf_place_of(entry, size, count);
        if (entry->is_count)
            length =
                TRF_MIN(trf_load_be64(reader->cursor.at + size) >> place.shift, MAX_RECORD_BYTES);
        arrays_left = entry->is_count ? entry->arrays : arrays_left - (arrays_left > 0);
        size += count * entry->size;
    }
    return size;
}

stf_layout *trf_stf_buffer_record(stf_reader *reader)
{
    reader->record_size = 0;
    if (reader->has_stopped || trf_failed(reader->schema->log) ||
        !trf_cursor_need(&reader->cursor, 1))
        return NULL;
    stf_layout *layout = reader->schema->layouts[*reader->cursor.at];
    if (!layout) {
        trf_stf_fault(reader, "is corrupt: the index has no layout for record kind 0x%02x",
                      *reader->cursor.at);
        return NULL;
    }
    if (layout->refusal) {
        reader->severity = TRF_ERROR;
        trf_stf_fault(reader, "this variant of STF is not read: record kind \"%s\" %s",
                      layout->name, layout->refusal);
        return NULL;
    }
    size_t size = layout->size ? layout->size : measure(reader, layout);
    if (!size || !need(reader, layout, size))
        return NULL;
    reader->record_size = size;
    return layout;
}
