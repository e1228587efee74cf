/* One dense matrix of a batch, of an arithmetic type, as the factorisations work on it. */
#pragma once

#include "cpu/entries.h"

typedef struct {
    char *corner;
    int64_t rows, cols, row_bytes, col_bytes;
    element_type type;
} panel;

static inline panel panel_of(const matrix *m, int64_t entry) {
    if (!m->address || is_empty(m)) return (panel){0};
    int64_t size = element_size(m->type);
    return (panel){entry_address(m, batch_address(m, entry), 0, 0),
                   m->rows,
                   m->cols,
                   m->row_stride * size,
                   m->col_stride * size,
                   m->type};
}

static inline char *at(const panel *m, int64_t i, int64_t j) {
    return m->corner + i * m->row_bytes + j * m->col_bytes;
}

static inline number get(const panel *m, int64_t i, int64_t j) {
    return read_arithmetic(m->type, at(m, i, j));
}

static inline void put(const panel *m, int64_t i, int64_t j, number x) {
    write_arithmetic(m->type, at(m, i, j), x);
}

static inline panel columns_of(panel m, int64_t first, int64_t end) {
    m.corner = first < end ? at(&m, 0, first) : NULL;
    m.cols = end - first;
    return m;
}

/* Applies, or undoes, `count` steps of `pivots` from `first`. */
void exchange_rows(const panel *a, const panel *pivots, int64_t first, int64_t count, bool undo);
