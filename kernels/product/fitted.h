#pragma once

#include "product/tiles.h"

enum { FITTED_MOST_THREADS = 512, FITTED_MOST_STAGES = 4, CHUNK_BYTES = 16 };

/* The values of k in one instruction, by the size of A's and B's elements. */
#define FITTED_STEP(bytes) ((bytes) == 2 ? 16 : 8)

/* A warp sums a "patch" of down x across blocks of 16 x 8. Its sums take at most 256 bytes in each
 * thread, and those that are not 16-bit are kept in FP64. */
#define FITTED_PATCHES(PATCH) \
    PATCH(1, 1) PATCH(1, 2) PATCH(2, 1) PATCH(2, 2) PATCH(2, 3) PATCH(2, 4) PATCH(2, 6) PATCH(2, 8)
#define FITTED_MOST_ACROSS(bytes, complex) ((bytes) == 2 ? 8 : (complex) ? 2 : 4)

/* How a block of a matrix lies in shared memory. It keeps the "runs" that are contiguous in global
 * memory, and each run keeps its distance from an aligned chunk. So any matrix moves in whole
 * chunks, and yet its entries are at two strides from the first. */
typedef struct {
    int row_pitch, col_pitch;
    int elements;     /* in all; whole chunks */
    divisor chunks;   /* the most that a run touches */
    int runs_at_once; /* runs this far apart lie alike in their chunks, and go to the same threads
                       */
    bool by_rows;     /* the runs are rows */
    bool joined;      /* the runs lie as far apart as in global memory, and move as one */
} staged_block;

/* A block sums one tile of C over one part of k. A tile may have more patches than the block has
 * warps, if one stage holds the whole part. */
typedef struct {
    shared_sum sum;
    tile_grid grid;
    staged_block a, b, c;  /* of a stage of A, and of B transposed; of the sums */
    int rows, cols, depth; /* of a tile; of a stage */
    int down, across;
    int patches;
    divisor patches_down;
    divisor slices; /* the warps that share a patch, and take its steps in turn */
    int stages;
    int sums_offset; /* in bytes; if 0, the sums take the place of the stages */
} fitted_params;

#define FITTED_KERNELS(KERNEL) KERNEL(fitted, fitted, fitted_params, FITTED_MOST_THREADS, 1)

#define FITTED_HALF_KERNELS(KERNEL)                                        \
    KERNEL(fitted_half, fitted_f16, fitted_params, FITTED_MOST_THREADS, 1) \
    KERNEL(fitted_half, fitted_bf16, fitted_params, FITTED_MOST_THREADS, 1)
