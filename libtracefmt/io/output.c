#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_BYTES = TRF_OUTPUT_ROOM };

bool trf_is_standard_output(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static bool fail_to_write(const trf_output *output)
{
    /* A reader that has seen enough, such as head, needs no message. */
    if (errno == EPIPE)
        output->log->failed = true;
    return trf_fail(output->log, "%s: %s", output->name, strerror(errno));
}

/* Pipes and devices cannot be staged: they are written as they are. */
static bool open_in_place(trf_output *output, const char *path, trf_output_kind kind)
{
    output->fd = path ? open(path, O_WRONLY | O_CLOEXEC) : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (output->fd < 0)
        return fail_to_write(output);
    if (kind != TRF_OUTPUT_TEXT && isatty(output->fd))
        return trf_fail(output->log,
                        "%s is a terminal and the output is binary; name a file with -o",
                        output->name);
    /* A wide pipe does the work of our buffers, and a thread would only compete with its reader. */
    if (trf_widen_pipe(output->fd) && kind != TRF_OUTPUT_PATCHED)
        output->may_use_thread = false;
    if (kind == TRF_OUTPUT_PATCHED) {
        output->final_fd = output->fd;
        output->fd = trf_temporary_file(output->log);
    }
    return output->fd >= 0;
}

static bool open_target(trf_output *output, const trf_files *files, const char *path,
                        trf_output_kind kind)
{
    struct stat target;
    bool exists = (path ? stat(path, &target) : fstat(STDOUT_FILENO, &target)) == 0;
    if (path && !*path)
        return trf_fail(output->log, "the name of the output is empty");
    if (exists && S_ISREG(target.st_mode) && trf_is_protected(files, &target))
        return trf_fail(output->log, "%s: is part of the input; name another output", output->name);
    if (!path || (exists && !S_ISREG(target.st_mode)))
        return open_in_place(output, path, kind);
    if (exists && access(path, W_OK))
        return fail_to_write(output);
    output->fd = trf_stage_file(output->log, &output->stage, path);
    return output->fd >= 0;
}

static void use_buffer(trf_output *output, uint8_t *buffer)
{
    output->buffer = output->at = buffer;
    output->end = buffer + BUFFER_BYTES;
}

trf_output *trf_output_open(trf_files *files, const char *path, trf_output_kind kind, bool threaded)
{
    trf_output *output = TRF_NEW(files->log, trf_output, 1);
    if (!output)
        return NULL;
    path = trf_is_standard_output(path) ? NULL : path;
    output->log = files->log;
    output->name = path ? path : "standard output";
    output->fd = output->final_fd = -1;
    output->may_use_thread = threaded;
    if (!trf_relay_init(files->log, &output->relay, BUFFER_BYTES) ||
        !open_target(output, files, path, kind)) {
        trf_output_close(output);
        return NULL;
    }
    use_buffer(output, trf_relay_empty_buffer(&output->relay));
    return output;
}

static void write_out(const trf_output *output, int fd, const void *data, size_t size)
{
    if (!trf_failed(output->log) && !trf_write_fully(fd, data, size, -1))
        fail_to_write(output);
}

static void *write_buffers(void *argument)
{
    trf_output *output = argument;
    size_t size = 0;
    for (const void *data; (data = trf_relay_full_buffer(&output->relay, &size));) {
        write_out(output, output->fd, data, size);
        trf_relay_give_back(&output->relay);
    }
    return NULL;
}

void trf_output_flush(trf_output *output)
{
    size_t size = (size_t)(output->at - output->buffer);
    if (output->may_use_thread && output->flushed) {
        output->has_thread = pthread_create(&output->writer, NULL, write_buffers, output) == 0;
        output->may_use_thread = false;
    }
    output->flushed += size;
    if (output->has_thread) {
        trf_relay_pass(&output->relay, size);
        use_buffer(output, trf_relay_empty_buffer(&output->relay));
    } else {
        write_out(output, output->fd, output->buffer, size);
        output->at = output->buffer;
    }
}

static void drain(trf_output *output)
{
    output->may_use_thread = false;
    trf_output_flush(output);
    if (output->has_thread) {
        trf_relay_close(&output->relay);
        pthread_join(output->writer, NULL);
        output->has_thread = false;
    }
}

void trf_output_write(trf_output *output, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        uint8_t *at = trf_output_room(output, 1);
        size_t piece = TRF_MIN(size - done, (size_t)(output->end - at));
        output->at = mempcpy(at, (const uint8_t *)data + done, piece);
        done += piece;
    }
}

void trf_output_text(trf_output *output, const char *text)
{
    trf_output_write(output, text, strlen(text));
}

void trf_output_printf(trf_output *output, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        trf_fail(output->log, "out of memory");
        return;
    }
    trf_output_write(output, text, (size_t)length);
    free(text);
}

void trf_output_patch_header(trf_output *output, const void *data, size_t size)
{
    drain(output);
    if (!trf_write_fully(output->fd, data, size, 0))
        fail_to_write(output);
}

static void copy_to_final(trf_output *output)
{
    for (uint64_t offset = 0; offset < output->flushed && !trf_failed(output->log);
         offset += BUFFER_BYTES) {
        int64_t got = trf_read_fully(output->fd, output->buffer, BUFFER_BYTES, offset);
        if (got < 0)
            fail_to_write(output);
        else
            write_out(output, output->final_fd, output->buffer, (size_t)got);
    }
}

static void finish(trf_output *output)
{
    if (output->buffer)
        drain(output);
    if (output->final_fd >= 0)
        copy_to_final(output);
    /* Network file systems report a full disk only here. */
    if (output->fd >= 0 && close(output->fd))
        fail_to_write(output);
    if (output->final_fd >= 0 && close(output->final_fd))
        fail_to_write(output);
}

bool trf_outputs_close(trf_output *const *outputs, size_t count)
{
    bool whole = true;
    for (size_t i = 0; i < count; i++)
        if (outputs[i])
            finish(outputs[i]);
    trf_hold_stages();
    for (size_t i = 0; i < count; i++) {
        whole = whole && outputs[i] && !trf_failed(outputs[i]->log);
        if (whole && outputs[i]->stage.path[0])
            whole = trf_stage_publish(outputs[i]->log, &outputs[i]->stage);
    }
    trf_release_stages();
    for (size_t i = 0; i < count; i++) {
        if (outputs[i]) {
            trf_stage_discard(&outputs[i]->stage);
            trf_relay_free(&outputs[i]->relay);
            free(outputs[i]);
        }
    }
    return whole;
}
