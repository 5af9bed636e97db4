#include "io/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MAX_KEPT_OPEN = 64 };

static trf_blob *new_blob(trf_files *files, const char *name)
{
    trf_blob *blob = TRF_NEW(files->log, trf_blob, 1);
    if (blob)
        *blob = (trf_blob){.files = files, .name = name, .kind = TRF_BLOB_SPILL, .fd = -1};
    return blob;
}

trf_blob *trf_blob_of_spill(trf_files *files, const char *name)
{
    return new_blob(files, name);
}

trf_blob *trf_blob_of_file(trf_files *files, const char *path, uint64_t size)
{
    trf_blob *blob = new_blob(files, path);
    if (blob) {
        blob->kind = TRF_BLOB_FILE;
        blob->size = size;
    }
    return blob;
}

trf_blob *trf_blob_of_part(trf_blob *parent, const char *name)
{
    trf_blob *blob = new_blob(parent->files, name);
    if (blob) {
        blob->kind = TRF_BLOB_PART;
        blob->parent = parent;
    }
    return blob;
}

void trf_blob_free(trf_blob *blob)
{
    if (!blob)
        return;
    if (blob->fd >= 0) {
        close(blob->fd);
        blob->files->kept_open--;
    }
    free(blob->extents.items);
    free(blob);
}

bool trf_blob_extend(trf_blob *part, uint64_t offset, uint64_t size)
{
    const trf_extent *last =
        part->extents.count ? &part->extents.items[part->extents.count - 1] : NULL;
    bool continues = last && last->source + (part->size - last->start) == offset;
    if (size && !continues &&
        !TRF_PUSH(part->files->log, part->extents, (trf_extent){part->size, offset}))
        return false;
    part->size += size;
    return true;
}

bool trf_blob_append(trf_blob *spill, const void *data, size_t size)
{
    trf_files *files = spill->files;
    pthread_mutex_lock(&files->spill_lock);
    if (files->spill_fd < 0)
        files->spill_fd = trf_temporary_file(files->log);
    int fd = files->spill_fd;
    uint64_t offset = files->spill_size;
    files->spill_size += size;
    pthread_mutex_unlock(&files->spill_lock);
    if (fd < 0)
        return false;
    if (!trf_write_fully(fd, data, size, (int64_t)offset))
        return trf_fail(files->log,
                        "%s: cannot write a temporary file: %s; set TMPDIR to another folder",
                        trf_temporary_folder(), strerror(errno));
    return trf_blob_extend(spill, offset, size);
}

static bool read_exactly(const trf_blob *blob, int fd, void *data, size_t size, uint64_t offset)
{
    int64_t got = fd < 0 ? -1 : trf_read_fully(fd, data, size, offset);
    return got == (int64_t)size ||
           trf_fail(blob->files->log, "%s: byte %ju: %s", blob->name, (uintmax_t)offset,
                    got < 0 ? strerror(errno) : "the file shrank while it was read");
}

static bool read_file(trf_blob *blob, void *data, size_t size, uint64_t offset)
{
    int kept = blob->fd;
    if (kept >= 0)
        return read_exactly(blob, kept, data, size, offset);
    int fd = open(blob->name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return read_exactly(blob, fd, data, size, offset);
    bool whole = read_exactly(blob, fd, data, size, offset);
    bool worth_keeping = offset + size < blob->size && blob->files->kept_open < MAX_KEPT_OPEN;
    if (worth_keeping && atomic_compare_exchange_strong(&blob->fd, &kept, fd))
        blob->files->kept_open++;
    else
        close(fd);
    return whole;
}

static size_t extent_holding(const trf_blob *blob, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = blob->extents.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(blob->extents.items[middle].start <= offset ? &low : &high) = middle;
    }
    return low;
}

static bool read_extents(trf_blob *blob, uint8_t *data, size_t size, uint64_t offset)
{
    for (size_t i = extent_holding(blob, offset); size; i++) {
        const trf_extent *extent = &blob->extents.items[i];
        uint64_t end = i + 1 < blob->extents.count ? extent[1].start : blob->size;
        size_t piece = (size_t)TRF_MIN(size, end - offset);
        uint64_t source = extent->source + (offset - extent->start);
        if (blob->parent ? trf_blob_read(blob->parent, data, piece, source) != piece
                         : !read_exactly(blob, blob->files->spill_fd, data, piece, source))
            return trf_fail(blob->files->log, "%s: lies outside its file", blob->name);
        data += piece;
        offset += piece;
        size -= piece;
    }
    return true;
}

size_t trf_blob_read(trf_blob *blob, void *data, size_t size, uint64_t offset)
{
    if (offset >= blob->size || !size)
        return 0;
    size = (size_t)TRF_MIN(size, blob->size - offset);
    bool whole = blob->kind == TRF_BLOB_FILE ? read_file(blob, data, size, offset)
                                             : read_extents(blob, data, size, offset);
    return whole ? size : 0;
}

trf_cursor trf_cursor_at(trf_blob *blob, uint64_t offset, size_t read_ahead)
{
    return (trf_cursor){
        .blob = blob, .next = TRF_MIN(offset, blob->size), .read_ahead = read_ahead};
}

void trf_cursor_free(trf_cursor *cursor)
{
    free(cursor->buffer.items);
    *cursor = trf_cursor_at(cursor->blob, trf_cursor_offset(cursor), cursor->read_ahead);
}

void trf_cursor_skip_to(trf_cursor *cursor, uint64_t offset)
{
    if (offset < cursor->next) {
        cursor->at = cursor->end - (cursor->next - offset);
    } else {
        cursor->at = cursor->end;
        cursor->next = TRF_MIN(offset, cursor->blob->size);
    }
}

bool trf_cursor_fill(trf_cursor *cursor, size_t size)
{
    size_t unread = (size_t)(cursor->end - cursor->at);
    uint64_t left = unread + (cursor->blob->size - cursor->next);
    if (size > left)
        return false;
    size_t wanted = (size_t)TRF_MIN(TRF_MAX(size, cursor->read_ahead), left);
    if (unread)
        memmove(cursor->buffer.items, cursor->at, unread);
    size_t got = 0;
    if (TRF_RESERVE(cursor->blob->files->log, cursor->buffer, wanted + TRF_CURSOR_SLACK))
        got = trf_blob_read(cursor->blob, cursor->buffer.items + unread, wanted - unread,
                            cursor->next);
    cursor->next += got;
    cursor->at = cursor->buffer.items;
    cursor->end = cursor->at ? cursor->at + unread + got : NULL;
    return unread + got >= size;
}
