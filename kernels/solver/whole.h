#pragma once

#include "core/ops/solvers.h"
#include "params.h"

enum { WHOLE_ORDER = 128 };

/* A thread holds 256 bytes of the matrix, 192 at order 96, or 128 of a small one. */
#define WHOLE_WARPS(order, bytes)  \
    ((order) == 64 && (bytes) == 4 \
         ? 4                       \
         : (order) * (order) * (bytes) / ((order) == 96 ? 192 : 256) / WARP)
#define WHOLE_FITS(order, bytes) (WHOLE_WARPS(order, bytes) <= 16)

/* In shared memory, twice over: a column of multipliers, and the pivot's tag.
 */
#define WHOLE_SHARED_BYTES(order, bytes) (2 * ((order) * (bytes) + 16))

#define WHOLE_KERNELS(KERNEL)                     \
    KERNEL(whole, whole_lu_64, factor_op, 512, 1) \
    KERNEL(whole, whole_lu_96, factor_op, 384, 2) \
    KERNEL(whole, whole_lu_128, factor_op, 512, 1)

/* The factors, their diagonal, and two bytes for each pivot. */
#define INVERSE_SHARED_BYTES(order, bytes) ((order) * (((order) + 1) * (bytes) + 2))

#define INVERSE_KERNELS(KERNEL, blocks_of_64)                 \
    KERNEL(inverse, inverse_64, invert_op, 512, blocks_of_64) \
    KERNEL(inverse, inverse_128, invert_op, 512, 1)
