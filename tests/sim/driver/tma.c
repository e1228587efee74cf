/* The Tensor Memory Accelerator. A load's target is NaN until no thread can run without it, and a
 * store reads its source only when the thread waits for it. */
#include "internal.h"

#include <string.h>

enum { RANK = 3, UNIT_BYTES = 16, LONGEST_BOX_SIDE = 256, MOST_PENDING = 8192 };

typedef struct {
    char *address;
    uint64_t sides[RANK], strides[RANK - 1];
    unsigned box[RANK];
    int size, swizzle_bytes;
    bool rounds_to_tf32;
} tensor;
_Static_assert(sizeof(tensor) <= sizeof(tensor_map), "the map holds it");

typedef struct {
    tensor map;
    int at[RANK];
    uint32_t shared, barrier;
    int fiber;
    bool is_committed;
} tma_copy;

static tma_copy loads[MOST_PENDING], stores[MOST_PENDING];
static int load_count, store_count;

static bool is_encodable(const tensor *t) {
    bool fits = (uintptr_t)t->address % UNIT_BYTES == 0;
    for (int i = 0; i < RANK; i++)
        fits &= t->sides[i] - 1 <= UINT32_MAX && t->box[i] - 1 < LONGEST_BOX_SIDE &&
                (i == 0 || (t->strides[i - 1] % UNIT_BYTES == 0 && t->strides[i - 1] >> 40 == 0));
    int run_bytes = (int)t->box[0] * t->size;
    return fits && run_bytes % UNIT_BYTES == 0 &&
           (!t->swizzle_bytes || run_bytes == t->swizzle_bytes);
}

cu_result cuTensorMapEncodeTiled(void *map, int type, unsigned rank, void *address,
                                 const uint64_t *sides, const uint64_t *strides,
                                 const unsigned *box, const unsigned *steps, int interleave,
                                 int swizzle, int promotion, int fill) {
    (void)promotion;
    ENTER(NEEDS_CONTEXT);
    if (rank != RANK || interleave || fill || steps[0] * steps[1] * steps[2] != 1)
        return refuse(CU_INVALID_VALUE, "such a tensor map is not simulated");
    tensor t = {address,
                {sides[0], sides[1], sides[2]},
                {strides[0], strides[1]},
                {box[0], box[1], box[2]},
                type == CU_TENSOR_MAP_DATA_TYPE_UINT8    ? 1
                : type == CU_TENSOR_MAP_DATA_TYPE_UINT16 ? 2
                                                         : 4,
                swizzle ? UNIT_BYTES << swizzle : 0,
                type == CU_TENSOR_MAP_DATA_TYPE_TFLOAT32};
    if ((uintptr_t)map % _Alignof(tensor_map) || !is_encodable(&t))
        return refuse(CU_INVALID_VALUE, "a tensor map's address, strides or box are out of range");
    memcpy(map, &t, sizeof t);
    return CU_SUCCESS;
}

uint32_t swizzled(uint32_t address, int swizzle_bytes) {
    return swizzle_bytes ? address ^ (address >> 3 & (uint32_t)(swizzle_bytes - UNIT_BYTES))
                         : address;
}

static int box_bytes(const tensor *t) { return (int)(t->box[0] * t->box[1] * t->box[2]) * t->size; }

static void round_to_tf32(uint32_t words[4]) {
    for (int i = 0; i < 4; i++)
        if ((words[i] & 0x7FFFFFFF) < 0x7F800000) words[i] = (words[i] + 0x1000) & ~0x1FFFU;
}

typedef enum { CHECK, LOAD, STORE } tma_action;

