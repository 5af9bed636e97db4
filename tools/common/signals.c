/* A signal that ends a tool first removes its unfinished outputs. That takes locks and walks
 * folders, which a handler may not do, so a thread waits for the signal. */
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "common/tool.h"

static sigset_t fatal_signals;
static pthread_t watcher;

static void *await_signal(void *unused)
{
    int number = 0;
    if (sigwait(&fatal_signals, &number) == 0) {
        trf_abandon_outputs();
        signal(number, SIG_DFL);
        pthread_sigmask(SIG_UNBLOCK, &fatal_signals, NULL);
        raise(number);
    }
    return unused;
}

/* SIGPIPE goes to the thread that wrote, where the watcher would never see it. */
static void pass_to_watcher(int number)
{
    pthread_kill(watcher, number);
    for (;;)
        pause();
}

static void watch_for_closed_pipe(void)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGPIPE);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = pass_to_watcher}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}

void watch_signals(void)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGXCPU,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};
    static bool is_watching;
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
    if (pthread_create(&watcher, NULL, await_signal, NULL)) {
        pthread_sigmask(SIG_UNBLOCK, &fatal_signals, NULL);
        return;
    }
    pthread_detach(watcher);
    if (sigismember(&fatal_signals, SIGPIPE))
        watch_for_closed_pipe();
}
