#include "io/lines.h"

enum { CHUNK_BYTES = 32 << 10 };

size_t trf_byte_order_mark(const trf_input *input, const uint8_t *start, size_t size)
{
    if (size >= 2 && (!memcmp(start, "\xFF\xFE", 2) || !memcmp(start, "\xFE\xFF", 2)))
        trf_fail(input->files->log, "%s: the text is UTF-16; save it as UTF-8", input->name);
    return size >= 3 && !memcmp(start, "\xEF\xBB\xBF", 3) ? 3 : 0;
}

static bool read_more(trf_lines *lines)
{
    trf_log *log = lines->input->files->log;
    trf_bytes *buffer = &lines->buffer;
    bool first = !buffer->items;
    buffer->count -= lines->at;
    if (buffer->count > TRF_MAX_LINE_BYTES)
        return trf_fail(log, "%s: line %ju is longer than the limit of %d bytes",
                        lines->input->name, (uintmax_t)lines->number + 1, TRF_MAX_LINE_BYTES);
    if (!first)
        memmove(buffer->items, buffer->items + lines->at, buffer->count);
    lines->at = 0;
    if (!TRF_RESERVE(log, *buffer, CHUNK_BYTES) || !buffer->items)
        return false;
    size_t got = trf_input_read(lines->input, buffer->items + buffer->count, CHUNK_BYTES);
    buffer->count += got;
    lines->exhausted = got < CHUNK_BYTES;
    if (first)
        lines->at = trf_byte_order_mark(lines->input, buffer->items, got);
    return !trf_failed(log);
}

bool trf_next_line(trf_lines *lines, trf_span *line)
{
    if (!lines->buffer.items && !read_more(lines))
        return false;
    for (;;) {
        const char *start = (const char *)lines->buffer.items + lines->at;
        size_t left = lines->buffer.count - lines->at;
        const char *feed = memchr(start, '\n', left);
        const char *carriage = memchr(start, '\r', feed ? (size_t)(feed - start) : left);
        const char *end = carriage ? carriage : feed;
        /* A carriage return in the last byte may be half of a pair. */
        if (!lines->exhausted && (!end || carriage == start + left - 1)) {
            if (!read_more(lines))
                return false;
            continue;
        }
        if (!left)
            return false;
        *line = (trf_span){start, end ? (size_t)(end - start) : left};
        lines->at += line->length + (end != NULL) + (carriage && carriage + 1 == feed);
        lines->unterminated = !end;
        lines->number++;
        return true;
    }
}

void trf_doubt_last_line(const trf_lines *lines)
{
    if (lines->unterminated)
        trf_note(lines->input->files->log,
                 "%s: line %ju has no line end; if the file was cut there, its last value is short",
                 lines->input->name, (uintmax_t)lines->number);
}

void trf_lines_free(trf_lines *lines)
{
    free(lines->buffer.items);
}
