// How a consumer in Hopper's pipeline writes a tile of emulated sums.
#pragma once

#include "gemm/emulation/fp32/results.cuh"
#include "gemm/large/wgmma/box_store.cuh"

constexpr int TOTALS = PLANES_TILE / 2; // of a thread

struct planes_writer : tile_writer<WGMMA_ROWS, PLANES_TILE> {
    const planes_product &product;

    DEVICE planes_writer(const wgmma_output &output, const planes_product &product,
                         const pipeline &ring)
        : tile_writer(output, product.epilogue, ring), product(product) {}

    DEVICE void prepare(block_tile tile) {
        product.has_epilogue
            ? begin(tile)
            : prefetch_update<WARPGROUP>(product, tile.entry, tile.row, WGMMA_ROWS, tile.col);
    }

    DEVICE void write(float (&total)[1][TOTALS], block_tile tile, pipeline &stages,
                      const result_maps &maps) {
        if (p.slots) return write_in_boxes<WGMMA_ROWS, PLANES_TILE>(*this, stages, maps.d, total);
        for_each_piece(total, [&](float(&x)[PIECE_VALUES], int row, int col) {
            product.has_epilogue
                ? write_piece(x, false, row, col)
                : update_piece(product, tile.entry, tile.row + row, tile.col + col, x);
        });
    }
};
