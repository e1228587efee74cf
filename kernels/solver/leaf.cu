// Substitution through a triangle that fits shared memory. A lane keeps one column of a few rows of
// B in registers. Each warp solves its rows in turn, and the later ones subtract what it found.
// That chain's latency bounds it, so a warp stages only what it needs itself, and divides
// beforehand.
#include "gemm/common/dense_matrix.cuh"
#include "kernel.cuh"
#include "operands.cuh"
#include "solver/divisor.cuh"
#include "solver/leaf.h"

template <class T> using square_column = bundle<T, 16 / sizeof(T)>[LEAF_SIDE * sizeof(T) / 16];
template <class T> using square = square_column<T>[LEAF_SIDE];

template <class T> DEVICE T &entry_in(square<T> &s, int i, int k) {
    return s[k][i / (16 / sizeof(T))].at[i % (16 / sizeof(T))];
}

// The squares of the rows from `top`. Half a warp follows the side that is contiguous.
template <class T>
DEVICE void stage_rows(const leaf_params &p, const char *corner, int top, square<T> *to) {
    constexpr int AT_ONCE = WARP / LEAF_SIDE;
    int near = threadIdx.x % LEAF_SIDE, far = threadIdx.x % WARP / LEAF_SIDE;
    bool down = p.a_runs_down;
    int row = down ? near : far, col = down ? far : near, rows_apart = down ? 0 : AT_ONCE;
    int cols_apart = AT_ONCE - rows_apart;
#pragma unroll 1
    for (int left = 0; left <= top; left += LEAF_SIDE, to++) {
        int i = top + row, k = left + col, line = down ? k : i;
        const char *from =
            corner + i * p.a.row_stride + k * p.a.col_stride + p.growth * (line * (line - 1) / 2);
        int64_t step =
            AT_ONCE * (down ? p.a.col_stride : p.a.row_stride) + p.growth * (2 * line + 1);
        T *place = &entry_in<T>(*to, row, col);
#pragma unroll
        for (int e = 0; e < LEAF_SIDE / AT_ONCE; e++) {
            bool present = i < p.order && i - k >= p.nearest && i - k <= p.furthest;
            copy_async(place, reinterpret_cast<const T *>(present ? from : corner), present);
            i += rows_apart;
            k += cols_apart;
            place += rows_apart + cols_apart * LEAF_SIDE;
            from += step;
            step += p.growth * AT_ONCE * AT_ONCE;
        }
    }
}

// Subtracts a column of a square, from row `first`, times a solved value.
template <int ROWS, class T, int PIECE>
DEVICE void subtract(T *x, const bundle<T, PIECE> *column, int first, T solved) {
#pragma unroll
    for (int p = 0; p < ROWS / PIECE; p++) {
        if ((p + 1) * PIECE <= first) continue;
        bundle<T, PIECE> piece = column[p];
#pragma unroll
        for (int e = 0, i = p * PIECE; e < PIECE; e++, i++)
            if (i >= first) x[i] = multiply_add(-piece.at[e], solved, x[i]);
    }
}

// A square's terms are summed apart. One by one, each would round at the size of the right-hand
// side, which a heavy diagonal makes far larger than they are.
template <class T> DEVICE void subtract_square(T (&x)[LEAF_SIDE], square<T> &s, const T *solved) {
    constexpr int PIECE = 16 / sizeof(T), ROWS = sizeof(T) < 16 ? LEAF_SIDE : LEAF_SIDE / 4;
    for_each<LEAF_SIDE / ROWS>([&](int group) {
        T part[ROWS] = {};
#pragma unroll(sizeof(T) == 4 ? LEAF_SIDE : LEAF_SIDE / 2)
        for (int k = 0; k < LEAF_SIDE; k++)
            subtract<ROWS>(part, s[k] + group * ROWS / PIECE, 0, solved[k * LEAF_PITCH]);
        for_each<ROWS>([&](int i) { x[group * ROWS + i] = x[group * ROWS + i] + part[i]; });
    });
}

// The same goes for the square on the diagonal, a few rows at a time.
template <class T, class Divide>
DEVICE void solve_square(T (&x)[LEAF_SIDE], square<T> &s, Divide divide) {
    constexpr int PIECE = 16 / sizeof(T), ROWS = 4;
    for_each<LEAF_SIDE / ROWS>([&](int group) {
        int top = group * ROWS;
        T part[ROWS] = {};
        for_each<LEAF_SIDE>([&](int k) {
            if (k < top) subtract<ROWS>(part, s[k] + top / PIECE, 0, x[k]);
        });
        for_each<ROWS>([&](int i) {
            if (top > 0) x[top + i] = x[top + i] + part[i];
        });
        for_each<ROWS>([&](int i) {
            x[top + i] = divide(x[top + i], top + i);
            subtract<ROWS>(x + top, s[top + i] + top / PIECE, i + 1, x[top + i]);
        });
    });
}

