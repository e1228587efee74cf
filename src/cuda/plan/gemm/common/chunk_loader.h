/* Lays a block of a matrix out for kernels/gemm/common/chunk_loader.cuh. */
#pragma once

#include "cuda/plan/gemm/common/split_k.h"
#include "gemm/common/chunk_loader.h"

static inline bool runs_by_rows(const matrix *m) {
    return m->row_stride != 1 || (m->rows == 1 && m->col_stride == 1);
}

static inline bool is_ragged(const shared_tile *s) { return s->pitch % CHUNK_BYTES != 0; }

/* Runs that follow one another in memory, and do not overlap. */
static inline bool runs_forward(const matrix *m) {
    return (m->row_stride == 1 && (m->cols == 1 || m->col_stride >= m->rows)) ||
           (m->col_stride == 1 && (m->rows == 1 || m->row_stride >= m->cols));
}

/* In every matrix of the batch, for certain. */
bool runs_start_with_chunks(const matrix *m);

typedef struct {
    int64_t rows, cols;
    int64_t size; /* of an element in shared memory */
    /* A pitch near an odd multiple of this many elements spreads a warp's accesses over the banks.
     */
    int64_t bank_unit;
    int64_t joined_bytes; /* shorter runs gain more by joining than they lose in the banks */
} block_shape;

/* Where the block lies in shared memory. Its first entry must be whole chunks from that of `m`. */
shared_tile placed_in_shared(const matrix *m, block_shape b);
/* Adds where `m` is, and deals the block's chunks out to the threads. */
void locate_tile(shared_tile *s, const matrix *m, int threads);
/* The same, but if the runs are few, each thread keeps to one. */
void locate_along_runs(shared_tile *s, const matrix *m, int threads);

/* Whether A and B, of one floating-point type, can be staged. */
bool has_chunked_inputs(const product_op *op);
/* Places a block of an operand whose rows or columns a warp's lanes read side by side. */
shared_tile placed_for_lanes(const matrix *m, int64_t rows, int64_t cols);
/* The cycles that shared memory takes to serve a warp's elements, which lie `pitch` bytes apart. */
double bank_cycles(int pitch, int64_t size);
