/* cublasUint8gemmBias: C = ((A - A_bias) (B - B_bias) + C_bias) C_mult / 2^C_shift, rounded into a
 * byte. Unless the back end takes it whole, panels of A and B are widened to integers in scratch.
 */
#include "routines/checks.h"

static void affine(call *call, double factor, matrix x, double offset, matrix z) {
    map(call, &(map_op){.kind = MAP_AFFINE,
                        .alpha = constant(factor),
                        .x = x,
                        .beta = constant(offset),
                        .z = z,
                        .batch = 1,
                        .compute = F64});
}

static matrix widened(call *call, matrix bytes, int bias) {
    matrix wide = scratch_matrix(&call->scratch, I32, bytes.rows, bytes.cols, 1);
    affine(call, 1, bytes, -(double)bias, wide);
    return wide;
}

static void multiply_panel(call *call, const quantised_op *op, int64_t i, int64_t j, int64_t side) {
    int64_t rows = smaller(side, op->c.rows - i), cols = smaller(side, op->c.cols - j);
    int64_t start = call->scratch.used, k = 0;
    matrix sums = scratch_matrix(&call->scratch, I32, rows, cols, 1);
    do {
        int64_t held = call->scratch.used, depth = smaller(side, op->a.cols - k);
        product_op part = {
            .alpha = constant(1), .beta = constant(k > 0), .c = sums, .batch = 1, .compute = I32};
        part.a = widened(call, block(op->a, i, k, rows, depth), op->a_zero);
        part.b = widened(call, block(op->b, k, j, depth, cols), op->b_zero);
        product(call, &part);
        call->scratch.used = held;
        k += side;
    } while (k < op->a.cols);
    affine(call, op->factor, sums, op->offset, block(op->c, i, j, rows, cols));
    call->scratch.used = start;
}

static void quantised_work(call *call, const void *argument) {
    const quantised_op *op = argument;
    if (call->from.handle->backend->quantised_product && OFFER(call, quantised_product, op)) return;
    int64_t side = (int64_t)sqrt((double)room_for(call, I32) / 4);
    for (int64_t j = 0; j < op->c.cols && call->status == SUCCESS; j += side)
        for (int64_t i = 0; i < op->c.rows; i += side) multiply_panel(call, op, i, j, side);
}

void ballast_gemm_quantised(call *call, const arguments *args) {
    const quantised_arguments *with = args->more;
    quantised_op op = {.a_zero = with->a_bias,
                       .b_zero = with->b_bias,
                       .factor = ldexp(with->multiplier, -(with->shift & 31))};
    op.offset = op.factor * with->c_bias;
    transposition of_a = transposition_of(call, args->transa);
    transposition of_b = transposition_of(call, args->transb);
    transposition of_c = transposition_of(call, with->transc);
    int64_t m = size_of(call, args->m), n = size_of(call, args->n), k = size_of(call, args->k);
    op.a = matrix_of(call, args, &args->a, of_a, m, k);
    op.b = matrix_of(call, args, &args->b, of_b, k, n);
    op.c = matrix_of(call, args, &args->c, of_c, m, n);
    char letter_of_c = "NTC"[of_c];
    if (call->seen)
        text_add(&call->seen->more_arguments,
                 " transc=%c A_bias=%d B_bias=%d C_bias=%d C_mult=%d C_shift=%d", letter_of_c,
                 with->a_bias, with->b_bias, with->c_bias, with->multiplier, with->shift);
    if (is_empty(&op.c) || (k > 0 && !(needs(call, args, &args->a) && needs(call, args, &args->b))))
        return;
    if (needs(call, args, &args->c)) call_run(call, quantised_work, &op);
}
