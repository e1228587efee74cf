/* What every driver call passes through: the lock, injected faults, sticky errors and reports. */
#include "internal.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

sim_controls sim = {.driver_version = OLDEST_DRIVER, .watchdog_s = 2, .seed = 1};
sim_record sim_seen;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_forked; /* from a process that had started the driver */

static void lock_for_fork(void) { pthread_mutex_lock(&lock); }
static void unlock_in_parent(void) { pthread_mutex_unlock(&lock); }

static void unlock_in_child(void) {
    is_forked = initialised;
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(lock_for_fork, unlock_in_parent, unlock_in_child);
}

static bool is_sticky(cu_result error) {
    return error == CU_ILLEGAL_ADDRESS || error == CU_LAUNCH_TIMEOUT ||
           error == CU_MISALIGNED_ADDRESS || error == CU_LAUNCH_FAILED;
}

/* Its calls come at any time, so they would take the faults that are meant for others. */
static bool is_janitor(void) {
    char name[16];
    return pthread_getname_np(pthread_self(), name, sizeof name) == 0 && strstr(name, "janitor");
}

static cu_result injected_fault(const char *function) {
    sim_fault *fault = &sim.fault;
    cu_result error = fault->error;
    if (!error || (fault->function && strcmp(fault->function, function) != 0)) return CU_SUCCESS;
    if (is_janitor() || fault->after-- > 0) return CU_SUCCESS;
    if (!fault->repeats) *fault = (sim_fault){0};
    if (current && is_sticky(error)) current->sticky = error;
    sim_seen.failed_function = function;
    return error;
}

cu_result enter(const char *function, call_needs needs) {
    pthread_mutex_lock(&lock);
    sim_seen.calls++;
    TRY(injected_fault(function));
    if (is_forked && !sim.allows_forks && strcmp(function, "cuGetErrorString") != 0 &&
        strcmp(function, "cuDriverGetVersion") != 0)
        return CU_NOT_INITIALIZED;
    if (needs == NEEDS_NOTHING) return CU_SUCCESS;
    if (!initialised) return CU_NOT_INITIALIZED;
    if (needs == NEEDS_INIT) return CU_SUCCESS;
    if (!current) return CU_INVALID_CONTEXT;
    return current->id ? current->sticky : CU_CONTEXT_IS_DESTROYED;
}

void leave(const cu_result *entered) {
    (void)entered;
    pthread_mutex_unlock(&lock);
}

cu_result refuse(cu_result error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sim_seen.report, sizeof sim_seen.report, format, arguments);
    va_end(arguments);
    if (!sim.quiet) fprintf(stderr, "simulator: %s (error %d)\n", sim_seen.report, error);
    return error;
}

void *zeroed(size_t bytes) {
    enum { ALIGNMENT = _Alignof(launch) };
    void *memory = aligned_alloc(ALIGNMENT, round_up((int64_t)bytes, ALIGNMENT));
    if (!memory) abort();
    return memset(memory, 0, bytes);
}

/* SplitMix64. */
uint64_t next_random(uint64_t *state) {
    uint64_t x = *state += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static const char *error_text(cu_result error) {
    switch (error) {
    case CU_SUCCESS: return "no error";
    case CU_INVALID_VALUE: return "invalid argument";
    case CU_OUT_OF_MEMORY: return "out of memory";
    case CU_NOT_INITIALIZED: return "initialization error";
    case CU_NO_DEVICE: return "no device";
    case CU_INVALID_CONTEXT: return "invalid context";
    case CU_NO_BINARY_FOR_GPU: return "no kernel image for the device";
    case CU_INVALID_HANDLE: return "invalid handle";
    case CU_NOT_FOUND: return "name not found";
    case CU_ILLEGAL_ADDRESS: return "illegal address";
    case CU_LAUNCH_TIMEOUT: return "the launch timed out";
    case CU_CONTEXT_IS_DESTROYED: return "the context is destroyed";
    case CU_MISALIGNED_ADDRESS: return "misaligned address";
    case CU_LAUNCH_FAILED: return "the launch failed";
    case CU_CAPTURE_UNSUPPORTED:
    case CU_CAPTURE_IMPLICIT: return "not permitted during capture";
    case CU_CAPTURE_INVALIDATED: return "an earlier error broke the capture";
    default: return "unknown error";
    }
}

cu_result cuGetErrorString(cu_result error, const char **text) {
    *text = NULL;
    ENTER(NEEDS_NOTHING);
    *text = error_text(error);
    return CU_SUCCESS;
}
