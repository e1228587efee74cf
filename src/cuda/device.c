#include "cuda/device.h"

#include <stdlib.h>

/* A record lasts as long as its context, so that a new handle finds its kernels loaded. */
static device *devices;
static os_lock devices_lock = OS_LOCK_INIT;

static cu_result bind_context(cu_context *context, unsigned long long *id) {
    cu_result result = driver.cuCtxGetCurrent(context);
    if (result != CU_SUCCESS) return result;
    cu_device ordinal = 0;
    if (*context) {
        result = driver.cuCtxGetId(*context, id);
        if (result != CU_CONTEXT_IS_DESTROYED && result != CU_INVALID_CONTEXT) return result;
        /* After cudaDeviceReset the primary context is still current, but must be started again. */
        driver.cuCtxGetDevice(&ordinal);
    }
    result = driver.cuDevicePrimaryCtxRetain(context, ordinal);
    if (result == CU_SUCCESS) result = driver.cuCtxSetCurrent(*context);
    return result == CU_SUCCESS ? driver.cuCtxGetId(*context, id) : result;
}

static int attribute(const device *d, int which, cu_result *result) {
    int value = 0;
    if (*result == CU_SUCCESS) *result = driver.cuDeviceGetAttribute(&value, which, d->ordinal);
    return value;
}

static cu_result describe(device *d) {
    cu_result result = driver.cuCtxGetDevice(&d->ordinal);
    gpu *g = &d->gpu;
    g->capability = 10 * attribute(d, CU_DEVICE_MAJOR, &result);
    g->capability += attribute(d, CU_DEVICE_MINOR, &result);
    g->sms = attribute(d, CU_DEVICE_SM_COUNT, &result);
    g->clock_hz = 1e3 * attribute(d, CU_DEVICE_CLOCK_KHZ, &result);
    double transfers_per_s = 2e3 * attribute(d, CU_DEVICE_MEMORY_CLOCK_KHZ, &result);
    g->memory_bytes_per_s = transfers_per_s * attribute(d, CU_DEVICE_MEMORY_BUS_BITS, &result) / 8;
    g->fp64_ratio = attribute(d, CU_DEVICE_FP64_RATIO, &result);
    g->shared_per_block = attribute(d, CU_DEVICE_SHARED_PER_BLOCK, &result);
    g->shared_per_sm = attribute(d, CU_DEVICE_SHARED_PER_SM, &result);
    g->watchdog = attribute(d, CU_DEVICE_HAS_WATCHDOG, &result);
    d->most_pitch = attribute(d, CU_DEVICE_MAX_PITCH, &result);
    d->has_pools = attribute(d, CU_DEVICE_HAS_POOLS, &result);
    /* A GPU that shares the host's memory may report no clock for it. */
    if (g->memory_bytes_per_s == 0) g->memory_bytes_per_s = 25e9;
    return result;
}

static cu_result check_context(const device *d) {
    unsigned long long id = 0;
    cu_result result = driver.cuCtxGetId(d->context, &id);
    return result == CU_SUCCESS && id != d->context_id ? CU_CONTEXT_IS_DESTROYED : result;
}

static void forget_dead_contexts(void) {
    for (device **link = &devices; *link;) {
        device *d = *link;
        if (d->handles == 0 && check_context(d) != CU_SUCCESS)
            *link = d->next, free(d);
        else
            link = &d->next;
    }
}

static device *add_device(call *call, cu_context context, unsigned long long id) {
    forget_dead_contexts();
    device *d = malloc(sizeof *d);
    if (!d) {
        call_fail(call, ALLOC_FAILED, "the host is out of memory");
        return NULL;
    }
    *d = (device){.context = context, .context_id = id, .lock = OS_LOCK_INIT, .next = devices};
    if (driver_did(call, describe(d), NOT_INITIALIZED, "read the GPU's attributes"))
        return devices = d;
    free(d);
    return NULL;
}

device *device_open(call *call) {
    const char *reason;
    driver_state state = start_driver(&reason);
    if (state != DRIVER_READY) {
        call_fail(call, NOT_INITIALIZED, "%s%s", reason,
                  state == DRIVER_NO_GPU ? "; to compute on the host, set BALLAST_BACKEND=cpu"
                                         : "");
        return NULL;
    }
    cu_context context = NULL;
    unsigned long long id = 0;
    if (!driver_did(call, bind_context(&context, &id), NOT_INITIALIZED, "start a CUDA context"))
        return NULL;
    os_acquire(&devices_lock);
    device *d = devices;
    while (d && d->context_id != id) d = d->next;
    if (!d) d = add_device(call, context, id);
    if (d) d->handles++;
    os_release(&devices_lock);
    return d;
}

void device_close(device *d) {
    os_acquire(&devices_lock);
    if (--d->handles == 0 && d->pool) {
        /* A pool belongs to the GPU, so it outlives the context. Work in flight keeps its memory.
         */
        int mode = relax_capture();
        driver.cuMemPoolDestroy(d->pool);
        restore_capture(mode);
        d->pool = NULL;
    }
    os_release(&devices_lock);
}

bool device_enter(call *call, const device *d, cu_context *outer) {
    cu_result result = check_context(d);
    if (result == CU_SUCCESS) result = driver.cuCtxGetCurrent(outer);
    if (result == CU_SUCCESS && *outer != d->context) result = driver.cuCtxSetCurrent(d->context);
    return driver_did(call, result, NOT_INITIALIZED, "use the handle's context");
}

void device_leave(const device *d, cu_context outer) {
    if (outer != d->context) driver.cuCtxSetCurrent(outer);
}
