// Kernels that apply triangular factors. Latency bounds them all.
// solve_leaf substitutes through a triangle that fits shared memory: a warp keeps a few columns of
// B in registers, a row to a lane, and needs no barrier. exchange_rows applies pivots.
#include "kernel.cuh"
#include "solver/pivot.cuh"
#include "solver/quotient.cuh"
#include "solver/triangular.h"

constexpr int ROWS_PER_LANE = LEAF_ROWS / WARP;

// An upper triangle is a lower one with its rows and columns numbered from the end.
DEVICE int in_solving_order(const matrix &a, int i) {
    return is_lower(&a) ? i : int(a.rows) - 1 - i;
}

template <class T> DEVICE void stage_triangle(const matrix &a, int64_t entry, T *packed) {
    const T *base = reinterpret_cast<const T *>(batch_address(&a, entry));
    int n = int(a.rows), lane = threadIdx.x % WARP;
    bool lanes_down = a.row_stride == 1;
    for (int line = threadIdx.x / WARP; line < n; line += blockDim.x / WARP)
        for (int along = lane; along < (lanes_down ? n - line : line + 1); along += WARP) {
            int i = lanes_down ? line + along : line, k = lanes_down ? line : along;
            int64_t row = a.first_row + in_solving_order(a, i);
            int64_t col = a.first_col + in_solving_order(a, k);
            bool present = is_stored(&a, row, col) && !(a.unit_diagonal && i == k);
            copy_async(packed + packed_column(n, k) + i,
                       base + (present ? stored_index(&a, row, col) : 0), present);
        }
    commit_copies();
}

template <class T>
DEVICE void substitute(const matrix &a, const T *packed, T (&x)[ROWS_PER_LANE][COLS_PER_WARP]) {
    int n = int(a.rows), lane = threadIdx.x % WARP;
#pragma unroll
    for (int group = 0; group < ROWS_PER_LANE; group++)
        for (int owner = 0, k = group * WARP; owner < WARP && k < n; owner++, k++) {
            const T *column = packed + packed_column(n, k);
            T solved[COLS_PER_WARP];
#pragma unroll
            for (int c = 0; c < COLS_PER_WARP; c++) solved[c] = from_lane(x[group][c], owner);
            if (!a.unit_diagonal) {
                // The columns share one division, a lane each.
                T mine = solved[0];
#pragma unroll
                for (int c = 1; c < COLS_PER_WARP; c++) mine = lane == c ? solved[c] : mine;
                mine = quotient(mine, conjugate_if(a.conjugated, column[k]));
#pragma unroll
                for (int c = 0; c < COLS_PER_WARP; c++) {
                    solved[c] = from_lane(mine, c);
                    if (lane == owner) x[group][c] = solved[c];
                }
            }
#pragma unroll
            for (int r = group; r < ROWS_PER_LANE; r++) {
                int i = r * WARP + lane;
                bool below = i > k && i < n;
                T factor = -conjugate_if(a.conjugated, column[below ? i : k]);
#pragma unroll
                for (int c = 0; c < COLS_PER_WARP; c++)
                    if (below) x[r][c] = multiply_add(factor, solved[c], x[r][c]);
            }
        }
}

template <class T> DEVICE void solve_leaf(const solve_op &op, slice work) {
    int warps = blockDim.x / WARP, lane = threadIdx.x % WARP;
    int64_t entry = block_item(work);
    int64_t group = take_digit(entry, divide_up(op.b.cols, warps * COLS_PER_WARP));
    int64_t first_col = (group * warps + threadIdx.x / WARP) * COLS_PER_WARP;
    T *b = corner<T>(op.b, entry), *packed = shared_memory<T>();
    T alpha = value_of<T>(op.alpha), x[ROWS_PER_LANE][COLS_PER_WARP] = {};
    auto for_each_entry = [&](auto visit) {
#pragma unroll
        for (int r = 0; r < ROWS_PER_LANE; r++)
#pragma unroll
            for (int c = 0; c < COLS_PER_WARP; c++)
                if (r * WARP + lane < op.b.rows && first_col + c < op.b.cols)
                    visit(x[r][c], b + in_solving_order(op.a, r * WARP + lane) * op.b.row_stride +
                                       (first_col + c) * op.b.col_stride);
    };

    if (!is_zero(alpha)) {
        for_each_entry([](T &value, const T *address) { value = load(address); });
        stage_triangle(op.a, entry, packed);
        for_each_entry([&](T &value, const T *) { value = scaled(alpha, value); });
        wait_for_copies<0>();
        __syncthreads();
        if (first_col < op.b.cols) substitute(op.a, packed, x);
    }
    for_each_entry([](T value, T *address) { store(address, value); });
}

// The warps of the whole batch are numbered together, so narrow matrices share a block.
template <class T> DEVICE void exchange_rows(const exchange_params &p, slice work) {
    const matrix &a = p.op.a;
    int64_t entry = block_item(work) * (blockDim.x / WARP) + threadIdx.x / WARP;
    int64_t first_col = take_digit(entry, divide_up(a.cols, COLS_PER_WARP)) * COLS_PER_WARP;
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
