#include "core/os/helper.h"

#include <errno.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

bool os_start_helper(os_helper *helper, const char *first, const char *second) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    pid_t child;
    char *arguments[] = {"ballast", (char *)first, (char *)second, NULL};
    int error = posix_spawn(&child, "/proc/self/exe", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        errno = error;
        return false;
    }
    *helper = (os_helper){child, ends[0], ends[0]};
    return true;
}

void os_end_helper(const os_helper *helper) {
    close(helper->to);
    waitpid((pid_t)helper->process, NULL, 0);
}

os_helper os_parent(void) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return (os_helper){getppid(), STDIN_FILENO, STDIN_FILENO};
}

bool os_send(const os_helper *helper, const void *bytes, size_t count) {
    while (count > 0) {
        ssize_t sent = send(helper->to, bytes, count, MSG_NOSIGNAL);
        if (sent <= 0) return false;
        count -= (size_t)sent;
        bytes = (const char *)bytes + sent;
    }
    return true;
}

bool os_receive(const os_helper *helper, void *bytes, size_t count) {
    while (count > 0) {
        ssize_t got = read(helper->from, bytes, count);
        if (got <= 0) return false;
        count -= (size_t)got;
        bytes = (char *)bytes + got;
    }
    return true;
}
