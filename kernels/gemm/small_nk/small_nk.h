#pragma once

#include "gemm/common/chunk_loader.h"

enum { SMALL_NK_THREADS = 128, SMALL_NK_ROWS = 4 /* of a subtile, for each lane */ };

/* A warp sums a subtile of C at a time, in one of these widths. */
#define SMALL_NK_WIDTHS(WIDTH) WIDTH(1) WIDTH(2) WIDTH(3) WIDTH(4) WIDTH(6) WIDTH(8)
#define SMALL_NK_WIDEST(element_bytes) (32 / (element_bytes))

/* A block takes a tile of whole rows. Shared memory holds B, then A's rows, then their sums. */
typedef struct {
    int64_t m;
    int n, k;
    int rows, width; /* of a tile; of a subtile */
    fast_divisor tiles, subtiles_across;
    element_type c_type;
    int b_bytes;
    shared_tile a, acc;
    scalar alpha, beta;
    matrix b;
} small_nk_params;

#define SMALL_NK_KERNELS(KERNEL) KERNEL(small_nk, small_nk, small_nk_params, SMALL_NK_THREADS, 7)
