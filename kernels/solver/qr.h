#pragma once

#include "core/ops/solvers.h"
#include "params.h"

enum { QR_THREADS = 512, QR_SHARED_BYTES = QR_THREADS / WARP * 16, REFLECTED_ROWS = 8 };

typedef struct {
    factor_op op;
    /* The threads that share a column: a power of two up to a warp, or in qr_reflect the block. */
    int lanes;
    /* A long column is cut into parts. For each entry of the batch, `notes` has a column of their
     * norms, and then a copy of the diagonal entry. */
    int64_t part_rows;
    matrix notes;
} qr_params;

#define QR_KERNELS(KERNEL)                              \
    KERNEL(qr, qr_panel, qr_params, QR_THREADS, 1)      \
    KERNEL(qr, qr_reflect, qr_params, QR_THREADS, 1)    \
    KERNEL(qr, qr_part_norms, qr_params, QR_THREADS, 2) \
    KERNEL(qr, qr_part_reflector, qr_params, QR_THREADS, 2)
