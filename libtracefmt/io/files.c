#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "io/stage.h"

void trf_files_init(trf_files *files, trf_log *log)
{
    *files = (trf_files){.log = log, .spill_lock = PTHREAD_MUTEX_INITIALIZER, .spill_fd = -1};
}

void trf_files_free(trf_files *files)
{
    if (files->spill_fd >= 0)
        close(files->spill_fd);
    trf_index_free(&files->inputs);
    trf_arena_free(&files->arena);
}

static trf_key identity(const struct stat *file)
{
    return (trf_key){file->st_dev, file->st_ino};
}

void trf_protect_stat(trf_files *files, const struct stat *file)
{
    if (S_ISREG(file->st_mode) || S_ISDIR(file->st_mode))
        trf_index_put(files->log, &files->inputs, identity(file), 0);
}

bool trf_protect(trf_files *files, const char *path)
{
    struct stat file;
    if (stat(path, &file))
        return false;
    trf_protect_stat(files, &file);
    return true;
}

bool trf_is_protected(const trf_files *files, const struct stat *file)
{
    return trf_index_find(&files->inputs, identity(file)) != TRF_NONE;
}

char *trf_path_beside(trf_files *files, const char *path, const char *name)
{
    return trf_arena_printf(files->log, &files->arena, "%.*s%s", (int)(basename(path) - path), path,
                            name);
}

const char *trf_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

int trf_temporary_file(trf_log *log)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tracefmt-XXXXXX", trf_temporary_folder());
    trf_hold_stages(); /* so that no signal ends the process while the file has a name */
    int fd = mkostemp(path, O_CLOEXEC);
    int cause = errno;
    if (fd >= 0)
        unlink(path);
    trf_release_stages();
    if (fd < 0)
        trf_fail(log, "%s: cannot make a temporary file: %s; set TMPDIR to another folder",
                 trf_temporary_folder(), strerror(cause));
    return fd;
}

bool trf_write_fully(int fd, const void *data, size_t size, int64_t offset)
{
    for (size_t done = 0; done < size;) {
        const char *rest = (const char *)data + done;
        ssize_t written = offset < 0 ? write(fd, rest, size - done)
                                     : pwrite(fd, rest, size - done, offset + (int64_t)done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

int64_t trf_read_fully(int fd, void *data, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(fd, (char *)data + done, size - done, (off_t)(offset + done));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return -1;
        done += got < 0 ? 0 : (size_t)got;
    }
    return (int64_t)done;
}

bool trf_widen_pipe(int fd)
{
    return fcntl(fd, F_SETPIPE_SZ, 1 << 20) > 0;
}
