/* BALLAST_CHECK=pointers: asks the back end where each array lies, before any kernel does. */
#include "core/backend.h"
#include "core/settings.h"
#include "core/watch/inspection.h"

#include <stdio.h>

static bool check_range(call *call, const char *name, const char *address, int64_t before,
                        int64_t bytes) {
    if (!address) return call_needs(call, name, NULL);
    place where = call->from.handle->backend->locate(call, address);
    if (!where.device_can_reach)
        return call_fail(call, INVALID_VALUE,
                         "%s is %p, which the GPU cannot reach: it is ordinary host memory, or was "
                         "freed; allocate it with cudaMalloc, and copy the data there",
                         name, (const void *)address);
    if (where.bytes == 0) return true;
    int64_t into = address - where.start, left = where.bytes - into;
    if (before > into)
        return call_fail(call, INVALID_VALUE,
                         "%s reaches %lld bytes below its address, but its allocation starts %lld "
                         "below; check the sign of its stride",
                         name, (long long)before, (long long)into);
    return bytes - before <= left ||
           call_fail(
               call, INVALID_VALUE,
               "%s needs %lld bytes, but its allocation ends after %lld; check the sizes, and "
               "that it was allocated in bytes and not in elements",
               name, (long long)(bytes - before), (long long)left);
}

static void fetch_work(call *call, const void *op) { (void)OFFER(call, copy, op); }

static void check_each_entry(call *call, const seen_array *a, int64_t bytes) {
    enum { AT_ONCE = 1024 };
    const char *addresses[AT_ONCE];
    for (int64_t first = 0; first < a->batch && call->status == SUCCESS; first += AT_ONCE) {
        int64_t count = smaller(AT_ONCE, a->batch - first);
        call->from.handle->backend->run(call, fetch_work,
                                        &(copy_op){.to = (void *)addresses,
                                                   .from = (void **)a->view.address + first,
                                                   .run_bytes = count * (int64_t)sizeof(void *),
                                                   .count = 1,
                                                   .to_host = true,
                                                   .wait = true});
        for (int64_t i = 0; i < count && call->status == SUCCESS; i++) {
            char name[64];
            snprintf(name, sizeof name, "%s[%lld]", a->name, (long long)first + i);
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the copy has filled them */
            if (bytes > 0) check_range(call, name, addresses[i], 0, bytes);
        }
    }
}

void check_arrays(call *call) {
    for (int i = 0; i < call->seen->array_count && call->status == SUCCESS; i++) {
        const seen_array *a = &call->seen->arrays[i];
        if (!a->needed || a->on_host) continue;
        int64_t before, bytes = bytes_spanned(a, &before);
        if (!a->view.indirect)
            check_range(call, a->name, a->view.address, before, bytes);
        else if (check_range(call, a->name, a->view.address, 0, a->batch * (int64_t)sizeof(void *)))
            check_each_entry(call, a, bytes);
    }
}

bool check_on_host(call *call, const char *name, const void *address) {
    return !call->seen || current_settings().check == CHECK_OFF ||
           call->from.handle->backend->locate(call, address).host_can_reach ||
           call_fail(call, INVALID_VALUE,
                     "%s is %p, in the GPU's memory, but must be on the host; for a scalar or a "
                     "result there, set CUBLAS_POINTER_MODE_DEVICE",
                     name, address);
}
