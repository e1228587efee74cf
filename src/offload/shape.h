/* What follows from a host call's arguments alone. */
#pragma once

#include "offload/offload.h"

/* The same product by columns, with options in capitals. `alpha` holds a scalar that must change.
 */
host_call by_columns(host_call call, number *alpha);

/* The operands as they are stored. These take a call that is by columns. */
typedef struct {
    int64_t rows, cols;
} extent;

typedef struct {
    extent a, b, c; /* B is empty where there is none apart from C */
    double flops, bytes_moved;
} host_shape;

host_shape shape_of(const host_call *call);

/* By the reference BLAS's rules, and with something to multiply. */
bool is_valid_work(const host_call *call);

bool is_rank_update(const host_call *call);
bool reads_output(const host_call *call);
