/* Lays a block of a matrix out for kernels/product/staged.cuh. */
#pragma once

#include "cuda/plan/product/methods.h"
#include "product/staged.h"

static inline bool runs_by_rows(const matrix *m) {
    return m->row_stride != 1 || (m->rows == 1 && m->col_stride == 1);
}

typedef struct {
    int64_t rows, cols;
    int64_t size; /* of an element in shared memory */
    /* A pitch near an odd multiple of this many elements spreads a warp's accesses over the banks.
     */
    int64_t bank_unit;
    int64_t joined_bytes; /* shorter runs gain more by joining than they lose in the banks */
} block_shape;

/* Where the block lies in shared memory. Its first entry must be whole chunks from that of `m`. */
staged_matrix placed_in_shared(const matrix *m, block_shape b);
/* Adds where `m` is, and deals the block's chunks out to the threads. */
void locate_staged(staged_matrix *s, const matrix *m, int threads);
