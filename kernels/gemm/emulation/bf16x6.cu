// Large FP32 products on Hopper's bfloat16 tensor cores, with no input bit dropped. Each operand is
// packed as three planes, and the six largest of the nine plane products are summed; the other
// three lie below FP32's rounding. The tensor cores, and the chip's power limit, bound it.
#include "gemm/emulation/bf16x6_pack.cuh"
#include "gemm/large/warpgroups.cuh"

struct block_memory {
    char slabs[BF16X6_STAGES][2][BF16X6_SLAB_BYTES];
    ring<BF16X6_STAGES> barriers;
    int slabs_in_tile[BF16X6_STAGES]; // with a tile's first stage: how many it has, or SKIP
};
static_assert(sizeof(block_memory) <= BF16X6_SHARED_BYTES);
constexpr int SKIP = -1;

struct bf16x6_tile {
    int64_t sum; // counts the parts of every batch entry
    int64_t strip_a, strip_b;
};

template <class T> DEVICE bf16x6_tile tile_of(const bf16x6_params &p, int64_t item) {
    int half = divmod(item, REALS<T>);
    tile_place square = take_tile(item, p.grid);
    return {item, square.row, square.col * REALS<T> + half};
}

DEVICE int64_t first_slab(const packed_operand &x, int64_t sum, int64_t strip) {
    return (sum * x.strips + strip) * x.slabs_per_strip;
}

// Whether the scaled planes, or a sum of their products, could overflow. A whole warp calls this.
DEVICE bool out_of_range(const bf16x6_params &p, int64_t slab_a, int64_t slab_b) {
    uint32_t a = 0, b = 0;
#pragma unroll 8
    for (int slab = threadIdx.x % WARP; slab < p.a.slabs_per_strip; slab += WARP) {
        a = max(a, load(p.a.exponents + slab_a + slab));
        b = max(b, load(p.b.exponents + slab_b + slab));
    }
    // The scaled values are below 2^log_a and 2^log_b.
    int log_a = int(__reduce_max_sync(~0u, a)) - 126 + SCALE_LOG2;
    int log_b = int(__reduce_max_sync(~0u, b)) - 126 + SCALE_LOG2;
    return max(log_a, log_b) > 126 || log_a + log_b + BF16X6_MOST_K_LOG2 > 126;
}

template <class T> DEVICE void produce(block_memory &shared, const bf16x6_params &p, slice work) {
    bool reads = !is_zero(value_of<T>(p.sum.op.alpha)), leader = threadIdx.x == CONSUMERS;
    turn at;
    for (int64_t item = block_item(work); item < work.end; item += gridDim.x) {
        bf16x6_tile tile = tile_of<T>(p, item);
        int64_t slab_a = first_slab(p.a, tile.sum, tile.strip_a);
        int64_t slab_b = first_slab(p.b, tile.sum, tile.strip_b);
        bool wanted =
            touches(p.sum.op.c, tile.strip_a * BF16X6_SIDE, tile.strip_b * BF16X6_SIDE / REALS<T>,
                    BF16X6_SIDE, BF16X6_SIDE / REALS<T>);
        bool declined = wanted && reads && out_of_range(p, slab_a, slab_b);
        int slabs = !wanted || declined ? SKIP : reads ? int(p.a.slabs_per_strip) : 0;
        if (leader && wanted)
            store(flag_at(&p.declined, tile.sum, tile.strip_a, tile.strip_b), uint8_t(declined));
        for (int slab = 0; leader && slab < max(slabs, 1); slab++, at.advance(BF16X6_STAGES)) {
            uint64_t *full = &shared.barriers.full[at.stage];
            shared.barriers.await_empty(at);
            if (slab == 0) shared.slabs_in_tile[at.stage] = slabs;
            barrier_arrive_expecting(full, slabs > 0 ? 2 * BF16X6_SLAB_BYTES : 0);
            if (slabs <= 0) continue;
            bulk_copy(shared.slabs[at.stage][0], p.a.slabs + (slab_a + slab) * BF16X6_SLAB_BYTES,
                      BF16X6_SLAB_BYTES, full);
            bulk_copy(shared.slabs[at.stage][1], p.b.slabs + (slab_b + slab) * BF16X6_SLAB_BYTES,
                      BF16X6_SLAB_BYTES, full);
        }
        __syncwarp();
    }
}

