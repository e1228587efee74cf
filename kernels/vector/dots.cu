// y = S^T x for a dense S with contiguous columns, which memory bounds. A warp takes a few columns
// at a time, and enough of them in all to repay its start.
#include "kernel.cuh"
#include "product/output.cuh"
#include "vector/dots.h"

// Adds a turn's terms apart from the total, which keeps the chain of additions short.
template <int COLS, class T>
DEVICE void add_turn(T (&sums)[COLS], const T *(&columns)[COLS], const T *&x, const product_op &op,
                     int left) {
    constexpr int OWN = DOTS_OWN(sizeof(T));
    T entries[OWN][COLS], weights[OWN];
#pragma unroll
    for (int s = 0; s < COLS; s++) {
#pragma unroll
        for (int e = 0; e < OWN; e++)
            entries[e][s] = e * WARP < left ? load(columns[s] + e * WARP) : T{};
        columns[s] += OWN * WARP;
    }
#pragma unroll
    for (int e = 0; e < OWN; e++, x += WARP * op.b.row_stride)
        weights[e] = e * WARP < left ? load(x) : T{};
#pragma unroll
    for (int s = 0; s < COLS; s++) {
        T sum{};
#pragma unroll
        for (int e = 0; e < OWN; e++)
            sum = multiply_add(entries[e][s],
                               conjugate_if(op.a.conjugated != op.b.conjugated, weights[e]), sum);
        sums[s] = sums[s] + sum;
    }
}

template <class T> DEVICE void dot_columns(const dots_params &p, slice work) {
    constexpr int COLS = DOTS_COLS(sizeof(T)), TURN = DOTS_OWN(sizeof(T)) * WARP;
    const product_op &op = p.sum.op;
    int64_t entry = block_item(work);
    int64_t j = (take_digit(entry, p.blocks) * DOTS_WARPS + threadIdx.x / WARP) * p.warp_cols;
    int64_t part = take_digit(entry, p.sum.parts), k = part * p.sum.depth;
    int cols = clamp(op.c.rows - j, 0, p.warp_cols), lane = threadIdx.x % WARP;
    int depth = depth_from<T>(op, k, p.sum.depth);
    T own{};
    if (depth > 0) {
        const T *a = corner<T>(op.a, entry) + j * op.a.row_stride + k + lane;
        const T *x = corner<T>(op.b, entry) + (k + lane) * op.b.row_stride;
#pragma unroll 1
        for (int c = 0; c < cols; c += COLS) {
            const T *columns[COLS], *next_x = x;
#pragma unroll
            for (int s = 0; s < COLS; s++) columns[s] = a + min(c + s, cols - 1) * op.a.row_stride;
            T sums[COLS] = {};
#pragma unroll 1
            for (int first = 0; first < depth; first += TURN)
                add_turn(sums, columns, next_x, op, depth - first - lane);
            sum_by_lanes<COLS, WARP>(sums);
            if (lane >= c) own = sums[0];
        }
    }
    if (lane < cols)
        write_entry(output_of<T>(p.sum, entry, part), j + lane, 0,
                    conjugate_if(op.a.conjugated, own));
}

DOTS_KERNELS(DEFINE_KERNEL)
