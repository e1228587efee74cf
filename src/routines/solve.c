/* A triangle that the back end declines is halved, which turns most of the work into products. */
#include "routines/solve.h"

#include "routines/operations.h"
#include "routines/watch/probe.h"

typedef struct {
    int64_t first, count;
} row_range;

/* Solves for some rows, which have had the updates from all those solved before. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the size */
static void solve_rows(call *call, const solve_op *op, row_range rows, scalar alpha,
                       bool trapezoid);

static matrix nonzero_part(const matrix *b, row_range rows, bool trapezoid) {
    int64_t cols = trapezoid ? smaller(b->cols, rows.first + rows.count) : b->cols;
    return block(*b, rows.first, 0, rows.count, cols);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void solve_halves(call *call, const solve_op *op, row_range rows, scalar alpha,
                         bool trapezoid) {
    int64_t cut = leading_part(rows.count);
    row_range top = {rows.first, cut}, bottom = {rows.first + cut, rows.count - cut};
    row_range early = is_lower(&op->a) ? top : bottom, late = is_lower(&op->a) ? bottom : top;

    solve_rows(call, op, early, alpha, trapezoid);
    matrix solved = nonzero_part(&op->b, early, trapezoid);
    product(call, &(product_op){.alpha = constant(-1),
                                .a = block(op->a, late.first, early.first, late.count, early.count),
                                .b = solved,
                                .beta = alpha,
                                .c = block(op->b, late.first, 0, late.count, solved.cols),
                                .batch = op->batch,
                                .compute = op->b.type});
    solve_rows(call, op, late, constant(1), trapezoid);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void solve_rows(call *call, const solve_op *op, row_range rows, scalar alpha,
                       bool trapezoid) {
    solve_op part = {.alpha = alpha,
                     .a = block(op->a, rows.first, rows.first, rows.count, rows.count),
                     .b = nonzero_part(&op->b, rows, trapezoid),
                     .batch = op->batch};
    if (!OFFER(call, solve, &part)) solve_halves(call, op, rows, alpha, trapezoid);
}

static void scale_solution(call *call, const solve_op *op) {
    map(call, &(map_op){.kind = MAP_COMBINE,
                        .alpha = op->alpha,
                        .x = op->b,
                        .beta = constant(0),
                        .y = op->b,
                        .z = op->b,
                        .batch = op->batch,
                        .compute = op->b.type});
}

static void solve_whole(call *call, const solve_op *op) {
    if (known_to_be(op->alpha, 0)) {
        scale_solution(call, op);
    } else if (!OFFER(call, solve, op)) {
        /* A scalar on the device may be zero, and must then wipe out what a NaN in A has spread. */
        bool scale_last = op->alpha.address != NULL;
        solve_halves(call, op, (row_range){0, op->b.rows}, scale_last ? constant(1) : op->alpha,
                     false);
        if (scale_last) scale_solution(call, op);
    }
}

void solve(call *call, const solve_op *op) {
    if (op->batch == 0 || is_empty(&op->b)) return;
    is_probed(call) ? probe_solve(call, op, solve_whole) : solve_whole(call, op);
}

void solve_lower_trapezoid(call *call, const solve_op *op) {
    solve_rows(call, op, (row_range){0, op->b.rows}, constant(1), true);
}
