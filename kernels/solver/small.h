#pragma once

#include "core/ops/solvers.h"
#include "params.h"

enum { SMALL_THREADS = 128, SMALL_ORDER = WARP, FEWEST_LANES = 8 };

/* A longer row takes too much code to factor with its loops unrolled. */
enum { LONGEST_UNROLLED_BYTES = 128, LINE_UNIT_BYTES = 16 };
#define SHIFTED_AT_ONCE(element_bytes) (64 / (element_bytes))

/* Without an `inverse`, the factors and pivots are the result. `lanes` neighbouring threads, a
 * power of two no less than the order, share each matrix. */
typedef struct {
    invert_op op;
    int lanes;
    /* In shared memory, each has A and perhaps its inverse, of so many elements each. Columns are
     * an odd distance apart, so that neither rows nor columns meet in a bank. */
    int pitch, elements;
    int apart;      /* the elements from one group's matrices to the next's */
    int line_pitch; /* of long rows while they are factored: an odd number of units */
    bool pivoting;
} small_params;

/* Each length of row has a kernel with the registers that it needs, so that many blocks can wait
 * together. */
#define SMALL_BLOCKS(lanes, size)  \
    ((lanes) * (size) <= 64    ? 8 \
     : (lanes) * (size) <= 128 ? 6 \
     : (size) < 16             ? 5 \
     : (lanes) < WARP          ? 4 \
                               : 3)
#define SMALL_KERNELS(KERNEL, size)                                                 \
    KERNEL(small, small_lu_8, small_params, SMALL_THREADS, SMALL_BLOCKS(8, size))   \
    KERNEL(small, small_lu_16, small_params, SMALL_THREADS, SMALL_BLOCKS(16, size)) \
    KERNEL(small, small_lu_32, small_params, SMALL_THREADS, SMALL_BLOCKS(32, size))
