#pragma once

#include "core/ops/solvers.h"
#include "params.h"

enum { TRIANGULAR_THREADS = 256, COLS_PER_WARP = 4 };

#define EXCHANGES_AT_ONCE(bytes) ((bytes) == 4 ? 16 : 8)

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

#define TRIANGULAR_KERNELS(KERNEL)                                            \
    KERNEL(triangular, exchange_rows, exchange_params, TRIANGULAR_THREADS, 2) \
    KERNEL(triangular, exchange_runs, exchange_params, TRIANGULAR_THREADS, 2) \
    KERNEL(triangular, find_zero_pivot, search_params, TRIANGULAR_THREADS, 2)
