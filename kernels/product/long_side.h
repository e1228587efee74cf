#pragma once

#include "product/staged.h"

enum { LONG_SIDE_THREADS = 128, LONG_SIDE_ROWS = 4 /* of a patch, for each lane */ };

/* A warp sums a patch of C at a time, in one of these widths. */
#define LONG_SIDE_WIDTHS(WIDTH) WIDTH(1) WIDTH(2) WIDTH(3) WIDTH(4) WIDTH(6) WIDTH(8)
#define LONG_SIDE_WIDEST(element_bytes) (32 / (element_bytes))

/* A block takes a tile of whole rows. Shared memory holds B, then A's rows, then their sums. */
typedef struct {
    int64_t m;
    int n, k;
    int rows, width; /* of a tile; of a patch */
    divisor tiles, patches_across;
    element_type c_type;
    int b_bytes;
    staged_matrix a, sums;
    scalar alpha, beta;
    matrix b;
} long_side_params;

#define LONG_SIDE_KERNELS(KERNEL) \
    KERNEL(long_side, long_side, long_side_params, LONG_SIDE_THREADS, 7)
