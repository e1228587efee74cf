#pragma once

#include "gemm/common/dense_matrix.h"
#include "gemm/common/subtiles.h"

enum { BATCHED_MMA_THREADS = 512 };

/* A matrix lies in shared memory as it does in global memory, and as far from an aligned chunk.
 * Counts are bytes. */
typedef struct {
    dense_matrix global;
    int row_pitch, col_pitch;
    int span, place; /* from its first entry to its end; of its first chunk, in the entry's room */
    bool is_shared;  /* by all entries */
} whole_matrix;

/* A team takes an entry of the batch, with a warp for each subtile. A block is one team, or
 * some lone warps. */
typedef struct {
    uint32_t batch, team_threads;
    int teams, entry_bytes;
    int rows, cols, k;
    fast_divisor subtiles_down;
    whole_matrix a, b, c; /* B is transposed, and C has no gaps */
    scalar alpha, beta;
} batched_mma_params;

/* A subtile is this many blocks of 16 x 8 down. A kernel's name has the number across. */
#define BATCHED_MMA_DOWN(bytes, across) ((bytes) == 2 && (across) > 2 ? 2 : 1)

#define BATCHED_MMA_BLOCKS(is_complex) ((is_complex) ? 1 : 2)
#define BATCHED_MMA_KERNELS(KERNEL, blocks)                                             \
    KERNEL(batched_mma, batched_mma_2, batched_mma_params, BATCHED_MMA_THREADS, blocks) \
    KERNEL(batched_mma, batched_mma_3, batched_mma_params, BATCHED_MMA_THREADS, blocks) \
    KERNEL(batched_mma, batched_mma_4, batched_mma_params, BATCHED_MMA_THREADS, blocks)
