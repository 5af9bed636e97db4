/* One line on the terminal while long work goes on. */
#include <errno.h>
#include <stdio.h>
#include <time.h>

#include "common/tool.h"

static double next_update;
static bool visible;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void update(void *context, uint64_t events)
{
    (void)context;
    if (now() < next_update)
        return;
    next_update = now() + 0.2;
    visible = true;
    fprintf(stderr, "%s: %.1f million events\033[K\r", program_invocation_short_name,
            1e-6 * (double)events);
}

void progress_start(trf_trace *trace)
{
    next_update = now() + 1;
    trf_set_progress(trace, update, NULL);
}

void progress_clear(void)
{
    if (visible)
        fputs("\033[K", stderr);
    visible = false;
}
