#include "core/backend.h"
#include "core/log.h"
#include "core/watch/history.h"
#include "core/watch/inspection.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local char last_error[LONGEST_LINE];

const char *last_failure(void) { return last_error; }

void call_begin_unbound(call *call, const char *name) { *call = (struct call){.from.name = name}; }

bool call_begin(call *call, caller from) {
    call_begin_unbound(call, from.name);
    if (!from.handle)
        return call_fail(call, NOT_INITIALIZED, "handle is NULL; make one with cublasCreate");
    call->from = from;
    os_acquire(lock_of(from.handle));
    call->modes = from.handle->modes;
    os_release(lock_of(from.handle));
    return true;
}

static void compose(char line[LONGEST_LINE], const call *call, const char *format, va_list values) {
    int length = snprintf(line, LONGEST_LINE, "%.100s: ", call->from.name);
    vsnprintf(line + length, (size_t)(LONGEST_LINE - length), format, values);
}

bool call_fail(call *call, status failure, const char *format, ...) {
    if (call->status != SUCCESS) return false;
    call->status = failure;
    va_list values;
    va_start(values, format);
    compose(last_error, call, format, values);
    va_end(values);
    log_problem(last_error);
    return false;
}

void call_adopt_failure(call *call, status failure, const char *sentence) {
    if (call->status != SUCCESS) return;
    call->status = failure;
    snprintf(last_error, sizeof last_error, "%s", sentence);
}

void call_warn(const call *call, const char *format, ...) {
    char line[LONGEST_LINE];
    va_list values;
    va_start(values, format);
    compose(line, call, format, values);
    va_end(values);
    log_problem(line);
}

bool call_needs(call *call, const char *name, const void *address) {
    if (!address) return call_fail(call, INVALID_VALUE, "%s is NULL, but this call needs it", name);
    if (call->buffer_count < MOST_CALL_BUFFERS)
        call->buffers[call->buffer_count++] = (call_buffer){name, address};
    if (call->seen) note_needed(call, name);
    return true;
}

void call_run(call *call, call_work *work, const void *arguments) {
    if (call->status != SUCCESS) return;
    (call->seen ? run_inspected : call->from.handle->backend->run)(call, work, arguments);
    if (call->status == SUCCESS) remember_call(call->from.name);
}

int64_t call_rehearse(call *call, call_work *work, const void *arguments, int64_t scratch_limit) {
    call->rehearsing = true;
    call->scratch = measuring_scratch(scratch_limit);
    work(call, arguments);
    return call->scratch.peak;
}

void call_perform(call *call, call_work *work, const void *arguments, void *memory) {
    call->rehearsing = false;
    call->scratch.used = 0;
    if (memory) call->scratch.base = memory;
    work(call, arguments);
}
