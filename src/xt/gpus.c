/* What a handle holds on each of its GPUs. */
#include "xt/xt.h"

#include <stdlib.h>

static bool open_gpu(call *call, xt_gpu *gpu, int ordinal) {
    cu_context outer = NULL, primary;
    driver.cuCtxGetCurrent(&outer);
    if (!driver_did(call, driver.cuDevicePrimaryCtxRetain(&primary, ordinal), NOT_INITIALIZED,
                    "start a CUDA context"))
        return false;
    driver.cuCtxSetCurrent(primary);
    gpu->ordinal = ordinal;
    gpu->handle = handle_open_on(call, &cuda_backend);
    driver.cuCtxSetCurrent(outer);
    if (!gpu->handle) {
        driver.cuDevicePrimaryCtxRelease_v2(ordinal);
        return false;
    }
    gpu->lock = (os_lock)OS_LOCK_INIT;
    for (int i = 0; i < MOST_SLOTS; i++) gpu->slots[i].loading = (os_lock)OS_LOCK_INIT;
    for (int i = 0; i < LANES; i++) gpu->lanes[i].gpu = gpu;
    return true;
}

static void close_gpu(xt_gpu *gpu) {
    const device *device = gpu->handle->device;
    /* A context that was reset has taken these with it. */
    call quiet = {.status = NOT_INITIALIZED};
    cu_context outer = NULL;
    if (device_enter(&quiet, device, &outer)) {
        for (const lane *l = gpu->lanes; l < gpu->lanes + LANES; l++) {
            if (l->stream) driver.cuStreamDestroy_v2(l->stream);
            if (l->staging) driver.cuMemFreeHost(l->staging);
        }
        device_leave(device, outer);
    }
    handle_close(gpu->handle);
    driver.cuDevicePrimaryCtxRelease_v2(gpu->ordinal);
}

void close_gpus(xt_handle *xt) {
    while (xt->gpu_count > 0) close_gpu(&xt->gpus[--xt->gpu_count]);
    free(xt->gpus);
    xt->gpus = NULL;
}

void select_gpus(call *call, xt_handle *xt, int count, const int *ordinals) {
    int present = 0;
    driver.cuDeviceGetCount(&present);
    for (int i = 0; i < count; i++)
        if (ordinals[i] < 0 || ordinals[i] >= present)
            call_fail(call, INVALID_VALUE, "deviceId[%d] is %d, but must be from 0 to %d", i,
                      ordinals[i], present - 1);
    xt_handle chosen = {.gpus = calloc((size_t)count, sizeof(xt_gpu))};
    if (!chosen.gpus) call_fail(call, ALLOC_FAILED, "the host is out of memory");
    for (int i = 0; i < count && chosen.gpus && call->status == SUCCESS; i++)
        if (is_first_mention(ordinals, i))
            chosen.gpu_count += open_gpu(call, &chosen.gpus[chosen.gpu_count], ordinals[i]);
    close_gpus(call->status == SUCCESS ? xt : &chosen);
    if (call->status == SUCCESS) {
        xt->gpus = chosen.gpus;
        xt->gpu_count = chosen.gpu_count;
    }
}

int64_t free_bytes_of(call *call, const xt_gpu *gpu) {
    size_t available = 0, total;
    cu_context outer = NULL;
    if (!device_enter(call, gpu->handle->device, &outer)) return 0;
    driver_did(call, driver.cuMemGetInfo_v2(&available, &total), EXECUTION_FAILED, "use the GPU");
    device_leave(gpu->handle->device, outer);
    return (int64_t)available;
}

static void equip_lane(call *call, lane *l) {
    cu_result result = l->stream ? CU_SUCCESS : driver.cuStreamCreate(&l->stream, 0);
    if (result == CU_SUCCESS && !l->staging)
        result = driver.cuMemAllocHost_v2((void **)&l->staging, STAGING_BYTES);
    if (result == CU_OUT_OF_MEMORY)
        call_fail(
            call, ALLOC_FAILED,
            "cannot get %d MiB of pinned host memory; free some host memory, or pin less of it",
            (int)(STAGING_BYTES / MIB));
    driver_did(call, result, ALLOC_FAILED, "make a stream and a pinned buffer");
}

void equip_gpu(call *call, xt_gpu *gpu, int lanes, int slots, int64_t slot_bytes) {
    cu_context outer = NULL;
    if (!device_enter(call, gpu->handle->device, &outer)) return;
    for (int i = 0; i < lanes && call->status == SUCCESS; i++) equip_lane(call, &gpu->lanes[i]);
    gpu->slot_count = slots;
    gpu->slot_bytes = slot_bytes;
    if (call->status == SUCCESS) gpu->arena = cuda_backend.allocate(call, slots * slot_bytes);
    device_leave(gpu->handle->device, outer);
}

void release_arena(call *call, xt_gpu *gpu) {
    cu_context outer = NULL;
    if (gpu->arena && device_enter(call, gpu->handle->device, &outer)) {
        cuda_backend.release(call, gpu->arena);
        device_leave(gpu->handle->device, outer);
    }
    gpu->arena = NULL;
}
