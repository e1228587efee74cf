#pragma once

#include "product/tiles.h"

enum { THIN_THREADS = 256, THIN_COLS = 8, THIN_CHUNK = 128 /* of k, for which B is staged */ };

/* The rows of a thread of thin_down, and of a warp of thin_across, by the size of the sums. */
#define THIN_DOWN_ROWS(bytes) ((bytes) == 16 ? 2 : 4)
#define THIN_ACROSS_ROWS(bytes) (32 / (bytes))

/* A block sums some rows by THIN_COLS columns, over one part of k. */
typedef struct {
    shared_sum sum;
    int64_t row_blocks, col_blocks;
} thin_params;

#define THIN_KERNELS(KERNEL)                              \
    KERNEL(thin, thin_down, thin_params, THIN_THREADS, 2) \
    KERNEL(thin, thin_across, thin_params, THIN_THREADS, 2)
