// Multiplies planes of INT8 on mma.sync, whose rate bounds it.
#pragma once

#include "gemm/emulation/fp64/products.cuh"
#include "gemm/large/mma_sync/narrow_types.cuh"

template <class Instruction, int STAGES>
DEVICE void multiply_planes(const modular_mma_params &p, slice work) {
    using Tile =
        mma_tile<MODULAR_ROWS, MODULAR_COLS, MODULAR_STAGE_K, STAGES, 2, MODULAR_WARPS / 2>;
    const mma_inputs &in = p.inputs;
    if (block_item(work) >= needed_items(p.product, work).end) return;
    work_tile tile = tile_of(in.schedule, block_item(work));
    int row = tile.row * Tile::ROWS, col = tile.col * Tile::COLS;
    if (!is_summed(p.product, tile.entry, row, col)) return;

    warp_accumulators<Instruction, Tile> sums = {};
    sum_tile<Instruction, Tile>(sums, view_of(in.a, tile.entry, row, 0),
                                view_of(in.b, tile.entry, col, 0), in.split_k);
    tile = tile_of(in.schedule, opaque(block_item(work))); // which is cheaper than keeping it
    warp_sums<Tile::DOWN * BLOCK_SIDE, Tile::ACROSS * BLOCK_SIDE>{
        p.product, uint32_t(tile.entry), tile.row * Tile::ROWS + Tile::warp_row(),
        tile.col * Tile::COLS + Tile::warp_col()}
        .finish([&](int r, int s, int e) { return sums[r][s / 2][s % 2 * 4 + e]; });
}
