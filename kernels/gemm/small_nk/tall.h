#pragma once

#include "gemm/common/split_product.h"

enum { TALL_THREADS = 256, TALL_NARROW = 4, TALL_WIDE = 16 };

/* A thread's rows: as many as 128 bytes of sums allow, from 1 to 4. */
#define TALL_ROWS(width, element_bytes) \
    ((width) * (element_bytes) <= 32 ? 4 : (width) * (element_bytes) <= 64 ? 2 : 1)

/* The values of k that it reads at a time. */
#define TALL_AHEAD(width, element_bytes) \
    (((width) == 1 ? 128 : 64) / (element_bytes) / TALL_ROWS(width, element_bytes))

typedef struct {
    product_op op;
    int64_t row_blocks;
} tall_params;

#define TALL_KERNELS(KERNEL)                                \
    KERNEL(tall, tall_column, tall_params, TALL_THREADS, 4) \
    KERNEL(tall, tall_narrow, tall_params, TALL_THREADS, 2) \
    KERNEL(tall, tall_wide, tall_params, TALL_THREADS, 2)
