// Multiplies planes on mma.sync, for the GPUs where that beats their FP32 units. The tensor cores
// truncate as they add, so ordinary additions carry the total from step to step.
#include "gemm/emulation/fp32/results.cuh"
#include "gemm/large/mma_sync/narrow_types.cuh"

// A step reads the SLOTS that hold 16 values of k.
template <mma_type TYPE, int PLANES, int SLOTS> struct planes_instruction : ldmatrix_fed<TYPE> {
    static constexpr int STEP_K = SLOTS * PLANE_K;
    static constexpr bool COPIES_ASYNC = true, READS_MN_MAJOR = false;
    using block = uint32_t[PLANES][4];

    template <class, bool, class Place>
    static DEVICE void read(block &planes, Place place_of, bool) {
        for_each<PLANES>(
            [&](int plane) { ldmatrix<false>(planes[plane], place_of(0, plane * PLANE_K)); });
    }

    static DEVICE void multiply(float (&acc)[BLOCK_VALUES], const block &a, const block &b) {
        float part[BLOCK_VALUES] = {};
#pragma unroll
        for (int order = PLANES - 1; order >= 0; order--) {
            if (TYPE == mma_type::f16 && order == 0)
                for_each<BLOCK_VALUES>([&](int e) { part[e] *= 1 / LOW_SCALE; });
#pragma unroll
            for (int plane = 0; plane <= order; plane++)
                for_each<2>([&](int col) {
                    mma<TYPE>(part + 4 * col, a[plane], b[order - plane][2 * col],
                              b[order - plane][2 * col + 1]);
                });
        }
        for_each<BLOCK_VALUES>([&](int e) { acc[e] += part[e]; });
    }
};

using halves_tile = mma_tile<PLANES_TILE, PLANES_TILE, 128, 4, 2, 4>;
using bfloats_tile = mma_tile<PLANES_TILE, PLANES_TILE, 256, 2, 2, 4>;
static_assert(halves_tile::STAGES * halves_tile::STAGE_BYTES == PLANES_MMA_SHARED_BYTES &&
              bfloats_tile::STAGES * bfloats_tile::STAGE_BYTES == PLANES_MMA_SHARED_BYTES);

template <class> DEVICE void planes_mma(const planes_mma_params &p, slice work) {
    const planes_product &product = p.product;
    const planes_layout &planes = product.planes;
    work_tile tile = tile_of(p.schedule, block_item(work));
    int sum = tile.entry, row = tile.row * PLANES_TILE, col = tile.col * PLANES_TILE;
    verdict v = judge_and_flag(product, sum, row, PLANES_TILE, col, PLANES_TILE, row, col);
    if (v < THREE_PRODUCTS) return;

    bool is_three = v == THREE_PRODUCTS;
    // The masks change nothing, but show the compiler that every chunk is whole and aligned. The
    // main loop has no registers for the other cases.
    int64_t pitch = (is_three ? planes.halves_pitch : planes.bfloats_pitch) & -CHUNK_BYTES;
    auto view = [&](const packed_planes &x, int line) {
        uintptr_t first = uintptr_t(is_three ? x.halves : x.bfloats) +
                          (int64_t(sum) * x.groups * GROUP_LINES + line) * pitch;
        return operand_view{reinterpret_cast<const char *>(first & -uintptr_t(CHUNK_BYTES)), pitch,
                            x.lines - line, true};
    };
    narrow_product<halves_tile> sums = {view(planes.operands[0], row),
                                        view(planes.operands[1], col),
                                        (planes.split_k & -PLANE_K) * (is_three ? 2 : 4)};
    if (is_three)
        sums.template sum<planes_instruction<mma_type::f16, 2, 2>>();
    else
        sums.template sum<planes_instruction<mma_type::bf16, 3, 4>, frugal_tile<bfloats_tile>>();

    tile = tile_of(p.schedule, opaque(block_item(work))); // which is cheaper than keeping it
    sum = tile.entry;
    row = tile.row * PLANES_TILE;
    col = tile.col * PLANES_TILE;
    int own_row = row + halves_tile::warp_row(), own_col = col + halves_tile::warp_col();
    auto factor = [&](int side, int line) {
        return is_three ? factor_of(planes.operands[side], sum, line) : 1 / BFLOAT_SCALE;
    };
    for_each<halves_tile::DOWN * PIECE_VALUES>([&](int n) {
        int e = n % PIECE_VALUES;
        float &x = sums.acc[n / PIECE_VALUES][e];
        x = x *
            factor(0, own_row + n / PIECE_VALUES * PIECE_ROWS + e / 2 % 2 * 8 +
                          threadIdx.x % WARP / 4) *
            factor(1, own_col + e / 4 * 8 + threadIdx.x % 4 * 2 + e % 2);
    });
    if (product.has_epilogue)
        return sums.write(product.epilogue, p.is_swapped, false, sum, row, col);
    sums.for_each_piece([&](float(&x)[PIECE_VALUES], int r, int s) {
        update_piece(product, sum, row + r, col + s, x);
    });
}

PLANES_MMA_KERNELS(DEFINE_KERNEL)
