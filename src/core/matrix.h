/* The two kinds of operand, shared by host code and kernels. A vector is a matrix of one column,
 * and every matrix is the first of a batch. */
#pragma once

#include "core/element.h"

/* What the entries outside the stored diagonals are. A triangular or band matrix is GENERAL. */
typedef enum {
    GENERAL,   /* zero */
    SYMMETRIC, /* their mirror images */
    HERMITIAN  /* the conjugates of their mirror images; the diagonal is real */
} matrix_structure;

typedef enum { LOWER, UPPER } matrix_half;

#define ALL_DIAGONALS ((int64_t)1 << 61)

/* A view of `rows` x `cols` entries of a stored matrix, from (first_row, first_col). Full, band
 * and packed storage differ only in the numbers that stored_index() reads. Counts are elements. */
typedef struct {
    void *address;        /* the first matrix; if `indirect`, an array of addresses, one each */
    int64_t offset;       /* from a matrix's address to its entry (0, 0) */
    int64_t batch_stride; /* from one matrix to the next, unless `indirect` */
    int64_t rows, cols;
    int64_t first_row, first_col;
    int64_t row_stride, col_stride; /* to the next row; to the next column */
    int64_t below, above;           /* how many diagonals are stored beside the main one */
    element_type type;
    matrix_structure structure;
    int8_t row_growth, col_growth; /* packed storage: what a stride gains at each step */
    bool indirect, conjugated, unit_diagonal;
} matrix;

/* A value, or the address of one in the back end's memory, which is read when the work runs. */
typedef struct {
    number value;
    const void *address;
    element_type type; /* of the value at `address` */
    bool conjugated;   /* likewise */
} scalar;

/* Functions of (row, col) take the stored matrix's coordinates, not the view's. */
SHARED_INLINE int64_t stored_index(const matrix *m, int64_t row, int64_t col) {
    int64_t index = m->offset + row * m->row_stride + col * m->col_stride;
    if (m->row_growth) index += m->row_growth * (row * (row - 1) / 2);
    if (m->col_growth) index += m->col_growth * (col * (col - 1) / 2);
    return index;
}

SHARED_INLINE bool is_stored(const matrix *m, int64_t row, int64_t col) {
    return row - col <= m->below && col - row <= m->above;
}

/* Whether every entry of the view is simply the element at two strides from the first. */
SHARED_INLINE bool is_dense(const matrix *m) {
    return m->below == ALL_DIAGONALS && m->above == ALL_DIAGONALS && !m->row_growth &&
           !m->col_growth;
}

SHARED_INLINE bool is_empty(const matrix *m) { return m->rows == 0 || m->cols == 0; }

/* The address that stored_index() counts from. Reads the array of an indirect batch. */
SHARED_INLINE char *batch_address(const matrix *m, int64_t entry) {
    if (m->indirect) return ((char *const *)m->address)[entry];
    return (char *)m->address + entry * m->batch_stride * element_size(m->type);
}
