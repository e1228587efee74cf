#pragma once

#include "gemm/common/split_product.h"

enum {
    SMALL_N_THREADS = 256,
    SMALL_N_COLS = 8,
    SMALL_N_CHUNK = 128 /* of k, for which B is staged */
};

/* The rows of a thread of small_n_m_major, and of a warp of small_n_k_major, by the size of the
 * sums. */
#define SMALL_N_M_MAJOR_ROWS(bytes) ((bytes) == 16 ? 2 : 4)
#define SMALL_N_K_MAJOR_ROWS(bytes) (32 / (bytes))

/* A block sums some rows by SMALL_N_COLS columns, over one split of k. */
typedef struct {
    split_product sum;
    int64_t row_blocks, col_blocks;
} small_n_params;

#define SMALL_N_KERNELS(KERNEL)                                          \
    KERNEL(small_n, small_n_m_major, small_n_params, SMALL_N_THREADS, 2) \
    KERNEL(small_n, small_n_k_major, small_n_params, SMALL_N_THREADS, 2)
