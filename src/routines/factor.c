/* Columns that the back end declines to factor are halved, and the halves joined by products. */
#include "routines/factor.h"

#include "routines/solve.h"

/* Carries the elimination by the columns of `left` into the `count` columns after them. */
static void eliminate(call *call, const factor_op *left, int64_t count) {
    int64_t first = left->first, width = left->count, next = first + width;
    int64_t below = left->a.rows - next;
    matrix u = block(left->a, first, next, width, count);
    solve(call, &(solve_op){.alpha = constant(1),
                            .a = unit_triangle(block(left->a, first, first, width, width), LOWER),
                            .b = u,
                            .batch = left->batch});
    product(call, &(product_op){.alpha = constant(-1),
                                .a = block(left->a, next, first, below, width),
                                .b = u,
                                .beta = constant(1),
                                .c = block(left->a, next, next, below, count),
                                .batch = left->batch,
                                .compute = u.type});
}

/* A few right-hand sides take each reflector as its panel finds it. That saves launches, and errs
 * less than a block of reflectors does. */
static bool goes_with_panels(const factor_op *op) {
    return op->count > MOST_QR_PANEL_COLUMNS && op->rhs.cols <= MOST_QR_PANEL_COLUMNS &&
           op->a.rows <= MOST_QR_PANEL_ROWS;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the size */
void factor(call *call, const factor_op *op) {
    if (OFFER(call, factor, op)) return;
    factor_op left = *op, right = *op;
    if (!is_empty(&op->rhs) && !goes_with_panels(op)) {
        left.rhs.cols = 0;
        factor(call, &left);
        reflect(call, &left, &op->rhs);
        return;
    }
    left.count = leading_part(op->count);
    right.first += left.count;
    right.count -= left.count;
    matrix later = col_block(op->a, right.first, right.count);

    factor(call, &left);
    if (op->kind == FACTOR_LU)
        eliminate(call, &left, later.cols);
    else
        reflect(call, &left, &later);
    factor(call, &right);
}
