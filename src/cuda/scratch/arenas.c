/* Scratch for captured calls. A graph with an allocation node cannot be cloned or be a child, so
 * graphs refer to arenas instead. An arena is a range of addresses that is mapped as far as its
 * calls need, which lets it grow under the kernels that already point into it.
 *
 * Calls share an arena if they cannot run together: those of one stream in one capture, and those
 * of graphs that were given the same workspace. On a full GPU, an arena is LEAST_SCRATCH of the
 * host's pinned memory. */
#include "cuda/scratch/stores.h"

#include <stdlib.h>

typedef struct arena {
    char *start;
    int64_t reserved, mapped;
    cu_device ordinal;
    unsigned long long host_context_id; /* that pinned it; 0 if it is on the GPU */
    const void *workspace;
    const void *stream; /* of its latest call */
    graph_ties ties;
    struct arena *next;
} arena;

static arena *arenas;

int64_t bytes_in_arenas(cu_device ordinal) {
    int64_t bytes = 0;
    for (const arena *a = arenas; a; a = a->next)
        if (a->ordinal == ordinal && !a->host_context_id) bytes += a->mapped;
    return bytes;
}

static void release_memory(const arena *a) {
    if (a->host_context_id) {
        driver.cuMemFreeHost(a->start);
        return;
    }
    if (a->mapped > 0) driver.cuMemUnmap(a->start, (size_t)a->mapped);
    driver.cuMemAddressFree(a->start, (size_t)a->reserved);
}

/* Pinned memory dies with its context, so only that context may free it. */
static void free_arenas_but(const arena *kept, const device *d) {
    for (arena **link = &arenas; *link;) {
        arena *a = *link;
        if (a == kept || a->ordinal != d->ordinal || a->ties.graphs > 0 ||
            (a->host_context_id && a->host_context_id != d->context_id)) {
            link = &a->next;
            continue;
        }
        release_memory(a);
        *link = a->next;
        free(a);
    }
}

void free_unused_arenas(const device *d) { free_arenas_but(NULL, d); }

/* `wanted` says who asks. Sharing with its own stream or workspace comes before reuse. */
static arena *arena_for(const arena *wanted, unsigned long long capture_id) {
    arena *unused = NULL, *of_workspace = NULL;
    for (arena *a = arenas; a; a = a->next) {
        if (a->ordinal != wanted->ordinal || a->host_context_id != wanted->host_context_id)
            continue;
        if (a->ties.graphs == 0)
            unused = a;
        else if (a->ties.capture_id == capture_id && a->stream == wanted->stream)
            return a;
        else if (a->ties.capture_id != capture_id && a->workspace &&
                 a->workspace == wanted->workspace)
            of_workspace = a;
    }
    return of_workspace ? of_workspace : unused;
}

static cu_result add_arena(const device *d, bool is_on_host, arena **added) {
    arena *a = malloc(sizeof *a);
    if (!a) return CU_OUT_OF_MEMORY;
    /* No GPU has more, and the cap may be set past any range of addresses. */
    const int64_t most_reserved = 256 * KIB * MIB;
    *a = (arena){
        .reserved = smaller(scratch_cap(d), most_reserved), .ordinal = d->ordinal, .next = arenas};
    if (is_on_host) {
        a->host_context_id = d->context_id;
        a->reserved = a->mapped = LEAST_SCRATCH;
    }
    cu_result result =
        is_on_host
            ? driver.cuMemAllocHost_v2((void **)&a->start, (size_t)a->reserved)
            : driver.cuMemAddressReserve((void **)&a->start, (size_t)a->reserved, 0, NULL, 0);
    if (result == CU_SUCCESS)
        *added = arenas = a;
    else
        free(a);
    return result;
}

static cu_result map_more(arena *a, size_t bytes) {
    cu_memory_properties properties = {.allocation_type = CU_POOL_PINNED,
                                       .location_type = CU_POOL_ON_DEVICE,
                                       .location_id = a->ordinal};
    unsigned long long memory;
    cu_result result = driver.cuMemCreate(&memory, bytes, &properties, 0);
    if (result != CU_SUCCESS) return result;
    char *end = a->start + a->mapped;
    result = driver.cuMemMap(end, bytes, 0, memory, 0);
    /* The mapping keeps the memory. */
    driver.cuMemRelease(memory);
    if (result != CU_SUCCESS) return result;
    cu_memory_access access = {CU_POOL_ON_DEVICE, a->ordinal, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    result = driver.cuMemSetAccess(end, bytes, &access, 1);
    if (result == CU_SUCCESS)
        a->mapped += (int64_t)bytes;
    else
        driver.cuMemUnmap(end, bytes);
    return result;
}

static cu_result grow(const gpu_run *run, arena *a, int64_t bytes, int64_t most_held) {
    int64_t more = round_up(bytes, SCRATCH_PAGE) - a->mapped;
    if (more <= 0) return CU_SUCCESS;
    free_arenas_but(a, run->device);
    if (bytes > a->reserved || bytes_in_arenas(a->ordinal) + more > most_held)
        return CU_NOT_PERMITTED;
    if (more > scratch_cap(run->device) / 8) free_idle_blocks(run->device, 0);
    return map_more(a, (size_t)more);
}

static cu_result claim(const gpu_run *run, const arena *wanted, open_capture capture,
                       int64_t most_held, void **memory) {
    arena *a = arena_for(wanted, capture.id);
    cu_result result = a ? CU_SUCCESS : add_arena(run->device, wanted->host_context_id, &a);
    if (result == CU_SUCCESS) result = grow(run, a, wanted->mapped, most_held);
    if (result != CU_SUCCESS) return result;
    if (a->ties.graphs == 0) a->workspace = wanted->workspace;
    result = tie_to_graph(&a->ties, capture);
    if (result != CU_SUCCESS) return result;
    a->stream = wanted->stream;
    *memory = a->start;
    return CU_SUCCESS;
}

/* Asking for a stream's id would break its capture. */
static const void *identity_of(cu_stream stream) {
    static _Thread_local char of_this_thread;
    return stream == CU_STREAM_PER_THREAD ? &of_this_thread : (const void *)stream;
}

static cu_result take(const gpu_run *run, int64_t bytes, int64_t most_held, bool is_on_host,
                      void **memory) {
    const handle_modes *modes = &run->call->modes;
    arena wanted = {.mapped = bytes,
                    .ordinal = run->device->ordinal,
                    .host_context_id = is_on_host ? run->device->context_id : 0,
                    .stream = identity_of(run->stream),
                    .workspace = modes->workspace_bytes > 0 ? modes->workspace : NULL};
    open_capture capture;
    cu_result result = find_capture(run, &capture);
    if (result != CU_SUCCESS) return result;
    os_acquire(&scratch_lock);
    result = claim(run, &wanted, capture, most_held, memory);
    os_release(&scratch_lock);
    if (result != CU_SUCCESS) wake_janitor();
    return result;
}

cu_result take_from_arena(const gpu_run *run, int64_t bytes, int64_t most_held, void **memory) {
    return take(run, bytes, most_held, false, memory);
}

cu_result take_from_host_arena(const gpu_run *run, int64_t bytes, void **memory) {
    return take(run, bytes, 0, true, memory);
}
