#pragma once

#include "core/ops/product.h"
#include "params.h"

enum { BAND_THREADS = 256, BAND_MOST_OWN = 8, BAND_DOWN_OWN = 2 };

typedef struct {
    product_op op;
    int own;       /* rows for each thread */
    int diagonals; /* in one stage */
    int64_t row_blocks;
} band_params;

/* The elements of a stage, and of the part of the vector that it meets. */
SHARED_INLINE int band_stage_size(int own, int diagonals) {
    return (own * BAND_THREADS + diagonals) * ((diagonals | 1) + 1);
}

#define BAND_KERNELS(KERNEL)                                 \
    KERNEL(band, band_product, band_params, BAND_THREADS, 4) \
    KERNEL(band, band_across, band_params, BAND_THREADS, 4)  \
    KERNEL(band, band_down, band_params, BAND_THREADS, 4)
