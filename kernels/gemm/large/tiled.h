#pragma once

#include "gemm/common/tile_scheduler.h"

enum { TILED_THREADS = 256, TILED_PAD_BYTES = 16, TILED_PIECE_BYTES = 16 };

/* A tile's side, and the k of one stage. Wider elements get smaller tiles, to fit the registers. */
#define TILED_SIDE(large, element_bytes) (((element_bytes) == 4 ? 64 : 32) * ((large) ? 2 : 1))
#define TILED_K(large, element_bytes) ((large) && (element_bytes) != 8 ? 8 : 16)

/* One byte for each block of 128 rows and one large tile's columns, by columns, for each part of
 * each batch entry. */
typedef struct {
    uint8_t *flags;
    int64_t rows, cols;
} tile_flags;

enum { FLAGGED_ROWS = 128 };

SHARED_INLINE uint8_t *flag_at(const tile_flags *t, int64_t sum, int64_t row, int64_t col) {
    return t->flags + (sum * t->cols + col) * t->rows + row;
}

typedef struct {
    split_product sum;
    tile_grid grid;
    tile_flags only; /* if there are flags, the other tiles are skipped */
} tiled_params;

#define TILED_KERNELS(KERNEL)                                    \
    KERNEL(tiled, tiled_aligned, tiled_params, TILED_THREADS, 2) \
    KERNEL(tiled, tiled_large, tiled_params, TILED_THREADS, 2)   \
    KERNEL(tiled, tiled_small, tiled_params, TILED_THREADS, 3)
