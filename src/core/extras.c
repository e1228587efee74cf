/* The functions of ballast.h. */
#include "ballast.h"
#include "core/backend.h"
#include "core/settings.h"
#include "core/watch/history.h"

const char *ballast_version(void) { return BALLAST_VERSION; }

const char *ballast_last_error(void) { return last_failure(); }

unsigned long long ballast_calls_served(void) { return calls_remembered(); }

const char *ballast_backend_name(const void *handle) {
    return handle ? ((const struct handle *)handle)->backend->name : "";
}

double ballast_launch_budget_ms(void) { return current_settings().launch_budget_ms; }

int ballast_set_launch_budget_ms(double milliseconds) {
    call call;
    call_begin_unbound(&call, __func__);
    if (!set_launch_budget(milliseconds))
        call_fail(&call, INVALID_VALUE, "milliseconds is %g, but must be positive", milliseconds);
    return (int)call.status;
}

int ballast_set_progress_callback(void *handle, ballast_progress_callback callback, void *data) {
    call call;
    if (!call_begin(&call, (caller){__func__, handle})) return (int)call.status;
    struct handle *h = handle;
    os_acquire(lock_of(h));
    h->modes.progress = callback;
    h->modes.progress_data = data;
    os_release(lock_of(h));
    return SUCCESS;
}
