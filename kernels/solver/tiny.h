#pragma once

#include "gemm/common/dense_matrix.h"

/* An odd pitch keeps the matrices of neighbouring threads in different banks. */
enum { TINY_THREADS = 64, TINY_ORDER = 4, TINY_PITCH = TINY_ORDER * TINY_ORDER + 1 };

typedef struct {
    dense_matrix a, result; /* the inverse, or else A again */
    int32_t *pivots, *info;
    int64_t pivots_apart, batch;
    int order;
    bool factors, inverts, pivoting;
} tiny_params;

#define TINY_KERNELS(KERNEL) KERNEL(tiny, tiny_lu, tiny_params, TINY_THREADS, 8)
