#pragma once

#include "gemm/common/chunk_loader.h"
#include "gemm/common/split_product.h"

/* A warp sums a subtile of C at a time, which is this many chunks tall. */
enum { SMALL_K_THREADS = 256, SMALL_K_SUBTILE_CHUNKS = 8, SMALL_K_SUBTILE_COLS = 16 };

/* In shared memory, a "layer" has a chunk of k from each row of A, or from each column of B. Spare
 * slots, which go by the size of an element, spread a warp's reads over the banks. */
#define SMALL_K_SLOT(bytes, line) \
    ((line) + ((bytes) < CHUNK_BYTES ? (line) / (CHUNK_BYTES / (bytes)) : 0))

typedef struct {
    bool k_major;          /* neighbouring threads fetch chunks of one line, and not of one layer */
    fast_divisor quickest; /* the count of those chunks, or of the lines */
    bool conjugated;
    int k_size, chunks, layer_bytes;
    int line_stride, k_stride; /* bytes, in global memory */
} small_k_slab;

/* A block takes a tile. A column's part of it starts up to `alignment` rows early, on an aligned
 * address, so a subtile takes columns that lie alike: they are 2^period_bits apart. */
typedef struct {
    product_op op;
    fast_divisor row_tiles, col_tiles;
    bool across_first; /* neighbouring blocks share their rows of A */
    int rows, cols;
    fast_divisor subtiles_down;
    int alignment, period_bits;
    int c_stride; /* bytes, to the next column that lies alike */
    int layers;
    small_k_slab a, b;
} small_k_params;

#define SMALL_K_KERNELS(KERNEL) KERNEL(small_k, small_k, small_k_params, SMALL_K_THREADS, 3)

#define SMALL_K_HALF_KERNELS(KERNEL)                                      \
    KERNEL(small_k_half, small_k_f16, small_k_params, SMALL_K_THREADS, 3) \
    KERNEL(small_k_half, small_k_bf16, small_k_params, SMALL_K_THREADS, 3)
