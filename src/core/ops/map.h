/* Operations on matrices entry by entry. Never declined. */
#pragma once

#include "core/matrix.h"

typedef enum {
    MAP_COPY,     /* z = x */
    MAP_SCALE,    /* z = alpha x, so zero keeps a NaN */
    MAP_AFFINE,   /* z = alpha x + beta */
    MAP_COMBINE,  /* z = alpha x + beta y; a zero scalar leaves its operand unread */
    MAP_MULTIPLY, /* z = x y */
    MAP_FILL,     /* z = alpha on the stored matrix's diagonal, and beta elsewhere */
    /* The rest update x as well, and z is y. */
    MAP_SWAP,
    MAP_ROTATE,         /* (x, y) = (alpha x + beta y, alpha y - conj(beta) x) */
    MAP_ROTATE_MODIFIED /* by the matrix that `param` encodes */
} map_kind;

enum { ROTATION_PARAMS = 5 };

/* x and y may have any structure. Only z's stored entries are written; z may be x or y. */
typedef struct {
    map_kind kind;
    scalar alpha, beta, param[ROTATION_PARAMS];
    matrix x, y, z;
    int64_t batch;
    element_type compute;
} map_op;

SHARED_INLINE bool uses_x(map_kind kind) { return kind != MAP_FILL; }
SHARED_INLINE bool updates_x(map_kind kind) { return kind >= MAP_SWAP; }
SHARED_INLINE bool uses_y(map_kind kind) {
    return kind == MAP_COMBINE || kind == MAP_MULTIPLY || updates_x(kind);
}
