#pragma once

#include "arrivals.h"
#include "core/ops/reduce.h"

enum { REDUCE_THREADS = 256, REDUCE_BYTES_PER_THREAD = 64 };

typedef struct {
    const void *first;
    int64_t stride; /* in elements */
} reduced_vector;

/* Item i tallies `length` entries from first + i length. Without `tallies`, it is the only one. */
typedef struct {
    reduced_vector x, y;
    int64_t first, end;
    int32_t length;
    uint8_t kind, type, result_type; /* a reduce_kind and two element_types */
    bool conjugates_x;
    void *result;
    tally *tallies;
    arrivals counted; /* in the last round, whose last block joins the tallies */
} reduce_params;

#define REDUCE_KERNELS(KERNEL)                                    \
    KERNEL(reduce, reduce_dot, reduce_params, REDUCE_THREADS, 3)  \
    KERNEL(reduce, reduce_sum, reduce_params, REDUCE_THREADS, 4)  \
    KERNEL(reduce, reduce_norm, reduce_params, REDUCE_THREADS, 4) \
    KERNEL(reduce, reduce_index, reduce_params, REDUCE_THREADS, 4)
