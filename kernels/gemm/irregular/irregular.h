#pragma once

#include "gemm/common/chunk_loader.h"
#include "gemm/common/last_split.h"
#include "gemm/common/subtiles.h"
#include "gemm/common/tile_scheduler.h"

enum { IRREGULAR_MOST_THREADS = 512, IRREGULAR_MOST_STAGES = 4 };

/* By the size of A's and B's elements. */
#define IRREGULAR_BLOCK_REGISTERS(bytes, complex) ((bytes) == 2 ? 4 : (complex) ? 16 : 8)

/* A warp sums a subtile of down x across blocks of 16 x 8. Subtiles that take few registers have a
 * kernel of their own, with room for twice the threads. */
#define IRREGULAR_SUBTILES(SUBTILE) \
    SUBTILE(1, 1)                   \
    SUBTILE(1, 2)                   \
    SUBTILE(2, 1) SUBTILE(2, 2) SUBTILE(2, 3) SUBTILE(2, 4) SUBTILE(2, 6) SUBTILE(2, 8)
enum { IRREGULAR_LIGHT_REGISTERS = 16, IRREGULAR_MOST_REGISTERS = 64 };

/* A block sums one tile of C over one split of k. A tile may have more subtiles than the block has
 * teams, if one stage holds the whole part. A block is short-lived, so the planner works out all
 * that it can. */
typedef struct {
    fast_divisor band_tiles, col_tiles, bands, splits; /* the digits of a work item */
    /* A triangle's first row of tiles is paired with its last, and so on, so that hardly a block is
     * launched for nothing. Then a band has the pairs, and `col_tiles` the most that one has. */
    struct {
        tile_set set;
        int down, across;
    } triangle;
    int64_t k, split_k;
    int rows, cols, k_size; /* of a tile; of a stage */
    int down, across;
    int subtiles, teams;
    fast_divisor subtiles_down;
    fast_divisor slices; /* the warps of a team, which take a subtile's steps in turn */
    int stages;
    int acc_offset; /* if 0, the sums take the place of the stages */
    bool masked, has_partials, accumulate;
    shared_tile a, b, acc; /* B is transposed, and takes no bytes if A's stage holds it */
    scalar alpha, beta;
    matrix c;         /* or the partials */
    arrivals counted; /* if one tile has all of C, its last block may add the partials */
    split_product sum;
} irregular_params;

/* The tiles that a triangle has in a row, counted from the edge that it fills. */
SHARED_INLINE int stored_in_row(const irregular_params *p, int row) {
    if (p->triangle.set == UPPER_TILES) return p->triangle.across - row * p->rows / p->cols;
    return (int)smaller(((row + 1) * p->rows + p->cols - 1) / p->cols, p->triangle.across);
}

#define IRREGULAR_KERNELS(KERNEL)                                             \
    KERNEL(irregular, irregular, irregular_params, IRREGULAR_MOST_THREADS, 1) \
    KERNEL(irregular, irregular_light, irregular_params, IRREGULAR_MOST_THREADS, 2)

#define IRREGULAR_HALF_KERNELS(KERNEL)                                                       \
    KERNEL(irregular_half, irregular_f16, irregular_params, IRREGULAR_MOST_THREADS, 1)       \
    KERNEL(irregular_half, irregular_bf16, irregular_params, IRREGULAR_MOST_THREADS, 1)      \
    KERNEL(irregular_half, irregular_light_f16, irregular_params, IRREGULAR_MOST_THREADS, 2) \
    KERNEL(irregular_half, irregular_light_bf16, irregular_params, IRREGULAR_MOST_THREADS, 2)
