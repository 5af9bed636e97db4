#include "read/mpe/clog2_layout.h"

#include <stdarg.h>
#include <stdio.h>

#include "model/definitions.h"

enum { MAX_BLOCK_BYTES = 1 << 30, TABLE_ENTRY_BYTES = 40 };

/* The preamble is a run of strings. Returns the `nth` after the key, or "". */
static const char *value_of(const char *preamble, const char *key, int nth)
{
    const char *end = preamble + CLOG2_PREAMBLE_BYTES;
    const char *at = preamble;
    while (at < end && strcmp(at, key) != 0)
        at += strlen(at) + 1;
    for (; at < end && nth > 0; nth--)
        at += strlen(at) + 1;
    return at < end ? at : "";
}

/* -1 if there is none, or if it is above `most`. */
static int64_t number_of(const char *preamble, const char *key, int nth, int64_t most)
{
    int64_t number;
    bool found = trf_parse_integer(trf_trim(trf_span_of(value_of(preamble, key, nth))), &number);
    return found && number >= 0 && number <= most ? number : -1;
}

static uint64_t table_offset(const char *preamble)
{
    int64_t parts[3];
    for (int i = 0; i < 3; i++)
        if ((parts[i] = number_of(preamble, "commtable_fptr=", i + 1, INT32_MAX)) < 0)
            return 0;
    return (uint64_t)(parts[0] * parts[1] + parts[2]);
}

static bool read_keys(clog2_layout *layout, const char *preamble)
{
    trf_log *log = layout->blob->files->log;
    const char *name = layout->blob->name;
    const char *order = value_of(preamble, "is_big_endian=", 1);
    int64_t block_bytes = number_of(preamble, "block_size=", 1, MAX_BLOCK_BYTES);
    int64_t ranks = TRF_MAX(number_of(preamble, "max_comm_world_size=", 1, TRF_MAX_RANKS),
                            number_of(preamble, "comm_world_size=", 1, TRF_MAX_RANKS));
    layout->is_big_endian = trf_starts_with(order, "TRUE");
    if (!layout->is_big_endian && !trf_starts_with(order, "FALSE"))
        return trf_fail(log, "%s: the preamble gives no byte order", name);
    if (block_bytes < CLOG2_LONGEST_RECORD + CLOG2_HEADER_BYTES)
        return trf_fail(log, "%s: the preamble gives no block size from %d to %d bytes", name,
                        CLOG2_LONGEST_RECORD + CLOG2_HEADER_BYTES, MAX_BLOCK_BYTES);
    if (ranks < 1)
        return trf_fail(log, "%s: the preamble gives no number of ranks from 1 to the limit of %d",
                        name, TRF_MAX_RANKS);
    layout->block_bytes = (uint32_t)block_bytes;
    layout->ranks = (int32_t)ranks;
    layout->is_merged = !trf_starts_with(value_of(preamble, "is_finalzed=", 1), "FALSE");
    layout->table = table_offset(preamble);
    return true;
}

bool trf_clog2_read_preamble(clog2_layout *layout)
{
    trf_log *log = layout->blob->files->log;
    const char *name = layout->blob->name;
    char preamble[CLOG2_PREAMBLE_BYTES + 1] = "";
    trf_blob_read(layout->blob, preamble, CLOG2_PREAMBLE_BYTES, 0);
    if (!trf_starts_with(preamble, "CLOG-"))
        return trf_fail(log, "%s: does not start with \"CLOG-\", as a CLOG2 file does", name);
    trf_make_printable(layout->version, sizeof layout->version, preamble, strlen(preamble));
    if (!trf_starts_with(preamble, "CLOG-02.3") && !trf_starts_with(preamble, "CLOG-02.4"))
        return trf_fail(log, "%s: has version %s; only CLOG-02.30 to CLOG-02.44 can be read", name,
                        layout->version);
    return read_keys(layout, preamble);
}

