#pragma once

#include "core/ops/epilogue.h"
#include "gemm/common/tile_scheduler.h"

enum {
    WGMMA_ROWS = 2 * BOX_RUNS, /* of a tile, which is one, two or four boxes wide */
    WGMMA_BAND = 8,            /* tiles run down bands of this many rows */
    WGMMA_THREADS = 3 * 128,
    WGMMA_OUTBOXES = 2, /* for each consumer */
    WGMMA_RING_BYTES = 24 * BOX_BYTES,
    WGMMA_SHARED_BYTES = WGMMA_RING_BYTES + 2 * WGMMA_OUTBOXES * BOX_BYTES + 128
};

typedef enum {
    WGMMA_F16,
    WGMMA_BF16,
    WGMMA_FP8,
    WGMMA_FP8_FAST, /* the tensor cores keep the whole sum, in 13 bits */
    WGMMA_TF32,
    WGMMA_I8
} wgmma_kind;

typedef enum {
    WRITE_SUMS,   /* as any product does */
    WRITE_NARROW, /* a 16-bit D, with only a factor and a bias for each row */
    WRITE_BOXES,  /* the same, through TMA */
    WRITE_FINISHED
} wgmma_writing;

typedef struct {
    bool mn_major; /* its runs */
    bool is_e5m2;
    bool is_batch; /* or else one matrix serves every entry */
} wgmma_operand;

typedef struct {
    split_product sum;
    wgmma_operand a, b;
    /* The digits of a work item, which is a cluster's tile. The tensor cores wait for these. */
    fast_divisor tiles, band_tiles, last_band_rows, splits;
    int last_band;
    int cluster; /* 1 or 2 blocks, one above the other, which share B */
    fast_divisor stage_k;
    bool has_row_terms; /* a narrow D has a bias or a factor in memory, or else only this */
    float factor;
    wgmma_kind kind;
    wgmma_writing writing;
    tensor_map a_map, b_map, d_map;
    epilogue_op epilogue; /* unless it writes sums */
} wgmma_params;

#define WGMMA_KERNELS(KERNEL)                                \
    KERNEL(wgmma, wgmma_64, wgmma_params, WGMMA_THREADS, 1)  \
    KERNEL(wgmma, wgmma_128, wgmma_params, WGMMA_THREADS, 1) \
    KERNEL(wgmma, wgmma_256, wgmma_params, WGMMA_THREADS, 1)
