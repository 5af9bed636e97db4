/* Where the parts of a trace are: in files beside the index, or in the blocks of a single file. */
#include <errno.h>

#include "read/stf/stf.h"

#define INDEX_NAME " "

enum { HEADER_BYTES = 12, TRAILER_BYTES = 8, MAX_NAME_BYTES = 255, SINGLE_VERSION = 1 };

static trf_blob *keep(stf_trace *stf, trf_blob *blob)
{
    if (blob && TRF_PUSH(&stf->trace->log, stf->blobs, blob))
        return blob;
    trf_blob_free(blob);
    return NULL;
}

static const char *packed_name(stf_trace *stf, trf_span suffix)
{
    bool is_index = trf_span_is(suffix, INDEX_NAME);
    return trf_arena_printf(&stf->trace->log, &stf->schema.arena, "%s (%s%.*s)", stf->input->name,
                            is_index ? "its index" : "part ", is_index ? 0 : (int)suffix.length,
                            suffix.start);
}

static trf_blob *packed_part(const stf_trace *stf, const char *name)
{
    uint32_t id = trf_index_find(&stf->packed_parts, trf_key_of(name, strlen(name)));
    return id == TRF_NONE ? NULL : stf->blobs.items[id];
}

typedef struct {
    trf_cursor cursor;
    uint64_t start;     /* where the blocks end */
    uint64_t unclaimed; /* bytes of blocks; no two parts share any */
} directory;

static bool add_blocks(directory *list, trf_blob *part)
{
    if (!trf_cursor_need(&list->cursor, 12))
        return false;
    uint64_t used_of_last = trf_load_be64(list->cursor.at);
    size_t count = trf_load_be32(list->cursor.at + 8);
    list->cursor.at += 12;
    if (!trf_cursor_need(&list->cursor, 16 * count))
        return false;
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = trf_load_be64(list->cursor.at + 8 * i);
        uint64_t size =
            i + 1 < count ? trf_load_be64(list->cursor.at + 8 * (count + i)) : used_of_last;
        if (offset > list->start || size > list->start - offset || size > list->unclaimed ||
            !trf_blob_extend(part, offset, size))
            return false;
        list->unclaimed -= size;
    }
    list->cursor.at += 16 * count;
    return true;
}

static bool read_entry(stf_trace *stf, directory *list)
{
    size_t length = trf_cursor_need(&list->cursor, 4) ? trf_load_be32(list->cursor.at) : 0;
    if (!length || length > MAX_NAME_BYTES || !trf_cursor_need(&list->cursor, 4 + length))
        return false;
    trf_span name = {(const char *)list->cursor.at + 4, length};
    list->cursor.at += 4 + length;
    trf_blob *part = keep(stf, trf_blob_of_part(list->cursor.blob, packed_name(stf, name)));
    return part &&
           trf_index_put(&stf->trace->log, &stf->packed_parts, trf_key_of(name.start, length),
                         (uint32_t)stf->blobs.count - 1) &&
           add_blocks(list, part);
}

static bool read_directory(stf_trace *stf, trf_blob *file)
{
    uint8_t trailer[TRAILER_BYTES];
    uint64_t end = file->size - TRAILER_BYTES;
    if (file->size < HEADER_BYTES + TRAILER_BYTES ||
        !trf_blob_read(file, trailer, sizeof trailer, end))
        return false;
    uint64_t start = trf_load_be64(trailer);
    directory list = {trf_cursor_at(file, start, STF_READ_BYTES), start, start};
    bool is_sound = start >= HEADER_BYTES && start < end;
    while (is_sound && trf_cursor_offset(&list.cursor) < end)
        is_sound = read_entry(stf, &list);
    is_sound = is_sound && trf_cursor_offset(&list.cursor) == end;
    trf_cursor_free(&list.cursor);
    stf->index = packed_part(stf, INDEX_NAME);
    return is_sound && stf->index;
}

bool trf_stf_open_container(stf_trace *stf)
{
    trf_log *log = &stf->trace->log;
    const char *name = stf->input->name;
    uint8_t header[HEADER_BYTES] = {0};
    trf_blob *file = keep(stf, trf_input_to_blob(stf->input));
    if (!file)
        return false;
    size_t got = trf_blob_read(file, header, sizeof header, 0);
    stf->is_single_file = memcmp(header, STF_SINGLE_MAGIC, STF_MAGIC_BYTES) == 0;
    if (!stf->is_single_file) {
        stf->index = file;
        return true;
    }
    uint64_t version = trf_load_be64(header + STF_MAGIC_BYTES);
    if (got == sizeof header && version != SINGLE_VERSION)
        return trf_fail(log, "%s: this variant of STF is not read: a single file of version %ju",
                        name, (uintmax_t)version);
    return read_directory(stf, file) ||
           trf_fail(log,
                    "%s: is cut off or corrupt: a single-file trace ends with the directory of "
                    "its parts, and this one, of %ju bytes, does not",
                    name, (uintmax_t)file->size);
}

static const char *path_of(stf_trace *stf, const stf_part *part, const char *ending)
{
    const char *index = stf->input->path;
    size_t length = strlen(index) - (stf->input->is_gzip && trf_ends_with(index, ".gz") ? 3 : 0);
    const char *path = trf_arena_printf(&stf->trace->log, &stf->trace->files.arena, "%.*s%s%s",
                                        (int)length, index, part->suffix, ending);
    return path ? path : "";
}

void trf_stf_protect_part(stf_trace *stf, const stf_part *part)
{
    if (!stf->is_single_file && !trf_protect(&stf->trace->files, path_of(stf, part, "")))
        trf_protect(&stf->trace->files, path_of(stf, part, ".gz"));
}

static const char *absence(stf_trace *stf, const char *name, const char *cause)
{
    const char *text =
        trf_arena_printf(&stf->trace->log, &stf->schema.arena, "%s: %s", name, cause);
    return text ? text : cause;
}

static const char *open_file(stf_trace *stf, stf_part *part)
{
    trf_files *files = &stf->trace->files;
    const char *path = path_of(stf, part, "");
    struct stat file;
    if (stat(path, &file) == 0) {
        if (!S_ISREG(file.st_mode))
            return absence(stf, path, "is not a regular file");
        part->blob = keep(stf, trf_blob_of_file(files, path, (uint64_t)file.st_size));
        return NULL;
    }
    int cause = errno;
    const char *compressed = path_of(stf, part, ".gz");
    trf_input *input = stat(compressed, &file) == 0 && S_ISREG(file.st_mode)
                           ? trf_input_open(files, compressed)
                           : NULL;
    if (!input)
        return absence(stf, path, cause == ENOENT ? "is missing" : strerror(cause));
    part->blob = keep(stf, trf_input_to_blob(input));
    return NULL;
}

const char *trf_stf_open_part(stf_trace *stf, stf_part *part)
{
    const char *fault = NULL;
    if (!stf->is_single_file)
        fault = open_file(stf, part);
    else if (!(part->blob = packed_part(stf, part->suffix)))
        fault = absence(stf, packed_name(stf, trf_span_of(part->suffix)), "is missing");
    if (part->blob && !part->blob->size) {
        fault = absence(stf, part->blob->name, "is empty");
        part->blob = NULL;
    }
    return fault;
}
