/* Bytes that can be read at any offset: a file, a part of one, or data spilled by the job.
 *
 * A job may have any number of blobs, because only the first few keep a file open. Reading from
 * several threads is safe; each blob has one writer. */
#ifndef TRF_IO_BLOB_H
#define TRF_IO_BLOB_H

#include "io/files.h"

typedef struct {
    uint64_t start;  /* in the blob */
    uint64_t source; /* in its parent, or in the temporary file */
} trf_extent;

typedef struct trf_blob {
    trf_files *files;
    const char *name; /* for messages; the path, if it is a file */
    uint64_t size;
    enum { TRF_BLOB_FILE, TRF_BLOB_PART, TRF_BLOB_SPILL } kind;
    atomic_int fd;
    struct trf_blob *parent;
    TRF_VECTOR(trf_extent) extents;
} trf_blob;

/* Each returns NULL only when out of memory. Names are borrowed. */
trf_blob *trf_blob_of_file(trf_files *files, const char *path, uint64_t size);
/* Empty until trf_blob_extend adds ranges of the parent, which must outlive it. */
trf_blob *trf_blob_of_part(trf_blob *parent, const char *name);
/* Empty until trf_blob_append adds to it. */
trf_blob *trf_blob_of_spill(trf_files *files, const char *name);
void trf_blob_free(trf_blob *blob);

bool trf_blob_extend(trf_blob *part, uint64_t offset, uint64_t size);
bool trf_blob_append(trf_blob *spill, const void *data, size_t size);

/* Returns fewer bytes than asked for only at the end, or when the job has failed. */
size_t trf_blob_read(trf_blob *blob, void *data, size_t size, uint64_t offset);

/* Bytes past a cursor's `end` that may be loaded, so that a narrow number can be read as a wide. */
enum { TRF_CURSOR_SLACK = 8 };

/* Reads a blob from front to back through a buffer. */
typedef struct {
    trf_blob *blob;
    const uint8_t *at, *end; /* unread bytes; the caller moves `at` */
    uint64_t next;           /* offset of `end` in the blob */
    trf_bytes buffer;
    size_t read_ahead;
} trf_cursor;

trf_cursor trf_cursor_at(trf_blob *blob, uint64_t offset, size_t read_ahead);
void trf_cursor_free(trf_cursor *cursor);
bool trf_cursor_fill(trf_cursor *cursor, size_t size);
/* Moves forward to an offset, or to the end of the blob. */
void trf_cursor_skip_to(trf_cursor *cursor, uint64_t offset);

/* Makes `size` bytes available at `at`, which may move. False if the blob has fewer left. */
static inline bool trf_cursor_need(trf_cursor *cursor, size_t size)
{
    return (size_t)(cursor->end - cursor->at) >= size || trf_cursor_fill(cursor, size);
}

static inline uint64_t trf_cursor_offset(const trf_cursor *cursor)
{
    return cursor->next - (uint64_t)(cursor->end - cursor->at);
}

#endif
