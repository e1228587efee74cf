// y = S^T x for a dense S with contiguous columns, which memory bounds. A warp takes a few columns
// at a time, and enough of them in all to repay its start.
#include "gemm/common/last_split.cuh"
#include "gemv/gemv_t.h"
#include "kernel.cuh"

// Adds a turn's terms apart from the total, which keeps the chain of additions short.
template <int COLS, class T>
DEVICE void add_turn(T (&acc)[COLS], const T *(&columns)[COLS], const T *&x, const product_op &op,
                     int left, int step) {
    constexpr int OWN = GEMV_T_OWN(sizeof(T));
    T entries[OWN][COLS], weights[OWN];
#pragma unroll
    for (int s = 0; s < COLS; s++) {
#pragma unroll
        for (int e = 0; e < OWN; e++)
            entries[e][s] = e * WARP < left ? load(columns[s] + e * WARP) : T{};
        columns[s] += step;
    }
#pragma unroll
    for (int e = 0; e < OWN; e++, x += WARP * op.b.row_stride)
        weights[e] = e * WARP < left ? load(x) : T{};
    x += (step - OWN * WARP) * op.b.row_stride;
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
    int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    int k_warps = p.shares_columns ? GEMV_T_WARPS : 1, own_k = p.shares_columns ? warp * TURN : 0;
    int block_cols = p.shares_columns ? p.warp_cols : GEMV_T_WARPS * p.warp_cols;
    int64_t entry = block_item(work), block = divmod(entry, p.blocks);
    int64_t j = block * block_cols + (p.shares_columns ? 0 : warp * p.warp_cols);
    int64_t split = divmod(entry, p.sum.splits), k = split * p.sum.k_size;
    int cols = clamp(op.c.rows - j, 0, p.warp_cols), k_size = k_size_from<T>(op, k, p.sum.k_size);
    T own{};
    if (k_size > 0) {
        const T *a = corner<T>(op.a, entry) + j * op.a.row_stride + k + own_k + lane;
        const T *x = corner<T>(op.b, entry) + (k + own_k + lane) * op.b.row_stride;
#pragma unroll 1
        for (int c = 0; c < cols; c += COLS) {
            const T *columns[COLS], *next_x = x;
#pragma unroll
            for (int s = 0; s < COLS; s++) columns[s] = a + min(c + s, cols - 1) * op.a.row_stride;
            T acc[COLS] = {};
#pragma unroll 1
            for (int first = own_k; first < k_size; first += k_warps * TURN)
                add_turn(acc, columns, next_x, op, k_size - first - lane, k_warps * TURN);
            sum_by_lanes<COLS, WARP>(acc);
            if (lane >= c) own = acc[0];
        }
    }
    if (p.shares_columns) {
        T *sums = shared_memory<T>();
        sums[threadIdx.x] = own;
        __syncthreads();
        for (int other = 1; other < GEMV_T_WARPS; other++) own = own + sums[other * WARP + lane];
    }
    if (lane < cols && own_k == 0)
        write_entry(output_of<T>(p.sum, entry, split), j + lane, 0,
                    conjugate_if(op.a.conjugated, own));
    finish_splits<T>(p.sum, p.counted, entry * p.blocks + block, p.blocks, block_cols);
}

GEMV_T_KERNELS(DEFINE_KERNEL)
