#pragma once

#include "gemm/common/epilogue.h"
#include "gemm/common/split_product.h"
#include "gemm/common/tile_flags.h"
#include "gemm/common/tile_scheduler.h"

typedef enum { SIMT_LARGE, SIMT_MEDIUM, SIMT_SMALL } simt_size;

enum { SIMT_PAD_BYTES = 16, SIMT_ASYNC_STAGES = 4 };

/* A block's threads form a rectangle, and each has a tile of its own: 512 bytes of accumulators in
 * a large block, so that 21 instructions in 22 are multiply-adds. */
#define SIMT_THREAD_ROWS(size, bytes) ((size) == SIMT_SMALL || (bytes) == 4 ? 16 : 8)
#define SIMT_THREAD_COLS(size, bytes) ((size) == SIMT_SMALL || (bytes) > 4 ? 16 : 8)
#define SIMT_K(size) ((size) == SIMT_SMALL ? 16 : 8)
#define SIMT_OWN_BYTES(size) ((size) == SIMT_LARGE ? 512 : 256)
#define SIMT_OWN_COLS(size, bytes)                                      \
    ((size) == SIMT_SMALL                   ? ((bytes) == 4 ? 4 : 2)    \
     : (bytes) == 4                         ? SIMT_OWN_BYTES(size) / 32 \
     : SIMT_OWN_BYTES(size) / (bytes) >= 64 ? 8                         \
                                            : 4)
#define SIMT_OWN_ROWS(size, bytes)                     \
    ((size) == SIMT_SMALL ? SIMT_OWN_COLS(size, bytes) \
                          : SIMT_OWN_BYTES(size) / (bytes) / SIMT_OWN_COLS(size, bytes))

typedef struct {
    split_product sum;
    tile_schedule schedule;
    tile_flags only;   /* if there are flags, the other tiles are skipped */
    bool has_epilogue; /* which then takes FP32 sums, in the place of sum.op.c */
    epilogue_params epilogue;
} simt_params;

#define SIMT_KERNELS(KERNEL)                       \
    KERNEL(simt, simt_large, simt_params, 128, 2)  \
    KERNEL(simt, simt_medium, simt_params, 128, 3) \
    KERNEL(simt, simt_small, simt_params, 256, 2)  \
    KERNEL(simt, simt_any, simt_params, 256, 3)
