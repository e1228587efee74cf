/* The part of a gemm that a program's own routine computes, while the GPUs do the rest. */
#include "xt/xt.h"

static bool suits_fortran(const xt_handle *xt, const matrix *m) {
    call asking = {.from.handle = xt->gpus[0].handle};
    return is_dense(m) && cuda_backend.locate(&asking, m->address).host_can_reach &&
           larger(larger(m->rows, m->cols), larger(m->row_stride, m->col_stride)) <= INT32_MAX;
}

product_op take_cpu_share(call *call, product_op *op) {
    const xt_handle *xt = xt_of(call);
    /* The program's routine rounds in its own way, which would cost A A^T its symmetry. */
    if (!xt->cpu[op->compute].gemm || op->a.cols == 0 || is_gram(op) ||
        !suits_fortran(xt, &op->a) || !suits_fortran(xt, &op->b) || !suits_fortran(xt, &op->c))
        return (product_op){0};
    bool by_rows = op->c.rows > op->c.cols;
    product_op rest = by_rows ? transposed_product(op) : *op, share = rest;
    int64_t taken = llround((double)xt->cpu[op->compute].ratio * (double)rest.c.cols);
    int64_t left = rest.c.cols - taken;
    share.b = col_block(rest.b, left, taken);
    share.c = col_block(rest.c, left, taken);
    rest.b = col_block(rest.b, 0, left);
    rest.c = col_block(rest.c, 0, left);
    *op = by_rows ? transposed_product(&rest) : rest;
    return by_rows ? transposed_product(&share) : share;
}

typedef struct {
    char trans;
    void *address;
    int leading;
} fortran_matrix;

static fortran_matrix for_fortran(const matrix *m) {
    bool as_is = m->row_stride == 1 && m->col_stride >= m->rows && !m->conjugated;
    return (fortran_matrix){"NTC"[!as_is + m->conjugated], entry_address(m, m->address, 0, 0),
                            (int)(as_is ? m->col_stride : m->row_stride)};
}

void run_cpu_share(const xt_handle *xt, const product_op *op) {
    if (is_empty(&op->c)) return;
    fortran_matrix a = for_fortran(&op->a), b = for_fortran(&op->b), c = for_fortran(&op->c);
    int m = (int)op->c.rows, n = (int)op->c.cols, k = (int)op->a.cols;
    number alpha, beta;
    write_element(op->compute, &alpha, op->alpha.value);
    write_element(op->compute, &beta, op->beta.value);
    void (*gemm)(char *, char *, int *, int *, int *, void *, void *, int *, void *, int *, void *,
                 void *, int *, size_t, size_t) = xt->cpu[op->compute].gemm;
    gemm(&a.trans, &b.trans, &m, &n, &k, &alpha, a.address, &a.leading, b.address, &b.leading,
         &beta, c.address, &c.leading, 1, 1);
}
