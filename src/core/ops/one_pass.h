/* Products that a routine would otherwise make in two passes. May be declined. */
#pragma once

#include "core/ops/product.h"

typedef enum {
    ADDS_MIRROR_IMAGE = 1, /* of alpha A B as well, to a symmetric or Hermitian C */
    OVERWRITES_B = 2       /* C is B, A is a triangle, and beta is 0 */
} one_pass_kind;

typedef struct {
    product_op product;
    one_pass_kind kind;
} one_pass_op;
