#pragma once

#include "core/ops/grouped.h"
#include "params.h"

/* A tile's rows are the longer side of its D. The shorter side is cut into tiles of nearly equal
 * width, in units of `col_unit`. */
typedef struct {
    int rows, cols, col_unit, stage_k;
} group_tiling;

/* The host may not know the sizes, so a work item is an amount of work: `item_weight`, where a tile
 * weighs its stages and TILE_WEIGHT. If the items fall short of the whole, each grows. */
enum { TILE_WEIGHT = 4 };

typedef struct {
    group_tiling tiling;
    int stages, stage_bytes; /* of Hopper's ring */
    int64_t items, item_weight;
    grouped_op op;
} grouped_params;

/* Shared memory for the tile finder, and for each tile that it has found. */
enum { FINDER_BYTES = 2304, FOUND_TILE_BYTES = 256 };

enum { GROUPED_SIMT_SIDE = 64, GROUPED_SIMT_K = 16, GROUPED_SIMT_PITCH = GROUPED_SIMT_SIDE + 4 };
#define GROUPED_SIMT_KERNELS(KERNEL) KERNEL(grouped_simt, grouped_simt, grouped_params, 256, 2)

/* As in MMA_SM80_TILES. */
#define GROUPED_MMA_TILES(TILE)                 \
    TILE(grouped_mma, 128, 128, 64, 3, 2, 2, 2) \
    TILE(grouped_mma, 64, 32, 256, 4, 4, 1, 2)

/* A stage is a row of boxes, each of 64 lines by 128 bytes of k, and for FP8 their scales. */
enum {
    GROUPED_BOX_LINES = 64,
    GROUPED_RUN_BYTES = 128,
    GROUPED_BOX_BYTES = GROUPED_BOX_LINES * GROUPED_RUN_BYTES,
    GROUPED_WGMMA_ROWS = 128,
    GROUPED_WGMMA_COLS = 256,
    GROUPED_FP8_COLS = 128,
    GROUPED_SCALE_BYTES = (GROUPED_WGMMA_ROWS + GROUPED_FP8_COLS) * 4,
    GROUPED_MOST_STAGES = 8,
    GROUPED_HEADER_BYTES = 9 * 1024 + 2 * GROUPED_BOX_BYTES /* all that comes before the ring */
};
#define GROUPED_WGMMA_KERNELS(KERNEL) KERNEL(grouped_wgmma, grouped_wgmma, grouped_params, 384, 1)
