#pragma once

#include "product/tiles.h"

enum { STRIP_THREADS = 256, STRIP_WARPS = STRIP_THREADS / WARP, STRIP = 128 };

/* Columns that a warp reads at a time: 64 bytes for each thread. */
#define STRIP_COLS(element_bytes) (16 / (element_bytes))

/* `stored` is the large operand, turned so that its columns are contiguous. A part of a sum starts
 * where the band does. */
typedef struct {
    shared_sum sum;
    matrix stored;
    tile_grid grid;
    int64_t band_tiles; /* symmetric_strips: tiles beside the diagonal; 0 for all, as in `grid` */
} strip_params;

#define STRIP_KERNELS(KERNEL)                                        \
    KERNEL(strips, combine_strips, strip_params, STRIP_THREADS, 4)   \
    KERNEL(strips, dot_strips, strip_params, STRIP_THREADS, 4)       \
    KERNEL(strips, symmetric_strips, strip_params, STRIP_THREADS, 4) \
    KERNEL(strips, update_strips, strip_params, STRIP_THREADS, 3)
