// y = S^T x for a dense S with contiguous columns, which memory bounds. A warp takes a few columns
// at a time, and enough of them in all to repay its start.
#include "gemm/common/output.cuh"
#include "gemv/gemv_t.h"
#include "kernel.cuh"

// Adds a turn's terms apart from the total, which keeps the chain of additions short.
template <int COLS, class T>
DEVICE void add_turn(T (&acc)[COLS], const T *(&columns)[COLS], const T *&x, const product_op &op,
                     int left) {
    constexpr int OWN = GEMV_T_OWN(sizeof(T));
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
        acc[s] = acc[s] + sum;
    }
}

template <class T> DEVICE void gemv_t(const gemv_t_params &p, slice work) {
    constexpr int COLS = GEMV_T_COLS(sizeof(T)), TURN = GEMV_T_OWN(sizeof(T)) * WARP;
    const product_op &op = p.sum.op;
    int64_t entry = block_item(work);
    int64_t j = (divmod(entry, p.blocks) * GEMV_T_WARPS + threadIdx.x / WARP) * p.warp_cols;
    int64_t split = divmod(entry, p.sum.splits), k = split * p.sum.k_size;
    int cols = clamp(op.c.rows - j, 0, p.warp_cols), lane = threadIdx.x % WARP;
    int k_size = k_size_from<T>(op, k, p.sum.k_size);
    T own{};
    if (k_size > 0) {
        const T *a = corner<T>(op.a, entry) + j * op.a.row_stride + k + lane;
        const T *x = corner<T>(op.b, entry) + (k + lane) * op.b.row_stride;
#pragma unroll 1
        for (int c = 0; c < cols; c += COLS) {
            const T *columns[COLS], *next_x = x;
#pragma unroll
            for (int s = 0; s < COLS; s++) columns[s] = a + min(c + s, cols - 1) * op.a.row_stride;
            T acc[COLS] = {};
#pragma unroll 1
            for (int first = 0; first < k_size; first += TURN)
                add_turn(acc, columns, next_x, op, k_size - first - lane);
            sum_by_lanes<COLS, WARP>(acc);
            if (lane >= c) own = acc[0];
        }
    }
    if (lane < cols)
        write_entry(output_of<T>(p.sum, entry, split), j + lane, 0,
                    conjugate_if(op.a.conjugated, own));
}

GEMV_T_KERNELS(DEFINE_KERNEL)
