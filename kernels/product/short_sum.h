#pragma once

#include "product/staged.h"
#include "product/tiles.h"

/* A warp sums a patch of C at a time, which is this many chunks tall. */
enum { SHORT_SUM_THREADS = 256, SHORT_SUM_PATCH_CHUNKS = 8, SHORT_SUM_PATCH_COLS = 16 };

/* In shared memory, a "layer" has a chunk of k from each row of A, or from each column of B. Spare
 * slots, which go by the size of an element, spread a warp's reads over the banks. */
#define SHORT_SUM_SLOT(bytes, line) \
    ((line) + ((bytes) < CHUNK_BYTES ? (line) / (CHUNK_BYTES / (bytes)) : 0))

typedef struct {
    bool along_k;     /* neighbouring threads fetch chunks of one line, and not of one layer */
    divisor quickest; /* the count of those chunks, or of the lines */
    bool conjugated;
    int depth, chunks, layer_bytes;
    int line_stride, k_stride; /* bytes, in global memory */
} short_sum_slab;

/* A block takes a tile. A column's part of it starts up to `alignment` rows early, on an aligned
 * address, so a patch takes columns that lie alike: they are 2^period_bits apart. */
typedef struct {
    product_op op;
    divisor row_tiles, col_tiles;
    bool across_first; /* neighbouring blocks share their rows of A */
    int rows, cols;
    divisor patches_down;
    int alignment, period_bits;
    int c_stride; /* bytes, to the next column that lies alike */
    int layers;
    short_sum_slab a, b;
} short_sum_params;

#define SHORT_SUM_KERNELS(KERNEL) \
    KERNEL(short_sum, short_sum, short_sum_params, SHORT_SUM_THREADS, 3)

#define SHORT_SUM_HALF_KERNELS(KERNEL)                                            \
    KERNEL(short_sum_half, short_sum_f16, short_sum_params, SHORT_SUM_THREADS, 3) \
    KERNEL(short_sum_half, short_sum_bf16, short_sum_params, SHORT_SUM_THREADS, 3)
