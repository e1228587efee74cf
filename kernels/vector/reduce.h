#pragma once

#include "core/ops/reduce.h"
#include "params.h"

enum { REDUCE_THREADS = 256, REDUCE_BYTES_PER_THREAD = 64 };

/* Item i tallies `length` entries from first + i length. Without `tallies`, it is the only one. */
typedef struct {
    reduce_op op;
    tally *tallies;
    int64_t first, length, parts;
} reduce_params;

#define REDUCE_KERNELS(KERNEL)                                     \
    KERNEL(reduce, reduce_sum, reduce_params, REDUCE_THREADS, 4)   \
    KERNEL(reduce, reduce_norm, reduce_params, REDUCE_THREADS, 4)  \
    KERNEL(reduce, reduce_index, reduce_params, REDUCE_THREADS, 4) \
    KERNEL(reduce, join_tallies, reduce_params, REDUCE_THREADS, 1)
