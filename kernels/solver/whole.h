#pragma once

#include "core/ops/solvers.h"
#include "params.h"

enum { WHOLE_ORDER = 128 };

/* The columns that a block's registers hold at a time. */
#define WHOLE_WIDTH(order, bytes) \
    ((bytes) < 16 || (order) == 64 ? (order) : (order) == 96 ? 32 : 64)
#define WHOLE_FITS(order, bytes) (WHOLE_WIDTH(order, bytes) == (order))

/* A thread holds 256 bytes of them, 192 at order 96, or 128 of a small matrix. */
#define WHOLE_WARPS(order, bytes)  \
    ((order) == 64 && (bytes) == 4 \
         ? 4                       \
         : (order) * WHOLE_WIDTH(order, bytes) * (bytes) / ((order) == 96 ? 192 : 256) / WARP)

/* In shared memory, after the diagonal and a byte for each row: a column of multipliers, and the
 * pivot's tag. The steps of the last panel take two of these in turn, and every earlier step keeps
 * its own. */
#define WHOLE_STEP_BYTES(order, bytes) ((order) * (bytes) + 16)

#define WHOLE_KERNELS(KERNEL, size)                                                     \
    KERNEL(whole, whole_lu_64, factor_op, (size) == 4 ? 128 : 512, (size) == 4 ? 6 : 1) \
    KERNEL(whole, whole_lu_96, factor_op, (size) == 16 ? 256 : 384, 2)                  \
    KERNEL(whole, whole_lu_128, factor_op, 512, 1)

/* The factors, their diagonal, and two bytes for each pivot. */
#define INVERSE_SHARED_BYTES(order, bytes) ((order) * (((order) + 1) * (bytes) + 2))

#define INVERSE_KERNELS(KERNEL, blocks_of_64)                 \
    KERNEL(inverse, inverse_64, invert_op, 512, blocks_of_64) \
    KERNEL(inverse, inverse_128, invert_op, 512, 1)
