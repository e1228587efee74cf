#pragma once

#include "gemm/common/dense_matrix.h"
#include "gemm/small_mnk/stored_diagonals.h"

enum {
    DIRECT_MMA_SIDE = 16, /* of a tile, and the values of k that a warp fetches at a time */
    DIRECT_MMA_WARPS = 8,
    CHUNKED_TURN_K = 128, /* the same, for 16-bit runs of whole chunks */
    CHUNKED_WARPS = 16
};

/* A tile's "slices" are warps, which take turns along k. Tiles are numbered in 31 bits: down,
 * across, and by entry of the batch. No matrix spans 2 GiB. */
typedef struct {
    fast_divisor slices, down, across;
    uint32_t tiles;
    int tiles_in_block;
    int rows, cols, k;
    stored_diagonals stored; /* of C */
    bool is_hermitian;       /* C is, and starts on its diagonal */
    dense_matrix a, b, c;    /* B is transposed */
    scalar alpha, beta;
} direct_mma_params;

#define DIRECT_MMA_BLOCKS(type) ((type) == F32 ? 4 : (type) == F64 ? 3 : 2)
#define DIRECT_MMA_KERNELS(KERNEL, type)                                      \
    KERNEL(direct_mma, direct_mma, direct_mma_params, DIRECT_MMA_WARPS *WARP, \
           DIRECT_MMA_BLOCKS(type))
#define CHUNKED_KERNELS(KERNEL) \
    KERNEL(direct_mma_chunked, direct_mma_chunked, direct_mma_params, CHUNKED_WARPS *WARP, 1)
