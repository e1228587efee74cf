#include "routines/watch/cublas_log.h"

#include "core/log.h"
#include "core/settings.h"
#include "routines/routines.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static os_once started = OS_ONCE_INIT;
static os_lock lock = OS_LOCK_INIT;
HELD_AROUND_FORK(lock)
static atomic_bool is_on;
static _Atomic(log_callback *) listener;
static bool uses_stdout, uses_stderr;
static FILE *file;

static void read_variables(void) {
    const char *on = getenv("CUBLAS_LOGINFO_DBG"), *to = getenv("CUBLAS_LOGDEST_DBG");
    if (!on || strtol(on, NULL, 10) != 1) return;
    is_on = true;
    uses_stdout = is_word(to, "stdout");
    if (to && *to && !uses_stdout && !is_word(to, "stderr"))
        file = open_log_file("CUBLAS_LOGDEST_DBG", to);
    uses_stderr = !uses_stdout && !file;
}

bool cublas_log_is_on(void) {
    os_run_once(&started, read_variables);
    return is_on;
}

void add_to_cublas_log(const char *line) {
    os_acquire(&lock);
    if (uses_stdout) write_line(stdout, "", line);
    if (uses_stderr) write_line(stderr, "", line);
    if (file) write_line(file, "", line);
    os_release(&lock);
    log_callback *callback = listener;
    if (callback) callback(line);
}

status ballast_configure_logger(const char *name, bool on, bool to_stdout, bool to_stderr,
                                const char *file_name) {
    call call;
    call_begin_unbound(&call, name);
    os_run_once(&started, read_variables);
    bool to_file = on && file_name && *file_name;
    FILE *opened = to_file ? fopen(file_name, "a") : NULL;
    if (to_file && !opened) {
        call_fail(&call, INVALID_VALUE, "logFileName is \"%s\", which cannot be written (%s)",
                  file_name, strerror(errno));
        return call.status;
    }
    os_acquire(&lock);
    if (file) fclose(file);
    is_on = on;
    uses_stdout = to_stdout;
    uses_stderr = to_stderr;
    file = opened;
    os_release(&lock);
    return SUCCESS;
}

log_callback *ballast_logger_callback(void) { return listener; }

/* A callback also turns the log on. */
void ballast_set_logger_callback(log_callback *callback) {
    os_run_once(&started, read_variables);
    listener = callback;
    if (callback) is_on = true;
}