/* A store writes whole units, even where a run ends inside one. */
static void act_on_box(const tma_copy *copy, tma_action action) {
    const tensor *t = &copy->map;
    int run_bytes = (int)t->box[0] * t->size;
    for (int offset = 0; offset < box_bytes(t); offset += UNIT_BYTES) {
        int64_t start = (int64_t)copy->at[0] * t->size + offset % run_bytes;
        unsigned runs = (unsigned)(offset / run_bytes);
        uint64_t run = (uint64_t)copy->at[1] + runs % t->box[1];
        uint64_t entry = (uint64_t)copy->at[2] + runs / t->box[1];
        bool exists = run < t->sides[1] && entry < t->sides[2];
        size_t present = exists ? clamp((int64_t)t->sides[0] * t->size - start, 0, UNIT_BYTES) : 0;
        char *global = t->address + start + run * t->strides[0] + entry * t->strides[1];
        void *shared =
            sim_cluster_memory(swizzled(copy->shared + offset, t->swizzle_bytes), UNIT_BYTES);
        if (action != STORE) memset(shared, action == CHECK ? NAN_BYTE : 0, UNIT_BYTES);
        if (!present) continue;
        if (action != LOAD)
            sim_access(global, action == STORE ? UNIT_BYTES : present, UNIT_BYTES, action == STORE);
        if (action == LOAD) memcpy(shared, global, present);
        if (action == LOAD && t->rounds_to_tf32) round_to_tf32(shared);
        if (action == STORE) memcpy(global, shared, UNIT_BYTES);
    }
}

static tma_copy *enqueue(tma_copy *queue, int *count, const void *map, const int at[RANK],
                         uint32_t shared) {
    if (*count == MOST_PENDING) trap(CU_LAUNCH_FAILED, "too many TMA copies are on their way");
    if (shared % 128) trap(CU_MISALIGNED_ADDRESS, "a TMA box is not aligned to 128 bytes");
    tma_copy *copy = &queue[(*count)++];
    *copy = (tma_copy){.at = {at[0], at[1], at[2]}, .shared = shared, .fiber = running_fiber};
    memcpy(&copy->map, map, sizeof copy->map);
    if (at[0] * copy->map.size % UNIT_BYTES)
        trap(CU_MISALIGNED_ADDRESS, "a TMA box starts inside a unit of 16 bytes");
    return copy;
}

void sim_tma_load(uint32_t shared, const void *map, const int at[RANK], uint32_t barrier,
                  unsigned ranks) {
    for (; ranks; ranks &= ranks - 1) {
        int rank = __builtin_ctz(ranks);
        tma_copy *copy = enqueue(loads, &load_count, map, at, sim_cluster_address(shared, rank));
        copy->barrier = sim_cluster_address(barrier, rank);
        act_on_box(copy, CHECK);
    }
}

void begin_cluster_tma(void) { load_count = store_count = 0; }

bool has_tma_loads(void) { return load_count > 0; }

bool land_tma_load(uint64_t *random) {
    if (load_count == 0) return false;
    tma_copy *place = &loads[next_random(random) % (uint64_t)load_count], copy = *place;
    *place = loads[--load_count];
    act_on_box(&copy, LOAD);
    sim_mbarrier_update(copy.barrier, 0, -box_bytes(&copy.map));
    return true;
}

void sim_tma_store(const void *map, const int at[RANK], uint32_t shared) {
    enqueue(stores, &store_count, map, at, sim_cluster_address(shared, sim_here.rank));
}

void sim_tma_commit_stores(void) {
    for (int i = 0; i < store_count; i++)
        stores[i].is_committed |= stores[i].fiber == running_fiber;
}

void sim_tma_wait_for_stores(void) {
    for (int i = store_count - 1; i >= 0; i--) {
        if (stores[i].fiber != running_fiber || !stores[i].is_committed) continue;
        act_on_box(&stores[i], STORE);
        stores[i] = stores[--store_count];
    }
}

void check_no_tma_store_is_pending(void) {
    for (int i = 0; i < store_count; i++)
        if (stores[i].fiber == running_fiber)
            trap(CU_LAUNCH_FAILED, "ends while a TMA store may still read its shared memory");
}
