/* Factorisations of any size, and what is done with their factors, as a routine's work issues them.
 * Nothing here is empty. */
#pragma once

#include "routines/operations.h"

/* An operation's `first` and `count` name the columns, which may be any number. */
void factor(call *call, const factor_op *op);

void invert(call *call, const invert_op *op);

/* Applies the adjoint of the Q of the operation's columns to `target`, which has A's rows. */
void reflect(call *call, const factor_op *op, const matrix *target);

static inline void interchange(call *call, const interchange_op *op) {
    if (op->pivots.address) (void)OFFER(call, interchange, op);
}

/* Sets `info` from the diagonal of a triangular factor. */
static inline void find_singular(call *call, const matrix *factors, int32_t *info, int64_t batch) {
    (void)OFFER(call, invert,
                (&(invert_op){.a = *factors, .factored = true, .info = info, .batch = batch}));
}
