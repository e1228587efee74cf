/* Choosing a back end. */
#include "core/backend.h"
#include "core/settings.h"

#include <stdatomic.h>
#include <stdlib.h>

const backend *chosen_backend(call *call, backend_choice usual) {
    static atomic_flag told;
    settings now = current_settings();
    if (now.problem) {
        call_fail(call, NOT_INITIALIZED, "%s", now.problem);
        return NULL;
    }
    if (!now.backend_is_stated) now.backend = usual;
    if (now.backend != BACKEND_AUTO)
        return now.backend == BACKEND_CPU ? &cpu_backend : &cuda_backend;
    const char *reason = cuda_absence();
    if (reason && !atomic_flag_test_and_set(&told))
        call_warn(call, "%s, so the CPU does the work", reason);
    return reason ? &cpu_backend : &cuda_backend;
}

handle *handle_open(call *call) { return handle_open_on(call, chosen_backend(call, BACKEND_CUDA)); }

handle *handle_open_on(call *call, const backend *backend) {
    void *device = backend ? backend->open(call) : NULL;
    if (!device) return NULL;
    handle *opened = malloc(sizeof *opened);
    if (!opened) {
        backend->close(device);
        call_fail(call, ALLOC_FAILED, "the host is out of memory");
        return NULL;
    }
    *opened = (handle){.backend = backend, .device = device};
    opened->modes.value[EMULATION_SPECIAL_VALUES] = ALL_SPECIAL_VALUES;
    return opened;
}

void handle_close(handle *handle) {
    handle->backend->close(handle->device);
    free(handle);
}

/* Handles share a few locks, so that a fork can hold them all. */
static os_lock locks[16];

__attribute__((constructor)) static void make_locks(void) {
    for (size_t i = 0; i < COUNT_OF(locks); i++) locks[i] = (os_lock)OS_LOCK_INIT;
    os_hold_around_fork(locks, COUNT_OF(locks));
}

os_lock *lock_of(const handle *handle) {
    return &locks[scrambled((uintptr_t)handle) % COUNT_OF(locks)];
}
