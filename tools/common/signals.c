/* A signal that ends a tool first removes its unfinished outputs. That takes locks and walks
 * folders, which a handler may not do, so a thread waits for the signal. */
#include <pthread.h>
#include <signal.h>

#include "common/tool.h"

static sigset_t fatal_signals;

static void *await_signal(void *unused)
{
    int number = 0;
    if (sigwait(&fatal_signals, &number) == 0) {
        trf_abandon_outputs();
        pthread_sigmask(SIG_UNBLOCK, &fatal_signals, NULL);
        raise(number);
    }
    return unused;
}

void watch_signals(void)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM};
    static bool is_watching;
    pthread_t watcher;
    if (is_watching)
        return;
    is_watching = true;
    signal(SIGXFSZ, SIG_IGN); /* the write then fails, as on a full disk */
    sigemptyset(&fatal_signals);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 &&
            action.sa_handler == SIG_DFL) /* not nohup */
            sigaddset(&fatal_signals, numbers[i]);
    }
    pthread_sigmask(SIG_BLOCK, &fatal_signals, NULL);
    if (pthread_create(&watcher, NULL, await_signal, NULL) == 0)
        pthread_detach(watcher);
    else
        pthread_sigmask(SIG_UNBLOCK, &fatal_signals, NULL);
}
