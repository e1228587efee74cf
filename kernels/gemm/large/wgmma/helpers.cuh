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
    int boxes = (min(ring.p.tile_cols, b.lines) + WARP - 1) / WARP;
    for (block_tile tile; ring.next_tile(tile);) {
#pragma unroll 1
        for (int left = ring.p.tile_stages; left > -ring.p.c_stages; left--, ring.advance()) {
            ring.await_full();
            int halves = left > 0 ? 2 * boxes : 0;
#pragma unroll 1
            for (int half = own_helper() / WARP; half < halves; half += HELPER_THREADS / WARP)
                transpose_half_box(ring.stage_place() + b.offset + half / 2 * b.box_bytes,
                                   half % 2);
            fence_proxy_async();
            mbarrier_arrive(ring.transposed_barrier());
        }
    }
}

// A helper's share of the scales of a tile's rows, or of its columns. Its instructions for a slab
// must not outlast the arithmetic, so it finds its addresses once for each tile.
template <int MOST_LINES> struct scale_feed {
    static constexpr int OWN = (MOST_LINES + HELPER_THREADS - 1) / HELPER_THREADS;
    const wgmma_scales &s;
    const char *next;
    uint32_t offsets[OWN];

    DEVICE scale_feed(const wgmma_scales &s, block_tile tile, int first_line)
        : s(s), next(address_in(s.scales, tile.entry, 0, tile.k / STAGE_K_BYTES)) {
        for_each<OWN>([&](int n) {
            int line = min(first_line + own_helper() + n * HELPER_THREADS, s.lines - 1);
            offsets[n] = uint32_t(line >> s.line_shift) * uint32_t(s.scales.row_stride);
        });
    }

    DEVICE void copy_slab(float *to, int lines, bool exists) {
        for_each<OWN>([&](int n) {
            if (own_helper() + n * HELPER_THREADS < lines)
                copy_async(to + n * HELPER_THREADS,
                           reinterpret_cast<const float *>(next + offsets[n]), exists);
        });
        next += s.scales.col_stride;
    }
};

// Brings the scale of each of the tile's rows and then columns. They are too short for TMA.
template <int COLS> DEVICE void copy_block_scales(pipeline &ring, const wgmma_params &p) {
    int rows = ring.p.tile_rows, slabs = ring.p.stage_k / STAGE_K_BYTES;
    for (block_tile tile; ring.next_tile(tile);) {
        scale_feed<2 * WGMMA_ROWS> of_rows(p.block_scales[0], tile, tile.row);
        scale_feed<COLS> of_cols(p.block_scales[1], tile, tile.col);
        int slabs_left = p.last_scale - tile.k / STAGE_K_BYTES;
#pragma unroll 1
        for (int left = ring.p.tile_stages; left > 0; left--, ring.advance()) {
            ring.await_empty();
            float *to = &shared_at<float>(ring.start + p.scales_place) +
                        ring.stage * slabs * (rows + COLS) + own_helper();
#pragma unroll 1
            for (int slab = 0; slab < slabs; slab++, slabs_left--, to += rows + COLS) {
                of_rows.copy_slab(to, rows, slabs_left >= 0);
                of_cols.copy_slab(to + rows, COLS, slabs_left >= 0);
            }
            mbarrier_arrive_after_copies(ring.full_barrier());
        }
    }
    commit_copies();
    wait_for_copies<0>();
}
