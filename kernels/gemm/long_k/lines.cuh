// One operand's part of a long k. A "line" is a row of A or a column of B.
#pragma once

#include "operands.cuh"

template <class T> struct lines_of {
    const T *first;
    int64_t line_stride, k_stride;
    int count;
};

template <class T> DEVICE lines_of<T> rows_from(const matrix &a, int64_t entry, int64_t k) {
    return {corner<T>(a, entry) + k * a.col_stride, a.row_stride, a.col_stride, int(a.rows)};
}

template <class T> DEVICE lines_of<T> cols_from(const matrix &b, int64_t entry, int64_t k) {
    return {corner<T>(b, entry) + k * b.row_stride, b.col_stride, b.row_stride, int(b.cols)};
}
