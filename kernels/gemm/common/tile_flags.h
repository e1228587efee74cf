#pragma once

#include "core/integer.h"

/* A byte for each tile of C in each "sum", which is a split of a batch entry. An emulation sets
 * those that it leaves to native arithmetic. The tiles' sides are powers of two. */
typedef struct {
    uint8_t *flags;
    int row_shift, col_shift;
    int64_t row_stride, col_stride, sum_stride;
} tile_flags;

SHARED_INLINE uint8_t *flag_at(const tile_flags *t, int64_t sum, int64_t i, int64_t j) {
    return t->flags + sum * t->sum_stride + (i >> t->row_shift) * t->row_stride +
           (j >> t->col_shift) * t->col_stride;
}
