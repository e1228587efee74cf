/* What cuBLASLt does to a product's sums on their way out. Never declined. */
#pragma once

#include "core/float8.h"
#include "core/matrix.h"

typedef enum { NO_ACTIVATION, RELU, GELU, RELU_GRADIENT, GELU_GRADIENT } activation_kind;

typedef enum {
    FINISH_X,
    FINISH_ALPHA,
    FINISH_A_SCALE,
    FINISH_B_SCALE,
    FINISH_C,
    FINISH_BETA,
    FINISH_C_SCALE,
    FINISH_BIAS,
    FINISH_AUX,
    FINISH_AUX_SCALE,
    FINISH_D_SCALE,
    FINISH_D,
    FINISH_OPERANDS
} finish_operand;

/* Entry by entry, with y = alpha ALPHA A_SCALE B_SCALE X + beta BETA C_SCALE C + BIAS:
 *
 *     D = D_SCALE f(y), and AUX = AUX_SCALE y;   or for a gradient,   D = D_SCALE y f'(AUX)
 *
 * - Operands are real and dense, and have D's sizes: a vector or a scalar has strides of zero. One
 *   with no address is left out.
 * - A zero factor leaves X or C unread. Either may be D.
 * - ReLU's AUX is a BIT_MASK of where y is positive. */
typedef struct {
    matrix with[FINISH_OPERANDS];
    byte_format format[FINISH_OPERANDS];
    double alpha, beta;
    activation_kind activation;
    float *amax, *aux_amax; /* raised to the largest magnitudes, before scaling; may be NULL */
    int64_t batch;
    element_type compute; /* F32 or F64 */
} finish_op;

/* GELU's tanh form is x sigmoid(x (GELU_LINEAR + GELU_CUBIC x^2)). */
#define GELU_LINEAR 1.5957691216057308
#define GELU_CUBIC (0.044715 * GELU_LINEAR)

SHARED_INLINE bool is_gradient(activation_kind f) { return f >= RELU_GRADIENT; }
