#include "routines/operations.h"

#include "routines/gram.h"
#include "routines/watch/probe.h"

static void offer_plainly(call *call, const product_op *op) { (void)OFFER(call, product, op); }

static void offer_product(call *call, const product_op *op) {
    is_gram(op) ? gram_product(call, op, offer_plainly) : offer_plainly(call, op);
}

void product(call *call, const product_op *op) {
    if (op->batch == 0 || is_empty(&op->c)) return;
    product_op offered = has_c_by_rows(op) ? transposed_product(op) : *op;
    /* With one term, the strides along k are free, and must not hide that B is A. */
    if (op->a.cols == 1 && op->a.address == op->b.address && is_dense(&op->a) && is_dense(&op->b)) {
        offered.b = from_its_corner(offered.b);
        offered.b.row_stride = offered.a.col_stride;
    }
    if (math_mode_of(call) == PEDANTIC_MATH) offered.precision = NATIVE_PRECISION;
    if (op->a.cols == 0 || known_to_be(op->alpha, 0)) {
        if (known_to_be(op->beta, 1)) return;
        offered.alpha = constant(0);
        offered.a.cols = offered.b.rows = 0;
    }
    is_probed(call) ? probe_product(call, &offered, offer_product) : offer_product(call, &offered);
}

void clear_bit_count(call *call) {
    if (!call->modes.mantissa_bit_count) return;
    map(call, &(map_op){.kind = MAP_FILL,
                        .alpha = constant(-1),
                        .z = column_major(I32, call->modes.mantissa_bit_count, 1, 1, 1),
                        .batch = 1,
                        .compute = F32});
}

void begin_product(call *call, element_type compute) {
    if (real_type(compute) == F64) clear_bit_count(call);
}

bool fused_product(call *call, const fused_op *op) {
    return call->from.handle->backend->fused_product && !is_probed(call) &&
           OFFER(call, fused_product, op);
}

bool one_pass_product(call *call, const product_op *op, one_pass_kind kind) {
    return call->from.handle->backend->one_pass_product && !is_probed(call) && op->a.cols > 0 &&
           !known_to_be(op->alpha, 0) && OFFER(call, one_pass_product, (&(one_pass_op){*op, kind}));
}

void product_and_mirror_image(call *call, const product_op *op) {
    product_op image = *op;
    if (op->c.structure == HERMITIAN) image.alpha = conjugate_of(op->alpha);
    image.a = mirror_image(op->b, op->c.structure);
    image.b = mirror_image(op->a, op->c.structure);
    image.beta = constant(1);
    product(call, op);
    product(call, &image);
}
