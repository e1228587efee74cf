/* Products of a matrix with its own transpose or adjoint. Programs rely on their results being
 * exactly symmetric or Hermitian, as Cholesky's checks of a covariance do. */
#pragma once

#include "routines/operations.h"

/* Issues a product that needs none of this care. */
typedef void plain_product(call *call, const product_op *op);

/* For an operation that is_gram(). */
void gram_product(call *call, const product_op *op, plain_product *multiply);

/* For a block off the diagonal of one. If `structure` is not GENERAL, the sums have the bits of the
 * block across the diagonal, whose mirror image they are. */
void gram_block(call *call, const product_op *op, matrix_structure structure);
