/* What cuBLASLt does to a product's sums on their way out. Never declined. */
#pragma once

#include "core/float8.h"
#include "core/ops/product.h"

typedef enum { NO_ACTIVATION, RELU, GELU, RELU_GRADIENT, GELU_GRADIENT } activation_kind;

typedef enum {
    EPILOGUE_X,
    EPILOGUE_ALPHA,
    EPILOGUE_A_SCALE,
    EPILOGUE_B_SCALE,
    EPILOGUE_C,
    EPILOGUE_BETA,
    EPILOGUE_C_SCALE,
    EPILOGUE_BIAS,
    EPILOGUE_AUX,
    EPILOGUE_AUX_SCALE,
    EPILOGUE_D_SCALE,
    EPILOGUE_D,
    EPILOGUE_OPERANDS
} epilogue_operand;

/* Entry by entry, with y = alpha ALPHA A_SCALE B_SCALE X + beta BETA C_SCALE C + BIAS:
 *
 *     D = D_SCALE f(y), and AUX = AUX_SCALE y;   or for a gradient,   D = D_SCALE y f'(AUX)
 *
 * - Operands are real and dense, and have D's sizes: a vector or a scalar has strides of zero. One
 *   with no address is left out. Only X, C, AUX and D may be more than vectors, and AUX_SCALE and
 *   D_SCALE are FP32 scalars.
 * - A zero factor cancels whatever X or C holds. Either may be D.
 * - ReLU's AUX is a BIT_MASK of where y >= 0. */
typedef struct {
    matrix with[EPILOGUE_OPERANDS];
    byte_format format[EPILOGUE_OPERANDS];
    double alpha, beta;
    activation_kind activation;
    float *amax, *aux_amax; /* raised to the largest magnitudes, before scaling; may be NULL */
    int64_t batch;
    element_type compute; /* F32 or F64 */
} epilogue_op;

/* FP32 factors for the sums over each SCALED_K values of k. A row of them serves 2^line_shift rows
 * of A, or columns of B. */
enum { SCALED_K = 128 };
typedef struct {
    matrix values;
    int line_shift;
} block_scales;

/* Both in one pass, with A B for X. May be declined.
 *
 * The product's C is D, its alpha is 1, its beta 0 and its k positive. A and B may be FP8. */
typedef struct {
    product_op product;
    byte_format a_format, b_format;
    epilogue_op epilogue;
    block_scales scales[2]; /* of A and of B: both, or neither */
} fused_op;

SHARED_INLINE bool has_block_scales(const fused_op *op) {
    return op->scales[0].values.address != NULL;
}

/* GELU's tanh form is x sigmoid(x (GELU_LINEAR + GELU_CUBIC x^2)). */
#define GELU_LINEAR 1.5957691216057308
#define GELU_CUBIC (0.044715 * GELU_LINEAR)

SHARED_INLINE bool is_gradient(activation_kind f) { return f >= RELU_GRADIENT; }

/* Whether sums may wait in D to be finished. Two arrays of pointers may name the same matrices. */
SHARED_INLINE bool d_can_hold_sums(const epilogue_op *op, element_type sums) {
    const matrix *c = &op->with[EPILOGUE_C], *d = &op->with[EPILOGUE_D];
    return d->type == sums && c->address != d->address &&
           op->with[EPILOGUE_AUX].address != d->address &&
           !(c->address && (c->indirect || d->indirect));
}
