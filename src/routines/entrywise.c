/* The extensions that treat a matrix entry by entry. */
#include "routines/checks.h"

/* An input that is also the output must be read where it is written. */
static void check_in_place(call *call, const array_argument *input, const matrix *x,
                           const matrix *z) {
    bool moves = (z->rows > 1 && x->row_stride != z->row_stride) ||
                 (z->cols > 1 && x->col_stride != z->col_stride);
    if (x->address == z->address && moves)
        call_fail(call, INVALID_VALUE,
                  "C is %s, so it must not be transposed, and %s must equal ldc", input->name,
                  input->step.name);
}

/* C = alpha op(A) + beta op(B) */
void ballast_geam(call *call, const arguments *args) {
    transposition of_a = transposition_of(call, args->transa);
    transposition of_b = transposition_of(call, args->transb);
    int64_t m = size_of(call, args->m), n = size_of(call, args->n);
    map_op op = {.kind = MAP_COMBINE, .batch = 1, .x = matrix_of(call, args, &args->a, of_a, m, n)};
    op.y = matrix_of(call, args, &args->b, of_b, m, n);
    op.z = matrix_of(call, args, &args->c, AS_IS, m, n);
    if (is_empty(&op.z)) return;
    op.compute = op.z.type;
    op.alpha = scalar_of(call, &args->alpha);
    /* cuSOLVER transposes a matrix with no beta at all, which cuBLAS takes for zero. */
    op.beta = args->beta.address ? scalar_of(call, &args->beta) : constant(0);
    if (!known_to_be(op.alpha, 0) && needs(call, args, &args->a))
        check_in_place(call, &args->a, &op.x, &op.z);
    if (!known_to_be(op.beta, 0) && needs(call, args, &args->b))
        check_in_place(call, &args->b, &op.y, &op.z);
    if (needs(call, args, &args->c)) run_map(call, &op);
}

/* C = diag(x) A, or A diag(x). */
void ballast_dgmm(call *call, const arguments *args) {
    bool left = is_on_left(call, args->side);
    int64_t m = size_of(call, args->m), n = size_of(call, args->n);
    map_op op = {
        .kind = MAP_MULTIPLY, .batch = 1, .x = matrix_of(call, args, &args->a, AS_IS, m, n)};
    op.y = vector_of(call, args, &args->x, left ? m : n);
    op.y.cols = left ? n : m;
    if (!left) op.y = transposed(op.y);
    op.z = matrix_of(call, args, &args->c, AS_IS, m, n);
    op.compute = op.z.type;
    if (is_empty(&op.z) || !needs(call, args, &args->a) || !needs(call, args, &args->x)) return;
    check_in_place(call, &args->a, &op.x, &op.z);
    if (needs(call, args, &args->c)) run_map(call, &op);
}

/* `b` is the packed triangle, and `a` the full one. */
static void convert_triangle(call *call, const arguments *args, bool to_packed) {
    matrix_half half = half_of(call, args->uplo);
    int64_t n = size_of(call, args->n);
    matrix full = half_matrix_of(call, args, half, n),
           tight = packed_of(call, args, &args->b, half, n);
    if (n > 0 && needs(call, args, &args->a) && needs(call, args, &args->b))
        run_map(call, &(map_op){.kind = MAP_COPY,
                                .x = to_packed ? full : tight,
                                .z = to_packed ? tight : full,
                                .batch = 1,
                                .compute = full.type});
}

void ballast_tpttr(call *call, const arguments *args) { convert_triangle(call, args, false); }
void ballast_trttp(call *call, const arguments *args) { convert_triangle(call, args, true); }
