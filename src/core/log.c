#include "core/log.h"

#include "core/os/os.h"
#include "core/settings.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void write_line(FILE *stream, const char *prefix, const char *line) {
    fprintf(stream, "%s%s\n", prefix, line);
    fflush(stream);
}

static FILE *open_or_complain(const char *variable, const char *name) {
    FILE *file = fopen(name, "a");
    if (!file)
        fprintf(stderr, "ballast: %s is \"%s\", which cannot be written (%s); using stderr\n",
                variable, name, strerror(errno));
    return file;
}

static FILE *problem_file;

static void open_problem_file(void) {
    const char *name = current_settings().log_file;
    if (name) problem_file = open_or_complain("BALLAST_LOG_FILE", name);
}

void log_problem(const char *line) {
    static os_once opened = OS_ONCE_INIT;
    if (current_settings().log == LOG_OFF) return;
    os_run_once(&opened, open_problem_file);
    write_line(problem_file ? problem_file : stderr, "ballast: ", line);
}

static struct {
    os_once started;
    os_lock lock;
    atomic_bool on;
    _Atomic(log_callback *) callback;
    bool to_stdout, to_stderr;
    FILE *file;
} calls = {.started = OS_ONCE_INIT, .lock = OS_LOCK_INIT};

static void read_cublas_variables(void) {
    const char *on = getenv("CUBLAS_LOGINFO_DBG"), *to = getenv("CUBLAS_LOGDEST_DBG");
    if (!on || strtol(on, NULL, 10) != 1) return;
    calls.on = true;
    calls.to_stdout = to && strcmp(to, "stdout") == 0;
    if (to && *to && !calls.to_stdout && strcmp(to, "stderr") != 0)
        calls.file = open_or_complain("CUBLAS_LOGDEST_DBG", to);
    calls.to_stderr = !calls.to_stdout && !calls.file;
}

bool logs_calls(void) {
    os_run_once(&calls.started, read_cublas_variables);
    return calls.on;
}

void log_call(const char *line) {
    os_acquire(&calls.lock);
    if (calls.to_stdout) write_line(stdout, "", line);
    if (calls.to_stderr) write_line(stderr, "", line);
    if (calls.file) write_line(calls.file, "", line);
    os_release(&calls.lock);
    log_callback *callback = calls.callback;
    if (callback) callback(line);
}

bool configure_call_log(bool on, bool to_stdout, bool to_stderr, const char *file_name) {
    os_run_once(&calls.started, read_cublas_variables);
    bool to_file = on && file_name && *file_name;
    FILE *file = to_file ? fopen(file_name, "a") : NULL;
    if (to_file && !file) return false;
    os_acquire(&calls.lock);
    if (calls.file) fclose(calls.file);
    calls.on = on;
    calls.to_stdout = to_stdout, calls.to_stderr = to_stderr, calls.file = file;
    os_release(&calls.lock);
    return true;
}

void set_call_log_callback(log_callback *callback) {
    os_run_once(&calls.started, read_cublas_variables);
    calls.callback = callback;
    if (callback) calls.on = true;
}

log_callback *call_log_callback(void) { return calls.callback; }
