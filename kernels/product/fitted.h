#pragma once

#include "product/staged.h"

enum { FITTED_MOST_THREADS = 512, FITTED_MOST_STAGES = 4 };

/* These go by the size of A's and B's elements. A step is the values of k in one instruction. */
#define FITTED_STEP(bytes, complex) ((bytes) == 2 ? 16 : (complex) ? 4 : 8)
#define FITTED_BLOCK_REGISTERS(bytes, complex) ((bytes) == 2 ? 4 : (complex) ? 16 : 8)

/* A warp sums a "patch" of down x across blocks of 16 x 8. Patches that take few registers have a
 * kernel of their own, with room for twice the threads. */
#define FITTED_PATCHES(PATCH) \
    PATCH(1, 1) PATCH(1, 2) PATCH(2, 1) PATCH(2, 2) PATCH(2, 3) PATCH(2, 4) PATCH(2, 6) PATCH(2, 8)
enum { FITTED_LIGHT_REGISTERS = 16, FITTED_MOST_REGISTERS = 64 };

/* A block sums one tile of C over one part of k. A tile may have more patches than the block has
 * teams, if one stage holds the whole part. A block is short-lived, so the planner works out all
 * that it can. */
typedef struct {
    divisor band_tiles, col_tiles, bands, parts; /* the digits of a work item */
    int64_t k, part_depth;
    int rows, cols, depth; /* of a tile; of a stage */
    int down, across;
    int patches, teams;
    divisor patches_down;
    divisor slices; /* the warps of a team, which take a patch's steps in turn */
    int stages;
    int sums_offset; /* if 0, the sums take the place of the stages */
    bool masked, has_partials, accumulate;
    staged_matrix a, b, sums; /* B is transposed, and takes no bytes if A's stage holds it */
    scalar alpha, beta;
    matrix c; /* or the partials */
} fitted_params;

#define FITTED_KERNELS(KERNEL)                                    \
    KERNEL(fitted, fitted, fitted_params, FITTED_MOST_THREADS, 1) \
    KERNEL(fitted, fitted_light, fitted_params, FITTED_MOST_THREADS, 2)

#define FITTED_HALF_KERNELS(KERNEL)                                              \
    KERNEL(fitted_half, fitted_f16, fitted_params, FITTED_MOST_THREADS, 1)       \
    KERNEL(fitted_half, fitted_bf16, fitted_params, FITTED_MOST_THREADS, 1)      \
    KERNEL(fitted_half, fitted_light_f16, fitted_params, FITTED_MOST_THREADS, 2) \
    KERNEL(fitted_half, fitted_light_bf16, fitted_params, FITTED_MOST_THREADS, 2)
