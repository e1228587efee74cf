#pragma once

#include "core/ops/solvers.h"
#include "params.h"

enum { TRIANGULAR_THREADS = 256, LEAF_ROWS = 128, COLS_PER_WARP = 4 };

/* The exchanges of steps `first` to `first + count`. */
typedef struct {
    interchange_op op;
    int first, count;
} exchange_params;

/* The diagonal's entries from `first` to `end`. Those before have been searched. */
typedef struct {
    invert_op op;
    int64_t first, end;
} search_params;

/* A triangle is packed by columns: entry (i, k) is at i plus this. */
SHARED_INLINE int packed_column(int order, int k) { return k * (2 * order - k - 1) / 2; }

#define TRIANGULAR_KERNELS(KERNEL)                                            \
    KERNEL(triangular, solve_leaf, solve_op, TRIANGULAR_THREADS, 2)           \
    KERNEL(triangular, exchange_rows, exchange_params, TRIANGULAR_THREADS, 2) \
    KERNEL(triangular, find_zero_pivot, search_params, TRIANGULAR_THREADS, 2)
