#pragma once

#include "gemm/common/epilogue.h"
#include "gemm/common/last_split.h"
#include "gemm/common/tensor_kind.h"
#include "gemm/common/tile_flags.h"
#include "gemm/common/tile_scheduler.h"
#include "gemm/common/triangular_operand.h"

/* The menus, as TILE(module, rows, cols, bytes of k in a stage, stages, warps down, warps across,
 * blocks that the registers must allow). They fit 163, 99 and 64 KiB of shared memory. A warp's
 * tile of 64 x 64 reads the least for its arithmetic. */
#define MMA_SM80_TILES(TILE)                  \
    TILE(mma_sm80, 128, 256, 128, 3, 2, 4, 1) \
    TILE(mma_sm80, 128, 256, 64, 4, 2, 4, 1)  \
    TILE(mma_sm80, 128, 128, 128, 3, 2, 2, 2) \
    TILE(mma_sm80, 128, 128, 64, 3, 2, 2, 2)  \
    TILE(mma_sm80, 64, 128, 128, 3, 2, 2, 2)  \
    TILE(mma_sm80, 64, 64, 128, 4, 2, 2, 3)   \
    TILE(mma_sm80, 64, 32, 256, 4, 4, 1, 2)   \
    TILE(mma_sm80, 32, 16, 256, 6, 2, 1, 4)
#define MMA_FP8_TILES(TILE)                 \
    TILE(mma_fp8, 128, 128, 64, 5, 2, 4, 1) \
    TILE(mma_fp8, 64, 64, 128, 4, 2, 2, 3)  \
    TILE(mma_fp8, 32, 16, 256, 6, 2, 1, 4)
#define MMA_SM75_TILES(TILE)                 \
    TILE(mma_sm75, 128, 256, 64, 2, 2, 4, 1) \
    TILE(mma_sm75, 128, 128, 64, 2, 2, 2, 2) \
    TILE(mma_sm75, 64, 64, 128, 2, 2, 2, 3)  \
    TILE(mma_sm75, 64, 16, 256, 2, 4, 1, 3)
#define MMA_SM70_TILES(TILE)                 \
    TILE(mma_sm70, 128, 128, 64, 2, 2, 4, 1) \
    TILE(mma_sm70, 64, 32, 128, 2, 4, 1, 3)
/* These rows end with a count of slices: sets of warps that take a stage's steps in turn. They give
 * a small tile's warps more arithmetic for each read, and a warp for every tensor core. */
#define MMA_F64_TILES(TILE)                    \
    TILE(mma_f64, 128, 64, 128, 3, 2, 2, 2, 1) \
    TILE(mma_f64, 96, 96, 128, 4, 2, 2, 2, 1)  \
    TILE(mma_f64, 64, 64, 128, 4, 2, 2, 3, 1)  \
    TILE(mma_f64, 64, 32, 128, 4, 2, 2, 4, 1)  \
    TILE(mma_f64, 32, 32, 128, 4, 2, 2, 5, 1)  \
    TILE(mma_f64, 48, 48, 256, 4, 1, 1, 2, 4)  \
    TILE(mma_f64, 32, 32, 256, 4, 1, 1, 3, 4)  \
    TILE(mma_f64, 32, 16, 512, 3, 1, 1, 3, 4)
/* They stand in for the first of those, if A makes no whole chunks. A kernel with both loops
 * spills, which ptxas can get wrong: see scripts/unawaited_spills.py. */
#define MMA_F64_UNALIGNED_TILES(TILE)                    \
    TILE(mma_f64_unaligned, 128, 64, 128, 3, 2, 2, 2, 1) \
    TILE(mma_f64_unaligned, 96, 96, 128, 4, 2, 2, 2, 1)  \
    TILE(mma_f64_unaligned, 64, 64, 128, 4, 2, 2, 3, 1)
#define MMA_C64_TILES(TILE)                   \
    TILE(mma_c64, 64, 64, 256, 3, 2, 2, 2, 1) \
    TILE(mma_c64, 64, 32, 128, 4, 4, 1, 3, 1) \
    TILE(mma_c64, 32, 64, 128, 4, 2, 2, 3, 1) \
    TILE(mma_c64, 32, 32, 256, 4, 2, 1, 3, 2) \
    TILE(mma_c64, 16, 16, 512, 4, 1, 1, 3, 4)

/* A, or B transposed. */
typedef struct {
    dense_matrix matrix;
    int64_t lines;
    bool k_major;
} mma_operand;

typedef struct {
    tile_schedule schedule;
    mma_operand a, b;
    int64_t k;
    int split_k;
} mma_inputs;

enum { MMA_RUN_BYTES = 8 };

typedef struct {
    mma_inputs inputs;
    tensor_kind kind;
    int e5m2_operands; /* none, B, or both */
    bool writes_runs;  /* D is alpha times the sums, in aligned runs of four along B's lines */
    bool is_swapped;   /* A's lines are D's columns */
    epilogue_params epilogue;
} mma_params;

/* Where an FP64 tile of up to so many entries has all of C, its last block may add the partials. */
enum { MMA_SMALL_TILE = 32 * 32 };

typedef struct {
    mma_inputs inputs;
    split_product sum;
    tile_flags only; /* if there are flags, the other tiles are skipped */
    triangular_operand triangle;
    bool adds_mirror_image; /* as syr2k does */
    arrivals counted;
} mma_double_params;
