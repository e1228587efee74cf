// What the Hopper products share. Blocks stay resident and take tiles of 128 rows in turn. One
// thread feeds a ring of stages; two warpgroups, the consumers, compute half of a tile each.
#pragma once

#include "gemm/common/epilogue.cuh"
#include "gemm/common/output.cuh"
#include "gemm/common/tile_scheduler.cuh"
#include "ptx/wgmma.cuh"

constexpr int CONSUMERS = 256;

// A position in the ring. It keeps going from tile to tile.
struct turn {
    int stage = 0, parity = 0;
    DEVICE void advance(int stages) {
        if (++stage == stages) {
            stage = 0;
            parity ^= 1;
        }
    }
};

template <int STAGES> struct ring {
    uint64_t full[STAGES], empty[STAGES];

    // A stage is empty once each consumer warp of these many blocks has released it.
    DEVICE void init(int blocks) {
        if (threadIdx.x >= STAGES) return;
        barrier_init(&full[threadIdx.x], 1);
        barrier_init(&empty[threadIdx.x], blocks * CONSUMERS / WARP);
    }
    DEVICE void await_empty(turn at) { barrier_wait(&empty[at.stage], at.parity ^ 1); }
    DEVICE void await_full(turn at) { barrier_wait(&full[at.stage], at.parity); }
};

// The compiler keeps descriptors in uniform registers only if it can see that a warp agrees.
DEVICE int own_warpgroup() { return __shfl_sync(~0u, threadIdx.x / 128, 0); }

// A consumer has this row of a tile and the eighth after it, and these columns.
DEVICE int own_row() { return threadIdx.x / WARP * 16 + threadIdx.x % WARP / 4; }
DEVICE int own_col() { return threadIdx.x % 4 * 2; }
DEVICE int col_of_sum(int s) { return s / 2 * 8 + s % 2; }
DEVICE int sum_at(int r, int s) { return s / 2 * 4 + 2 * r + s % 2; }

// All blocks reach their tiles' ends together, and would otherwise all wait for C together.
DEVICE void prefetch_tile(const matrix &m, int64_t entry, int64_t i, int64_t j, int cols) {
    if (!m.address || m.row_stride != 1) return;
    int bytes = element_size(m.type); // also how many cache lines a tile's column has
    const char *base = batch_address(&m, entry);
    for (int line = threadIdx.x; line < bytes * cols; line += CONSUMERS) {
        int64_t row = i + line % bytes * (128 / bytes), col = j + line / bytes;
        if (touches(m, row, col, 1, 1))
            prefetch_to_l2(base + stored_index(&m, m.first_row + row, m.first_col + col) * bytes);
    }
}

// The tile is at (i, j). Neighbouring sums are the parts of a complex T.
template <class T, int COUNT>
DEVICE void write_tile(output<T> out, int64_t i, int64_t j, const real_of<T> (&acc)[COUNT]) {
    constexpr int REALS = sizeof(T) / sizeof(real_of<T>);
    write_block<2, COUNT / 2 / REALS, 16 / REALS>(
        out, i + own_row(), j + own_col() / REALS, [](int r) { return 8 * r; },
        [](int s) { return col_of_sum(s * REALS) / REALS; },
        [&](int r, int s) {
            const real_of<T> *sum = acc + sum_at(r, s * REALS);
            return from_parts<T>(sum[0], sum[REALS - 1]);
        });
}

// The tile's sums are the operation's X.
template <int COUNT>
DEVICE void epilogue_tile(const epilogue_op &op, int64_t entry, int64_t i, int64_t j,
                          const float (&acc)[COUNT]) {
    constexpr int PIECES = 8, OWN = COUNT / PIECES, LANES_APART = 4;
    epilogue_maxima maxima;
#pragma unroll 1
    for (int piece = 0; piece < PIECES; piece++) {
        float x[OWN];
#pragma unroll
        for (int p = 0; p < PIECES; p++)
            if (p == piece)
#pragma unroll
                for (int s = 0; s < OWN; s++) x[s] = acc[sum_at(p % 2, p / 2 * OWN + s)];
        auto own = piece_of_row<float, OWN>(op, entry, i + own_row() + piece % 2 * 8,
                                            j + own_col() + col_of_sum(piece / 2 * OWN),
                                            [](int s) { return col_of_sum(s); });
        own.epilogue(x, LANES_APART, maxima);
    }
    maxima.publish(op);
}
