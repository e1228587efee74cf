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

/* cuBLAS takes the C of the Ex forms as complex float, whatever Ctype says. */
static arguments with_complex_c(call *call, const arguments *args) {
    arguments typed = args->n.value == 0 ? untyped_and_empty(args) : *args;
    if (type_of(call, typed.c.type) != C32 && call->status == SUCCESS)
        call_warn(call, "Ctype is %s, but C is taken as CUDA_C_32F", shown(typed.c.type).text);
    typed.c.type.value = TYPE_C_32F;
    if (args->k.value == 0) typed.a.type.value = TYPE_C_32F;
    element_type of_a = type_of(call, typed.a.type);
    check_types(call, of_a == C32 || of_a == CI8, args->a.type, args->a.type);
    return typed;
}

void ballast_syrk(call *call, const arguments *args) {
    arguments typed = args->a.type.name ? with_complex_c(call, args) : *args;
    run_product(call, &typed, (product_arrays){&typed.a, &typed.a, &typed.c},
                rank_k_update(call, &typed, &typed.a));
}

void ballast_syrkx(call *call, const arguments *args) {
    run_product(call, args, (product_arrays){&args->a, &args->b, &args->c},
                rank_k_update(call, args, &args->b));
}

static void rank_2k_work(call *call, const void *argument) {
    const product_op *op = argument;
    begin_product(call, op->compute);
    if (!one_pass_product(call, op, ADDS_MIRROR_IMAGE)) product_and_mirror_image(call, op);
}

void ballast_syr2k(call *call, const arguments *args) {
    product_op op = rank_k_update(call, args, &args->b);
    if (complete_product(call, args, (product_arrays){&args->a, &args->b, &args->c}, &op))
        call_run(call, rank_2k_work, &op);
}
