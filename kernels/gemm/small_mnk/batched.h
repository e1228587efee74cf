#pragma once

#include "gemm/common/chunk_loader.h"

enum { BATCHED_THREADS = 256, BATCHED_ROWS = 4, BATCHED_COLS = 2 /* of C, for each thread */ };

/* Where an operand's entries are, in bytes from its first. */
typedef struct {
    int row, col;
} batched_strides;

/* A batch whose matrices have no gaps. Each is one run of a shared_tile. If the batch has arrays of
 * addresses, a tile's `lanes` are a run's elements, and its last bytes take the runs' addresses. */
typedef struct {
    int64_t batch;
    int entries; /* for a block */
    int m, n, k;
    fast_divisor down, across; /* an entry's threads */
    batched_strides in_a, in_b, in_c;
    shared_tile a, b, acc; /* A has no stride if all entries share it */
    scalar alpha, beta;
} batched_params;

#define BATCHED_KERNELS(KERNEL)                                  \
    KERNEL(batched, batched, batched_params, BATCHED_THREADS, 4) \
    KERNEL(batched, batched_indirect, batched_params, BATCHED_THREADS, 4)
