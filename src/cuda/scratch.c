/* Where a call's scratch comes from: the caller's workspace, else a private pool, in stream order.
 */
#include "core/settings.h"
#include "cuda/run.h"

static cu_result create_pool(device *d) {
    cu_pool_properties properties = {.allocation_type = CU_POOL_PINNED,
                                     .location_type = CU_POOL_ON_DEVICE,
                                     .location_id = d->ordinal};
    uint64_t keep_across_waits = UINT64_MAX;
    cu_pool pool = NULL;
    int mode = relax_capture();
    cu_result result = driver.cuMemPoolCreate(&pool, &properties);
    if (result == CU_SUCCESS) {
        d->pool = pool;
        result = driver.cuMemPoolSetAttribute(pool, CU_POOL_RELEASE_THRESHOLD, &keep_across_waits);
    }
    restore_capture(mode);
    return result;
}

static cu_result take_from_pool(const gpu_run *run, int64_t bytes, void **memory) {
    device *d = run->device;
    os_acquire(&d->lock);
    cu_result result = d->pool ? CU_SUCCESS : create_pool(d);
    cu_pool pool = d->pool;
    os_release(&d->lock);
    if (result != CU_SUCCESS) return result;
    return driver.cuMemAllocFromPoolAsync(memory, (size_t)bytes, pool, run->stream);
}

typedef enum { FROM_WORKSPACE, FROM_POOL, FROM_PLAIN_MEMORY } source;

typedef struct {
    void *memory;
    source source;
} lease;

/* A pool grows in large steps, so the last try is a plain allocation, which costs a wait. */
static cu_result allocate(const gpu_run *run, int64_t bytes, bool last_try, lease *lease) {
    if (run->device->has_pools) {
        lease->source = FROM_POOL;
        cu_result result = take_from_pool(run, bytes, &lease->memory);
        if (result != CU_OUT_OF_MEMORY || !last_try) return result;
    }
    if (is_capturing(run)) return CU_OUT_OF_MEMORY;
    lease->source = FROM_PLAIN_MEMORY;
    return driver.cuMemAlloc_v2(&lease->memory, (size_t)bytes);
}

static void give_back(const gpu_run *run, lease lease) {
    cu_result result = CU_SUCCESS;
    if (lease.source == FROM_POOL) result = driver.cuMemFreeAsync(lease.memory, run->stream);
    if (lease.source == FROM_PLAIN_MEMORY) {
        result = driver.cuStreamSynchronize(run->stream);
        driver.cuMemFree_v2(lease.memory);
    }
    driver_did(run->call, result, EXECUTION_FAILED, "release scratch memory");
}

/* The aligned part of the caller's workspace. */
static int64_t workspace_of(const call *call, void **start) {
    char *address = call->modes.workspace;
    int64_t skipped = (int64_t)(-(uintptr_t)address % SCRATCH_ALIGNMENT);
    *start = address ? address + skipped : NULL;
    return address ? round_down(larger(0, call->modes.workspace_bytes - skipped), SCRATCH_ALIGNMENT)
                   : 0;
}

/* Only matinv and gels have a least need, of a few columns, that grows with their size. */
static int64_t rehearse(gpu_run *run, call_work *work, const void *arguments, int64_t limit) {
    call *call = run->call;
    run->seconds.planned = 0;
    int64_t need = call_rehearse(call, work, arguments, limit);
    if (need > limit)
        call_fail(call, ALLOC_FAILED,
                  "this size needs more than %.0f MiB of scratch memory; free some GPU memory, or "
                  "raise BALLAST_SCRATCH_MB or the workspace",
                  (double)limit / (double)MIB);
    return need;
}

void perform_with_scratch(gpu_run *run, call_work *work, const void *arguments) {
    call *call = run->call;
    lease held = {0};
    int64_t workspace = workspace_of(call, &held.memory);
    int64_t least = larger(workspace, LEAST_SCRATCH);
    int64_t limit = larger(current_settings().scratch_bytes, least);
    int64_t need = rehearse(run, work, arguments, limit);
    if (need > workspace && workspace >= LEAST_SCRATCH && is_capturing(run))
        need = rehearse(run, work, arguments, workspace);

    int64_t wanted = need;
    while (need > workspace && call->status == SUCCESS) {
        lease allocated = {0};
        cu_result result = allocate(run, need, need <= least, &allocated);
        if (result == CU_SUCCESS) {
            held = allocated;
            break;
        }
        if (result == CU_OUT_OF_MEMORY && need > least)
            need = rehearse(run, work, arguments, larger(least, need / 4));
        else
            driver_allocated(call, result, need, "get scratch memory");
    }
    if (call->status != SUCCESS) return;
    if (need < wanted)
        call_warn(call, "GPU memory is short, so a slower plan uses %.0f MiB of scratch, not %.0f",
                  (double)need / (double)MIB, (double)wanted / (double)MIB);
    call_perform(call, work, arguments, held.memory);
    give_back(run, held);
}
