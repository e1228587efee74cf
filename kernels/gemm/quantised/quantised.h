#pragma once

#include "core/ops/quantised.h"
#include "params.h"

enum {
    QUANTISED_THREADS = 256,
    QUANTISED_SIDE = 64, /* of a tile, and the values of k in a stage */
    /* Words from one of a stage's rows to the next. A row has four values of k for each line. */
    QUANTISED_PITCH = QUANTISED_SIDE + 4,
    QUANTISED_STAGE_WORDS = QUANTISED_SIDE / 4 * QUANTISED_PITCH
};

typedef struct {
    quantised_op op; /* B is transposed */
    int64_t tiles_down;
} quantised_params;

#define QUANTISED_KERNELS(KERNEL) \
    KERNEL(quantised, quantised, quantised_params, QUANTISED_THREADS, 2)
