#pragma once

#include "gemm/common/dense_matrix.h"
#include "gemm/small_mnk/stored_diagonals.h"

enum {
    DENSE_THREADS_LOG2 = 8,
    DENSE_THREADS = 1 << DENSE_THREADS_LOG2,
    DENSE_WIDE_COLS = 4,
    DENSE_RUNS_AHEAD = 8
};

/* The values of k that a thread fetches at a time, if it has so many columns of C. */
#define DENSE_AHEAD(element_bytes, cols) \
    ((cols) > 1 ? 16 / (element_bytes) : (element_bytes) == 4 ? 8 : 4)

/* A group is some columns of one row of C. Groups are numbered in 31 bits: by row, columns and
 * entry of the batch. */
typedef struct {
    fast_divisor rows, col_groups;
    uint32_t groups; /* in all rows and entries */
    int32_t cols, k;
    stored_diagonals stored; /* of C */
    int8_t c_growth;         /* as in a packed matrix */
    uint8_t lanes_log2;      /* of the threads that share a group's sums */
    bool
        follows_columns; /* of A: neighbouring threads have different groups, not different lanes */
    bool is_hermitian;   /* C is, and starts on its diagonal */
    bool adds_image;     /* the upper half of the lanes sum the mirror image */
    bool b_has_runs;     /* 16-bit, and each group's columns are a word, if its entry is aligned */
    dense_matrix a, b, c;
    scalar alpha, beta;
} direct_dense_params;

#define DIRECT_DENSE_KERNELS(KERNEL)                                            \
    KERNEL(direct_dense, direct_product, direct_dense_params, DENSE_THREADS, 4) \
    KERNEL(direct_dense, direct_product_wide, direct_dense_params, DENSE_THREADS, 4)
