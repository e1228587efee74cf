// The order in which blocks visit tiles.
#pragma once

#include "gemm/common/tile_scheduler.h"
#include "kernel.cuh"

// Takes a tile's number off a work item. Tiles run down bands of rows, so that the blocks that are
// resident together cover a near-square and share their operands in L2. The mma
// planner relies on this order, to leave out the last tiles.
DEVICE tile_place take_tile(int64_t &item, const tile_grid &grid) {
    constexpr int BAND = RASTER_GROUP;
    int64_t band = divmod(item, grid.rows * grid.cols);
    int64_t col = divmod(band, BAND * grid.cols);
    int64_t row = band * BAND + divmod(col, smaller(BAND, grid.rows - band * BAND));
    return unfolded(&grid, row, col);
}
