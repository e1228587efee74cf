#pragma once

#include "core/ops/product.h"
#include "params.h"

enum { GBMV_THREADS = 256, GBMV_MOST_OWN = 8, GBMV_DOWN_OWN = 2 };

typedef struct {
    product_op op;
    int own;       /* rows for each thread */
    int diagonals; /* in one stage */
    int64_t row_blocks;
} gbmv_params;

/* The elements of a stage, and of the part of the vector that it meets. */
SHARED_INLINE int band_stage_size(int own, int diagonals) {
    return (own * GBMV_THREADS + diagonals) * ((diagonals | 1) + 1);
}

#define GBMV_KERNELS(KERNEL)                           \
    KERNEL(gbmv, gbmv, gbmv_params, GBMV_THREADS, 4)   \
    KERNEL(gbmv, gbmv_t, gbmv_params, GBMV_THREADS, 4) \
    KERNEL(gbmv, gbmv_n, gbmv_params, GBMV_THREADS, 4)
