/* Operations on matrices entry by entry. Never declined. */
#pragma once

#include "core/matrix.h"

typedef enum {
    MAP_COPY,    /* z = x */
    MAP_COMBINE, /* z = alpha x + beta y; a zero scalar leaves its operand unread */
    MAP_FILL     /* z = alpha on the stored matrix's diagonal, and beta elsewhere */
} map_kind;

/* x and y may have any structure. Only z's stored entries are written; z may be x or y. */
typedef struct {
    map_kind kind;
    scalar alpha, beta;
    matrix x, y, z;
    int64_t batch;
    element_type compute;
} map_op;
