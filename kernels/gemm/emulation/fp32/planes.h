/* FP32 on 16-bit tensor cores. Each operand is split into "planes", which add up to it:
 *
 * - FP16x3: two planes of FP16 and three products, for the tiles that a guard admits. The method is
 *   Ootomo and Yokota's, arXiv:2203.03341.
 * - BF16x6: three planes of BF16, which drop no input bit, and the six largest products. See Henry,
 *   Tang and Heinecke, arXiv:1904.06376.
 *
 * docs/accuracy.md has the bounds. Sizes count real numbers: a complex product is a real one with
 * twice the k and twice the columns, where A's rows hold (re, im), and each of B's columns becomes
 * (re, -im) and (im, re). */
#pragma once

#include "gemm/common/split_product.h"
#include "gemm/common/tile_flags.h"
#include "gemm/common/triangular_operand.h"
#include "gemm/emulation/lines.h"
#include "gemm/large/mma_sync/mma_sync.h"
#include "gemm/large/wgmma/wgmma.h"

enum {
    PLANE_K = 16,       /* a line holds this many values of one plane, and then of the next */
    PLANES_TILE = 128,  /* the side of a block's tile */
    PLANES_STRIP = 256, /* the most lines of an operand in a cluster's tile */
    PLANES_MOST_K_LOG2 = 14,
    PLANES_SLICE_K = STAGE_K_BYTES / 2, /* on Hopper, it fills a stage for each plane */
    PACK_HELD_K = 4 * PACK_TURN_K,      /* of a line, in its threads' registers */
    PACK_LONG_HELD_K = 2 * PACK_HELD_K,
    FEWEST_LARGE_TERMS = 64
};

/* Integers past 2^11 are "wide": their products may lose bits, where plain arithmetic is exact.
 * From 2^30, the large terms that the guard asks for make a sum that it rounds too. */
enum { NOT_INTEGERS, NARROW_INTEGERS, WIDE_INTEGERS };

/* The most in any line of a group. Entries under 2^-12 of their line's largest are "small", and
 * those that FP16's range cuts short are also "tiny". */
typedef struct {
    alignas(8) int32_t small;
    int16_t tiny, integers;
} line_counts;

/* A, or B transposed. Each array has a part for each "sum", which is a split of a batch entry. */
typedef struct {
    char *halves, *bfloats; /* K-major; no halves if FP16x3 is not allowed */
    float *factors;         /* undo the scaling of each line's halves */
    line_counts *counts;
    uint32_t *exponents;       /* the largest finite one in each strip's chunks of k */
    int lines, groups, strips; /* groups of GROUP_LINES */
} packed_planes;

typedef struct {
    packed_planes operands[2];
    uint8_t *cancels; /* for each sum: whether FP16x3 would err more than plain arithmetic */
    int64_t halves_pitch, bfloats_pitch; /* bytes */
    int bfloat_slots;                    /* 3, or 4 where a stage needs a power of two */
    int chunks, chunk_k;
    int split_k;
    int64_t k;
    fast_divisor splits;
    scalar alpha;
} planes_layout;

typedef struct {
    planes_layout planes;
    int64_t samplings;  /* items that come first, and fill in `cancels` */
    int64_t items_of_a; /* B's follow them */
    matrix sources[2];
    triangular_operand triangle; /* whose zeros the product skips */
} pack_params;

typedef struct {
    planes_layout planes;
    tile_flags declined; /* in real numbers */
    bool is_complex;
    bool has_epilogue; /* or else the results go to sum.op.c, which may be complex or a triangle */
    split_product sum;
    epilogue_params epilogue;
} planes_product;

typedef struct {
    wgmma_pipeline pipeline; /* with the stages of FP16x3 */
    wgmma_output output;
    planes_product product;
    triangular_operand triangle;
    tensor_map halves_maps[2], bfloats_maps[2];
    result_maps results;
} planes_wgmma_params;

typedef struct {
    tile_schedule schedule;
    bool is_swapped;
    planes_product product;
} planes_mma_params;

typedef struct {
    wgmma_pipeline pipeline;
    mma_operand operands[2];
    bool has_whole_quads; /* each run is a multiple of four values, and so is its stride */
    wgmma_output output;
    planes_product product; /* which has no packed planes */
    result_maps results;
} inline_planes_params;

enum {
    INLINE_STAGE_K = 2 * PLANE_K,
    INLINE_STAGE_BYTES = 2 * 3 * PLANES_TILE * INLINE_STAGE_K * 2,
    SPLITTING_WARPS = 8,
    INLINE_THREADS = 2 * WARPGROUP + SPLITTING_WARPS * WARP,
    INLINE_ALARM_BYTES = SPLITTING_WARPS * MOST_STAGES,
    PLANES_FACTOR_BYTES = 2 * 2 * PLANES_TILE * sizeof(float), /* two tiles' for each consumer */
    PLANES_MMA_THREADS = 256,
    PLANES_MMA_SHARED_BYTES = 128 * KIB
};

#define PACK_KERNELS(KERNEL)                                            \
    KERNEL(pack_planes, pack_halves, pack_params, PACK_THREADS, 4)      \
    KERNEL(pack_planes, pack_long_halves, pack_params, PACK_THREADS, 2) \
    KERNEL(pack_planes, pack_bfloats, pack_params, PACK_THREADS, 4)
#define PLANES_WGMMA_KERNELS(KERNEL) \
    KERNEL(planes_wgmma, planes_wgmma, planes_wgmma_params, WGMMA_THREADS, 1)
#define INLINE_PLANES_KERNELS(KERNEL) \
    KERNEL(inline_planes, inline_planes, inline_planes_params, INLINE_THREADS, 1)
#define PLANES_MMA_KERNELS(KERNEL) \
    KERNEL(planes_mma, planes_mma, planes_mma_params, PLANES_MMA_THREADS, 1)
