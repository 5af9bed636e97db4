/* One input file or pipe, with gzip undone. */
#ifndef TRF_IO_INPUT_H
#define TRF_IO_INPUT_H

#include "base/text.h"
#include "io/blob.h"

enum { TRF_HEAD_BYTES = 4096 };

typedef struct {
    trf_files *files;
    const char *path; /* NULL for standard input */
    const char *name; /* for messages */
    bool is_file;     /* a regular file, which can be opened again */
    bool is_gzip;
    bool reported_cut;
    uint64_t size; /* as stored, if it is a file */
    struct gzFile_s *stream;
    uint8_t *head; /* the first bytes, until they are read or the input is parked */
    size_t head_size, head_read;
} trf_input;

/* Opens `path` ("-" is standard input) and reads its head. The input lives as long as `files`. On
 * failure, returns NULL with errno set and says nothing, as the caller knows how bad that is. */
trf_input *trf_input_open(trf_files *files, const char *path);
/* The head as a string, past any byte-order mark and blank space. */
const char *trf_input_text(const trf_input *input);
/* Frees what a file holds until it is read; does nothing to a pipe. */
void trf_input_park(trf_input *input);
void trf_input_close(trf_input *input);

/* Reads on from the start. Returns fewer bytes than asked for only at the end or on failure. */
size_t trf_input_read(trf_input *input, void *data, size_t size);

/* Closes an unread input and returns its content, spilled if it is a pipe or compressed. */
trf_blob *trf_input_to_blob(trf_input *input);

#endif
