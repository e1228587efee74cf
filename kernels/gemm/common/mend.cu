// Tiled kernels multiply a triangle's zeros too, which turns an Inf or a NaN of B into NaNs where
// BLAS has none. This follows them, and sums each NaN of C again from the stored entries alone.
// Where there is none, it reads only one row of C.
#include "gemm/common/mend.h"
#include "kernel.cuh"
#include "operands.cuh"

template <class T> DEVICE bool is_nan(T x) {
    return real_part(x) != real_part(x) || imaginary_part(x) != imaginary_part(x);
}

// The fullest row has a term from every entry of B, so it shows which columns have an Inf or a NaN.
template <class T> DEVICE bool are_finite(const matrix &c, int64_t fullest_row, int64_t j) {
    static_assert(MEND_COLS == WARP);
    int64_t col = smaller(j + threadIdx.x % WARP, c.cols - 1);
    T x = load(corner<T>(c, 0) + fullest_row * c.row_stride + col * c.col_stride);
    return !__any_sync(~0u, is_nan(x - x));
}

template <class T> DEVICE void mend_triangle(const mend_params &p, slice work) {
    const matrix &a = p.op.a, &b = p.op.b, &c = p.op.c;
    int64_t j = block_item(work), i = divmod(j, p.row_tiles) * WARP;
    j *= MEND_COLS;
    int64_t fullest_row = a.above == 0 ? c.rows - 1 : 0;
    if (are_finite<T>(c, fullest_row, j)) return;
    i += threadIdx.x % WARP;
    j += threadIdx.x / WARP * MEND_OWN_COLS;
    if (i >= c.rows || i == fullest_row || j >= c.cols) return;
    int cols = smaller(c.cols - j, MEND_OWN_COLS);
    int64_t diagonal = a.first_row + i - a.first_col, end = smaller(diagonal + a.above + 1, a.cols);
    const T *row = corner<T>(a, 0) + i * a.row_stride, *first = corner<T>(b, 0) + j * b.col_stride;
    T acc[MEND_OWN_COLS] = {}, alpha = value_of<T>(p.op.alpha);
#pragma unroll(sizeof(T) == 4 ? 4 : 2)
    for (int64_t k = larger(diagonal - a.below, 0); k < end; k++) {
        T entry = a.unit_diagonal && k == diagonal
                      ? convert<T>(1)
                      : conjugate_if(a.conjugated, load(row + k * a.col_stride));
        for_each<MEND_OWN_COLS>([&](int s) {
            T weight = load(first + k * b.row_stride + min(s, cols - 1) * b.col_stride);
            acc[s] = multiply_add(entry, conjugate_if(b.conjugated, weight), acc[s]);
        });
    }
    for_each<MEND_OWN_COLS>([&](int s) {
        T *to = corner<T>(c, 0) + i * c.row_stride + (j + s) * c.col_stride;
        if (s < cols && is_nan(load(to))) store(to, scaled(alpha, acc[s]));
    });
}

MEND_KERNELS(DEFINE_KERNEL)
