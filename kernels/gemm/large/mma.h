#pragma once

#include "gemm/common/tile_scheduler.h"

enum { MMA_MOST_STAGES = 4 };

/* By the size of A's and B's elements: 2, 8 or 16 bytes. A thread holds 512 bytes of sums. */
#define MMA_ROWS(bytes) ((bytes) == 16 ? 64 : 128)
#define MMA_COLS(bytes) ((bytes) == 2 ? 256 : MMA_ROWS(bytes))
#define MMA_K(bytes) ((bytes) == 8 ? 32 : 128 / (bytes))
#define MMA_THREADS(bytes) ((bytes) == 16 ? 128 : 256)
/* Keeps a warp's reads in different banks. 16-bit slabs are swizzled instead. */
#define MMA_PAD(bytes, k_major) ((bytes) == 2 ? 0 : (bytes) == 8 || (k_major) ? 4 : 2)
/* The elements of a slab of that many lines, in the larger of its two layouts. */
#define MMA_SLAB(bytes, lines) ((lines) * (MMA_K(bytes) + MMA_PAD(bytes, true)))
#define MMA_STAGE(bytes) MMA_SLAB(bytes, MMA_ROWS(bytes) + MMA_COLS(bytes))
/* How slabs are filled; see mma_slabs.cuh. Doubles gain nothing from chunks. */
#define MMA_TAKES_CHUNKS(bytes) ((bytes) != 8)
#define MMA_TAKES_WORDS(bytes) ((bytes) != 16)

typedef struct {
    split_product sum;
    tile_grid grid;
    int stages;    /* from 2 */
    bool by_words; /* where there is a choice */
} mma_params;

#define MMA_DOUBLE_KERNELS(KERNEL) KERNEL(mma_double, mma_double, mma_params, 256, 1)

#define MMA_HALF_KERNELS(KERNEL)                  \
    KERNEL(mma_half, mma_f16, mma_params, 256, 1) \
    KERNEL(mma_half, mma_bf16, mma_params, 256, 1)
