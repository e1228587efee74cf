#pragma once

#include "gemm/common/dense_matrix.h"
#include "ptx/memory.cuh"

DEVICE char *address_in(const dense_matrix &m, int64_t entry, int64_t row, int64_t col) {
    char *base = m.indirect ? load(reinterpret_cast<char *const *>(m.address) + entry)
                            : m.address + entry * m.batch_stride;
    return base + m.offset + row * m.row_stride + col * m.col_stride;
}
