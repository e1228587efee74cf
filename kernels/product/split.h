#pragma once

#include "core/ops/finish.h"
#include "product/tiled.h"

/* Sizes count real numbers. A complex product is a real one with twice the k and twice the
 * columns: A's rows hold (re, im), and B's columns become (re, -im) and (im, re). */
enum {
    SPLIT_SIDE = FLAGGED_ROWS, /* of a tile of C */
    SPLIT_DEPTH = 32,          /* of a slab */
    SPLIT_PLANES = 3,
    SPLIT_PRODUCTS = 6,
    SPLIT_PLANE_BYTES = SPLIT_SIDE * SPLIT_DEPTH * 2,
    SPLIT_SLAB_BYTES = SPLIT_PLANES * SPLIT_PLANE_BYTES,
    SPLIT_STAGES = 4,
    SPLIT_SHARED_BYTES = SPLIT_STAGES * 2 * SPLIT_SLAB_BYTES + 128,
    SPLIT_MOST_DEPTH_LOG2 = 14,
    SPLIT_THREADS = 2 * 128 + WARP,
    PACK_THREADS = 512
};

/* An operand as the tensor cores read it: for each batch entry, part of k and strip of SPLIT_SIDE
 * rows of A or columns of B, its slabs in order of k. */
typedef struct {
    char *slabs;
    uint32_t *exponents; /* for each slab, the largest biased exponent of a finite value */
    int64_t strips, slabs_per_strip;
} packed_operand;

typedef struct {
    scalar alpha;
    int64_t parts;
    int64_t items_of_a; /* B's follow them */
    struct {
        matrix lines;
        packed_operand out;
    } operands[2]; /* A, and B transposed */
} pack_params;

typedef struct {
    shared_sum sum;
    packed_operand a, b;
    tile_grid grid;      /* of squares of SPLIT_SIDE entries; a complex square is two tiles */
    tile_flags declined; /* the tiles that are left to native arithmetic */
    bool finishes;
    finish_op finish;
} split_params;

#define SPLIT_KERNELS(KERNEL)                               \
    KERNEL(split, split_pack, pack_params, PACK_THREADS, 3) \
    KERNEL(split, split_multiply, split_params, SPLIT_THREADS, 1)
