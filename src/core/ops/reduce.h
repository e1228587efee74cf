/* Reductions of a vector to one value. Never declined. */
#pragma once

#include "core/matrix.h"

#include <math.h>

typedef enum { DOT, ABSOLUTE_SUM, NORM, INDEX_OF_MAX, INDEX_OF_MIN } reduce_kind;

/* x, and for DOT y, are dense columns that are not empty. `result` is in the back end's memory. */
typedef struct {
    reduce_kind kind;
    matrix x, y;
    void *result;
    element_type result_type, compute;
} reduce_op;

/* What part of a vector comes to:
 * - DOT and ABSOLUTE_SUM: the real and imaginary parts.
 * - NORM: sums of the squares of ordinary, tiny and huge parts, the last two rescaled (Blue, 1978).
 * - The indices: the best magnitude, negated for INDEX_OF_MIN, and its first place. */
typedef struct {
    double at[3];
} tally;

#define NO_PLACE 0x1p62

SHARED_INLINE bool finds_index(reduce_kind kind) { return kind >= INDEX_OF_MAX; }

SHARED_INLINE tally empty_tally(reduce_kind kind) {
    tally none = {{0, 0, 0}};
    if (finds_index(kind)) {
        none.at[0] = -INFINITY;
        none.at[1] = NO_PLACE;
    }
    return none;
}

/* A NaN never wins an index. */
SHARED_INLINE tally joined(reduce_kind kind, tally a, tally b) {
    if (finds_index(kind))
        return b.at[0] > a.at[0] || (b.at[0] == a.at[0] && b.at[1] < a.at[1]) ? b : a;
    for (int i = 0; i < 3; i++) a.at[i] += b.at[i];
    return a;
}

/* Parts from 1 / limit to limit are ordinary. The others are multiplied or divided by the scale. */
SHARED_INLINE double norm_limit(element_type real) { return real == F64 ? 0x1p480 : 0x1p48; }
SHARED_INLINE double norm_scale(element_type real) { return real == F64 ? 0x1p600 : 0x1p90; }

/* `real` is the type that the tally's terms were computed in. */
SHARED_INLINE number result_of_tally(reduce_kind kind, element_type real, tally t) {
    number result = {t.at[0], t.at[1]};
    if (finds_index(kind)) result.re = t.at[1] == NO_PLACE ? 1 : t.at[1] + 1;
    if (kind == NORM) {
        double tiny = sqrt(t.at[1]) / norm_scale(real), huge = sqrt(t.at[2]) * norm_scale(real);
        /* hypot() lets an infinity win over a NaN. */
        result.re =
            t.at[1] == 0 && t.at[2] == 0 ? sqrt(t.at[0]) : hypot(huge, hypot(sqrt(t.at[0]), tiny));
    }
    if (kind != DOT) result.im = 0;
    return result;
}
