#include "cuda/plan/cost/profile.h"
#include "cuda/scratch/stores.h"

#include <stdlib.h>

/* A record lasts as long as its context, so that a new handle finds its kernels loaded. */
static device *devices;
static os_lock devices_lock = OS_LOCK_INIT;

static cu_result bind_context(cu_device ordinal, cu_context *context, unsigned long long *id) {
    cu_result result = driver.cuCtxGetCurrent(context);
    if (result != CU_SUCCESS) return result;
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

/* A green context has only some of the GPU's SMs. */
static void narrow_to_context(device *d) {
    cu_resource sms = {0};
    if (driver.cuCtxGetDevResource &&
        driver.cuCtxGetDevResource(d->context, &sms, CU_DEV_RESOURCE_TYPE_SM) == CU_SUCCESS &&
        sms.sm_count > 0)
        d->gpu.sms = (int)smaller(d->gpu.sms, sms.sm_count);
}

static void find_prices(const call *call, device *d, profile_owner owner) {
    found_profile found = find_profile(&owner);
    if (found.problem.length)
        call_warn(
            call,
            "the profile %s %s, so the built-in prices are used; ballast tune makes a new one",
            text_of(&found.path), text_of(&found.problem));
    d->prices = found.prices;
    set_prices(&d->gpu, &d->prices);
    text_free(&found.path);
    text_free(&found.problem);
}

/* Emulation gains from large panels, so a GPU with memory to spare has a higher cap. */
static int64_t scratch_cap_for(size_t memory) {
    enum { SHARE = 32, HIGHEST_MIB = 2048 };
    settings now = current_settings();
    return now.scratch_is_stated ? now.scratch_bytes
                                 : clamp(round_down((int64_t)memory / SHARE, 256 * MIB),
                                         now.scratch_bytes, HIGHEST_MIB * MIB);
}

static cu_result describe(const call *call, device *d) {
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
    g->l2_bytes = attribute(d, CU_DEVICE_L2_BYTES, &result);
    g->watchdog = attribute(d, CU_DEVICE_HAS_WATCHDOG, &result);
    d->most_pitch = attribute(d, CU_DEVICE_MAX_PITCH, &result);
    d->has_pools = attribute(d, CU_DEVICE_HAS_POOLS, &result);
    /* A GPU that shares the host's memory may report no clock for it. */
    if (g->memory_bytes_per_s == 0) g->memory_bytes_per_s = 25e9;
    size_t memory = 0;
    profile_owner owner = {.capability = g->capability};
    if (result == CU_SUCCESS) result = driver.cuDeviceTotalMem_v2(&memory, d->ordinal);
    if (result == CU_SUCCESS)
        result = driver.cuDeviceGetName(owner.name, sizeof owner.name, d->ordinal);
    if (result != CU_SUCCESS) return result;
    g->memory_bytes = (int64_t)memory;
    d->scratch_bytes = scratch_cap_for(memory);
    apply_architecture(g, current_settings().kernel_ceiling);
    narrow_to_context(d);
    owner.sms = g->sms;
    find_prices(call, d, owner);
    return result;
}

static cu_result check_context(const device *d) {
    unsigned long long id = 0;
    cu_result result = driver.cuCtxGetId(d->context, &id);
    return result == CU_SUCCESS && id != d->context_id ? CU_CONTEXT_IS_DESTROYED : result;
}

/* False if the record must stay, because a dead context's memory cannot be freed from here. */
static bool free_scratch_of(device *d, double idle_s) {
    int mode = relax_capture();
    cu_context outer = NULL;
    os_acquire(&scratch_lock);
    bool freed = true;
    cu_result state = check_context(d);
    if (state == CU_CONTEXT_IS_DESTROYED || state == CU_INVALID_CONTEXT) {
        freed = free_blocks_of_dead_context(d);
    } else if (driver.cuCtxGetCurrent(&outer) == CU_SUCCESS &&
               driver.cuCtxSetCurrent(d->context) == CU_SUCCESS) {
        free_idle_blocks(d, idle_s);
        free_unused_arenas(d);
        device_leave(d, outer);
    }
    os_release(&scratch_lock);
    restore_capture(mode);
    return freed;
}

bool free_idle_scratch(void) {
    bool holds_more = false;
    os_acquire(&devices_lock);
    for (device *d = devices; d; d = d->next) {
        if (!free_scratch_of(d, SCRATCH_IDLE_S)) continue;
        os_acquire(&scratch_lock);
        holds_more |= d->blocks != NULL;
        os_release(&scratch_lock);
    }
    os_release(&devices_lock);
    return holds_more;
}

static void forget_dead_contexts(void) {
    for (device **link = &devices; *link;) {
        device *d = *link;
        if (check_context(d) != CU_SUCCESS && free_scratch_of(d, 0) && d->handles == 0 &&
            !d->blocks) {
            *link = d->next;
            free(d);
        } else {
            link = &d->next;
        }
    }
}

static device *add_device(call *call, cu_context context, unsigned long long id) {
    forget_dead_contexts();
    device *d = malloc(sizeof *d);
    if (!d) {
        call_fail(call, ALLOC_FAILED, "the host is out of memory");
        return NULL;
    }
    *d = (device){
        .context = context, .context_id = id, .kernels_lock = OS_LOCK_INIT, .next = devices};
    if (driver_did(call, describe(call, d), NOT_INITIALIZED, "read the GPU's attributes"))
        return devices = d;
    free(d);
    return NULL;
}

/* `handles` is how many more it gets. */
static device *current_device(call *call, cu_device usual, int handles) {
    cu_context context = NULL;
    unsigned long long id = 0;
    if (!driver_did(call, bind_context(usual, &context, &id), NOT_INITIALIZED,
                    "start a CUDA context"))
        return NULL;
    os_acquire(&devices_lock);
    device *d = devices;
    while (d && d->context_id != id) d = d->next;
    if (!d) d = add_device(call, context, id);
    if (d) d->handles += handles;
    os_release(&devices_lock);
    return d;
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
    return current_device(call, 0, 1);
}

void device_close(device *d) {
    os_acquire(&devices_lock);
    if (--d->handles == 0) free_scratch_of(d, 0);
    os_release(&devices_lock);
}

device *device_for(call *call) {
    device *own = call->from.handle->device;
    if (!call->modes.follows_context) return own;
    cu_context context = NULL;
    cu_device ordinal = own->ordinal;
    /* The default streams belong to the current context. */
    if (driver.cuStreamGetCtx(call->modes.stream, &context) != CU_SUCCESS) context = NULL;
    if (context && context != own->context) driver.cuCtxGetDevice(&ordinal);
    bool stays = !context || context == own->context || ordinal != own->ordinal;
    return stays && check_context(own) == CU_SUCCESS ? own : current_device(call, own->ordinal, 0);
}

/* Waiting for the context would break a capture on any of its streams. Freeing memory waits too,
 * and breaks none. */
void device_drain(call *call) {
    const device *d = call->from.handle->device;
    cu_context outer = NULL;
    if (check_context(d) != CU_SUCCESS || !device_enter(call, d, &outer)) return;
    int mode = relax_capture();
    void *memory;
    if (driver.cuMemAlloc_v2(&memory, 1) == CU_SUCCESS)
        driver.cuMemFree_v2(memory);
    else
        driver.cuCtxSynchronize();
    restore_capture(mode);
    device_leave(d, outer);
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
