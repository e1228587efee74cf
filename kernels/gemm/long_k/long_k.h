#pragma once

#include "gemm/common/split_product.h"

enum { LONG_K_THREADS = 384, LONG_K_STAGES = 4, LONG_K_VECTOR_BYTES = 16 };

/* A thread sums one square subtile of C, from a "strip" of A's rows and one of B's columns. Strips
 * are interleaved: strip t of n has the lines t, t + n, t + 2 n and so on. */
#define LONG_K_SUBTILE(element_bytes) ((element_bytes) == 4 ? 8 : 4)

typedef struct {
    split_product sum; /* if its partials are symmetric, B mirrors A and has no strips */
    int strips_a, strips_b;
    int groups,
        subtiles_per_group; /* a block sums one group of the subtiles, over one split of k */
    int lanes;              /* threads that share a subtile, taking turns along k */
    int vectors;            /* of k in each line of a stage; a multiple of `lanes` */
    int pitch;              /* vectors from one line to the next */
    int copiers;            /* the block's last threads, which fill the stages */
} long_k_params;

#define LONG_K_KERNELS(KERNEL) KERNEL(long_k, long_k, long_k_params, LONG_K_THREADS, 1)
