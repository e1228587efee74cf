/* Inverses that the back end declines. With P A = L U, the inverse is inv(U) inv(L) P: leaving P
 * to the end keeps the identity's zeros above the diagonal, where the first solve skips them. */
#include "routines/factor.h"
#include "routines/solve.h"

/* The diagonal is that of the matrix that `m` is a view of. */
static void fill_identity(call *call, matrix m, int64_t batch) {
    map(call, &(map_op){.kind = MAP_FILL,
                        .alpha = constant(1),
                        .beta = constant(0),
                        .z = m,
                        .batch = batch,
                        .compute = m.type});
}

/* X = the leading columns of inv(L). */
static void invert_lower(call *call, matrix factors, matrix x, int64_t batch) {
    fill_identity(call, x, batch);
    solve_lower_trapezoid(call,
                          &(solve_op){.a = unit_triangle(factors, LOWER), .b = x, .batch = batch});
}

static void solve_upper(call *call, matrix factors, matrix x, int64_t batch) {
    solve(call,
          &(solve_op){.alpha = constant(1), .a = triangle(factors, UPPER), .b = x, .batch = batch});
}

static void exchange_columns(call *call, matrix x, matrix pivots, int64_t batch) {
    interchange(call, &(interchange_op){
                          .a = transposed(x), .pivots = pivots, .undo = true, .batch = batch});
}

/* Turns the factors in X into inv(U) inv(L). Strips of each factor pass through `strip`, an n x w
 * matrix: L's from the left, and U's from the bottom, so that none is needed once overwritten. */
static void invert_in_place(call *call, matrix x, matrix strip, int64_t batch) {
    int64_t n = x.rows, width = strip.cols;
    for (int64_t first = 0; first < n - 1; first += width) {
        int64_t rest = n - first, cols = smaller(width, rest);
        matrix factors = block(x, first, first, rest, rest);
        invert_lower(call, factors, block(strip, 0, 0, rest, cols), batch);
        copy_entries(call, block(strip, 1, 0, rest - 1, cols),
                     triangle(block(factors, 1, 0, rest - 1, cols), LOWER), batch);
    }
    strip.rows = width;
    strip.cols = n;
    strip.col_stride = width;
    for (int64_t first = round_down(n - 1, width); first >= 0; first -= width) {
        int64_t rest = n - first, rows = smaller(width, rest);
        matrix u = block(strip, 0, 0, rows, rest), unsolved = row_block(x, first, rows);
        copy_entries(call, col_block(unsolved, first, rest), u, batch);
        fill_identity(call, triangle(col_block(unsolved, first, rest), UPPER), batch);
        product(call, &(product_op){.alpha = constant(-1),
                                    .a = col_block(u, rows, rest - rows),
                                    .b = row_block(x, first + rows, rest - rows),
                                    .beta = constant(1),
                                    .c = unsolved,
                                    .batch = batch,
                                    .compute = x.type});
        solve_upper(call, col_block(u, 0, rows), unsolved, batch);
    }
}

/* Factors a copy in the place of the inverse, so that scratch of any size will do. */
static void factor_and_invert(call *call, const invert_op *op) {
    int64_t n = op->a.rows, columns = room_for(call, op->a.type) / n;
    /* The pivots take no more room than one column. */
    int64_t entries = even_piece(op->batch, columns / (n + 1), 1), mark = call->scratch.used;
    matrix pivots = scratch_matrix(&call->scratch, I32, n, 1, entries);
    matrix strip = scratch_matrix(&call->scratch, op->a.type, n, clamp(columns - 1, 1, n), entries);
    for (int64_t entry = 0; entry < op->batch && call->status == SUCCESS; entry += entries) {
        int64_t batch = smaller(entries, op->batch - entry);
        matrix x = from_entry(op->inverse, entry);
        copy_entries(call, from_entry(op->a, entry), x, batch);
        factor(call, &(factor_op){.kind = FACTOR_LU,
                                  .a = x,
                                  .count = n,
                                  .batch = batch,
                                  .pivots = pivots,
                                  .info = op->info + entry});
        invert_in_place(call, x, strip, batch);
        exchange_columns(call, x, pivots, batch);
    }
    call->scratch.used = mark;
}

static void invert_factors(call *call, const invert_op *op) {
    find_singular(call, &op->a, op->info, op->batch);
    invert_lower(call, op->a, op->inverse, op->batch);
    solve_upper(call, op->a, op->inverse, op->batch);
    exchange_columns(call, op->inverse, op->pivots, op->batch);
}

void invert(call *call, const invert_op *op) {
    if (!OFFER(call, invert, op)) (op->factored ? invert_factors : factor_and_invert)(call, op);
}
