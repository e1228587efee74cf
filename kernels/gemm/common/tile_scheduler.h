/* How the tiles of an output are numbered, and how a long sum is shared out. */
#pragma once

#include "core/ops/product.h"
#include "params.h"

typedef enum { ALL_TILES, LOWER_TILES, UPPER_TILES } tile_set;

enum { RASTER_GROUP = 12 }; /* see take_tile() */

/* A triangle of tiles is folded into a rectangle, so that no block is launched for nothing. */
typedef struct {
    int64_t rows, cols; /* of the rectangle */
    int64_t order;      /* of the triangle */
    tile_set set;
} tile_grid;

typedef struct {
    int64_t row, col;
} tile_place;

SHARED_INLINE tile_grid plain_tiles(const matrix *c, int64_t height, int64_t width) {
    int64_t rows = divide_up(c->rows, height);
    tile_grid grid = {rows, divide_up(c->cols, width), rows, ALL_TILES};
    return grid;
}

SHARED_INLINE tile_grid square_tiles(const matrix *c, int64_t side) {
    tile_grid grid = plain_tiles(c, side, side);
    int64_t rows = grid.rows, cols = grid.cols;
    if (rows == cols && c->first_row == c->first_col && (c->above == 0 || c->below == 0)) {
        grid.set = c->above == 0 ? LOWER_TILES : UPPER_TILES;
        grid.rows = rows | 1;
        grid.cols = (rows + 1) / 2;
    }
    return grid;
}

SHARED_INLINE tile_place unfolded(const tile_grid *grid, int64_t row, int64_t col) {
    if (grid->set != ALL_TILES) {
        int64_t spare_row = grid->rows - grid->order;
        bool flipped = row - spare_row < col;
        col = flipped ? grid->order - spare_row - col : col;
        row = flipped ? grid->order - 1 - row : row - spare_row;
    }
    tile_place place = {grid->set == UPPER_TILES ? col : row, grid->set == UPPER_TILES ? row : col};
    return place;
}

/* A product whose k is cut into `splits` of `k_size`, summed by different blocks. With a buffer of
 * `partials`, each part's plain sum goes to its own matrix there, and reduce_splits finishes the
 * job.
 */
typedef struct {
    product_op op;
    matrix partials; /* a batch of op.batch x parts; no address if the result goes straight to C */
    int64_t splits, k_size;
    bool accumulate; /* add to the partials: they hold an earlier range of k */
} split_product;
