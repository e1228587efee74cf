#pragma once

#include "core/ops/product.h"
#include "params.h"

/* A lane has a row of the tile, and a warp some columns. */
enum { MEND_THREADS = 128, MEND_OWN_COLS = 8, MEND_COLS = MEND_THREADS / WARP * MEND_OWN_COLS };

/* One product with a beta of zero, whose A is part of a triangle in full storage. */
typedef struct {
    product_op op;
    int64_t row_tiles;
} mend_params;

#define MEND_KERNELS(KERNEL) KERNEL(mend, mend_triangle, mend_params, MEND_THREADS, 6)
