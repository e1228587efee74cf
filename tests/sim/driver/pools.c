/* Stream-ordered memory. */
#include "internal.h"

#include <stdlib.h>
#include <string.h>

/* A pool takes its memory from the device in steps of this size. */
enum { POOL_STEP = 32 << 20 };

struct cu_pool {
    cu_device device;
    cu_pool next;
};

static cu_pool pools;
int64_t pool_count;

cu_result cuMemPoolCreate(cu_pool *pool, const cu_pool_properties *properties) {
    ENTER(NEEDS_INIT);
    if (sim.without_pools) return CU_NOT_SUPPORTED;
    TRY(unsafe_under_capture("creating a pool"));
    if (properties->allocation_type != CU_POOL_PINNED ||
        properties->location_type != CU_POOL_ON_DEVICE || !device_at(properties->location_id))
        return CU_INVALID_VALUE;
    *pool = zeroed(sizeof **pool);
    **pool = (struct cu_pool){properties->location_id, pools};
    pools = *pool;
    pool_count++;
    return CU_SUCCESS;
}

cu_result cuMemPoolTrimTo(cu_pool pool, size_t kept_bytes) {
    (void)kept_bytes;
    ENTER(NEEDS_INIT);
    TRY(unsafe_under_capture("trimming a pool"));
    return pool ? CU_SUCCESS : CU_INVALID_VALUE;
}

cu_result cuMemPoolDestroy(cu_pool pool) {
    ENTER(NEEDS_INIT);
    cu_pool *link = &pools;
    while (*link && *link != pool) link = &(*link)->next;
    if (!*link) return CU_INVALID_VALUE;
    TRY(unsafe_under_capture("destroying a pool"));
    for (const allocation *a = allocations; a; a = a->next)
        if (a->pool == pool && a->last_use.stream_id)
            return refuse(CU_INVALID_VALUE, "a pool is destroyed with work in flight");
    *link = pool->next;
    free(pool);
    pool_count--;
    return CU_SUCCESS;
}

bool use_in_order(allocation *a, stream_position now) {
    if (!a->pool) return true;
    bool is_ordered = !a->last_use.stream_id || a->last_use.stream_id == now.stream_id;
    a->last_use = now;
    return is_ordered;
}

/* A graph's allocation or free node. */
typedef struct {
    task task;
    allocation *memory;
    bool frees;
} memory_node;

static void run_memory_node(const task *task) {
    const memory_node *node = (const memory_node *)task;
    node->memory->dormant = node->frees;
    if (!node->frees) memset(node->memory->start, NAN_BYTE, node->memory->bytes);
}

static cu_result record_memory_node(cu_stream stream, allocation *memory, bool frees) {
    memory_node node = {{.run = run_memory_node, .size = sizeof node}, memory, frees};
    return submit(stream, &node.task);
}

cu_result cuMemAllocFromPoolAsync(void **address, size_t bytes, cu_pool pool, cu_stream stream) {
    ENTER(NEEDS_CONTEXT);
    cu_graph capture;
    TRY(open_stream(stream, &capture));
    if (!capture) TRY(unsafe_under_capture("allocating from a pool"));
    if (!capture && free_bytes(pool->device) < POOL_STEP) return CU_OUT_OF_MEMORY;
    TRY(allocate(address, (allocation){.bytes = bytes,
                                       .device = pool->device,
                                       .pool = capture ? NULL : pool,
                                       .graph = capture,
                                       .dormant = capture != NULL}));
    use_in_order(allocations, next_position(stream));
    return capture ? record_memory_node(stream, allocations, false) : CU_SUCCESS;
}

cu_result cuMemFreeAsync(void *address, cu_stream stream) {
    ENTER(NEEDS_CONTEXT);
    cu_graph capture;
    allocation *found;
    TRY(open_stream(stream, &capture));
    TRY(find_to_free(address, &found));
    if (found->graph != capture)
        return refuse(CU_INVALID_VALUE, "%p is freed outside the graph that allocated it", address);
    if (capture) return record_memory_node(stream, found, true);
    TRY(unsafe_under_capture("freeing to a pool"));
    if (!use_in_order(found, next_position(stream)))
        return refuse(CU_INVALID_VALUE, "%p is freed while another stream uses it", address);
    release(found);
    return CU_SUCCESS;
}
