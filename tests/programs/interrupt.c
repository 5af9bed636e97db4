/* interrupt SIGNAL STEP PATTERN COMMAND...
 *
 * Runs the command and sends it the numbered signal STEP system calls after some path first matches
 * the shell pattern. Exits as a shell would report the command, or with TOO_LATE if it ended first.
 */
#include <glob.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TOO_LATE = 100, CANNOT_TRACE = 101 };

static bool matches(const char *pattern)
{
    glob_t found = {0};
    bool some = glob(pattern, 0, NULL, &found) == 0;
    globfree(&found);
    return some;
}

/* The command stops on entering a call and on leaving it. */
static bool pass_stop(pid_t child, int *status)
{
    return ptrace(PTRACE_SYSCALL, child, NULL, NULL) == 0 && waitpid(child, status, 0) == child &&
           WIFSTOPPED(*status);
}

int main(int argc, char **argv)
{
    int status = 0;
    pid_t child = argc > 4 ? fork() : -1;
    if (child == 0) {
        signal(SIGINT, SIG_DFL); /* ignored if the tests run in the background */
        if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
            execvp(argv[4], argv + 4);
        _exit(CANNOT_TRACE);
    }
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFSTOPPED(status))
        return CANNOT_TRACE;
    bool running = true;
    while (running && !matches(argv[3]))
        running = pass_stop(child, &status);
    for (long stops = 2 * strtol(argv[2], NULL, 10); running && stops > 0; stops--)
        running = pass_stop(child, &status);
    if (!running)
        return TOO_LATE;
    kill(child, (int)strtol(argv[1], NULL, 10));
    /* Only the main thread is held, so the others can clean up at this very step. */
    for (int waits = 0; waits < 20 && matches(argv[3]); waits++)
        usleep(500);
    ptrace(PTRACE_DETACH, child, NULL, NULL);
    while (waitpid(child, &status, 0) == child && WIFSTOPPED(status))
        ptrace(PTRACE_DETACH, child, NULL, NULL);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
