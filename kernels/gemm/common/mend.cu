// Tiled kernels multiply a triangle's zeros too, which turns an Inf or a NaN of B into NaNs where
// BLAS has none. This follows them, and sums each NaN of C again from the stored entries alone.
// Where there is none, it only reads C.
#include "gemm/common/mend.h"
#include "kernel.cuh"
#include "operands.cuh"

template <class T> DEVICE bool is_nan(T x) {
    return real_part(x) != real_part(x) || imaginary_part(x) != imaginary_part(x);
}

template <class T> DEVICE bool has_nan(const matrix &c, int64_t i, int64_t j) {
    // Threads follow the side that is contiguous.
    static_assert(MEND_COLS == WARP);
    int near = threadIdx.x % WARP, far = threadIdx.x / WARP * MEND_OWN_COLS;
    bool down = c.row_stride == 1, found = false;
    const T *first = corner<T>(c, 0);
    T values[MEND_OWN_COLS];
    for_each<MEND_OWN_COLS>([&](int e) {
        int64_t row = i + (down ? near : far + e), col = j + (down ? far + e : near);
        values[e] = row < c.rows && col < c.cols
                        ? load(first + row * c.row_stride + col * c.col_stride)
                        : T{};
    });
    for_each<MEND_OWN_COLS>([&](int e) { found |= is_nan(values[e]); });
    return __syncthreads_or(found);
}

template <class T> DEVICE void mend_triangle(const mend_params &p, slice work) {
    const matrix &a = p.op.a, &b = p.op.b, &c = p.op.c;
    int64_t j = block_item(work), i = divmod(j, p.row_tiles) * WARP;
    j *= MEND_COLS;
    if (!has_nan<T>(c, i, j)) return;
    i += threadIdx.x % WARP;
    j += threadIdx.x / WARP * MEND_OWN_COLS;
    if (i >= c.rows || j >= c.cols) return;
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
