/* Scratch for captured calls. A graph with an allocation node cannot be cloned or be a child, so
 * graphs refer to arenas instead. An arena is a range of addresses that is mapped as far as its
 * calls need, which lets it grow under the kernels that already point into it.
 *
 * Calls share an arena if they cannot run together: those of one stream in one capture, and those
 * of graphs that were given the same workspace. */
#include "cuda/scratch/stores.h"

#include <stdlib.h>

typedef struct arena {
    char *start;
    int64_t reserved, mapped;
    cu_device ordinal;
    const void *workspace;
    const void *stream; /* of its latest call */
    graph_ties ties;
    struct arena *next;
} arena;

static arena *arenas;

int64_t bytes_in_arenas(cu_device ordinal) {
    int64_t bytes = 0;
    for (const arena *a = arenas; a; a = a->next)
        if (a->ordinal == ordinal) bytes += a->mapped;
    return bytes;
}

static void free_arenas_but(const arena *kept, cu_device ordinal) {
    for (arena **link = &arenas; *link;) {
        arena *a = *link;
        if (a == kept || a->ordinal != ordinal || a->ties.graphs > 0) {
            link = &a->next;
            continue;
        }
        if (a->mapped > 0) driver.cuMemUnmap(a->start, (size_t)a->mapped);
        driver.cuMemAddressFree(a->start, (size_t)a->reserved);
        *link = a->next;
        free(a);
    }
}

void free_unused_arenas(cu_device ordinal) { free_arenas_but(NULL, ordinal); }

/* `wanted` says who asks. Sharing with its own stream or workspace comes before reuse. */
static arena *arena_for(const arena *wanted, unsigned long long capture_id) {
    arena *unused = NULL, *of_workspace = NULL;
    for (arena *a = arenas; a; a = a->next) {
        if (a->ordinal != wanted->ordinal) continue;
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

static cu_result add_arena(const device *d, arena **added) {
    arena *a = malloc(sizeof *a);
    if (!a) return CU_OUT_OF_MEMORY;
    /* No GPU has more, and the cap may be set past any range of addresses. */
    const int64_t most_reserved = 256 * KIB * MIB;
    *a = (arena){
        .reserved = smaller(scratch_cap(d), most_reserved), .ordinal = d->ordinal, .next = arenas};
    cu_result result =
        driver.cuMemAddressReserve((void **)&a->start, (size_t)a->reserved, 0, NULL, 0);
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
    free_arenas_but(a, a->ordinal);
    if (bytes > a->reserved || bytes_in_arenas(a->ordinal) + more > most_held)
        return CU_OUT_OF_MEMORY;
    if (more > scratch_cap(run->device) / 8) free_idle_blocks(run->device, 0);
    return map_more(a, (size_t)more);
}

static cu_result claim(const gpu_run *run, const arena *wanted, open_capture capture,
                       int64_t most_held, void **memory) {
    arena *a = arena_for(wanted, capture.id);
    cu_result result = a ? CU_SUCCESS : add_arena(run->device, &a);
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

cu_result take_from_arena(const gpu_run *run, int64_t bytes, int64_t most_held, void **memory) {
    const handle_modes *modes = &run->call->modes;
    arena wanted = {.mapped = bytes,
                    .ordinal = run->device->ordinal,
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
