/* Writes any number of files side by side, with none kept open. A failure ends the process. */
#ifndef TESTS_SUPPORT_SPOOL_H
#define TESTS_SUPPORT_SPOOL_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *path;
    uint8_t *buffer;
    size_t used, capacity;
} spool;

/* Makes an empty file. `siblings`, the number written at once, share a budget for buffers. */
spool spool_create(size_t siblings, const char *format, ...) __attribute__((format(printf, 2, 3)));
void spool_write(spool *file, const void *data, size_t size);
void spool_text(spool *file, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The low `size` bytes of the value. */
void spool_big_endian(spool *file, uint64_t value, size_t size);
void spool_flush(spool *file);
void spool_close(spool *file);

void *must_allocate(size_t count, size_t size); /* zeroed */
void must_make_folder(const char *path);

#endif
