#include "cli/worker.h"

#include "cli/measure/measure.h"
#include "core/settings.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int to_parent;
static measurement answer;

static measurement nothing_measured(void) {
    return (measurement){.ms = NAN,
                         .error = NAN,
                         .host_mib = NAN,
                         .scratch_mib = NAN,
                         .trace.longest_ms = NAN,
                         .small_budget_longest_ms = NAN,
                         .slicing_cost = NAN};
}

void give_up(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(answer.problem, sizeof answer.problem, format, values);
    va_end(values);
    send(to_parent, &answer, sizeof answer, 0);
    _exit(1);
}

static _Noreturn void serve(bool is_peer) {
    /* The command's own output may be JSON. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setenv("BALLAST_LOG", "off", 0);
    if (!current_settings().backend_is_stated) setenv("BALLAST_BACKEND", "auto", 1);
    request r;
    while (recv(to_parent, &r, sizeof r, 0) == sizeof r) {
        answer = nothing_measured();
        measure(is_peer, &r, &answer);
        send(to_parent, &answer, sizeof answer, 0);
    }
    _exit(0);
}

static bool start(worker *w) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0) return false;
    pid_t child = fork();
    if (child == 0) close(ends[0]), to_parent = ends[1], serve(w->is_peer);
    close(ends[1]);
    if (child < 0) close(ends[0]);
    w->process = child < 0 ? 0 : child, w->channel = ends[0];
    return child > 0;
}

void dismiss(worker *w) {
    if (!w->process) return;
    shutdown(w->channel, SHUT_RDWR);
    close(w->channel);
    waitpid(w->process, NULL, 0);
    w->process = 0;
}

measurement ask(worker *w, request r) {
    measurement m = nothing_measured();
    bool cold = r.what.options & COLD;
    if (cold) dismiss(w);
    if (!w->process && !start(w))
        snprintf(m.problem, sizeof m.problem, "cannot start a process (%s)", strerror(errno));
    else if (send(w->channel, &r, sizeof r, MSG_NOSIGNAL) < 0 ||
             recv(w->channel, &m, sizeof m, 0) != sizeof m)
        snprintf(m.problem, sizeof m.problem,
                 "the measuring process died; memory may have run out");
    if (cold || m.problem[0]) dismiss(w);
    return m;
}
