#pragma once

#include "core/ops/solvers.h"
#include "params.h"

enum { SMALL_THREADS = 128, SMALL_ORDER = WARP, TINY_ORDER = 8, FEWEST_LANES = 4 };

/* Without an `inverse`, the factors and pivots are the result. `lanes` neighbouring threads, a
 * power of two no less than the order, share each matrix. */
typedef struct {
    invert_op op;
    int lanes;
    bool pivoting;
} small_params;

/* Elements of shared memory for each matrix: A and perhaps its inverse, with columns an odd
 * distance apart so that neither rows nor columns meet in a bank. */
SHARED_INLINE int small_elements(const small_params *p) {
    return (is_empty(&p->op.inverse) ? 1 : 2) * p->lanes * (p->lanes + 1);
}

#define SMALL_KERNELS(KERNEL)                               \
    KERNEL(small, small_lu, small_params, SMALL_THREADS, 4) \
    KERNEL(small, tiny_lu, small_params, SMALL_THREADS, 6)
