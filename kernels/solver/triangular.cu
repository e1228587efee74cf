// Kernels that apply pivots, and look for a zero one. Latency bounds them all.
#include "kernel.cuh"
#include "solver/pivot.cuh"
#include "solver/triangular.h"

// The warps of the whole batch are numbered together, so narrow matrices share a block.
template <class T> DEVICE void exchange_rows(const exchange_params &p, slice work) {
    const matrix &a = p.op.a;
    int64_t entry = block_item(work) * (blockDim.x / WARP) + threadIdx.x / WARP;
    int64_t first_col = divmod(entry, divide_up(a.cols, COLS_PER_WARP)) * COLS_PER_WARP;
    if (entry >= p.op.batch) return;
    T *columns = corner<T>(a, entry) + first_col * a.col_stride, arrived[COLS_PER_WARP];
    const int32_t *pivots = pivots_of(p.op.pivots, entry);
    int runs = int(divide_up(p.count, WARP));
    for (int run = 0; run < runs; run++) {
        int skipped = (p.op.undo ? runs - 1 - run : run) * WARP;
        row_moves moves = trace_exchanges(pivots, p.first + skipped,
                                          int(smaller(WARP, p.count - skipped)), a.rows, p.op.undo);
        move_rows(moves, columns, a.row_stride, a.col_stride,
                  int(smaller(COLS_PER_WARP, a.cols - first_col)), arrived);
    }
}

// The same where rows are contiguous: a lane takes a column, and makes all of its warp's moves.
template <class T> DEVICE void exchange_runs(const exchange_params &p, slice work) {
    constexpr int RUN = EXCHANGES_AT_ONCE(sizeof(T));
    const matrix &a = p.op.a;
    int64_t entry = block_item(work) * (blockDim.x / WARP) + threadIdx.x / WARP;
    int64_t col = divmod(entry, divide_up(a.cols, WARP)) * WARP + threadIdx.x % WARP;
    if (entry >= p.op.batch) return;
    T *column = corner<T>(a, entry) + col;
    const int32_t *pivots = pivots_of(p.op.pivots, entry);
    int runs = int(divide_up(p.count, RUN));
    for (int run = 0; run < runs; run++) {
        int skipped = (p.op.undo ? runs - 1 - run : run) * RUN, count = min(RUN, p.count - skipped);
        row_moves moves = trace_exchanges(pivots, p.first + skipped, count, a.rows, p.op.undo);
        T values[2 * RUN];
#pragma unroll
        for (int e = 0; e < 2 * RUN; e++) {
            int from = from_lane(moves.from[e % 2], e / 2);
            if (e / 2 < count && col < a.cols) values[e] = load(column + from * a.row_stride);
        }
#pragma unroll
        for (int e = 0; e < 2 * RUN; e++) {
            int to = from_lane(moves.to[e % 2], e / 2);
            if (e / 2 < count && col < a.cols) store(column + to * a.row_stride, values[e]);
        }
    }
}

template <class T> DEVICE void find_zero_pivot(const search_params &p, slice work) {
    const invert_op &op = p.op;
    int64_t entry = block_item(work);
    const T *a = corner<T>(op.a, entry);
    claim<f32> first_zero;
    for (int64_t k = p.first + threadIdx.x; k < p.end; k += blockDim.x)
        if (is_zero(load(a + k * (op.a.col_stride + 1))))
            first_zero = stronger(first_zero, {0, uint32_t(k)});
    // With no zero, the tag of all ones wraps round to 0.
    uint32_t number =
        winning_tag_in_block(first_zero, winning_tag(first_zero), shared_memory<claim<f32>>()) + 1;
    if (threadIdx.x == 0 && (p.first == 0 || load(op.info + entry) == 0))
        store(op.info + entry, int32_t(number));
}

TRIANGULAR_KERNELS(DEFINE_KERNEL)
