// What the producer's three other warps do to a stage, for the kinds that need it.
#pragma once

#include "gemm/common/dense_matrix.cuh"
#include "gemm/large/wgmma/pipeline.cuh"
#include "operands.cuh"

DEVICE int own_helper() { return threadIdx.x % WARPGROUP - WARP; }

// A box of 32 x 32 words is 8 x 8 squares of 4 x 4. A lane moves one to its mirror image, and a
// warp takes half of the box: the squares whose coordinates differ by a pattern of bits with a
// given parity. That half is its own mirror image, and spreads evenly over the banks.
DEVICE void transpose_half_box(int box, int half) {
    using row = bundle<uint32_t, 4>;
    int across = own_lane() % 8, down = across ^ (own_lane() / 8 * 2 + half);
    auto row_at = [&](int run, int chunk) -> row & {
        return shared_at<row>(box + run * STAGE_K_BYTES + (chunk ^ run % 8) * sizeof(row));
    };
    row square[4];
    for_each<4>([&](int r) { square[r] = row_at(4 * down + r, across); });
    __syncwarp();
    for_each<4>([&](int r) {
        row_at(4 * across + r, down) = {square[0].at[r], square[1].at[r], square[2].at[r],
                                        square[3].at[r]};
    });
}

DEVICE void transpose_stages(pipeline &ring) {
    const tma_feed &b = ring.p.b;
    for (block_tile tile; ring.next_tile(tile);) {
#pragma unroll 1
        for (int left = ring.p.tile_stages; left > -ring.p.c_stages; left--, ring.advance()) {
            ring.await_full();
            int halves = left > 0 ? 2 * b.boxes : 0;
#pragma unroll 1
            for (int half = own_helper() / WARP; half < halves; half += HELPER_THREADS / WARP)
                transpose_half_box(ring.stage_place() + b.offset + half / 2 * b.box_bytes,
                                   half % 2);
            fence_proxy_async();
            mbarrier_arrive(ring.transposed_barrier());
        }
    }
}

// Brings the scale of each of the tile's rows and then columns. They are too short for TMA.
DEVICE void copy_block_scales(pipeline &ring, const wgmma_params &p) {
    int rows = ring.p.tile_rows, lines = rows + ring.p.tile_cols;
    for (block_tile tile; ring.next_tile(tile);) {
        int first = tile.k / STAGE_K_BYTES;
#pragma unroll 1
        for (int k = first; k < first + ring.p.tile_stages; k++, ring.advance()) {
            ring.await_empty();
            float *to = &shared_at<float>(ring.start + p.scales_place) + ring.stage * lines;
            for_each<2>([&](int side) {
                const wgmma_scales &s = p.block_scales[side];
                const char *from = address_in(s.scales, tile.entry, 0, min(k, p.last_scale));
#pragma unroll 1
                for (int own = own_helper(); own < (side ? lines - rows : rows);
                     own += HELPER_THREADS) {
                    int line = min((side ? tile.col : tile.row) + own, s.lines - 1) >> s.line_shift;
                    copy_async(to + side * rows + own,
                               reinterpret_cast<const float *>(from + line * s.scales.row_stride),
                               k <= p.last_scale);
                }
            });
            mbarrier_arrive_after_copies(ring.full_barrier());
        }
    }
    commit_copies();
    wait_for_copies<0>();
}
