#pragma once

#include "gemm/common/chunk_loader.h"
#include "gemm/common/last_split.h"

enum { SMALL_MN_MOST_THREADS = 512, SMALL_MN_STAGES = 3 };

/* Each lane of a warp sums the same subtile of C, of one of these sizes, over its own values of k.
 */
#define SMALL_MN_COLUMNS(SUBTILE) \
    SUBTILE(1, 1) SUBTILE(2, 1) SUBTILE(3, 1) SUBTILE(4, 1) SUBTILE(6, 1)
#define SMALL_MN_BLOCKS(SUBTILE) \
    SUBTILE(2, 2) SUBTILE(3, 2) SUBTILE(4, 2) SUBTILE(3, 3) SUBTILE(4, 4)
#define SMALL_MN_SUBTILES(SUBTILE) SMALL_MN_COLUMNS(SUBTILE) SMALL_MN_BLOCKS(SUBTILE)
/* Larger ones would spill, and take the roomy kernel, which has twice the registers. */
enum { SMALL_MN_SUBTILE_BYTES = 96 };

/* A block sums all of C over one split of k. */
typedef struct {
    split_product sum;
    arrivals counted;
    int rows, cols; /* of a subtile */
    int k_size;     /* of a stage */
    fast_divisor subtiles_down, slices /* the warps that share a subtile */;
    shared_tile a, b; /* B is transposed, and takes no bytes if A's stage holds it */
} small_mn_params;

#define SMALL_MN_KERNELS(KERNEL)                                          \
    KERNEL(small_mn, small_mn, small_mn_params, SMALL_MN_MOST_THREADS, 2) \
    KERNEL(small_mn, small_mn_roomy, small_mn_params, SMALL_MN_MOST_THREADS, 1)
