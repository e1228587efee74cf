#pragma once

#include "gemm/common/split_product.h"

enum { NARROW_THREADS = 128, NARROW_LONGEST_COLUMN = 16 };

/* The widest C whose sums fit a thread's registers. */
#define NARROW_MOST_WIDTH(element_bytes) ((element_bytes) == 16 ? 4 : 8)

/* If the partials are symmetric, B mirrors A and is not read. */
#define NARROW_KERNELS(KERNEL)                                 \
    KERNEL(narrow, narrow_2, split_product, NARROW_THREADS, 6) \
    KERNEL(narrow, narrow_4, split_product, NARROW_THREADS, 4) \
    KERNEL(narrow, narrow_6, split_product, NARROW_THREADS, 3) \
    KERNEL(narrow, narrow_8, split_product, NARROW_THREADS, 2) \
    KERNEL(narrow, column_8, split_product, NARROW_THREADS, 6) \
    KERNEL(narrow, column_16, split_product, NARROW_THREADS, 3)
