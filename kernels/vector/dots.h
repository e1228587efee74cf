#pragma once

#include "product/tiles.h"

enum { DOTS_THREADS = 128, DOTS_WARPS = DOTS_THREADS / WARP };

/* In a turn, a lane reads 128 bytes: this many entries of each of a group of columns. */
#define DOTS_COLS(element_bytes) ((element_bytes) == 4 ? 4 : 2)
#define DOTS_OWN(element_bytes) (128 / (element_bytes) / DOTS_COLS(element_bytes))

typedef struct {
    shared_sum sum;
    int warp_cols;  /* whole groups, up to WARP columns */
    int64_t blocks; /* for each part */
} dots_params;

#define DOTS_KERNELS(KERNEL) KERNEL(dots, dot_columns, dots_params, DOTS_THREADS, 5)
