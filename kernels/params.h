/* What every kernel shares with the host code that launches it.
 *
 * A family has a header, in C, with its parameter structs, its tile sizes and one list:
 *
 *     #define TILED_KERNELS(KERNEL) \
 *         KERNEL(tiled, tiled_large, tiled_params, 256, 2)
 *
 * A row gives the family, the kernel, its parameters, its most threads per block, and the blocks
 * that must fit an SM. The family's .cu file expands the list with DEFINE_KERNEL, and its planner
 * with DECLARE_KERNEL. Each family is compiled into one module per element type. */
#pragma once

#include "core/matrix.h"

#include <stdalign.h>

/* The work items of one launch. Grids have one dimension, so no shape can exceed their limits. */
typedef struct {
    int64_t first, end;
} slice;

enum { WARP = 32 };

/* From Hopper on, a launch can start while the one before it ends, and wait there. That slows the
 * start of each block, so only launches of up to this many do it. */
enum { MOST_DEPENDENT_BLOCKS = 1024 };

/* Division of a number below 2^31 by a constant, as a multiplication. */
typedef struct {
    uint32_t value, reciprocal, shift;
} fast_divisor;

static inline fast_divisor fast_divisor_of(int64_t value) {
    uint32_t shift = 0;
    while ((int64_t)1 << shift < value) shift++;
    fast_divisor d = {(uint32_t)value, (uint32_t)divide_up((int64_t)1 << (31 + shift), value),
                      shift};
    return d;
}

/* The driver's description of a matrix, and of the "box" of it that TMA moves at a time. */
typedef struct {
    alignas(64) char opaque[128];
} tensor_map;
