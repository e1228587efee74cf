/* Products with a symmetric or Hermitian operand or result. */
#include "routines/checks.h"

/* C = alpha A B + beta C, or with B A, for a symmetric or Hermitian A. */
void ballast_symm(call *call, const arguments *args) {
    bool left = is_on_left(call, args->side);
    matrix_half half = half_of(call, args->uplo);
    int64_t m = size_of(call, args->m), n = size_of(call, args->n);
    matrix a = mirrored(half_matrix_of(call, args, half, left ? m : n), half, args->structure);
    matrix b = matrix_of(call, args, &args->b, AS_IS, m, n);
    matrix c = matrix_of(call, args, &args->c, AS_IS, m, n);
    run_product(call, args, (product_arrays){&args->a, &args->b, &args->c},
                (product_op){.a = left ? a : b, .b = left ? b : a, .c = c, .compute = c.type});
}

/* C = alpha op(A) op(B)^T + beta C, or with ^H, on one triangle of C. Like cuBLAS, it takes either
 * transposition for the one that suits the routine. */
static product_op rank_k_update(call *call, const arguments *args, const array_argument *b) {
    matrix_half half = half_of(call, args->uplo);
    transposition trans = transposition_of(call, args->transa);
    if (trans != AS_IS) trans = args->structure == HERMITIAN ? ADJOINT : TRANSPOSED;
    int64_t n = size_of(call, args->n), k = size_of(call, args->k);
    product_op op = {.a = matrix_of(call, args, &args->a, trans, n, k)};
    op.b = mirror_image(matrix_of(call, args, b, trans, n, k), args->structure);
    op.c = mirrored(matrix_of(call, args, &args->c, AS_IS, n, n), half, args->structure);
    op.compute = op.c.type;
    return op;
}

void ballast_syrk(call *call, const arguments *args) {
    product_op op = rank_k_update(call, args, &args->a);
    if (args->a.type.name)
        check_types(call, op.c.type == C32 && (op.a.type == C32 || op.a.type == CI8), args->a.type,
                    args->c.type);
    run_product(call, args, (product_arrays){&args->a, &args->a, &args->c}, op);
}

void ballast_syrkx(call *call, const arguments *args) {
    run_product(call, args, (product_arrays){&args->a, &args->b, &args->c},
                rank_k_update(call, args, &args->b));
}

static void rank_2k_work(call *call, const void *op) { product_and_mirror_image(call, op); }

void ballast_syr2k(call *call, const arguments *args) {
    product_op op = rank_k_update(call, args, &args->b);
    if (complete_product(call, args, (product_arrays){&args->a, &args->b, &args->c}, &op))
        call_run(call, rank_2k_work, &op);
}
