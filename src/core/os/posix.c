#include "core/os/os.h"

#include <dlfcn.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void os_install_folder(char folder[OS_LONGEST_PATH]) {
    if (!realpath("/proc/self/exe", folder)) folder[0] = '\0';
    for (int i = 0; i < 2 && strrchr(folder, '/'); i++) *strrchr(folder, '/') = '\0';
}

void *os_open_library(const char *name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }

const char *os_library_error(void) {
    const char *error = dlerror();
    return error ? error : "no reason given";
}

bool os_find_function(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, (const void *)&address, sizeof address);
    return address != NULL;
}

bool os_parse_number(const char *text, double *number) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end;
    *number = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && *end == '\0';
}

int os_format(char *to, size_t room, const char *format, va_list values) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), before = uselocale(plain);
    int length = vsnprintf(to, room, format, values);
    uselocale(before);
    freelocale(plain);
    return length;
}

double os_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

long os_process_id(void) { return getpid(); }

bool os_start_background(void *(*body)(void *), const char *name) {
    sigset_t every_signal, before;
    sigfillset(&every_signal);
    pthread_sigmask(SIG_SETMASK, &every_signal, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, body, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started) return false;
    pthread_setname_np(thread, name);
    pthread_detach(thread);
    return true;
}

void os_around_fork(void (*before)(void), void (*after)(void)) {
    pthread_atfork(before, after, after);
}

int os_processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
