#pragma once

#include "gemm/common/dense_matrix.h"
#include "gemm/common/subtiles.h"

enum { BATCHED_MMA_THREADS = 512 };

/* A matrix in shared memory: as it lies in global memory, or else with padded runs. Counts are
 * bytes. */
typedef struct {
    dense_matrix global;
    int row_pitch, col_pitch;
    int place; /* in the entry's room */
    union {
        struct {
            int span;       /* from its first entry to its end */
            bool is_shared; /* by all entries */
        };
        struct {
            uint32_t chunks, stride, pitch;
            fast_divisor run_chunks;
        };
    };
} whole_matrix;

/* A team takes an entry of the batch, with a warp for each subtile. A block is one team, or
 * some lone warps. */
typedef struct {
    uint32_t batch, team_threads;
    int teams, entry_bytes;
    int rows, cols, k;
    fast_divisor subtiles_down;
    whole_matrix a, b, c; /* B is transposed. Unless it is padded, C has no gaps. */
    scalar alpha, beta;
} batched_mma_params;

/* A subtile is this many blocks of 16 x 8 down. */
#define BATCHED_MMA_DOWN(bytes, across) ((bytes) == 2 && (across) > 2 ? 2 : 1)

#define BATCHED_MMA_BLOCKS(is_complex) ((is_complex) ? 1 : 2)

/* As FORM(kernel, a subtile's blocks across, whether runs are padded). */
#define BATCHED_MMA_FORMS(FORM)         \
    FORM(batched_mma_2, 2, false)       \
    FORM(batched_mma_3, 3, false)       \
    FORM(batched_mma_4, 4, false)       \
    FORM(batched_mma_padded_2, 2, true) \
    FORM(batched_mma_padded_4, 4, true)
