#pragma once

#include "product/staged.h"

enum { PACKED_THREADS = 256, PACKED_ROWS = 4, PACKED_COLS = 2 /* of C, for each thread */ };

/* Where an operand's entries are, in bytes from its first. */
typedef struct {
    int row, col;
} packed_strides;

/* A batch whose matrices have no gaps. Each is one run of a staged_matrix. */
typedef struct {
    int64_t batch;
    int entries; /* for a block */
    int m, n, k;
    divisor down, across; /* an entry's threads */
    packed_strides in_a, in_b, in_c;
    staged_matrix a, b, sums; /* A has no stride if all entries share it */
    scalar alpha, beta;
} packed_params;

#define PACKED_KERNELS(KERNEL) KERNEL(packed, packed_batch, packed_params, PACKED_THREADS, 4)
