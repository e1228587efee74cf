// Substitution through a triangle that fits shared memory. A lane keeps one column of a few rows of
// B in registers. Each warp solves its rows in turn, and the later ones subtract what it found.
#pragma once

#include "kernel.cuh"
#include "operands.cuh"
#include "solver/quotient.cuh"
#include "solver/triangular.h"

// An upper triangle is a lower one with its rows and columns numbered from the end.
DEVICE int in_solving_order(const matrix &a, int i) {
    return is_lower(&a) ? i : int(a.rows) - 1 - i;
}

template <class T> using square_column = bundle<T, 16 / sizeof(T)>[LEAF_SIDE * sizeof(T) / 16];
template <class T> using square = square_column<T>[LEAF_SIDE];

template <class T> DEVICE T &entry_in(square<T> &s, int i, int k) {
    return s[k][i / (16 / sizeof(T))].at[i % (16 / sizeof(T))];
}

template <class T> DEVICE void stage_triangle(const matrix &a, int64_t entry, square<T> *squares) {
    const T *base = reinterpret_cast<const T *>(batch_address(&a, entry));
    int n = int(a.rows), nearest = a.unit_diagonal, furthest = smaller(a.below + a.above, n);
    for (int e = threadIdx.x; e < LEAF_SIDE * LEAF_SIDE; e += blockDim.x) {
        int near = e % LEAF_SIDE, far = e / LEAF_SIDE;
        int row = a.row_stride == 1 ? near : far, col = a.row_stride == 1 ? far : near;
        square<T> *to = squares;
        for (int top = 0; top < n; top += LEAF_SIDE)
            for (int i = top + row, k = col; k < top + LEAF_SIDE; k += LEAF_SIDE, to++) {
                bool present = i < n && i - k >= nearest && i - k <= furthest;
                int64_t index = stored_index(&a, a.first_row + in_solving_order(a, i),
                                             a.first_col + in_solving_order(a, k));
                copy_async(&entry_in<T>(*to, row, col), base + (present ? index : 0), present);
            }
    }
}

// Subtracts column k of a square, from row `first`, times a solved value.
template <class T>
DEVICE void subtract(T (&x)[LEAF_SIDE], square<T> &s, int k, int first, T solved, bool conjugated) {
    constexpr int PIECE = 16 / sizeof(T);
#pragma unroll
    for (int p = 0; p < LEAF_SIDE / PIECE; p++) {
        if ((p + 1) * PIECE <= first) continue;
        bundle<T, PIECE> piece = s[k][p];
#pragma unroll
        for (int e = 0, i = p * PIECE; e < PIECE; e++, i++)
            if (i >= first)
                x[i] = multiply_add(-conjugate_if(conjugated, piece.at[e]), solved, x[i]);
    }
}

// `tile` holds this lane's column of B, and then of the solution.
template <class T> DEVICE void substitute(const matrix &a, square<T> *squares, T *tile, T alpha) {
    int warp = threadIdx.x / WARP, warps = blockDim.x / WARP, rows = int(a.rows) - warp * LEAF_SIDE;
    T x[LEAF_SIDE], *own = tile + warp * LEAF_SIDE * LEAF_PITCH;
    squares += leaf_squares(warp);
#pragma unroll
    for (int i = 0; i < LEAF_SIDE; i++) x[i] = i < rows ? scaled(alpha, own[i * LEAF_PITCH]) : T{};
#pragma unroll 1
    for (int turn = 0; turn < warps; turn++) {
        if (turn == warp)
#pragma unroll
            for (int k = 0; k < LEAF_SIDE; k++) {
                if (k >= rows) break;
                if (!a.unit_diagonal)
                    x[k] = quotient(x[k],
                                    conjugate_if(a.conjugated, entry_in<T>(squares[turn], k, k)));
                own[k * LEAF_PITCH] = x[k];
                subtract(x, squares[turn], k, k + 1, x[k], a.conjugated);
            }
        __syncthreads();
        if (turn < warp)
#pragma unroll(sizeof(T) == 4 ? LEAF_SIDE : 4)
            for (int k = 0; k < LEAF_SIDE; k++)
                subtract(x, squares[turn], k, 0, tile[(turn * LEAF_SIDE + k) * LEAF_PITCH],
                         a.conjugated);
    }
}

template <class T> DEVICE void solve_leaf(const solve_op &op, slice work) {
    int64_t entry = block_item(work), col = divmod(entry, divide_up(op.b.cols, WARP)) * WARP;
    int n = int(op.b.rows), cols = smaller(op.b.cols - col, WARP);
    int warp = threadIdx.x / WARP, lane = threadIdx.x % WARP;
    T *b = corner<T>(op.b, entry) + col * op.b.col_stride, alpha = value_of<T>(op.alpha);
    auto *squares = shared_memory<square<T>>();
    T *tile = reinterpret_cast<T *>(squares + leaf_squares(blockDim.x / WARP));
    // A warp moves its own rows, along whichever side is contiguous. Spare lanes repeat the last
    // column, since dividing zeros is slow.
    auto for_each_entry = [&](int width, auto visit) {
        bool down = op.b.row_stride == 1;
#pragma unroll 4
        for (int e = 0; e < LEAF_SIDE; e++) {
            int i = warp * LEAF_SIDE + (down ? lane % LEAF_SIDE : e);
            int j = down ? e * (WARP / LEAF_SIDE) + lane / LEAF_SIDE : lane;
            if (i < n && j < width)
                visit(tile + i * LEAF_PITCH + j, b + in_solving_order(op.a, i) * op.b.row_stride +
                                                     min(j, cols - 1) * op.b.col_stride);
        }
    };

    if (is_zero(alpha)) return for_each_entry(cols, [](T *, T *to) { store(to, T{}); });
    for_each_entry(WARP, [](T *to, const T *from) { copy_async(to, from, true); });
    stage_triangle(op.a, entry, squares);
    commit_copies();
    wait_for_copies<0>();
    __syncthreads();
    substitute(op.a, squares, tile + lane, alpha);
    for_each_entry(cols, [](const T *from, T *to) { store(to, *from); });
}
