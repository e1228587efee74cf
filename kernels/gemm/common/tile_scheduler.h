/* The order in which blocks visit the tiles of an output. */
#pragma once

#include "params.h"

typedef enum { ALL_TILES, LOWER_TILES, UPPER_TILES } tile_set;

/* A triangle of tiles is folded into a rectangle, so that no block is launched for nothing. */
typedef struct {
    int64_t rows, cols; /* of the rectangle */
    int64_t order;      /* of the triangle */
    tile_set set;
} tile_grid;

static inline tile_grid plain_tiles(const matrix *c, int64_t height, int64_t width) {
    int64_t rows = divide_up(c->rows, height);
    tile_grid grid = {rows, divide_up(c->cols, width), rows, ALL_TILES};
    return grid;
}

/* Leaves out the half of a triangular C that is not stored, if the tiles are square. */
static inline tile_grid stored_tiles(const matrix *c, int64_t height, int64_t width) {
    tile_grid grid = plain_tiles(c, height, width);
    if (height == width && grid.rows == grid.cols && c->first_row == c->first_col &&
        (c->above == 0 || c->below == 0)) {
        grid.set = c->above == 0 ? LOWER_TILES : UPPER_TILES;
        grid.rows = grid.order | 1;
        grid.cols = (grid.order + 1) / 2;
    }
    return grid;
}

/* A work item, below 2^31, counts tiles, then splits of k, then entries of the batch. Tiles run
 * down a raster group of rows, so the blocks that are resident together cover a near-square and
 * share their operands in L2. */
typedef struct {
    fast_divisor tiles, group_tiles, group_rows, last_group_rows, splits;
    int last_group, cols;
    int order; /* of a folded triangle; else 0 */
    bool is_transposed;
    int first_row; /* 0, or the last if rows run upwards */
} tile_schedule;

static inline tile_schedule tile_schedule_of(tile_grid grid, int64_t group_rows, int64_t splits) {
    tile_schedule s = {fast_divisor_of(grid.rows * grid.cols),
                       fast_divisor_of(group_rows * grid.cols),
                       fast_divisor_of(group_rows),
                       fast_divisor_of((grid.rows - 1) % group_rows + 1),
                       fast_divisor_of(splits),
                       (int)((grid.rows - 1) / group_rows),
                       (int)grid.cols,
                       grid.set == ALL_TILES ? 0 : (int)grid.order,
                       grid.set == UPPER_TILES,
                       0};
    return s;
}
