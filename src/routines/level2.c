/* Matrix-vector products and rank updates, in full, band and packed storage. */
#include "routines/checks.h"

static void multiply_vector(call *call, const arguments *args, product_op op) {
    op.compute = arithmetic_type(op.a.type);
    run_product(call, args, (product_arrays){&args->a, &args->x, &args->y}, op);
}

static void band_gemv(call *call, const arguments *args) {
    transposition trans = transposition_of(call, args->transa);
    int64_t m = size_of(call, args->m), n = size_of(call, args->n);
    int64_t below = size_of(call, args->kl), above = size_of(call, args->ku);
    product_op op = {.a = with_op(band_of(call, args, m, n, below, above), trans)};
    op.b = moving_vector_of(call, args, &args->x, op.a.cols);
    op.c = moving_vector_of(call, args, &args->y, op.a.cols > 0 ? op.a.rows : 0);
    multiply_vector(call, args, op);
}

static bool is_negative(const call *call, value_argument size) {
    if (size.value < 0)
        call_warn(call, "%s is %s, so nothing is done", size.name, shown(size).text);
    return size.value < 0;
}

/* cuBLAS's gemv checks nothing, so whatever has one result is served, with a warning if odd. */
static void full_gemv(call *call, const arguments *args) {
    enum { CUBLAS_OP_CONJG = 3 };
    bool conjugates = !args->transa.is_letter && args->transa.value == CUBLAS_OP_CONJG;
    transposition trans = conjugates ? AS_IS : transposition_of(call, args->transa);
    if (is_negative(call, args->m) || is_negative(call, args->n) ||
        is_negative(call, args->count) || args->m.value == 0 || args->n.value == 0 ||
        batch_of(call, args) == 0)
        return;
    int64_t m = size_of(call, args->m), n = size_of(call, args->n);
    warn_of_overlap(call, &args->a, m, n);
    product_op op = {.a = with_op(overlapping_matrix_of(call, args, &args->a, m, n), trans)};
    if (conjugates) op.a = transposed(adjoint(op.a));
    op.b = vector_of(call, args, &args->x, op.a.cols);
    op.c = (op.a.rows > 1 ? moving_vector_of : vector_of)(call, args, &args->y, op.a.rows);
    multiply_vector(call, args, op);
}

/* y = alpha op(A) x + beta y */
void ballast_gemv(call *call, const arguments *args) {
    args->storage == BAND ? band_gemv(call, args) : full_gemv(call, args);
}

/* y = alpha A x + beta y, for a symmetric or Hermitian A. */
void ballast_symv(call *call, const arguments *args) {
    matrix_half half = half_of(call, args->uplo);
    int64_t n = size_of(call, args->n);
    if (n == 0 && args->a.step.value == 0) return;
    product_op op = {.a = mirrored(half_matrix_of(call, args, half, n), half, args->structure)};
    op.b = moving_vector_of(call, args, &args->x, n);
    op.c = moving_vector_of(call, args, &args->y, n);
    multiply_vector(call, args, op);
}

/* A = alpha x y^T + A, or with y^H. */
static void rank_one(call *call, const arguments *args, transposition of_y) {
    int64_t m = size_of(call, args->m), n = size_of(call, args->n);
    product_op op = {.a = moving_vector_of(call, args, &args->x, m)};
    op.b = with_op(moving_vector_of(call, args, &args->y, n), of_y);
    op.c = matrix_of(call, args, &args->a, AS_IS, m, n);
    op.compute = op.c.type;
    run_product(call, args, (product_arrays){&args->x, &args->y, &args->a}, op);
}

void ballast_ger(call *call, const arguments *args) { rank_one(call, args, TRANSPOSED); }
void ballast_gerc(call *call, const arguments *args) { rank_one(call, args, ADJOINT); }

static product_op symmetric_update(call *call, const arguments *args, const array_argument *y) {
    matrix_half half = half_of(call, args->uplo);
    int64_t n = size_of(call, args->n);
    product_op op = {.a = moving_vector_of(call, args, &args->x, n)};
    op.b = mirror_image(moving_vector_of(call, args, y, n), args->structure);
    op.c = mirrored(half_matrix_of(call, args, half, n), half, args->structure);
    op.compute = op.c.type;
    return op;
}

/* A = alpha x x^T + A, or with x^H, on one triangle. */
void ballast_syr(call *call, const arguments *args) {
    run_product(call, args, (product_arrays){&args->x, &args->x, &args->a},
                symmetric_update(call, args, &args->x));
}

/* If the back end declines, x, y and x again are laid side by side, so that both terms still take
 * one pass over a large A. */
static void rank_two_work(call *call, const void *argument) {
    enum { WORTH_COPYING = 256 };
    const product_op *op = argument;
    if (one_pass_product(call, op, ADDS_MIRROR_IMAGE)) return;
    int64_t n = op->c.rows;
    bool hermitian = op->c.structure == HERMITIAN;
    /* A Hermitian update's alpha must go into the copies, where a zero would not hide y's NaNs. */
    if (n < WORTH_COPYING || 3 * n > room_for(call, op->compute) ||
        (hermitian && op->alpha.address)) {
        product_and_mirror_image(call, op);
        return;
    }
    matrix columns = scratch_matrix(&call->scratch, op->compute, n, 3, 1);
    map_op copy = {.kind = MAP_SCALE,
                   .alpha = hermitian ? op->alpha : constant(1),
                   .x = op->a,
                   .z = col_block(columns, 0, 2),
                   .batch = 1,
                   .compute = op->compute};
    copy.x.cols = 2;
    copy.z.col_stride = 2 * n;
    map(call, &copy);
    copy_entries(call, mirror_image(op->b, op->c.structure), col_block(columns, 1, 1), 1);

    product_op both = *op;
    if (hermitian) both.alpha = constant(1);
    both.a = col_block(columns, 0, 2);
    both.b = mirror_image(col_block(columns, 1, 2), op->c.structure);
    product(call, &both);
}

/* A = alpha x y^T + its mirror image + A, on one triangle. */
void ballast_syr2(call *call, const arguments *args) {
    product_op op = symmetric_update(call, args, &args->y);
    if (complete_product(call, args, (product_arrays){&args->x, &args->y, &args->a}, &op))
        call_run(call, rank_two_work, &op);
}
