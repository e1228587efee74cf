/* Dense blocks, by OpenBLAS's gemm. Operands that it cannot take are copied a tile at a time. */
#include "cpu/product/methods.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { COLUMN_MAJOR = 102, NO_TRANSPOSE = 111, TRANSPOSE, CONJUGATE_TRANSPOSE, CONJUGATE };
enum { TILE = 192, LONGEST_CHAIN = 8192, FEWEST_TERMS = 512 };

#define GEMM(name, Scalar)                                                                   \
    void (*name)(int, int, int, int, int, int, Scalar, const void *, int, const void *, int, \
                 Scalar, void *, int)
static struct {
    GEMM(f32, float);
    GEMM(f64, double);
    GEMM(c32, const void *);
    GEMM(c64, const void *);
    char problem[256];
} openblas;

static void open_openblas(void) {
    void *library = os_open_library(OS_OPENBLAS);
    if (!library || !os_find_function(library, "cblas_sgemm", (void *)&openblas.f32) ||
        !os_find_function(library, "cblas_dgemm", (void *)&openblas.f64) ||
        !os_find_function(library, "cblas_cgemm", (void *)&openblas.c32) ||
        !os_find_function(library, "cblas_zgemm", (void *)&openblas.c64))
        snprintf(openblas.problem, sizeof openblas.problem, "%s", os_library_error());
}

/* A matrix as gemm takes it. `leading` is 0 if it cannot. */
typedef struct {
    char *first;
    int transpose, leading;
} operand;

static operand operand_of(matrix m, char *base, element_type compute) {
    bool turned = m.rows > 1 && m.row_stride != 1;
    if (turned) m = transposed(m);
    int64_t leading = m.cols > 1 ? m.col_stride : m.rows;
    if (m.type != compute || !is_dense(&m) || (m.rows > 1 && m.row_stride != 1) ||
        leading < m.rows || larger(leading, m.cols) > INT_MAX)
        return (operand){0};
    int transpose = m.conjugated ? (turned ? CONJUGATE_TRANSPOSE : CONJUGATE)
                                 : (turned ? TRANSPOSE : NO_TRANSPOSE);
    return (operand){entry_address(&m, base, 0, 0), transpose, (int)leading};
}

static void gemm(element_type type, int m, int n, int k, number alpha, operand a, operand b,
                 number beta, operand c) {
    float narrow_alpha[] = {(float)alpha.re, (float)alpha.im};
    float narrow_beta[] = {(float)beta.re, (float)beta.im};
#define MULTIPLY(function, alpha, beta)                                                           \
    function(COLUMN_MAJOR, a.transpose, b.transpose, m, n, k, alpha, a.first, a.leading, b.first, \
             b.leading, beta, c.first, c.leading)
    switch (type) {
    case F32: MULTIPLY(openblas.f32, narrow_alpha[0], narrow_beta[0]); break;
    case F64: MULTIPLY(openblas.f64, alpha.re, beta.re); break;
    case C32: MULTIPLY(openblas.c32, narrow_alpha, narrow_beta); break;
    default: MULTIPLY(openblas.c64, &alpha, &beta); break;
    }
}

static bool multiply_directly(const product_entry *p, matrix a, matrix b, matrix c) {
    element_type type = p->op->compute;
    char *a_base = p->a, *b_base = p->b;
    if (c.rows > 1 && c.row_stride != 1) {
        matrix first = transposed(b);
        b = transposed(a), a = first, c = transposed(c), a_base = p->b, b_base = p->a;
    }
    operand x = operand_of(a, a_base, type), y = operand_of(b, b_base, type);
    operand z = operand_of(c, p->c, type);
    if (!x.leading || !y.leading || z.transpose != NO_TRANSPOSE || a.cols > LONGEST_CHAIN)
        return false;
    gemm(type, (int)c.rows, (int)c.cols, (int)a.cols, p->alpha, x, y, p->beta, z);
    return true;
}

typedef struct {
    number a[TILE * TILE], b[TILE * TILE], product[TILE * TILE], sums[TILE * TILE];
} tile_buffers;

static operand fetched(matrix m, char *base, element_type compute, void *buffer) {
    operand in_place = operand_of(m, base, compute);
    if (in_place.leading) return in_place;
    matrix copy = column_major(compute, buffer, m.rows, m.cols, TILE);
    for (int64_t j = 0; j < m.cols; j++) {
        number column[TILE];
        read_run(&m, base, 0, j, m.rows, column);
        write_run(&copy, buffer, 0, j, m.rows, column);
    }
    return operand_of(copy, buffer, compute);
}

static void multiply_tile(const product_entry *p, int64_t i, int64_t j, tile_buffers *t) {
    const product_op *op = p->op;
    int64_t rows = smaller(TILE, op->c.rows - i), cols = smaller(TILE, op->c.cols - j);
    matrix a = row_block(op->a, i, rows), b = col_block(op->b, j, cols), mask = op->c;
    mask.structure = GENERAL;
    if (stored_rows(&mask, j).first >= i + rows || stored_rows(&mask, j + cols - 1).end <= i)
        return;
    if (multiply_directly(p, a, b, block(mask, i, j, rows, cols))) return;

    matrix product = column_major(op->compute, t->product, rows, cols, TILE);
    bool copies =
        !operand_of(a, p->a, op->compute).leading || !operand_of(b, p->b, op->compute).leading;
    int64_t most_depth = copies ? TILE : LONGEST_CHAIN / 4;
    memset(t->sums, 0, (size_t)(TILE * cols) * sizeof *t->sums);
    for (int64_t k = 0; k < a.cols; k += most_depth) {
        int64_t depth = smaller(most_depth, a.cols - k);
        gemm(op->compute, (int)rows, (int)cols, (int)depth, (number){1, 0},
             fetched(col_block(a, k, depth), p->a, op->compute, t->a),
             fetched(row_block(b, k, depth), p->b, op->compute, t->b), (number){0, 0},
             (operand){product.address, NO_TRANSPOSE, TILE});
        for (int64_t col = 0; col < cols; col++) {
            number column[TILE], *sums = t->sums + col * TILE;
            read_run(&product, product.address, 0, col, rows, column);
            for (int64_t e = 0; e < rows; e++) sums[e] = sum_of(sums[e], column[e]);
        }
    }
    for (int64_t col = 0; col < cols; col++) finish_run(p, i, j + col, rows, t->sums + col * TILE);
}

static void multiply(const product_entry *p, void *scratch) {
    const product_op *op = p->op;
    if (multiply_directly(p, op->a, op->b, op->c)) return;
    for (int64_t j = 0; j < op->c.cols; j += TILE)
        for (int64_t i = 0; i < op->c.rows; i += TILE) multiply_tile(p, i, j, scratch);
}

static bool suits(const product_op *op) {
    bool structured = !is_dense(&op->a) || !is_dense(&op->b) || !is_dense(&op->c);
    bool thin = op->c.rows == 1 || op->c.cols == 1 || op->a.cols <= 2;
    double terms = (double)op->c.rows * (double)op->c.cols * (double)op->a.cols;
    return op->compute != I32 && terms >= FEWEST_TERMS && !(structured && thin);
}

static int64_t prepare(call *call, const product_op *op) {
    (void)op;
    static os_once opened = OS_ONCE_INIT;
    os_run_once(&opened, open_openblas);
    if (!openblas.problem[0]) return sizeof(tile_buffers);
    call_fail(call, NOT_INITIALIZED, "the CPU back end needs OpenBLAS (%s); install libopenblas0",
              openblas.problem);
    return -1;
}

const cpu_method openblas_method = {suits, prepare, multiply};
