#pragma once

#include "params.h"

/* A dense view, as a kernel walks it. Parameters come through a cold cache, so this is a third of
 * the size of a `matrix`. Counts are bytes. */
typedef struct {
    char *address; /* as in a matrix */
    int64_t offset, batch_stride, row_stride, col_stride;
    uint8_t type, format; /* an element_type and a byte_format */
    bool indirect, conjugated;
} dense_matrix;

SHARED_INLINE dense_matrix dense_matrix_of(const matrix *m) {
    int64_t size = element_size(m->type);
    dense_matrix dense = {(char *)m->address,
                          stored_index(m, m->first_row, m->first_col) * size,
                          m->batch_stride * size,
                          m->row_stride * size,
                          m->col_stride * size,
                          (uint8_t)m->type,
                          0,
                          m->indirect,
                          m->conjugated};
    return dense;
}
