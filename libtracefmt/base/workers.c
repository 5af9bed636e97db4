#include "base/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct {
    trf_task_fn *run;
    void *context;
    size_t count;
    atomic_size_t next;
} task_list;

typedef struct {
    task_list *tasks;
    unsigned number;
    pthread_t thread;
} worker;

unsigned trf_processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (unsigned)CPU_COUNT(&allowed);
}

static void *work(void *argument)
{
    const worker *self = argument;
    task_list *tasks = self->tasks;
    for (size_t task = tasks->next++; task < tasks->count; task = tasks->next++)
        tasks->run(tasks->context, self->number, task);
    return NULL;
}

void trf_share_tasks(size_t tasks, unsigned workers, trf_task_fn *run, void *context)
{
    task_list list = {.run = run, .context = context, .count = tasks};
    worker team[TRF_MAX_WORKERS] = {{.tasks = &list}};
    unsigned started = 1;
    /* If a thread cannot start, the others do its share. */
    for (; started < workers && started < tasks && started < TRF_MAX_WORKERS; started++) {
        team[started] = (worker){.tasks = &list, .number = started};
        if (pthread_create(&team[started].thread, NULL, work, &team[started]))
            break;
    }
    work(&team[0]);
    for (unsigned i = 1; i < started; i++)
        pthread_join(team[i].thread, NULL);
}
