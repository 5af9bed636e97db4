/* The files of one job: which are its inputs, how many are open, and its one temporary file. */
#ifndef TRF_IO_FILES_H
#define TRF_IO_FILES_H

#include <sys/stat.h>

#include "base/index.h"
#include "base/memory.h"

typedef struct {
    trf_log *log;
    trf_arena arena; /* lives as long as the job; only for the thread that opens the trace */
    trf_index inputs;
    atomic_uint kept_open;
    pthread_mutex_t spill_lock;
    int spill_fd;
    uint64_t spill_size;
} trf_files;

void trf_files_init(trf_files *files, trf_log *log);
void trf_files_free(trf_files *files);

/* Marks a file as part of the input, so that no output replaces it. False if it is absent. */
bool trf_protect(trf_files *files, const char *path);
void trf_protect_stat(trf_files *files, const struct stat *file);
bool trf_is_protected(const trf_files *files, const struct stat *file);

/* The path of `name` in the folder that holds `path`. */
char *trf_path_beside(trf_files *files, const char *path, const char *name);

/* Where temporary files go: TMPDIR, or /tmp. */
const char *trf_temporary_folder(void);
/* A new file there that has no name, and so cannot outlive the process. -1 on failure. */
int trf_temporary_file(trf_log *log);

/* These set errno on failure. An offset of -1 writes at the file's own position. */
bool trf_write_fully(int fd, const void *data, size_t size, int64_t offset);
/* Fewer bytes than asked for only at the end of the file; -1 on failure. */
int64_t trf_read_fully(int fd, void *data, size_t size, uint64_t offset);

/* Small pipe buffers cost a pipeline most of its time in context switches. */
bool trf_widen_pipe(int fd); /* false on anything but a pipe */

#endif
