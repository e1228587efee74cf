#pragma once

#include "product/tiles.h"

enum {
    STUBBY_THREADS = 256,
    STUBBY_OWN_ROWS = 4,
    STUBBY_MOST_ROWS = WARP * STUBBY_OWN_ROWS,
    STUBBY_DOT_TURNS = 4
};

/* The lanes that share a column, and the columns that they read in one turn. */
SHARED_INLINE int stubby_lanes(int rows) {
    return rows <= 8 * STUBBY_OWN_ROWS ? 8 : rows <= 16 * STUBBY_OWN_ROWS ? 16 : WARP;
}
#define STUBBY_AHEAD(element_bytes) (32 / (element_bytes))

/* `stored` is the matrix, turned so that its columns are contiguous. */
typedef struct {
    shared_sum sum;
    matrix stored;
    int64_t blocks; /* for each entry of the batch */
} stubby_params;

#define STUBBY_KERNELS(KERNEL)                                       \
    KERNEL(stubby, combine_stubby, stubby_params, STUBBY_THREADS, 3) \
    KERNEL(stubby, dot_stubby, stubby_params, STUBBY_THREADS, 4)
