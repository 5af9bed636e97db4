/* Reads an input line by line, whatever its line ends, without a byte-order mark. */
#ifndef TRF_IO_LINES_H
#define TRF_IO_LINES_H

#include "io/input.h"

enum { TRF_MAX_LINE_BYTES = 1 << 20 };

typedef struct {
    trf_input *input;
    trf_bytes buffer;
    size_t at;
    uint64_t number;   /* of the last line returned, from 1 */
    bool unterminated; /* it had no line end, so it may be cut */
    bool exhausted;
} trf_lines;

/* Start with `trf_lines lines = {.input = input}`. False at the end or on failure. */
bool trf_next_line(trf_lines *lines, trf_span *line);
/* For a format without an end mark, once its last line has been accepted: an editor's missing line
 * end cannot be told from a cut in the last value, so the user is told. */
void trf_doubt_last_line(const trf_lines *lines);
void trf_lines_free(trf_lines *lines);

/* The length of the mark at the start of a text, or 0. That of UTF-16 fails the job. */
size_t trf_byte_order_mark(const trf_input *input, const uint8_t *start, size_t size);

#endif
