#pragma once

#include "core/ops/solvers.h"
#include "params.h"

enum { SMALL_THREADS = 128, SMALL_ORDER = WARP, FEWEST_LANES = 8 };

/* A longer row takes too much code to factor with its loops unrolled. */
enum { LONGEST_UNROLLED_BYTES = 128, SHIFTED_AT_ONCE = 4 };

/* Without an `inverse`, the factors and pivots are the result. `lanes` neighbouring threads, a
 * power of two no less than the order, share each matrix. */
typedef struct {
    invert_op op;
    int lanes;
    /* In shared memory, each has A and perhaps its inverse, of so many elements each. Columns are
     * an odd distance apart, so that neither rows nor columns meet in a bank. */
    int pitch, elements;
    bool pivoting;
} small_params;

#define SMALL_KERNELS(KERNEL)                                 \
    KERNEL(small, small_lu_8, small_params, SMALL_THREADS, 6) \
    KERNEL(small, small_lu, small_params, SMALL_THREADS, 6)   \
    KERNEL(small, small_lu_shifted, small_params, SMALL_THREADS, 2)
