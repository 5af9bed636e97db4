/* Files and folders made under a hidden name, which take their real one only when whole. */
#ifndef TRF_IO_STAGE_H
#define TRF_IO_STAGE_H

#include <limits.h>

#include "base/log.h"

typedef struct trf_stage {
    char path[PATH_MAX];   /* where it is being made; empty when there is nothing to remove */
    char target[PATH_MAX]; /* with symbolic links followed, so that they stay links */
    struct trf_stage *next;
} trf_stage;

/* Makes a file beside `target` and returns its descriptor, or -1. */
int trf_stage_file(trf_log *log, trf_stage *stage, const char *target);
/* Makes an empty folder beside `target`. */
bool trf_stage_folder(trf_log *log, trf_stage *stage, const char *target);
/* Removes whatever is still at the staged path. Every stage ends with this. */
void trf_stage_discard(trf_stage *stage);

/* No signal ends the process between these two: renames that belong together go there. */
void trf_hold_stages(void);
void trf_release_stages(void);
/* Renames it to its target. The stages must be held. */
bool trf_stage_publish(trf_log *log, trf_stage *stage);

#endif
