#include "io/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t stages_lock = PTHREAD_MUTEX_INITIALIZER;
static trf_stage *stages;

void trf_hold_stages(void)
{
    pthread_mutex_lock(&stages_lock);
}

void trf_release_stages(void)
{
    pthread_mutex_unlock(&stages_lock);
}

/* mkstemp would ignore the umask, so names are tried in turn. */
static int create(trf_stage *stage, bool folder)
{
    int folder_length = (int)(basename(stage->target) - stage->target);
    for (unsigned attempt = 0;; attempt++) {
        if (snprintf(stage->path, sizeof stage->path, "%.*s.tracefmt-%ld-%u", folder_length,
                     stage->target, (long)getpid(), attempt) >= (int)sizeof stage->path) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int result = folder ? mkdir(stage->path, 0777)
                            : open(stage->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (result >= 0 || errno != EEXIST)
            return result;
    }
}

static int begin(trf_log *log, trf_stage *stage, const char *target, bool folder)
{
    if (!realpath(target, stage->target))
        snprintf(stage->target, sizeof stage->target, "%s", target);
    trf_hold_stages();
    int result = create(stage, folder);
    if (result >= 0) {
        stage->next = stages;
        stages = stage;
    } else {
        stage->path[0] = '\0';
        trf_fail(log, "%s: cannot write there: %s", target, strerror(errno));
    }
    trf_release_stages();
    return result;
}

int trf_stage_file(trf_log *log, trf_stage *stage, const char *target)
{
    struct stat earlier;
    int fd = begin(log, stage, target, false);
    if (fd >= 0 && stat(target, &earlier) == 0)
        fchmod(fd, earlier.st_mode & 0777); /* a private file stays private */
    return fd;
}

bool trf_stage_folder(trf_log *log, trf_stage *stage, const char *target)
{
    return begin(log, stage, target, true) >= 0;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    remove(path);
    return 0;
}

/* Another thread may still be adding files, so one sweep may not do. */
static void remove_tree(const char *path)
{
    for (int sweep = 0; sweep < 100 && access(path, F_OK) == 0; sweep++)
        nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void forget(trf_stage *stage)
{
    for (trf_stage **link = &stages; *link; link = &(*link)->next) {
        if (*link == stage) {
            *link = stage->next;
            break;
        }
    }
    stage->path[0] = '\0';
}

void trf_stage_discard(trf_stage *stage)
{
    if (!stage->path[0])
        return;
    trf_hold_stages();
    remove_tree(stage->path);
    forget(stage);
    trf_release_stages();
}

bool trf_stage_publish(trf_log *log, trf_stage *stage)
{
    if (rename(stage->path, stage->target))
        return trf_fail(log, "%s: cannot replace it: %s", stage->target, strerror(errno));
    forget(stage);
    return true;
}

void trf_abandon_outputs(void)
{
    trf_hold_stages(); /* never released */
    for (const trf_stage *stage = stages; stage; stage = stage->next)
        remove_tree(stage->path);
}
