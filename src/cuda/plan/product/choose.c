/* The shape picks the kernel, whatever the routine's name. */
#include "cuda/plan/operations.h"
#include "cuda/plan/product/methods.h"

static const product_method *const methods[] = {
    &tiled_method, &direct_method, &narrow_method, &inner_method,   &tall_method,  &mma_method,
    &split_method, &wgmma_method,  &thin_method,   &compact_method, &fitted_method};

static bool is_vector_product(const product_op *op) {
    int64_t k = op->a.cols;
    return k > 0 && (k <= 2 || op->c.rows == 1 || op->c.cols == 1);
}

static int quickest(const planner *planner, const product_op *op) {
    int best = 0;
    double least = INFINITY;
    for (int i = 0; i < (int)COUNT_OF(methods); i++) {
        double seconds = methods[i]->seconds(planner, op);
        if (seconds < least) least = seconds, best = i;
    }
    return best;
}

static const product_method *best_method(const planner *planner, const product_op *op) {
    return methods[remembered_choice(planner, op, quickest)];
}

bool plan_product(planner *planner, const product_op *op) {
    if (!is_vector_product(op) || !plan_vector_product(planner, op))
        best_method(planner, op)->plan(planner, op);
    return true;
}

bool plan_fused_product(planner *planner, const fused_op *op) {
    /* No other kernel reads FP8. */
    if (is_float8(op->a_format)) return planner->hopper && wgmma_method.plan_fused(planner, op);
    const product_method *best = best_method(planner, &op->product);
    return best->plan_fused && best->plan_fused(planner, op);
}
