#pragma once

#include "gemm/common/split_product.h"

enum { COMPACT_THREADS = 256, COMPACT_OWN = 4 /* a thread's rows, and its columns */ };

/* How a tile's lines, A's rows or B's columns, are read: `near` is the side that is contiguous. */
typedef struct {
    fast_divisor near, far;
    bool k_major;
    int pitch; /* from one value of k to the next in shared memory; odd, to spread the banks */
} compact_lines;

/* A tile is some rows of one entry's C, with all of its columns. A block takes several. */
typedef struct {
    product_op op;
    compact_lines a, b;
    fast_divisor down, across; /* a tile's threads */
    int64_t row_blocks;
    int tiles;
} compact_params;

typedef struct {
    const void *first[2]; /* of A and of B */
    int rows;             /* that exist */
} compact_tile;

/* The elements of shared memory that hold one tile's operands. */
SHARED_INLINE int compact_elements(const compact_params *p) {
    return (int)p->op.a.cols * (p->a.pitch + p->b.pitch) | 1;
}

#define COMPACT_KERNELS(KERNEL) KERNEL(compact, compact, compact_params, COMPACT_THREADS, 2)
