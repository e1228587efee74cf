#pragma once

#include "product/staged.h"
#include "product/tiles.h"

enum { LONG_SUM_MOST_THREADS = 512, LONG_SUM_STAGES = 3 };

/* Each lane of a warp sums the same patch of C, of one of these sizes, over its own values of k. */
#define LONG_SUM_COLUMNS(PATCH) PATCH(1, 1) PATCH(2, 1) PATCH(3, 1) PATCH(4, 1) PATCH(6, 1)
#define LONG_SUM_BLOCKS(PATCH) PATCH(2, 2) PATCH(3, 2) PATCH(4, 2) PATCH(3, 3) PATCH(4, 4)
#define LONG_SUM_PATCHES(PATCH) LONG_SUM_COLUMNS(PATCH) LONG_SUM_BLOCKS(PATCH)
enum { LONG_SUM_PATCH_BYTES = 128 };

/* A block sums all of C over one part of k. */
typedef struct {
    shared_sum sum;
    int rows, cols; /* of a patch */
    int depth;      /* of a stage */
    divisor patches_down, slices /* the warps that share a patch */;
    staged_matrix a, b; /* B is transposed, and takes no bytes if A's stage holds it */
} long_sum_params;

#define LONG_SUM_KERNELS(KERNEL) \
    KERNEL(long_sum, long_sum, long_sum_params, LONG_SUM_MOST_THREADS, 2)
