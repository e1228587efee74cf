#pragma once

#include "gemm/common/dense_matrix.h"

/* A leaf is staged in squares, with a warp for each row of them, and B with an odd pitch. */
enum {
    LEAF_THREADS = 256,
    LEAF_SIDE = 16,
    LEAF_ROWS = LEAF_SIDE * LEAF_THREADS / WARP,
    LEAF_PITCH = WARP + 1
};

/* An upper triangle is a lower one with its rows and columns numbered from the end, and `a` and `b`
 * are numbered so. */
typedef struct {
    dense_matrix a, b;
    int64_t cols, col_blocks;
    int order, nearest, furthest; /* the last two are values of row - col that A stores */
    int growth;                   /* of a packed A's longer stride, in bytes */
    bool a_runs_down, b_runs_down;
    scalar alpha;
} leaf_params;

SHARED_INLINE int leaf_squares(int warps) { return warps * (warps + 1) / 2; }

#define DIVISOR_BYTES(real_bytes) (4 * (real_bytes))

#define LEAF_KERNELS(KERNEL) KERNEL(leaf, solve_leaf, leaf_params, LEAF_THREADS, 2)
