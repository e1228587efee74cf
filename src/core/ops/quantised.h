/* A product of bytes that have zero points, rounded into bytes. May be declined. */
#pragma once

#include "core/matrix.h"

/* c = factor (a - a_zero) (b - b_zero) + offset, for dense matrices of U8. The sums wrap around in
 * 32 bits, and are then scaled in FP64. */
typedef struct {
    matrix a, b, c;
    int32_t a_zero, b_zero;
    double factor, offset;
} quantised_op;
