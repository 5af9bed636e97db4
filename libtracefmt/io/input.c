#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_BYTES = 128 << 10 };

static bool start_stream(trf_input *input)
{
    struct stat file;
    int fd = input->path ? open(input->path, O_RDONLY | O_CLOEXEC)
                         : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return false;
    if (fstat(fd, &file) == 0 && S_ISDIR(file.st_mode)) {
        errno = EISDIR;
    } else if ((input->stream = gzdopen(fd, "rb")) != NULL) {
        trf_protect_stat(input->files, &file);
        input->is_file = input->path && S_ISREG(file.st_mode);
        input->size = input->is_file ? (uint64_t)file.st_size : 0;
        if (S_ISFIFO(file.st_mode))
            trf_widen_pipe(fd);
        return true;
    }
    close(fd);
    return false;
}

/* What came before a cut is good. After a failed checksum, nothing is known to be. */
static void explain_short_read(trf_input *input)
{
    int code = Z_OK;
    const char *cause = gzerror(input->stream, &code);
    const char *after_descriptor = strstr(cause, ": ");
    if (code == Z_BUF_ERROR && !input->reported_cut)
        trf_damage(input->files->log, "%s: the gzip data is cut off after %ju bytes of content",
                   input->name, (uintmax_t)gztell(input->stream));
    else if (code != Z_OK && code != Z_BUF_ERROR)
        trf_fail(input->files->log, "%s: %s%s", input->name,
                 code == Z_ERRNO ? "" : "corrupt gzip data: ",
                 after_descriptor ? after_descriptor + 2 : cause);
    input->reported_cut |= code == Z_BUF_ERROR;
}

static size_t read_stream(trf_input *input, void *data, size_t size)
{
    size_t got = gzfread(data, 1, size, input->stream);
    if (got < size)
        explain_short_read(input);
    return got;
}

trf_input *trf_input_open(trf_files *files, const char *path)
{
    trf_input *input = trf_arena_allocate(files->log, &files->arena, sizeof *input);
    if (!input)
        return NULL;
    input->files = files;
    input->path = strcmp(path, "-") != 0 ? path : NULL;
    input->name = input->path ? path : "standard input";
    if (!start_stream(input))
        return NULL;
    input->head = TRF_NEW(files->log, uint8_t, TRF_HEAD_BYTES + 1);
    if (!input->head) {
        trf_input_close(input);
        return NULL;
    }
    input->head_size = read_stream(input, input->head, TRF_HEAD_BYTES);
    input->is_gzip = !gzdirect(input->stream);
    return input;
}

const char *trf_input_text(const trf_input *input)
{
    const char *head = (const char *)input->head;
    return head + strspn(head, "\xEF\xBB\xBF \t\r\n");
}

void trf_input_close(trf_input *input)
{
    if (input->stream)
        gzclose(input->stream);
    free(input->head);
    input->stream = NULL;
    input->head = NULL;
    input->head_size = input->head_read = 0;
}

void trf_input_park(trf_input *input)
{
    if (input->is_file)
        trf_input_close(input);
}

size_t trf_input_read(trf_input *input, void *data, size_t size)
{
    if (!input->stream && !start_stream(input)) {
        trf_fail(input->files->log, "%s: %s", input->name, strerror(errno));
        return 0;
    }
    size_t peeked = TRF_MIN(size, input->head_size - input->head_read);
    if (peeked)
        memcpy(data, input->head + input->head_read, peeked);
    input->head_read += peeked;
    return peeked + read_stream(input, (uint8_t *)data + peeked, size - peeked);
}

static trf_blob *spill(trf_input *input)
{
    trf_log *log = input->files->log;
    trf_blob *blob = trf_blob_of_spill(input->files, input->name);
    uint8_t *chunk = TRF_NEW(log, uint8_t, CHUNK_BYTES);
    for (size_t got = CHUNK_BYTES; got == CHUNK_BYTES && !trf_failed(log);) {
        got = trf_input_read(input, chunk, CHUNK_BYTES);
        trf_blob_append(blob, chunk, got);
    }
    free(chunk);
    if (!trf_failed(log))
        return blob;
    trf_blob_free(blob);
    return NULL;
}

trf_blob *trf_input_to_blob(trf_input *input)
{
    trf_blob *blob = input->is_file && !input->is_gzip
                         ? trf_blob_of_file(input->files, input->path, input->size)
                         : spill(input);
    trf_input_close(input);
    return blob;
}
