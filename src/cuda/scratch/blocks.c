/* Scratch for eager calls. A stream keeps its block from call to call. Once the blocks reach their
 * limit, a stream queues behind another for one, so that its plan and its bits stay the same. */
#include "cuda/scratch/stores.h"

#include <stdlib.h>

struct scratch_block {
    void *memory;
    int64_t bytes;
    unsigned long long stream_id; /* of its latest use, which `released` follows */
    cu_event released;
    bool taken;
    double needed_at;    /* when a call last used a good part of it */
    scratch_block *next; /* the list starts with the least recently used */
};

os_lock scratch_lock = OS_LOCK_INIT;
static pthread_cond_t block_returned = PTHREAD_COND_INITIALIZER;

static void unlink_block(device *d, const scratch_block *block) {
    scratch_block **link = &d->blocks;
    while (*link != block) link = &(*link)->next;
    *link = block->next;
}

static void append_block(device *d, scratch_block *block) {
    scratch_block **link = &d->blocks;
    while (*link) link = &(*link)->next;
    block->next = NULL;
    *link = block;
}

static void forget_block(device *d, scratch_block *block) {
    unlink_block(d, block);
    driver.cuEventDestroy_v2(block->released);
    free(block);
}

/* After a fault on the GPU, no work runs any more. */
static bool is_finished(const scratch_block *block) {
    return !block->taken && driver.cuEventQuery(block->released) != CU_NOT_READY;
}

void free_idle_blocks(device *d, double idle_s) {
    double now = os_seconds();
    for (scratch_block *block = d->blocks, *next; block; block = next) {
        next = block->next;
        if (now - block->needed_at < idle_s || !is_finished(block)) continue;
        driver.cuMemFree_v2(block->memory);
        forget_block(d, block);
    }
    if (d->pool) driver.cuMemPoolTrimTo(d->pool, 0);
}

/* A pool's memory outlives a context, but events do not. */
bool free_blocks_of_dead_context(device *d) {
    while (d->blocks) {
        scratch_block *block = d->blocks;
        if (driver.cuMemFree_v2(block->memory) == CU_INVALID_CONTEXT) return false;
        d->blocks = block->next;
        free(block);
    }
    if (d->pool) driver.cuMemPoolDestroy(d->pool);
    d->pool = NULL;
    return true;
}

static cu_result allocate_from_pool(const gpu_run *run, int64_t bytes, void **memory) {
    device *d = run->device;
    cu_pool_properties properties = {.allocation_type = CU_POOL_PINNED,
                                     .location_type = CU_POOL_ON_DEVICE,
                                     .location_id = d->ordinal};
    cu_result result = d->pool ? CU_SUCCESS : driver.cuMemPoolCreate(&d->pool, &properties);
    if (result != CU_SUCCESS) return result;
    return driver.cuMemAllocFromPoolAsync(memory, (size_t)bytes, d->pool, run->stream);
}

cu_result allocate_in_stream(const gpu_run *run, int64_t bytes, void **memory) {
    os_acquire(&scratch_lock);
    cu_result result = allocate_from_pool(run, bytes, memory);
    os_release(&scratch_lock);
    return result;
}

typedef struct {
    const gpu_run *run;
    unsigned long long stream_id;
    int64_t bytes;
    double now;
} request;

static bool is_well_used_by(const scratch_block *block, const request *r) {
    return 4 * r->bytes >= block->bytes;
}

/* Small calls must not keep a large block from falling idle. */
static bool suits(const scratch_block *block, const request *r) {
    return !block->taken && block->bytes >= r->bytes &&
           (is_well_used_by(block, r) || r->now - block->needed_at < SCRATCH_IDLE_S);
}

/* One that the stream can use with no wait. */
static scratch_block *ready_block(const request *r) {
    scratch_block *first = r->run->device->blocks;
    for (scratch_block *block = first; block; block = block->next)
        if (block->stream_id == r->stream_id && suits(block, r)) return block;
    for (scratch_block *block = first; block; block = block->next)
        if (suits(block, r) && is_finished(block)) return block;
    return NULL;
}

