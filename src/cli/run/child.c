#include "cli/run/child.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A terminal signals the whole group, so the child has these already. */
static bool came_from_terminal(const siginfo_t *signal) {
    if (signal->si_code != SI_KERNEL) return false;
    switch (signal->si_signo) {
    case SIGINT:
    case SIGQUIT:
    case SIGTSTP:
    case SIGTTIN:
    case SIGTTOU:
    case SIGWINCH: return true;
    case SIGHUP: return getsid(0) != getpid();
    default: return false;
    }
}

static void suffer(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

static int follow(pid_t child, const sigset_t *every_signal) {
    for (int status;;) {
        siginfo_t signal;
        if (sigwaitinfo(every_signal, &signal) < 0) continue;
        if (signal.si_signo != SIGCHLD) {
            if (signal.si_pid != child && !came_from_terminal(&signal))
                kill(child, signal.si_signo);
        } else if (waitpid(child, &status, WNOHANG | WUNTRACED) == child) {
            if (!WIFSTOPPED(status)) return status;
            /* A shell must see Ctrl-Z take effect. SIGSTOP is left to whoever aimed it at the
             * child, since their SIGCONT would not wake us. */
            if (WSTOPSIG(status) != SIGSTOP) suffer(WSTOPSIG(status));
        }
    }
}

int run_child(char **arguments, bool *started) {
    sigset_t every_signal, mask;
    sigfillset(&every_signal);
    sigprocmask(SIG_BLOCK, &every_signal, &mask);
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
    volatile int *failure =
        mmap(NULL, sizeof *failure, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = failure == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        /* SIGKILL cannot be passed on in any other way. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        execvp(arguments[0], arguments);
        *failure = errno;
        _exit(1);
    }
    int status = child < 0 ? 0 : follow(child, &every_signal);
    int error = child < 0 ? errno : *failure;
    *started = !error;
    if (*started) return status;
    fprintf(stderr, "ballast run: cannot run \"%s\": %s\n", arguments[0], strerror(error));
    return W_EXITCODE(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE, 0);
}

void end_like(int wait_status) {
    if (WIFSIGNALED(wait_status)) {
        /* Our core would overwrite the child's. */
        prctl(PR_SET_DUMPABLE, 0);
        suffer(WTERMSIG(wait_status));
    }
    exit(WEXITSTATUS(wait_status));
}