// Tensor cores truncate as they add. So they sum only one slab, smallest terms first, and ordinary
// additions, which round to nearest, carry the total.
DEVICE void multiply_slabs(float (&acc)[64], const char *slab_a, const char *slab_b) {
    constexpr int NEXT_PLANE = BF16X6_PLANE_BYTES / 16, NEXT_K = 2 * NEXT_RUN_BYTES / 16;
    uint64_t a = operand_descriptor(slab_a, NEXT_RUN_BYTES, 8 * RUN_BYTES);
    uint64_t b = operand_descriptor(slab_b, NEXT_RUN_BYTES, 8 * RUN_BYTES);
    warpgroup_begin();
#pragma unroll
    for (int order = BF16X6_PLANES - 1; order >= 0; order--)
#pragma unroll
        for (int plane = 0; plane <= order; plane++)
#pragma unroll
            for (int k = 0; k < BF16X6_K / 16; k++)
                warpgroup_multiply<inputs::bf16>(acc, a + plane * NEXT_PLANE + k * NEXT_K,
                                                 b + (order - plane) * NEXT_PLANE + k * NEXT_K,
                                                 order < BF16X6_PLANES - 1 || plane > 0 || k > 0);
    warpgroup_commit();
    warpgroup_wait<0>();
    pin(acc);
}

template <class T> DEVICE void consume(block_memory &shared, const bf16x6_params &p, slice work) {
    constexpr int PREFETCH_LEAD = 6; // slabs
    int own_lines = own_warpgroup() * 64 * RUN_BYTES;
    turn at;
    auto release = [&] {
        __syncwarp();
        if (threadIdx.x % WARP == 0) barrier_arrive(&shared.barriers.empty[at.stage]);
        at.advance(BF16X6_STAGES);
    };
    for (int64_t item = block_item(work); item < work.end; item += gridDim.x) {
        bf16x6_tile tile = tile_of<T>(p, item);
        int64_t i = tile.strip_a * BF16X6_SIDE, j = tile.strip_b * BF16X6_SIDE / REALS<T>;
        int64_t entry = tile.sum, split = divmod(entry, p.sum.splits);
        output<T> out = output_of<T>(p.sum, entry, split);
        shared.barriers.await_full(at);
        // Only the lane that releases the stage reads it.
        int slabs = __shfl_sync(~0u, threadIdx.x % WARP ? 0 : shared.slabs_in_tile[at.stage], 0);
        if (slabs <= 0) release();
        if (slabs == SKIP) continue;

        float total[64] = {}, acc[64];
        for (int slab = 0; slab < slabs; slab++) {
            if (slab == max(slabs - PREFETCH_LEAD, 0) && !is_zero(out.beta))
                prefetch_tile(*out.c, entry * p.sum.splits + split, i, j, BF16X6_SIDE / REALS<T>);
            shared.barriers.await_full(at);
            multiply_slabs(acc, shared.slabs[at.stage][0] + own_lines, shared.slabs[at.stage][1]);
            release();
#pragma unroll
            for (int e = 0; e < 64; e++) total[e] += acc[e];
        }
#pragma unroll
        for (float &sum : total) sum *= 1 / (SCALE * SCALE);
        if (!traits<T>::complex && p.has_epilogue)
            epilogue_tile(p.epilogue, entry, i, j, total);
        else
            write_tile(out, i, j, total);
    }
}

template <class T> DEVICE void bf16x6_multiply(const bf16x6_params &p, slice work) {
    block_memory &shared = *shared_memory<block_memory>();
    shared.barriers.init(1);
    __syncthreads();
    if (threadIdx.x < CONSUMERS)
        consume<T>(shared, p, work);
    else
        produce<T>(shared, p, work);
}

BF16X6_KERNELS(DEFINE_KERNEL)
