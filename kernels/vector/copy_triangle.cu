// Packs or unpacks a triangle, or fills in its zeros or its mirror image. Memory bounds it.
#include "kernel.cuh"
#include "operands.cuh"
#include "vector/copy_triangle.h"

DEVICE bool stores(const stored_band &m, int i, int j) {
    return i - j <= m.lowest && i - j >= m.highest;
}

template <class T> DEVICE T *entry_in(const stored_band &m, int i, int j) {
    return static_cast<T *>(m.first) + int64_t(i) * m.row_stride + int64_t(j) * m.col_stride +
           (int64_t(m.col_growth * j) * (j - 1) >> 1);
}

template <class T> DEVICE void copy_triangle(const copy_triangle_params &p, slice work) {
    constexpr int COLS = TRIANGLE_COLS(sizeof(T));
    uint32_t across = uint32_t(block_item(work));
    int i = divmod(across, p.row_blocks) * TRIANGLE_THREADS + threadIdx.x, first = across * COLS;
    if (i >= p.rows || i - first < p.to.highest || i - first - (COLS - 1) > p.to.lowest) return;
    auto is_wanted = [&](int j) { return j < p.cols && stores(p.to, i, j); };
    auto is_mirrored = [&](int j) { return p.structure != GENERAL && !stores(p.from, i, j); };
    T values[COLS];
    for_each<COLS>([&](int s) {
        int j = first + s;
        int row = is_mirrored(j) ? j + p.diagonal : i, col = is_mirrored(j) ? i - p.diagonal : j;
        bool is_one = p.unit_diagonal && i - j == p.diagonal;
        values[s] = is_wanted(j) && stores(p.from, row, col) && !is_one
                        ? load(entry_in<T>(p.from, row, col))
                        : convert<T>(int(is_one));
    });
    for_each<COLS>([&](int s) {
        int j = first + s;
        bool is_hermitian = p.structure == HERMITIAN;
        T value = conjugate_if(p.conjugated != (is_hermitian && is_mirrored(j)), values[s]);
        if (is_hermitian && i - j == p.diagonal) value = convert<T>(real_part(value));
        if (is_wanted(j)) store(entry_in<T>(p.to, i, j), value);
    });
}

COPY_TRIANGLE_KERNELS(DEFINE_KERNEL)
