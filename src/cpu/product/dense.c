/* Dense blocks, by OpenBLAS. Operands that it cannot take are copied a tile at a time. */
#include "cpu/product/methods.h"
#include "cpu/product/openblas.h"

#include <string.h>

/* A tile's sums move into double precision after each stretch of k, if k is over LONGEST_CHAIN. */
enum { TILE = 384, STRETCH = 6 * TILE, LONGEST_CHAIN = 8192, FEWEST_TERMS = 512 };

static bool multiply_directly(const product_entry *p, matrix a, matrix b, matrix c) {
    element_type type = p->op->compute;
    char *a_base = p->a, *b_base = p->b;
    if (c.rows > 1 && c.row_stride != 1) {
        matrix first = transposed(b);
        b = transposed(a);
        a = first;
        c = transposed(c);
        a_base = p->b;
        b_base = p->a;
    }
    gemm_operand x = as_gemm_operand(a, a_base, type), y = as_gemm_operand(b, b_base, type);
    gemm_operand z = as_gemm_operand(c, p->c, type);
    if (!x.leading || !y.leading || !can_take_result(z) || a.cols > LONGEST_CHAIN) return false;
    openblas_gemm(type, c.rows, c.cols, a.cols, p->alpha, x, y, p->beta, z);
    return true;
}

typedef struct {
    void *a, *b, *product;
    number *sums;
} tile_buffers;

static tile_buffers take_buffers(const product_op *op, scratch *s) {
    int64_t rows = smaller(TILE, op->c.rows), cols = smaller(TILE, op->c.cols);
    int64_t depth = smaller(TILE, op->a.cols), size = element_size(op->compute);
    tile_buffers t;
    t.a = scratch_take(s, rows * depth * size);
    t.b = scratch_take(s, depth * cols * size);
    t.product = scratch_take(s, rows * cols * size);
    t.sums =
        op->a.cols > LONGEST_CHAIN ? scratch_take(s, rows * cols * (int64_t)sizeof(number)) : NULL;
    return t;
}

/* A copy keeps the order of storage, so that it reads along cache lines. */
static gemm_operand fetched(matrix m, char *base, element_type compute, void *buffer) {
    gemm_operand in_place = as_gemm_operand(m, base, compute);
    if (in_place.leading) return in_place;
    bool by_rows = m.row_stride != 1 && m.cols > 1;
    if (by_rows) m = transposed(m);
    matrix copy = column_major(compute, buffer, m.rows, m.cols, m.rows);
    for (int64_t j = 0; j < m.cols; j++) copy_column(&m, base, j, &copy);
    return as_gemm_operand(by_rows ? transposed(copy) : copy, buffer, compute);
}

static void multiply_into(const product_entry *p, matrix a, matrix b, const matrix *product,
                          const tile_buffers *t) {
    element_type type = product->type;
    bool copies =
        !as_gemm_operand(a, p->a, type).leading || !as_gemm_operand(b, p->b, type).leading;
    int64_t step = copies ? TILE : a.cols;
    for (int64_t k = 0; k < a.cols; k += step) {
        int64_t depth = smaller(step, a.cols - k);
        openblas_gemm(type, a.rows, b.cols, depth, (number){1, 0},
                      fetched(col_block(a, k, depth), p->a, type, t->a),
                      fetched(row_block(b, k, depth), p->b, type, t->b), (number){k > 0, 0},
                      as_gemm_operand(*product, product->address, type));
    }
}

static void sum_stretches(const product_entry *p, matrix a, matrix b, const matrix *product,
                          const tile_buffers *t) {
    memset(t->sums, 0, (size_t)(a.rows * b.cols) * sizeof *t->sums);
    for (int64_t k = 0; k < a.cols; k += STRETCH) {
        int64_t depth = smaller(STRETCH, a.cols - k);
        multiply_into(p, col_block(a, k, depth), row_block(b, k, depth), product, t);
        for (int64_t col = 0; col < b.cols; col++) {
            number column[TILE], *sums = t->sums + col * a.rows;
            read_run(product, product->address, 0, col, a.rows, column);
            for (int64_t e = 0; e < a.rows; e++) sums[e] = sum_of(sums[e], column[e]);
        }
    }
}

static void multiply_tile(const product_entry *p, int64_t i, int64_t j, const tile_buffers *t) {
    const product_op *op = p->op;
    int64_t rows = smaller(TILE, op->c.rows - i), cols = smaller(TILE, op->c.cols - j);
    matrix a = row_block(op->a, i, rows), b = col_block(op->b, j, cols), mask = op->c;
    mask.structure = GENERAL;
    if (stored_rows(&mask, j).first >= i + rows || stored_rows(&mask, j + cols - 1).end <= i)
        return;
    if (multiply_directly(p, a, b, block(mask, i, j, rows, cols))) return;

    matrix product = column_major(op->compute, t->product, rows, cols, rows);
    matrix result = t->sums ? column_major(C64, t->sums, rows, cols, rows) : product;
    (t->sums ? sum_stretches : multiply_into)(p, a, b, &product, t);
    for (int64_t col = 0; col < cols; col++)
        for (int64_t row = 0; row < rows; row += RUN) {
            int64_t count = smaller(RUN, rows - row);
            number sums[RUN];
            read_run(&result, result.address, row, col, count, sums);
            epilogue_run(p, i + row, j + col, count, sums);
        }
}

static void multiply(const product_entry *p, void *memory) {
    const product_op *op = p->op;
    if (multiply_directly(p, op->a, op->b, op->c)) return;
    tile_buffers t = take_buffers(op, &(scratch){.base = memory});
    for (int64_t j = 0; j < op->c.cols; j += TILE)
        for (int64_t i = 0; i < op->c.rows; i += TILE) multiply_tile(p, i, j, &t);
}

static bool suits(const product_op *op) {
    bool structured = !is_dense(&op->a) || !is_dense(&op->b) || !is_dense(&op->c);
    bool thin = op->c.rows == 1 || op->c.cols == 1 || op->a.cols <= 2;
    double terms = (double)op->c.rows * (double)op->c.cols * (double)op->a.cols;
    return op->compute != I32 && terms >= FEWEST_TERMS && !(structured && thin);
}

static int64_t prepare(call *call, const product_op *op) {
    scratch measured = measuring_scratch(0);
    take_buffers(op, &measured);
    return needs_openblas(call) ? measured.peak : -1;
}

const cpu_method dense_method = {suits, prepare, multiply};
