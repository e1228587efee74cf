#pragma once

#include "product/tiles.h"

enum { DIRECT_THREADS = 256 };

#define SUMMED_COLS(bytes) ((bytes) == 4 ? 8 : 4)

/* `lanes` neighbouring threads, a power of two up to a warp, share each entry of C. For
 * sum_parts it may also be the whole block. */
typedef struct {
    shared_sum sum;
    int lanes;
} direct_params;

#define DIRECT_KERNELS(KERNEL)                                       \
    KERNEL(direct, direct_product, direct_params, DIRECT_THREADS, 4) \
    KERNEL(direct, sum_columns, direct_params, DIRECT_THREADS, 4)    \
    KERNEL(direct, sum_parts, direct_params, DIRECT_THREADS, 4)
