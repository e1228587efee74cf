#pragma once

#include "core/ops/recode.h"
#include "params.h"

/* A block's tile. Lanes go along its runs, which are the plain matrix's contiguous side. */
enum { RECODE_THREADS = 256, RECODE_RUN = 128, RECODE_RUNS = 16 };

typedef struct {
    recode_op op;
    int64_t tiles_along, tiles_across;
    bool runs_are_rows;
} recode_params;

#define RECODE_KERNELS(KERNEL)                               \
    KERNEL(recode, decode, recode_params, RECODE_THREADS, 4) \
    KERNEL(recode, encode, recode_params, RECODE_THREADS, 4)
