#include "routines/operations.h"

enum { MATH_MODE_MASK = 15, PEDANTIC_MATH = 2 };

void product(call *call, const product_op *op) {
    if (op->batch == 0 || is_empty(&op->c)) return;
    product_op offered = *op;
    offered.pedantic |= (call->modes.math_mode & MATH_MODE_MASK) == PEDANTIC_MATH;
    if (op->a.cols == 0 || known_to_be(op->alpha, 0)) {
        if (known_to_be(op->beta, 1)) return;
        offered.alpha = constant(0);
        offered.a.cols = offered.b.rows = 0;
    }
    (void)OFFER(call, product, &offered);
}
