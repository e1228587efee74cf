/* Building operands, taking views of them, and finding their entries. Nothing here touches the
 * data. */
#pragma once

#include "core/ops/epilogue.h"

static inline matrix column_major(element_type type, const void *address, int64_t rows,
                                  int64_t cols, int64_t leading) {
    return (matrix){.address = (void *)address,
                    .type = type,
                    .rows = rows,
                    .cols = cols,
                    .row_stride = 1,
                    .col_stride = leading,
                    .below = ALL_DIAGONALS,
                    .above = ALL_DIAGONALS};
}

/* A BLAS vector: with a negative increment, it starts at the far end. */
static inline matrix column_vector(element_type type, const void *address, int64_t length,
                                   int64_t increment) {
    matrix m = column_major(type, address, length, 1, 0);
    m.row_stride = increment;
    m.offset = increment < 0 && length > 0 ? (1 - length) * increment : 0;
    return m;
}

static inline matrix transposed(matrix m) {
    matrix t = m;
    t.rows = m.cols;
    t.cols = m.rows;
    t.first_row = m.first_col;
    t.first_col = m.first_row;
    t.row_stride = m.col_stride;
    t.col_stride = m.row_stride;
    t.row_growth = m.col_growth;
    t.col_growth = m.row_growth;
    t.below = m.above;
    t.above = m.below;
    return t;
}

static inline matrix conjugated(matrix m) {
    m.conjugated = is_complex(m.type) && !m.conjugated;
    return m;
}

static inline matrix adjoint(matrix m) { return conjugated(transposed(m)); }

static inline matrix mirror_image(matrix m, matrix_structure structure) {
    return structure == HERMITIAN ? adjoint(m) : transposed(m);
}

static inline product_op transposed_product(const product_op *op) {
    product_op turned = *op;
    turned.a = transposed(op->b);
    turned.b = transposed(op->a);
    turned.c = transposed(op->c);
    return turned;
}

/* The same view, whose first entry is (0, 0) of the stored matrix. Not for packed storage. */
static inline matrix from_its_corner(matrix m) {
    m.offset = stored_index(&m, m.first_row, m.first_col);
    m.first_row = m.first_col = 0;
    return m;
}

/* Keeps one half of the view, with its diagonal. As an output, only that half is written. */
static inline matrix triangle(matrix m, matrix_half half) {
    if (!m.row_growth && !m.col_growth) m = from_its_corner(m);
    *(half == LOWER ? &m.above : &m.below) = 0;
    return m;
}

static inline matrix unit_triangle(matrix m, matrix_half half) {
    m = triangle(m, half);
    m.unit_diagonal = true;
    return m;
}

/* The symmetric or Hermitian matrix of which `half` is stored. */
static inline matrix mirrored(matrix m, matrix_half half, matrix_structure structure) {
    m = triangle(m, half);
    m.structure = is_complex(m.type) ? structure : SYMMETRIC;
    return m;
}

/* Reinterprets a column-major matrix as BLAS band storage. */
static inline matrix banded(matrix m, int64_t below, int64_t above) {
    m.offset += above;
    m.col_stride -= 1;
    m.below = below;
    m.above = above;
    return m;
}

static inline matrix packed(element_type type, const void *address, int64_t order,
                            matrix_half half) {
    matrix m = column_major(type, address, order, order, half == UPPER ? 1 : order - 1);
    m.col_growth = half == UPPER ? 1 : -1;
    return triangle(m, half);
}

/* A part of a view. One that lies wholly on one side of the diagonal loses its structure, so that
 * the fast kernels take it. */
static inline matrix block(matrix m, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    m.first_row += row;
    m.first_col += col;
    m.rows = rows;
    m.cols = cols;
    int64_t lowest = m.first_row + rows - 1 - m.first_col;
    int64_t highest = m.first_col + cols - 1 - m.first_row;
    if (lowest >= 0 && highest >= 0) return m;

    matrix source = m;
    if (m.structure != GENERAL && (lowest < 0 ? m.above : m.below) == 0) {
        source = mirror_image(m, m.structure);
        source.first_row = m.first_row;
        source.first_col = m.first_col;
        source.rows = rows;
        source.cols = cols;
    }
    source.structure = GENERAL;
    source.unit_diagonal = false;
    if (lowest <= source.below && highest <= source.above)
        source.below = source.above = ALL_DIAGONALS;
    return source;
}

