/* Moving part of a column to and from a buffer of numbers, so that the loops that work on it need
 * not know its type, storage or structure. */
#pragma once

#include "cpu/entries.h"

enum { RUN = 256 };

/* The rows of column j that the structure does not make zero. */
static inline row_span nonzero_rows(const matrix *m, int64_t j) {
    matrix both_sides = *m;
    if (m->structure != GENERAL) both_sides.below = both_sides.above = larger(m->below, m->above);
    return stored_rows(&both_sides, j);
}

/* `count` entries down from (i, j). `base` is a batch_address(). */
void read_run(const matrix *m, const char *base, int64_t i, int64_t j, int64_t count, number *to);
/* The entries must be stored ones. */
void write_run(const matrix *m, char *base, int64_t i, int64_t j, int64_t count,
               const number *from);
/* Column j of `m`, into that of a column-major matrix of an arithmetic type. */
void copy_column(const matrix *m, const char *base, int64_t j, const matrix *to);