static cu_result free_in_stream(const gpu_run *run, scratch_block *block) {
    cu_result result = driver.cuMemFreeAsync(block->memory, run->stream);
    forget_block(run->device, block);
    return result;
}

static bool has_room(const request *r) {
    const device *d = r->run->device;
    int64_t held = r->bytes;
    for (const scratch_block *block = d->blocks; block; block = block->next) held += block->bytes;
    return held <= scratch_cap(d) + larger(0, scratch_cap(d) - bytes_in_arenas(d->ordinal));
}

/* The stream's own block, which does not suit it; else, if room is short, the least recent one. */
static scratch_block *block_to_replace(const request *r) {
    scratch_block *oldest = NULL;
    for (scratch_block *block = r->run->device->blocks; block; block = block->next) {
        if (block->taken) continue;
        if (block->stream_id == r->stream_id) return block;
        if (!oldest) oldest = block;
    }
    return has_room(r) ? NULL : oldest;
}

static cu_result add_block(const request *r, scratch_block **added) {
    scratch_block *block = malloc(sizeof *block);
    if (!block) return CU_OUT_OF_MEMORY;
    *block = (scratch_block){.bytes = r->bytes};
    cu_result result = driver.cuEventCreate(&block->released, CU_EVENT_DISABLE_TIMING);
    if (result != CU_SUCCESS) {
        free(block);
        return result;
    }
    result = allocate_from_pool(r->run, r->bytes, &block->memory);
    if (result == CU_OUT_OF_MEMORY) {
        free_idle_blocks(r->run->device, 0);
        result = allocate_from_pool(r->run, r->bytes, &block->memory);
    }
    append_block(r->run->device, block);
    if (result != CU_SUCCESS) {
        forget_block(r->run->device, block);
        return result;
    }
    wake_janitor();
    *added = block;
    return CU_SUCCESS;
}

static cu_result find_block(const request *r, scratch_block **found) {
    for (;;) {
        *found = ready_block(r);
        if (*found) return CU_SUCCESS;
        scratch_block *block = block_to_replace(r);
        if (block) {
            cu_result result = driver.cuStreamWaitEvent(r->run->stream, block->released, 0);
            *found = block;
            if (result != CU_SUCCESS || suits(block, r)) return result;
            result = free_in_stream(r->run, block);
            if (result != CU_SUCCESS) return result;
        } else if (has_room(r) || !r->run->device->blocks) {
            return add_block(r, found);
        } else {
            /* Other threads are submitting work to every block. */
            pthread_cond_wait(&block_returned, &scratch_lock);
        }
    }
}

cu_result take_block(const gpu_run *run, int64_t bytes, scratch_block **taken, void **memory) {
    request r = {run, 0, round_up(bytes, SCRATCH_PAGE), os_seconds()};
    cu_result result = driver.cuStreamGetId(run->stream, &r.stream_id);
    if (result != CU_SUCCESS) return result;
    os_acquire(&scratch_lock);
    result = find_block(&r, taken);
    if (result == CU_SUCCESS) {
        scratch_block *block = *taken;
        block->taken = true;
        block->stream_id = r.stream_id;
        if (is_well_used_by(block, &r)) block->needed_at = r.now;
        *memory = block->memory;
    }
    os_release(&scratch_lock);
    return result;
}

cu_result return_block(const gpu_run *run, scratch_block *block) {
    cu_result result = driver.cuEventRecord(block->released, run->stream);
    os_acquire(&scratch_lock);
    if (result == CU_SUCCESS) {
        block->taken = false;
        unlink_block(run->device, block);
        append_block(run->device, block);
    } else {
        /* With no event, no other stream could tell when it is free. */
        result = free_in_stream(run, block);
    }
    pthread_cond_broadcast(&block_returned);
    os_release(&scratch_lock);
    return result;
}
