#pragma once

#include "gemm/common/split_product.h"

enum { DIRECT_THREADS = 256, DIRECT_TERMS_IN_FLIGHT = 4, IN_PLACE_THREADS = 1024 };

#define SUMMED_COLS(bytes) ((bytes) == 4 ? 8 : 4)

/* `lanes` neighbouring threads, a power of two up to a warp, share each entry of C. For
 * reduce_splits it may also be the whole block. */
typedef struct {
    split_product sum;
    int lanes;
} direct_params;

#define DIRECT_KERNELS(KERNEL)                                             \
    KERNEL(direct, direct_any, direct_params, DIRECT_THREADS, 4)           \
    KERNEL(direct, direct_in_place, direct_params, IN_PLACE_THREADS, 1)    \
    KERNEL(direct, reduce_split_columns, direct_params, DIRECT_THREADS, 4) \
    KERNEL(direct, reduce_splits, direct_params, DIRECT_THREADS, 4)
