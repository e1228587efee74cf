/* Picks the planner of a factorisation. */
#include "cuda/plan/solver/solvers.h"

bool plan_factor(planner *planner, const factor_op *op) {
    if (op->kind == FACTOR_QR) return plan_small_qr(planner, op) || plan_qr(planner, op);
    invert_op whole = {.a = op->a, .pivots = op->pivots, .info = op->info, .batch = op->batch};
    if (op->count == op->a.rows && (plan_small_lu(planner, &whole) || plan_whole_lu(planner, op)))
        return true;
    return plan_lu(planner, op);
}
