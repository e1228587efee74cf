/* Multiplying by a triangular matrix, and solving with one. From the right, each is the transpose
 * of the same from the left; a vector is a matrix of one column. */
#include "routines/checks.h"
#include "routines/solve.h"

typedef struct {
    solve_op system; /* alpha, A and B */
    matrix c;
    bool left;
} triangular_call;

static triangular_call read_triangular(call *call, const arguments *args) {
    bool vector = args->x.name != NULL, left = vector || is_on_left(call, args->side);
    matrix_half half = half_of(call, args->uplo);
    transposition trans = transposition_of(call, args->transa);
    bool unit = is_unit(call, args->diag);
    int64_t m = size_of(call, vector ? args->n : args->m), n = vector ? 1 : size_of(call, args->n);
    matrix a = with_op(half_matrix_of(call, args, half, left ? m : n), trans);
    a.unit_diagonal = unit;
    matrix b = vector ? moving_vector_of(call, args, &args->x, m)
                      : matrix_of(call, args, &args->b, AS_IS, m, n);
    matrix c = args->c.name ? matrix_of(call, args, &args->c, AS_IS, m, n) : b;
    if (c.address == b.address && c.col_stride != b.col_stride && !is_empty(&c))
        call_fail(call, INVALID_VALUE, "C is B, so ldc must equal ldb");
    if (!left) {
        a = transposed(a);
        b = transposed(b);
        c = transposed(c);
    }
    return (triangular_call){{constant(1), a, b, batch_of(call, args)}, c, left};
}

static void run_triangular(call *call, const arguments *args, call_work *work) {
    triangular_call t = read_triangular(call, args);
    if (call->status != SUCCESS || is_empty(&t.c) || t.system.batch == 0) return;
    if (args->alpha.name) t.system.alpha = scalar_of(call, &args->alpha);
    const array_argument *b = args->x.name ? &args->x : &args->b;
    if (!known_to_be(t.system.alpha, 0) && !(needs(call, args, &args->a) && needs(call, args, b)))
        return;
    if (needs(call, args, args->c.name ? &args->c : b)) call_run(call, work, &t);
}

/* C = alpha A B for some rows of A, without the zeros beside them. */
static product_op rows_product(const solve_op *op, int64_t row, int64_t col, matrix c) {
    int64_t first = larger(0, row - op->a.below);
    int64_t depth = smaller(op->a.cols, row + c.rows + op->a.above) - first;
    return (product_op){.alpha = op->alpha,
                        .a = block(op->a, row, first, c.rows, depth),
                        .b = block(op->b, first, col, depth, c.cols),
                        .beta = constant(0),
                        .c = c,
                        .batch = 1,
                        .compute = c.type};
}

/* Strips of rows skip most of the zeros. In place, each passes through scratch, in the order that
 * overwrites only what later strips do not read. */
static void multiply_work(call *call, const void *argument) {
    enum { STRIPS = 8, THINNEST_STRIP = 512, ALIGNED = 128 };
    const triangular_call *t = argument;
    const solve_op *op = &t->system;
    const backend *backend = call->from.handle->backend;
    bool in_place = t->c.address == op->b.address && !backend->multiplies_in_place;
    product_op whole = rows_product(op, 0, 0, t->c);
    begin_product(call, whole.compute);
    if (in_place && one_pass_product(call, &whole, OVERWRITES_B)) return;
    int64_t n = t->c.rows, width = t->c.cols, room = room_for(call, t->c.type);
    bool is_one_strip = width == 1 || (backend->cuts_triangles && (!in_place || width <= room / n));
    int64_t height =
        is_one_strip ? n : smaller(n, larger(THINNEST_STRIP, round_up(n / STRIPS, ALIGNED)));
    matrix held = {0};
    if (in_place) {
        height = even_piece(n, smaller(height, room), 1);
        width = even_piece(width, room / height, 1);
        held = t->left ? scratch_matrix(&call->scratch, t->c.type, height, width, 1)
                       : transposed(scratch_matrix(&call->scratch, t->c.type, width, height, 1));
    }
    int64_t strips = divide_up(n, height);
    for (int64_t col = 0; col < t->c.cols && call->status == SUCCESS; col += width)
        for (int64_t strip = 0; strip < strips; strip++) {
            int64_t row = (is_lower(&op->a) ? strips - 1 - strip : strip) * height;
            matrix c =
                block(t->c, row, col, smaller(height, n - row), smaller(width, t->c.cols - col));
            matrix result = in_place ? block(held, 0, 0, c.rows, c.cols) : c;
            product_op rows = rows_product(op, row, col, result);
            product(call, &rows);
            if (in_place) copy_entries(call, result, c, 1);
        }
}

/* A band with only its diagonal is a batch of divisions, none of which waits for another, or gets
 * its NaN. */
static solve_op as_divisions(solve_op op) {
    op.batch = op.b.rows;
    op.a.batch_stride = op.a.row_stride + op.a.col_stride;
    op.b.batch_stride = op.b.row_stride;
    op.a.rows = op.a.cols = op.b.rows = 1;
    return op;
}

static void solve_work(call *call, const void *argument) {
    solve_op op = ((const triangular_call *)argument)->system;
    if (op.a.below == 0 && op.a.above == 0) op = as_divisions(op);
    solve(call, &op);
}

void ballast_trmm(call *call, const arguments *args) { run_triangular(call, args, multiply_work); }
void ballast_trsm(call *call, const arguments *args) { run_triangular(call, args, solve_work); }
