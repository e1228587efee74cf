/* Triangular solves of any size, as a routine's work issues them. */
#pragma once

#include "core/backend.h"

/* B = alpha inv(A) B. B may be empty. A solve from the right is this one, transposed. */
void solve(call *call, const solve_op *op);

/* The same for a lower A and alpha = 1, where B holds zeros above its diagonal. */
void solve_lower_trapezoid(call *call, const solve_op *op);

/* Where recursions cut `size`: at a power of two, so that all leaves but one are full. */
static inline int64_t leading_part(int64_t size) {
    int64_t part = 1;
    while (2 * part < size) part *= 2;
    return part;
}
