#pragma once

#include "product/tiles.h"

enum { MMA_STAGES = 4 };

/* By the size of A's and B's elements: 2, 8 or 16 bytes. A thread holds 512 bytes of sums. */
#define MMA_SIDE(bytes) ((bytes) == 16 ? 64 : 128)
#define MMA_DEPTH(bytes) ((bytes) == 2 ? 32 : (bytes) == 8 ? 16 : 8)
#define MMA_THREADS(bytes) ((bytes) == 8 ? 256 : 128)
/* Keeps a warp's reads in different banks. */
#define MMA_PAD(bytes, along_k) ((bytes) == 2 ? 8 : (bytes) == 8 || (along_k) ? 4 : 2)
/* The elements of one operand's slab, in the larger of its two layouts. */
#define MMA_SLAB(bytes) (MMA_SIDE(bytes) * (MMA_DEPTH(bytes) + MMA_PAD(bytes, true)))

typedef struct {
    shared_sum sum;
    tile_grid grid;
} mma_params;

#define MMA_DOUBLE_KERNELS(KERNEL) KERNEL(mma_double, mma_double, mma_params, 256, 1)

#define MMA_HALF_KERNELS(KERNEL)                  \
    KERNEL(mma_half, mma_f16, mma_params, 128, 2) \
    KERNEL(mma_half, mma_bf16, mma_params, 128, 2)
