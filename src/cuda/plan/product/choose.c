/* The shape picks the kernel, whatever the routine's name. */
#include "cuda/plan/operations.h"
#include "cuda/plan/product/methods.h"

static const product_method *const methods[] = {&tiled_method, &direct_method, &narrow_method,
                                                &inner_method, &tall_method,   &mma_method,
                                                &split_method};

bool plan_product(planner *planner, const product_op *op) {
    int64_t k = op->a.cols;
    bool vector = k > 0 && (k <= 2 || op->c.rows == 1 || op->c.cols == 1);
    if (vector && plan_vector_product(planner, op)) return true;

    const product_method *best = methods[0];
    double least = INFINITY;
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        double seconds = methods[i]->seconds(planner, op);
        if (seconds < least) least = seconds, best = methods[i];
    }
    best->plan(planner, op);
    return true;
}
