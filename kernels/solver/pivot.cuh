// Choosing pivots, and moving rows as they say.
#pragma once

#include "core/ops/solvers.h"
#include "operands.cuh"
#include "params.h"

// A row's claim to be the pivot: the largest size wins, and then the lowest tag.
template <class R> struct claim {
    R size = 0;
    uint32_t tag = ~0u;
};

// Magnitudes order as their bits do. Compared so, a NaN wins, and all threads agree on that.
DEVICE uint32_t bits_of(f32 size) {
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    return bits;
}
DEVICE uint64_t bits_of(f64 size) {
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    return bits;
}

// Without pivoting all sizes tie, and the row on the diagonal wins.
template <class T> DEVICE claim<real_of<T>> claim_of(T value, uint32_t tag, bool pivoting) {
    return {pivoting ? magnitude(value) : 0, tag};
}

template <class R> DEVICE claim<R> stronger(claim<R> a, claim<R> b) {
    auto a_bits = bits_of(a.size), b_bits = bits_of(b.size);
    return b_bits > a_bits || (b_bits == a_bits && b.tag < a.tag) ? b : a;
}

// The largest word in each aligned group of `lanes`.
DEVICE uint32_t largest_among(uint32_t word, int lanes) {
    if (lanes == WARP) return warp_max(word);
    for (int mask = lanes / 2; mask > 0; mask /= 2) {
        uint32_t other = from_lane_xor(word, mask);
        word = other > word ? other : word;
    }
    return word;
}

// The tag of the strongest claim in each aligned group of `lanes`.
template <class R> DEVICE uint32_t winning_tag(claim<R> mine, int lanes = WARP) {
    bool standing = true;
#pragma unroll
    for (int shift = 8 * sizeof(R) - 32; shift >= 0; shift -= 32) {
        uint32_t word = standing ? uint32_t(bits_of(mine.size) >> shift) : 0;
        standing &= largest_among(word, lanes) == word;
    }
    return ~largest_among(standing ? ~mine.tag : 0, lanes);
}

// The final among the winners of a block's warps, with room for them in `shared`. Holds a barrier.
template <class R>
DEVICE uint32_t winning_tag_in_block(claim<R> mine, uint32_t warp_winner, claim<R> *shared) {
    uint32_t lane = threadIdx.x % WARP;
    if (mine.tag == warp_winner && (warp_winner != ~0u || lane == 0))
        shared[threadIdx.x / WARP] = mine;
    __syncthreads();
    return winning_tag(lane < blockDim.x / WARP ? shared[lane] : claim<R>{});
}

// Where `row` is after rows a and b have changed places.
DEVICE int exchanged(int row, int a, int b) { return row == a ? b : row == b ? a : row; }

// What a run of up to 32 exchanges does to the two rows that this lane's exchange names. Tracing
// the rows in registers turns a chain of dependent swaps into one gather.
struct row_moves {
    int to[2], from[2];
    bool active;
};

DEVICE row_moves trace_exchanges(const int32_t *pivots, int first, int count, int64_t rows,
                                 bool undo) {
    int lane = threadIdx.x % WARP, own = first + lane;
    int other = pivots && lane < count ? int(pivot_row(load(pivots + own), own, rows)) : own;
    row_moves moves = {{own, other}, {own, other}, lane < count};
#pragma unroll 4
    for (int step = 0; step < count; step++) {
        int k = undo ? step : count - 1 - step, a = first + k, b = from_lane(other, k);
        for (int &row : moves.from) row = exchanged(row, a, b);
    }
    return moves;
}

// One warp moves the rows of `cols` columns. `arrived` is what each lane's own row now holds.
template <class T, int COLS>
DEVICE void move_rows(const row_moves &moves, T *a, int64_t row_stride, int64_t col_stride,
                      int cols, T (&arrived)[COLS]) {
    T displaced[COLS];
#pragma unroll
    for (int c = 0; c < COLS; c++) {
        bool present = moves.active && c < cols;
        arrived[c] = present ? load(a + moves.from[0] * row_stride + c * col_stride) : T{};
        displaced[c] = present ? load(a + moves.from[1] * row_stride + c * col_stride) : T{};
    }
    __syncwarp();
#pragma unroll
    for (int c = 0; c < COLS; c++) {
        if (!moves.active || c >= cols || moves.from[0] == moves.to[0]) continue;
        store(a + moves.to[0] * row_stride + c * col_stride, arrived[c]);
    }
#pragma unroll
    for (int c = 0; c < COLS; c++) {
        if (!moves.active || c >= cols || moves.from[1] == moves.to[1]) continue;
        store(a + moves.to[1] * row_stride + c * col_stride, displaced[c]);
    }
    __syncwarp();
}

DEVICE int32_t *pivots_of(const matrix &pivots, int64_t entry) {
    return pivots.address ? corner<int32_t>(pivots, entry) : nullptr;
}
