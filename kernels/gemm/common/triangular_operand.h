/* Where A or B is a triangle, a tile leaves out the values of k at which all its lines are zero.
 * Those beside the diagonal remain, so the operand that the kernel reads must hold its zeros. */
#pragma once

#include "core/integer.h"

typedef enum { NO_TRIANGLE, TRIANGLE_IN_A, TRIANGLE_IN_B } triangle_place;

/* Lines are A's rows or B's columns. Line i meets the diagonal at k = i + diagonal. */
typedef struct {
    triangle_place place;
    bool ends_at_diagonal; /* or else it starts there */
    int64_t diagonal;
} triangular_operand;

typedef struct {
    int first, count;
} k_span;

/* The units of k, of which the sum has `units`, that a tile needs. It is never empty. */
SHARED_INLINE k_span span_of(triangular_operand t, int64_t first_line, int lines, int unit,
                             int units) {
    int64_t line = first_line + (t.ends_at_diagonal ? lines - 1 : 0);
    int on_diagonal = (int)clamp(line + t.diagonal, 0, units * unit - 1) / unit;
    k_span early = {0, on_diagonal + 1}, late = {on_diagonal, units - on_diagonal};
    return t.ends_at_diagonal ? early : late;
}
