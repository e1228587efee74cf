#pragma once

#include "core/ops/epilogue.h"
#include "gemm/large/tiled.h"

/* Sizes count real numbers. A complex product is a real one with twice the k and twice the
 * columns: A's rows hold (re, im), and B's columns become (re, -im) and (im, re). */
enum {
    BF16X6_SIDE = FLAGGED_ROWS, /* of a tile of C */
    BF16X6_K = 32,              /* of a slab */
    BF16X6_PLANES = 3,
    BF16X6_PRODUCTS = 6,
    BF16X6_PLANE_BYTES = BF16X6_SIDE * BF16X6_K * 2,
    BF16X6_SLAB_BYTES = BF16X6_PLANES * BF16X6_PLANE_BYTES,
    BF16X6_STAGES = 4,
    BF16X6_SHARED_BYTES = BF16X6_STAGES * 2 * BF16X6_SLAB_BYTES + 128,
    BF16X6_MOST_K_LOG2 = 14,
    BF16X6_THREADS = 2 * 128 + WARP,
    PACK_THREADS = 512
};

/* An operand as the tensor cores read it: for each batch entry, split of k and strip of BF16X6_SIDE
 * rows of A or columns of B, its slabs in order of k. */
typedef struct {
    char *slabs;
    uint32_t *exponents; /* for each slab, the largest biased exponent of a finite value */
    int64_t strips, slabs_per_strip;
} packed_operand;

typedef struct {
    scalar alpha;
    int64_t splits;
    int64_t items_of_a; /* B's follow them */
    struct {
        matrix lines;
        packed_operand out;
    } operands[2]; /* A, and B transposed */
} pack_params;

typedef struct {
    split_product sum;
    packed_operand a, b;
    tile_grid grid;      /* of squares of BF16X6_SIDE entries; a complex square is two tiles */
    tile_flags declined; /* the tiles that are left to native arithmetic */
    bool has_epilogue;
    epilogue_op epilogue;
} bf16x6_params;

#define BF16X6_KERNELS(KERNEL)                                \
    KERNEL(bf16x6, bf16x6_pack, pack_params, PACK_THREADS, 3) \
    KERNEL(bf16x6, bf16x6_multiply, bf16x6_params, BF16X6_THREADS, 1)