// `tile` holds this lane's column of B, and then of the solution. A conjugated A is applied to
// those: conj(A) x = b if A conj(x) = conj(b). Rows past the last are solved for nothing, which
// spares the chain a branch for each row.
template <class T>
DEVICE void substitute(const leaf_params &p, square<T> *squares,
                       const prepared_divisor<T> *divisors, T *tile, T alpha) {
    int warp = threadIdx.x / WARP, warps = blockDim.x / WARP, rows = p.order - warp * LEAF_SIDE;
    T x[LEAF_SIDE], *own = tile + warp * LEAF_SIDE * LEAF_PITCH;
    for_each<LEAF_SIDE>([&](int i) { x[i] = -T{}; }); // which keeps the sign of a zero
    auto add_right_hand_side = [&] {
        for_each<LEAF_SIDE>([&](int i) {
            if (i < rows)
                x[i] = x[i] + conjugate_if(p.a.conjugated, scaled(alpha, own[i * LEAF_PITCH]));
        });
    };
    auto solve_own = [&](bool divides) {
        solve_square(x, squares[warp],
                     [&](T value, int k) { return divides ? divisors[k].divide(value) : value; });
        for_each<LEAF_SIDE>([&](int k) {
            if (k < rows) own[k * LEAF_PITCH] = x[k];
        });
    };
#pragma unroll 1
    for (int turn = 0; turn < warps; turn++) {
        // As late as it can come without lengthening the chain.
        if (turn == max(warp - 1, 0)) add_right_hand_side();
        if (turn == warp) p.nearest == 0 ? solve_own(true) : solve_own(false);
        __syncthreads();
        if (turn < warp) subtract_square(x, squares[turn], tile + turn * LEAF_SIDE * LEAF_PITCH);
    }
}

template <class T> DEVICE void solve_leaf(const leaf_params &p, slice work) {
    static_assert(sizeof(prepared_divisor<T>) == DIVISOR_BYTES(sizeof(real_of<T>)));
    int64_t entry = block_item(work), col = divmod(entry, p.col_blocks) * WARP;
    int cols = smaller(p.cols - col, WARP), warps = blockDim.x / WARP;
    int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP, top = warp * LEAF_SIDE;
    char *b = address_in(p.b, entry, top, col);
    T alpha = value_of<T>(p.alpha);
    auto *squares = shared_memory<square<T>>();
    auto *divisors = reinterpret_cast<prepared_divisor<T> *>(squares + leaf_squares(warps));
    T *tile = reinterpret_cast<T *>(divisors + warps * LEAF_SIDE);
    // A warp moves its own rows, along whichever side is contiguous. Spare lanes work on whatever
    // shared memory holds.
    auto for_each_entry = [&](auto visit) {
        bool down = p.b_runs_down;
        int i = down ? lane % LEAF_SIDE : 0, j = down ? lane / LEAF_SIDE : lane;
        int rows_apart = !down, cols_apart = down ? WARP / LEAF_SIDE : 0,
            rows = min(p.order - top, LEAF_SIDE);
        char *global = b + i * p.b.row_stride + j * p.b.col_stride;
        int64_t step = rows_apart * p.b.row_stride + cols_apart * p.b.col_stride;
#pragma unroll 4
        for (; i < rows && j < cols; i += rows_apart, j += cols_apart, global += step)
            visit(tile + (top + i) * LEAF_PITCH + j, reinterpret_cast<T *>(global));
    };

    if (is_zero(alpha)) return for_each_entry([](T *, T *to) { store(to, T{}); });
    squares += leaf_squares(warp);
    divisors += top;
    for_each_entry([](T *to, const T *from) { copy_async(to, from, true); });
    stage_rows(p, address_in(p.a, entry, 0, 0), top, squares);
    commit_copies();
    wait_for_copies<0>();
    __syncwarp();
    if (p.nearest == 0 && lane < LEAF_SIDE)
        divisors[lane] = prepared_divisor<T>(
            top + lane < p.order ? entry_in<T>(squares[warp], lane, lane) : convert<T>(1));
    __syncwarp();
    substitute(p, squares, divisors, tile + lane, alpha);
    for_each_entry([&](const T *from, T *to) { store(to, conjugate_if(p.a.conjugated, *from)); });
}

LEAF_KERNELS(DEFINE_KERNEL)
