/* A kernel's memory: checked global accesses, guarded shared memory, and copies that land late. */
#include "internal.h"

#include <sanitizer/asan_interface.h>
#include <string.h>

enum { GUARD_BYTES = 16 << 10, RECENT_ALLOCATIONS = 4, MOST_PENDING_COPIES = 1024 };

typedef struct {
    uintptr_t start;
    size_t bytes;
    int64_t *counter;
} region;

typedef struct {
    void *shared;
    const void *global;
    unsigned bytes, present, group;
} pending_copy;

typedef struct {
    unsigned started, landed, groups;
} copy_queue;

/* The lines that this block has read or written, and the block's number. A scattered access costs a
 * whole line: an H100 takes that long over saxpy with an increment of 128. */
enum { SETS = 1 << 15, WAYS = 4 };
static uint64_t known_lines[SETS][WAYS], blocks_begun;

static void count_line(const void *address, bool writes) {
    uint64_t line = (uintptr_t)address / LINE_BYTES * 2 + writes;
    uint64_t *set = known_lines[(line ^ line >> 15 ^ line >> 30) % SETS];
    uint64_t tag = line | blocks_begun << 42;
    /* Operands that happen to share sets must not evict each other at every access. */
    for (int way = 0; way < WAYS; way++)
        if (set[way] == tag) return;
    memmove(set + 1, set, (WAYS - 1) * sizeof *set);
    set[0] = tag;
    work_done.lines++;
}

static region recent[RECENT_ALLOCATIONS];
static unsigned regions_seen;

static _Alignas(
    1024) char arenas[MOST_CLUSTER_BLOCKS][GUARD_BYTES + MOST_SHARED_BYTES + GUARD_BYTES];
static const launch *running;
static size_t shared_bytes;
static bool has_awaited[MOST_CLUSTER_BLOCKS];

static copy_queue queues[MOST_FIBERS];
static pending_copy pending[MOST_PENDING_COPIES][MOST_FIBERS];

char *shared_memory_of(int rank) { return arenas[rank] + GUARD_BYTES; }

void begin_traffic(const launch *launch) {
    memset(recent, 0, sizeof recent);
    running = launch;
    shared_bytes = launch->shared_bytes;
    for (int rank = 0; rank < (int)launch->cluster; rank++) {
        ASAN_UNPOISON_MEMORY_REGION(arenas[rank], sizeof *arenas);
        memset(arenas[rank], NAN_BYTE, GUARD_BYTES);
        memset(shared_memory_of(rank) + shared_bytes, NAN_BYTE, GUARD_BYTES);
        ASAN_POISON_MEMORY_REGION(arenas[rank], sizeof *arenas);
        ASAN_UNPOISON_MEMORY_REGION(shared_memory_of(rank), shared_bytes);
    }
}

void begin_cluster_traffic(size_t fibers) {
    blocks_begun++;
    for (int rank = 0; rank < (int)running->cluster; rank++) {
        memset(shared_memory_of(rank), NAN_BYTE, shared_bytes);
        has_awaited[rank] = !running->is_dependent;
    }
    memset(queues, 0, fibers * sizeof *queues);
}

static bool is_intact(const char *guard) {
    return guard[0] == (char)NAN_BYTE && memcmp(guard, guard + 1, GUARD_BYTES - 1) == 0;
}

cu_result end_traffic(const launch *launch) {
    for (int rank = 0; rank < (int)launch->cluster; rank++) {
        ASAN_UNPOISON_MEMORY_REGION(arenas[rank], sizeof *arenas);
        if (!is_intact(arenas[rank]) || !is_intact(shared_memory_of(rank) + shared_bytes))
            return refuse(CU_ILLEGAL_ADDRESS, "%s wrote outside its %zu bytes of shared memory",
                          launch->function->name, shared_bytes);
    }
    return CU_SUCCESS;
}

enum { RANK_SHIFT = 24 };

uint32_t sim_cluster_address(uint32_t address, int rank) {
    if (rank >= (int)running->cluster)
        trap(CU_ILLEGAL_ADDRESS, "the cluster has no block %d", rank);
    return address % (1U << RANK_SHIFT) | (uint32_t)(rank + 1) << RANK_SHIFT;
}

