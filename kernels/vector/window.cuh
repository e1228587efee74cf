// Part of a matrix whose columns are contiguous, in full, band or packed storage. Within it, 32-bit
// coordinates tell where an entry is and whether it is stored.
#pragma once

#include "operands.cuh"
#include "ptx/streaming.cuh"

template <class T> struct window {
    static constexpr int64_t FAR = 1 << 28;
    T *first;
    int64_t stride;
    int growth, rows, cols;
    int lowest, highest, diagonal; // values of row - col: the last stored, the first, and the main
    bool unit, real_diagonal;

    // Up to `most_rows` x `most_cols` entries from (i, j) of the view.
    DEVICE window(const matrix &m, int64_t entry, int64_t i, int64_t j, int64_t most_rows,
                  int64_t most_cols) {
        int64_t row = m.first_row + i, col = m.first_col + j;
        first = reinterpret_cast<T *>(batch_address(&m, entry)) + stored_index(&m, row, col);
        growth = m.col_growth;
        stride = m.col_stride + growth * col;
        rows = clamp(m.rows - i, 0, most_rows);
        cols = clamp(m.cols - j, 0, most_cols);
        lowest = clamp(m.below - row + col, -FAR, FAR);
        highest = clamp(col - row - m.above, -FAR, FAR);
        diagonal = clamp(col - row, -FAR, FAR);
        unit = m.unit_diagonal;
        real_diagonal = m.structure == HERMITIAN;
    }

    // Whether it has side x side entries, all stored and none on the diagonal.
    DEVICE bool is_whole(int side) const {
        return rows == side && cols == side && lowest >= side && highest <= -side &&
               abs(diagonal) >= side;
    }

    DEVICE T *column(int c) const {
        return first + c * stride + growth * (int64_t(c) * (c - 1) / 2);
    }
};

// A warp's share of one column: each lane has OWN entries, a warp apart, from row `first_row`.
// In a WHOLE window, the tests of each entry compile to nothing. Those make up a large matrix,
// which should not drive the caller's other data out of L2, such as the panels of a
// tridiagonalisation.
template <class T, int OWN, bool WHOLE = false> struct piece {
    T at[OWN];
    T *address;
    unsigned start, count; // the rows that are stored, counted from the lane's first
    int on_diagonal;

    DEVICE piece() {}
    DEVICE piece(const window<T> &w, int first_row, int c) {
        int r = first_row + threadIdx.x % WARP, low = max(0, c + w.highest);
        int high = c < w.cols ? min(w.rows, c + w.lowest + 1) : 0;
        start = low - r;
        count = max(0, high - low);
        on_diagonal = c + w.diagonal - r;
        address = w.column(c) + r;
    }

    DEVICE bool has(int e) const { return WHOLE || e * WARP - start < count; }
    DEVICE bool is_diagonal(int e) const { return !WHOLE && e * WARP == on_diagonal; }

    DEVICE void fetch(const window<T> &w) {
#pragma unroll
        for (int e = 0; e < OWN; e++)
            at[e] = WHOLE                                   ? load_streamed(address + e * WARP)
                    : has(e) && !(w.unit && is_diagonal(e)) ? load(address + e * WARP)
                                                            : convert<T>(1);
    }

    DEVICE T value(const window<T> &w, int e, bool conjugated) const {
        bool real = traits<T>::complex && w.real_diagonal && is_diagonal(e);
        return real ? convert<T>(real_part(at[e])) : conjugate_if(conjugated, at[e]);
    }
};

// A dense column of a batch, from entry `first`; zeros past `length`.
template <class T> struct vector_reader {
    const T *first;
    int64_t stride;
    int length;
    bool conjugated;

    DEVICE vector_reader(const matrix &v, int64_t entry, int64_t from, int length, int col = 0)
        : first(corner<T>(v, entry) + from * v.row_stride + col * v.col_stride),
          stride(v.row_stride), length(length), conjugated(v.conjugated) {}

    DEVICE T operator[](int i) const {
        return conjugate_if(conjugated, i < length ? load(first + i * stride) : T{});
    }
};