bool trf_clog2_has_whole_table(const clog2_layout *layout)
{
    uint8_t count[4];
    if (!layout->table)
        return true;
    if (trf_blob_read(layout->blob, count, sizeof count, layout->table) < sizeof count)
        return false;
    uint64_t entries = (uint32_t)clog2_integer(count, layout->is_big_endian);
    return layout->table + sizeof count + entries * TABLE_ENTRY_BYTES <= layout->blob->size;
}

void trf_clog2_fault(clog2_fault *fault, uint64_t offset, const char *format, ...)
{
    if (fault->cause[0] && fault->offset <= offset)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->cause, sizeof fault->cause, format, arguments);
    va_end(arguments);
    fault->offset = offset;
}

clog2_walk trf_clog2_walk(const clog2_layout *layout, uint64_t start, uint64_t end,
                          size_t read_ahead)
{
    return (clog2_walk){.layout = layout,
                        .cursor = trf_cursor_at(layout->blob, start, read_ahead),
                        .block_end = start + layout->block_bytes,
                        .end = end};
}

bool trf_clog2_skip_block(clog2_walk *walk)
{
    uint64_t start = walk->block_end;
    trf_cursor_skip_to(&walk->cursor, start);
    walk->block_end += walk->layout->block_bytes;
    return start < TRF_MIN(walk->end, walk->cursor.blob->size);
}

static const char *cause_of_cut(const clog2_layout *layout, uint64_t offset)
{
    if (offset < layout->blob->size)
        return "the file is cut off in a record";
    return layout->is_merged || layout->table ? "the file is cut off before its last record"
                                              : "the log has no end, as when a rank is killed";
}

static bool need(clog2_walk *walk, uint64_t offset, size_t bytes)
{
    if (offset + bytes > walk->block_end)
        trf_clog2_fault(&walk->fault, offset, "a record crosses the end of its block");
    else if (!trf_cursor_need(&walk->cursor, bytes))
        trf_clog2_fault(&walk->fault, offset, "%s", cause_of_cut(walk->layout, offset));
    else
        return true;
    return false;
}

/* The type of this record is 0, so a hole in the file looks like it. */
static void check_end_of_log(clog2_walk *walk, uint64_t offset)
{
    const clog2_layout *layout = walk->layout;
    double time = clog2_real(walk->cursor.at, layout->is_big_endian);
    bool is_last = layout->is_merged ? time >= 1e8 : walk->block_end >= layout->table;
    if (time == 0)
        trf_clog2_fault(&walk->fault, offset, "zeros in place of a record");
    else if (layout->table && !is_last)
        trf_clog2_fault(&walk->fault, offset, "an end-of-log record comes too early");
    else
        walk->at_end_of_log = true;
}

const uint8_t *trf_clog2_next_records(clog2_walk *walk)
{
    trf_cursor *cursor = &walk->cursor;
    for (;; trf_clog2_skip_block(walk)) {
        uint64_t offset = trf_cursor_offset(cursor);
        if ((offset >= walk->end && offset < walk->block_end) ||
            !need(walk, offset, CLOG2_HEADER_BYTES))
            return NULL;
        int32_t type = clog2_integer(cursor->at + CLOG2_TYPE_AT, walk->layout->is_big_endian);
        size_t bytes = clog2_record_bytes(type);
        if (type == CLOG2_END_OF_BLOCK)
            continue;
        if (type == CLOG2_END_OF_LOG)
            check_end_of_log(walk, offset);
        else if (!bytes)
            trf_clog2_fault(&walk->fault, offset, "unknown record type %d", type);
        if (!bytes || !need(walk, offset, bytes))
            return NULL;
        uint64_t room = TRF_MIN(cursor->next, TRF_MIN(walk->block_end, walk->end)) - offset;
        return cursor->at + (room > CLOG2_LONGEST_RECORD ? room - CLOG2_LONGEST_RECORD : 1);
    }
}
