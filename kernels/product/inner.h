#pragma once

#include "product/tiles.h"

enum { INNER_THREADS = 384, INNER_STAGES = 4, INNER_VECTOR_BYTES = 16 };

/* A thread sums one square "patch" of C, from a "strip" of A's rows and one of B's columns. */
#define INNER_PATCH(element_bytes) ((element_bytes) == 4 ? 8 : 4)

/* In a stage, a strip holds one record for each vector of k: its lines' vectors, and one of padding
 * where that makes the record's length odd, which spreads neighbouring records over the banks. */
#define INNER_RECORD(patch) ((patch) | 1)

typedef struct {
    shared_sum sum; /* if its partials are symmetric, B mirrors A and is not read */
    int strips_a, strips_b;
    int groups, patches_per_group; /* a block sums one group of the patches, over one part of k */
    int lanes;                     /* threads that share a patch, taking turns along k */
    int records;                   /* per strip and stage; a multiple of `lanes` */
    int strip_pitch;               /* in vectors */
} inner_params;

#define INNER_KERNELS(KERNEL)                                    \
    KERNEL(inner, inner_patches, inner_params, INNER_THREADS, 1) \
    KERNEL(inner, inner_entries, inner_params, INNER_THREADS, 1)
