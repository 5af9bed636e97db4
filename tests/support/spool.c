#include "support/spool.h"

#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/bytes.h"
#include "base/memory.h"

enum { BUDGET = 64 << 20, MIN_BUFFER = 1 << 10, MAX_BUFFER = 256 << 10 };

void *must_allocate(size_t count, size_t size)
{
    void *memory = calloc(TRF_MAX(count, 1), size);
    if (!memory)
        err(2, "cannot allocate");
    return memory;
}

void must_make_folder(const char *path)
{
    if (mkdir(path, 0777) && errno != EEXIST)
        err(2, "%s", path);
}

static void write_out(const char *path, const char *mode, const void *data, size_t size)
{
    FILE *file = fopen(path, mode);
    if (!file || fwrite(data, 1, size, file) != size || fclose(file))
        err(2, "%s", path);
}

spool spool_create(size_t siblings, const char *format, ...)
{
    spool file = {.capacity = TRF_MIN(TRF_MAX(BUDGET / siblings, MIN_BUFFER), MAX_BUFFER)};
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&file.path, format, arguments) < 0)
        err(2, "cannot allocate");
    va_end(arguments);
    file.buffer = must_allocate(file.capacity, 1);
    write_out(file.path, "wb", "", 0);
    return file;
}

void spool_flush(spool *file)
{
    if (file->used)
        write_out(file->path, "ab", file->buffer, file->used);
    file->used = 0;
}

void spool_write(spool *file, const void *data, size_t size)
{
    if (size > file->capacity - file->used)
        spool_flush(file);
    if (size > file->capacity) {
        write_out(file->path, "ab", data, size);
        return;
    }
    memcpy(file->buffer + file->used, data, size);
    file->used += size;
}

void spool_text(spool *file, const char *format, ...)
{
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    spool_write(file, line, strlen(line));
}

void spool_big_endian(spool *file, uint64_t value, size_t size)
{
    if (file->capacity - file->used < sizeof value)
        spool_flush(file);
    trf_store_be64(file->buffer + file->used, value << (64 - 8 * size));
    file->used += size;
}

void spool_close(spool *file)
{
    spool_flush(file);
    free(file->buffer);
    free(file->path);
}
