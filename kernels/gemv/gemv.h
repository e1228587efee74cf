#pragma once

#include "gemm/common/last_split.h"
#include "gemm/common/tile_scheduler.h"

enum { GEMV_THREADS = 256, GEMV_WARPS = GEMV_THREADS / WARP, GEMV_TILE = 128 };
enum { SMALL_SYMV_TILE = 64 };

/* Columns that a warp reads at a time: 64 bytes for each thread. */
#define GEMV_COLS(element_bytes) (16 / (element_bytes))

/* `stored` is the large operand, turned so that its columns are contiguous. A part of a sum starts
 * where the band does. */
typedef struct {
    split_product sum;
    matrix stored;
    int64_t blocks; /* gemv: for each split */
    arrivals counted;
    tile_schedule schedule; /* symv */
    int64_t band_tiles;     /* symv: tiles beside the diagonal; 0 for all */
} gemv_params;

#define GEMV_KERNELS(KERNEL)                                      \
    KERNEL(gemv, gemv_n_structured, gemv_params, GEMV_THREADS, 4) \
    KERNEL(gemv, gemv_t_structured, gemv_params, GEMV_THREADS, 4) \
    KERNEL(gemv, symv, gemv_params, GEMV_THREADS, 4)              \
    KERNEL(gemv, symv_small, gemv_params, GEMV_THREADS, 4)