void *sim_cluster_memory(uint32_t address, size_t bytes) {
    int rank = address >> RANK_SHIFT ? (int)(address >> RANK_SHIFT) - 1 : sim_here.rank;
    address %= 1U << RANK_SHIFT;
    if (!block_is_live(rank)) trap(CU_ILLEGAL_ADDRESS, "block %d of the cluster has ended", rank);
    if (address + bytes > shared_bytes)
        trap(CU_ILLEGAL_ADDRESS, "%u is outside shared memory", address);
    if (address % bytes)
        trap(CU_MISALIGNED_ADDRESS, "%u is not aligned to %zu bytes", address, bytes);
    return shared_memory_of(rank) + address;
}

void sim_await_prior_grids(void) { has_awaited[sim_here.rank] = true; }

static bool holds(uintptr_t start, size_t size, const void *address, size_t bytes) {
    size_t offset = (uintptr_t)address - start;
    return offset < size && offset + bytes <= size;
}

__attribute__((noinline)) static void access_new_region(const void *address, size_t bytes) {
    allocation *a = allocation_at(address);
    if (!a || a->dormant || !holds((uintptr_t)a->start, a->bytes, address, bytes)) {
        trap(CU_ILLEGAL_ADDRESS, "%zu bytes at %p are outside every allocation", bytes, address);
    } else if (a->kind == ON_DEVICE && a->device != current->device) {
        trap(CU_ILLEGAL_ADDRESS, "%p is on another device", address);
    } else if (!use_in_order(a, running_position)) {
        trap(CU_ILLEGAL_ADDRESS, "%p is a pool's, and another stream may still use it", address);
    } else {
        int64_t *counter = a->kind == ON_DEVICE ? &work_done.device_bytes : &work_done.host_bytes;
        recent[regions_seen++ % RECENT_ALLOCATIONS] =
            (region){(uintptr_t)a->start, a->bytes, counter};
        *counter += (int64_t)bytes;
    }
}

void sim_count_conversion(void) { work_done.conversions++; }

void sim_count_ticket(void) { work_done.drew_tickets = true; }

void sim_access(const void *address, size_t bytes, size_t alignment, bool writes) {
    count_line(address, writes);
    if (!has_awaited[sim_here.rank])
        trap(CU_LAUNCH_FAILED, "touches global memory while the prior grid may still run");
    if ((uintptr_t)address & (alignment - 1))
        trap(CU_MISALIGNED_ADDRESS, "%p is not aligned to %zu bytes", address, alignment);
    for (const region *r = recent; r < recent + RECENT_ALLOCATIONS; r++)
        if (holds(r->start, r->bytes, address, bytes)) {
            *r->counter += (int64_t)bytes;
            return;
        }
    access_new_region(address, bytes);
}

/* Hardware may write at any time up to the wait, so until then the target is NaN. */
void sim_start_copy(void *shared, const void *global, size_t bytes, size_t present) {
    copy_queue *queue = &queues[running_fiber];
    if ((uintptr_t)shared % bytes)
        trap(CU_MISALIGNED_ADDRESS, "a copy's target is not aligned to %zu bytes", bytes);
    if (!holds((uintptr_t)sim_here.shared, shared_bytes, shared, bytes))
        trap(CU_ILLEGAL_ADDRESS, "a copy's target is outside shared memory");
    if (queue->started - queue->landed == MOST_PENDING_COPIES)
        trap(CU_LAUNCH_FAILED, "more than %d copies are on their way", MOST_PENDING_COPIES);
    memset(shared, NAN_BYTE, bytes);
    pending[queue->started++ % MOST_PENDING_COPIES][running_fiber] =
        (pending_copy){shared, global, bytes, present, queue->groups};
}

void sim_commit_copies(void) { queues[running_fiber].groups++; }

void sim_land_copies(int pending_groups) {
    copy_queue *queue = &queues[running_fiber];
    for (; queue->landed != queue->started; queue->landed++) {
        const pending_copy *copy = &pending[queue->landed % MOST_PENDING_COPIES][running_fiber];
        if (copy->group + pending_groups >= queue->groups) return;
        memset(copy->shared, 0, copy->bytes);
        if (copy->present) memcpy(copy->shared, copy->global, copy->present);
    }
}
