/* A buffered output that appears whole or not at all, and is never one of the inputs.
 *
 * Failures are kept on the log, and writing goes on harmlessly after one: check trf_failed once a
 * batch. A long output is written by a thread of its own, while the caller makes the next part. */
#ifndef TRF_IO_OUTPUT_H
#define TRF_IO_OUTPUT_H

#include "base/relay.h"
#include "io/files.h"
#include "io/stage.h"

enum { TRF_OUTPUT_ROOM = 256 << 10 };

typedef enum {
    TRF_OUTPUT_TEXT,
    TRF_OUTPUT_BINARY,
    TRF_OUTPUT_PATCHED /* binary, with a header that is filled in last */
} trf_output_kind;

typedef struct {
    uint8_t *at, *end; /* free part of the buffer; the caller moves `at` */
    uint8_t *buffer;
    uint64_t flushed;
    trf_log *log;
    const char *name;
    int fd;
    int final_fd; /* where a patched output goes from its temporary file, or -1 */
    trf_stage stage;
    trf_relay relay;
    pthread_t writer;
    bool may_use_thread, has_thread;
} trf_output;

/* Whether the path means standard output. */
bool trf_is_standard_output(const char *path);

trf_output *trf_output_open(trf_files *files, const char *path, trf_output_kind kind,
                            bool threaded);
void trf_output_flush(trf_output *output);

/* Returns `at`, with room for `size` bytes, at most TRF_OUTPUT_ROOM. */
static inline uint8_t *trf_output_room(trf_output *output, size_t size)
{
    if ((size_t)(output->end - output->at) < size)
        trf_output_flush(output);
    return output->at;
}

static inline uint64_t trf_output_offset(const trf_output *output)
{
    return output->flushed + (uint64_t)(output->at - output->buffer);
}

void trf_output_write(trf_output *output, const void *data, size_t size);
void trf_output_text(trf_output *output, const char *text);
void trf_output_printf(trf_output *output, const char *format, ...) TRF_PRINTF(2);
/* Overwrites the start of a patched output. Nothing may be written after it. */
void trf_output_patch_header(trf_output *output, const void *data, size_t size);

/* Frees the outputs. Unless the job has failed they appear, in this order. NULLs are skipped. */
bool trf_outputs_close(trf_output *const *outputs, size_t count);

static inline bool trf_output_close(trf_output *output)
{
    return trf_outputs_close(&output, 1);
}

#endif
