/* Every matrix-matrix and matrix-vector product and rank update. Never declined. */
#pragma once

#include "core/matrix.h"

typedef enum {
    FULL_PRECISION,   /* no input bit is dropped */
    NATIVE_PRECISION, /* and no tensor core that truncates is used */
    REDUCED_PRECISION /* FP32 inputs may be rounded to TF32, and sums of FP8 kept in fewer bits */
} product_precision;

/* C = alpha A B + beta C, for each entry of a batch.
 *
 * - A and B may have any structure, storage and element type, and do not overlap C.
 * - Only C's stored entries are touched. A Hermitian C has its diagonal made real.
 * - beta = 0 never reads C. alpha = 0 or k = 0 reads neither A nor B.
 * - C is not empty and not conjugated, and the batch is at least 1. */
typedef struct {
    scalar alpha, beta;
    matrix a, b, c;
    int64_t batch;
    element_type compute; /* F32, F64, C32, C64 or I32 */
    product_precision precision;
    bool is_invariant; /* an entry's bits must not depend on the other rows, columns or batch
                          entries */
} product_op;

/* Whether B is the transpose of A, up to conjugation, so that reading A reads both. */
SHARED_INLINE bool b_mirrors_a(const product_op *op) {
    const matrix *a = &op->a, *b = &op->b;
    return is_dense(a) && is_dense(b) && a->address == b->address && a->type == b->type &&
           a->indirect == b->indirect && a->batch_stride == b->batch_stride && a->rows == b->cols &&
           a->col_stride == b->row_stride && (a->rows == 1 || a->row_stride == b->col_stride) &&
           stored_index(a, a->first_row, a->first_col) ==
               stored_index(b, b->first_row, b->first_col);
}

/* Of the sums of such a product. */
SHARED_INLINE matrix_structure gram_structure(const product_op *op) {
    return op->a.conjugated != op->b.conjugated ? HERMITIAN : SYMMETRIC;
}

/* Whether it writes both halves of such sums, which rounding could then set apart. */
SHARED_INLINE bool is_gram(const product_op *op) {
    return op->compute != I32 && op->a.cols > 0 && is_dense(&op->c) && b_mirrors_a(op) &&
           (op->c.rows > 1 || gram_structure(op) == HERMITIAN);
}

/* How a back end would best come by equal halves. */
typedef enum {
    GRAM_AS_IT_IS, /* its kernel sums (i, j) and (j, i) alike */
    GRAM_WHOLE,    /* it is quickest on all of C, whose upper half is then replaced */
    GRAM_LOWER_HALF
} gram_method;
