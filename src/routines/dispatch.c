/* Where every export enters the engine. */
#include "routines/operations.h"
#include "routines/watch/watch.h"

#include <stdlib.h>

static _Thread_local status legacy_status;

static status run(call *call, routine *routine, const arguments *args) {
    if (calls_are_watched())
        run_watched(call, routine, args);
    else if (call->status == SUCCESS)
        routine(call, args);
    return call->status;
}

status ballast_call(const char *name, void *handle, routine *routine, const arguments *args) {
    call call;
    call_begin(&call, (caller){name, handle});
    return run(&call, routine, args);
}

status ballast_call_aside(const char *name, routine *routine, const arguments *args) {
    call call;
    call_begin_unbound(&call, name);
    return run(&call, routine, args);
}

status ballast_call_unbound(const char *name, routine *routine, const arguments *args) {
    return legacy_status = ballast_call_aside(name, routine, args);
}

status ballast_call_briefly(const char *name, routine *routine, const arguments *args) {
    call call;
    call_begin_unbound(&call, name);
    handle *brief = handle_open(&call);
    if (!brief) return legacy_status = call.status;
    legacy_status = ballast_call(name, brief, routine, args);
    handle_close(brief);
    return legacy_status;
}

typedef struct kept_handle {
    handle *handle;
    struct kept_handle *next;
} kept_handle;

static kept_handle *kept;
static os_lock kept_lock = OS_LOCK_INIT;
HELD_AROUND_FORK(kept_lock)

/* A new handle tells which device is current; the first for each is kept. */
static handle *legacy_handle(call *call) {
    handle *fresh = handle_open(call);
    if (!fresh) return NULL;
    os_acquire(&kept_lock);
    kept_handle *found = kept;
    while (found && found->handle->device != fresh->device) found = found->next;
    if (!found) {
        found = malloc(sizeof *found);
        if (found) {
            *found = (kept_handle){fresh, kept};
            kept = found;
        }
    }
    handle *chosen = found ? found->handle : NULL;
    os_release(&kept_lock);
    if (chosen != fresh) handle_close(fresh);
    if (!chosen) call_fail(call, ALLOC_FAILED, "the host is out of memory");
    return chosen;
}

status ballast_call_legacy(const char *name, routine *routine, const arguments *args) {
    call call;
    call_begin_unbound(&call, name);
    handle *handle = legacy_handle(&call);
    return legacy_status = handle ? ballast_call(name, handle, routine, args) : call.status;
}

/* Reaching a legacy routine is all the initialisation there is. */
void ballast_init(call *call, const arguments *args) {
    (void)call;
    (void)args;
}

void ballast_shutdown(call *call, const arguments *args) {
    (void)args;
    drain(call);
    os_acquire(&kept_lock);
    kept_handle **link = &kept;
    while (*link && (*link)->handle->device != call->from.handle->device) link = &(*link)->next;
    kept_handle *found = *link;
    if (found) *link = found->next;
    os_release(&kept_lock);
    if (found) handle_close(found->handle);
    free(found);
}

status ballast_take_legacy_status(void) {
    status taken = legacy_status;
    legacy_status = SUCCESS;
    return taken;
}

status ballast_refuse(const char *name, status failure, const char *reason) {
    call call;
    call_begin_unbound(&call, name);
    call_fail(&call, failure, "%s", reason);
    return failure;
}

void ballast_xerbla(const char *name, int position) {
    call call;
    call_begin_unbound(&call, name ? name : "cublasXerbla");
    call_fail(&call, INVALID_VALUE, "argument %d has a value that is not allowed", position);
}