static inline matrix row_block(matrix m, int64_t first, int64_t count) {
    return block(m, first, 0, count, m.cols);
}

static inline matrix col_block(matrix m, int64_t first, int64_t count) {
    return block(m, 0, first, m.rows, count);
}

/* The batch that starts at entry `first` of this one. */
static inline matrix from_entry(matrix m, int64_t first) {
    if (m.indirect)
        m.address = (void **)m.address + first;
    else
        m.offset += first * m.batch_stride;
    return m;
}

/* The part of a product for up to `count` entries of its batch. */
static inline product_op batch_range(const product_op *op, int64_t first, int64_t count) {
    product_op part = *op;
    part.a = from_entry(op->a, first);
    part.b = from_entry(op->b, first);
    part.c = from_entry(op->c, first);
    part.batch = smaller(count, op->batch - first);
    return part;
}

typedef struct {
    int64_t entry, row, col, entries, rows, cols;
} batch_block;

/* The part that yields a block of D. Its first row is a multiple of 8, for a mask's sake. */
static inline epilogue_op epilogue_block(epilogue_op op, batch_block b) {
    op.batch = b.entries;
    for (int i = 0; i < EPILOGUE_OPERANDS; i++) {
        int64_t unit = op.format[i] == BIT_MASK ? 8 : 1;
        if (op.with[i].address)
            op.with[i] = block(from_entry(op.with[i], b.entry), b.row / unit, b.col,
                               divide_up(b.rows, unit), b.cols);
    }
    return op;
}

/* Where entry (i, j) of the view is stored. `base` is a batch_address(). */
static inline char *entry_address(const matrix *m, char *base, int64_t i, int64_t j) {
    return base + stored_index(m, m->first_row + i, m->first_col + j) * element_size(m->type);
}

typedef struct {
    int64_t first, end;
} row_span;

/* The rows of column j that are stored. */
static inline row_span stored_rows(const matrix *m, int64_t j) {
    int64_t diagonal = m->first_col + j - m->first_row;
    return (row_span){clamp(diagonal - m->above, 0, m->rows),
                      clamp(diagonal + m->below + 1, 0, m->rows)};
}

static inline scalar constant(double value) { return (scalar){.value = {value, 0}}; }

static inline scalar conjugate_of(scalar s) {
    s.value.im = -s.value.im;
    s.conjugated = !s.conjugated;
    return s;
}

static inline scalar real_part_of(scalar s) {
    s.value.im = 0;
    s.type = real_type(s.type);
    return s;
}

/* False also when only the device can tell. */
static inline bool known_to_be(scalar s, double value) {
    return !s.address && s.value.re == value && s.value.im == 0;
}

/* By its layout alone, even if it has one column. */
static inline bool is_row_major(const matrix *m) {
    return m->col_stride == 1 && (m->row_stride != 1 || m->rows > 1);
}

/* For a matrix that lies by rows. One row's stride is free, and can show that. */
static inline matrix shown_row_major(matrix m) {
    if (m.rows == 1 && m.row_stride == 1) m.row_stride = 2;
    return m;
}

/* Kernels write columns fastest, so such a product is transposed. That can change its last bits, so
 * an invariant one must not go by its sizes. */
static inline bool has_c_by_rows(const product_op *op) {
    return is_row_major(&op->c) && (op->is_invariant || (op->c.row_stride != 1 && op->c.cols > 1));
}

/* Whether it has trmm's form. Its C may be NaN only where the triangle's stored entries make it so.
 */
static inline bool multiplies_triangle(const product_op *op) {
    const matrix *t = is_dense(&op->a) ? &op->b : &op->a;
    return is_dense(&op->a) != is_dense(&op->b) && t->structure == GENERAL &&
           t->below + t->above == ALL_DIAGONALS && op->a.cols > 0 && op->batch == 1 &&
           known_to_be(op->beta, 0);
}
