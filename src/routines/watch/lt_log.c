#include "core/log.h"
#include "core/watch/inspection.h"
#include "routines/checks.h"
#include "routines/lt/lt.h"
#include "routines/watch/cublas_log.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A mask has a bit for each level, and a level takes in those below it. */
enum { ERRORS = 1, COMPUTATIONS = 2, ALL_CALLS = 5 };

static os_once started = OS_ONCE_INIT;
static os_lock lock = OS_LOCK_INIT;
HELD_AROUND_FORK(lock)
static atomic_int mask;
static atomic_bool disabled;
static _Atomic(cublasLtLoggerCallback_t) listener;
static FILE *stream, *opened;

static int mask_up_to(int64_t level) { return (1 << clamp(level, 0, ALL_CALLS)) - 1; }
static bool wants(int level) { return mask >> (level - 1) & 1; }

static void read_variables(void) {
    const char *level = getenv("CUBLASLT_LOG_LEVEL"), *bits = getenv("CUBLASLT_LOG_MASK");
    const char *file = getenv("CUBLASLT_LOG_FILE");
    if (level) mask = mask_up_to(strtol(level, NULL, 10));
    if (bits) mask = (int)strtol(bits, NULL, 10);
    stream = stdout;
    if (!file || !*file) return;
    const char *mark = strstr(file, "%i");
    text name = {0};
    if (mark) text_add(&name, "%.*s%ld", (int)(mark - file), file, os_process_id());
    text_add(&name, "%s", mark ? mark + strlen("%i") : file);
    opened = open_log_file("CUBLASLT_LOG_FILE", text_of(&name));
    stream = opened ? opened : stderr;
    text_free(&name);
}

bool lt_log_is_on(void) {
    os_run_once(&started, read_variables);
    return mask && !disabled;
}

static void add(int level, const char *function, const char *message) {
    cublasLtLoggerCallback_t callback = listener;
    if (callback) callback(level, function, message);
    os_acquire(&lock);
    if (!callback && stream) write_line(stream, "", message);
    os_release(&lock);
}

void add_to_lt_log(const call *call, const char *line) {
    int level = call->seen->worked && wants(COMPUTATIONS) ? COMPUTATIONS : ALL_CALLS;
    if (wants(level)) add(level, call->from.name, line);
    if (call->status != SUCCESS && wants(ERRORS)) add(ERRORS, call->from.name, last_failure());
}

static void use_stream(FILE *next, bool is_ours) {
    os_acquire(&lock);
    if (opened) fclose(opened);
    stream = next;
    opened = is_ours ? next : NULL;
    os_release(&lock);
}

static void open_stream(call *call, const array_argument *name) {
    if (!call_needs(call, name->name, name->address)) return;
    FILE *file = fopen(name->address, "a");
    if (file)
        use_stream(file, true);
    else
        call_fail(call, INVALID_VALUE, "%s is \"%s\", which cannot be written (%s)", name->name,
                  (const char *)name->address, strerror(errno));
}

void ballast_lt_configure_logger(call *call, const arguments *args) {
    const lt_logger_arguments *change = args->more;
    os_run_once(&started, read_variables);
    switch (change->what) {
    case LT_LOG_CALLBACK: listener = change->callback; break;
    case LT_LOG_STREAM: use_stream((FILE *)args->a.address, false); break;
    case LT_LOG_FILE: open_stream(call, &args->a); break;
    case LT_LOG_MASK: mask = (int)args->n.value; break;
    case LT_LOG_DISABLE: disabled = true; break;
    case LT_LOG_LEVEL:
        if (is_between(call, args->n, 0, ALL_CALLS)) mask = mask_up_to(args->n.value);
    }
}
