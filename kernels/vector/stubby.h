#pragma once

#include "product/tiles.h"

enum { STUBBY_THREADS = 256, STUBBY_MOST_ROWS = 128 };

/* Loads that a thread has in flight. */
#define STUBBY_AHEAD(element_bytes) (64 / (element_bytes))

/* The columns that a block reads at a time. */
SHARED_INLINE int stubby_turn(int rows, int element_bytes) {
    return STUBBY_THREADS / rows * STUBBY_AHEAD(element_bytes);
}

enum { STUBBY_DOT_TURNS = 2 };

/* `stored` is the matrix, turned so that its columns are contiguous. */
typedef struct {
    shared_sum sum;
    matrix stored;
    int64_t blocks; /* for each entry of the batch */
} stubby_params;

#define STUBBY_KERNELS(KERNEL)                                       \
    KERNEL(stubby, combine_stubby, stubby_params, STUBBY_THREADS, 4) \
    KERNEL(stubby, dot_stubby, stubby_params, STUBBY_THREADS, 4)
