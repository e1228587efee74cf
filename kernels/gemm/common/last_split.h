#pragma once

#include "arrivals.h"
#include "gemm/common/split_product.h"

#define SPLITS_IN_FLIGHT(element_bytes) ((element_bytes) == 16 ? 8 : 16)

/* The neighbouring threads that share each entry's splits. There are no more entries than threads.
 */
SHARED_INLINE int lanes_to_add_splits(int threads, int entries) {
    int lanes = WARP;
    while (lanes * entries > threads) lanes /= 2;
    return lanes;
}
