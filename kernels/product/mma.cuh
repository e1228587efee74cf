// What the mma kernels share: a block computes one square tile of C, from slabs of A and B that are
// copied several stages ahead and keep the direction that they have in memory.
#pragma once

#include "product/mma.h"
#include "product/output.cuh"
#include "product/tiles.cuh"
#include "ptx/mma.cuh"

// One operand, with elements E. Its "lines" are A's rows or B's columns, and its "runs" whichever
// of lines and k is contiguous.
template <class E, bool ALONG_K> struct slab {
    static constexpr int SIDE = MMA_SIDE(sizeof(E)), DEPTH = MMA_DEPTH(sizeof(E));
    static constexpr int RUN = ALONG_K ? DEPTH : SIDE, PITCH = RUN + MMA_PAD(sizeof(E), ALONG_K);
    static constexpr int CHUNK = 16 / sizeof(E),
                         RUNS_AT_ONCE = MMA_THREADS(sizeof(E)) * CHUNK / RUN;
    static constexpr int COPIES = SIDE * DEPTH / RUN / RUNS_AT_ONCE;
    static constexpr bool along_k = ALONG_K;
    using chunk = bundle<E, CHUNK>;

    const E *next;
    int64_t stride;
    int lines;
    bool aligned;

    static DEVICE int place(int line, int k) {
        return ALONG_K ? line * PITCH + k : k * PITCH + line;
    }
    static DEVICE int own_run() { return threadIdx.x / (RUN / CHUNK); }
    static DEVICE int own_start() { return threadIdx.x % (RUN / CHUNK) * CHUNK; }

    DEVICE slab(const E *first, int64_t line_stride, int64_t k_stride, int64_t lines_left)
        : stride(ALONG_K ? line_stride : k_stride), lines(smaller(lines_left, SIDE)),
          aligned(reinterpret_cast<uintptr_t>(first) % 16 == 0 && stride % CHUNK == 0) {
        next = first + own_run() * stride + own_start();
    }

    // Past the operand's edges, the slab gets zeros.
    DEVICE void start_copy(E *to, int depth_left) {
        to += own_run() * PITCH + own_start();
        if (aligned && lines == SIDE && depth_left >= DEPTH) {
#pragma unroll
            for (int c = 0; c < COPIES; c++)
                copy_async(reinterpret_cast<chunk *>(to + c * RUNS_AT_ONCE * PITCH),
                           reinterpret_cast<const chunk *>(next + c * RUNS_AT_ONCE * stride), true);
        } else if (depth_left > 0) {
            copy_ragged(to, (ALONG_K ? lines : depth_left) - own_run(),
                        (ALONG_K ? depth_left : lines) - own_start());
        }
        next += ALONG_K ? DEPTH : DEPTH * stride;
    }

    DEVICE void copy_ragged(E *to, int runs, int length) const {
#pragma unroll
        for (int c = 0; c < COPIES; c++) {
            const E *from = next + c * RUNS_AT_ONCE * stride;
            E *into = to + c * RUNS_AT_ONCE * PITCH;
            int present = c * RUNS_AT_ONCE < runs ? length : 0;
            if constexpr (sizeof(E) > 2) {
#pragma unroll
                for (int e = 0; e < CHUNK; e++) copy_async(into + e, from + e, e < present);
            } else if (aligned && present >= CHUNK) {
                copy_async(reinterpret_cast<chunk *>(into), reinterpret_cast<const chunk *>(from),
                           true);
            } else { // An asynchronous copy takes at least four aligned bytes.
                chunk values;
#pragma unroll
                for (int e = 0; e < CHUNK; e++) values.at[e] = e < present ? load(from + e) : E{};
                *reinterpret_cast<chunk *>(into) = values;
            }
        }
    }
};

struct mma_item {
    int64_t entry, part, i, j;
};

// Warps stand in two columns; each has ROWS x COLS of the tile.
template <class E> struct warp_tile {
    static constexpr int SIDE = MMA_SIDE(sizeof(E)), ROWS = SIDE / 2;
    static constexpr int COLS = SIDE / (MMA_THREADS(sizeof(E)) / WARP / 2);
    static DEVICE int first_row() { return threadIdx.x / WARP % 2 * ROWS; }
    static DEVICE int first_col() { return threadIdx.x / WARP / 2 * COLS; }

    // Where a lane's sums lie, counted from its first.
    static DEVICE int lane_row() { return first_row() + threadIdx.x % WARP / 4; }
    static DEVICE int lane_col() { return first_col() + threadIdx.x % 4 * 2; }
    static DEVICE int row_of(int r) { return 8 * r; }
    static DEVICE int col_of(int s) { return s / 2 * 8 + s % 2; }
};

template <class E, class A, class B, class Sums>
DEVICE void sum_stages(Sums &sums, const product_op &op, mma_item at, int64_t k, int depth) {
    constexpr int SLAB = MMA_SLAB(sizeof(E));
    A a(corner<E>(op.a, at.entry) + at.i * op.a.row_stride + k * op.a.col_stride, op.a.row_stride,
        op.a.col_stride, op.a.rows - at.i);
    B b(corner<E>(op.b, at.entry) + at.j * op.b.col_stride + k * op.b.row_stride, op.b.col_stride,
        op.b.row_stride, op.b.cols - at.j);
    auto memory_of = [](unsigned stage) {
        return shared_memory<E>() + stage % MMA_STAGES * 2 * SLAB;
    };
#pragma unroll 1
    for (int stage = 1 - MMA_STAGES; stage * A::DEPTH < depth; stage++) {
        wait_for_copies<MMA_STAGES - 2>();
        __syncthreads();
        if (stage >= 0) sums.template add<A, B>(memory_of(stage), memory_of(stage) + SLAB, op);
        // The tensor cores are still at work while these are issued.
        int ahead = stage + MMA_STAGES - 1;
        a.start_copy(memory_of(ahead), depth - ahead * A::DEPTH);
        b.start_copy(memory_of(ahead) + SLAB, depth - ahead * A::DEPTH);
        commit_copies();
    }
}

// Sums provides add<A, B>(slab of A, slab of B, op) and write(output, i, j).
template <class T, class E, class Sums> DEVICE void mma_tile(const mma_params &p, slice work) {
    using Warp = warp_tile<E>;
    const product_op &op = p.sum.op;
    mma_item at = {block_item(work)};
    tile_place tile = take_tile(at.entry, p.grid);
    at.part = take_digit(at.entry, p.sum.parts), at.i = tile.row * Warp::SIDE,
    at.j = tile.col * Warp::SIDE;
    if (!touches(op.c, at.i, at.j, Warp::SIDE, Warp::SIDE)) return;

    Sums sums = {};
    int64_t k = at.part * p.sum.depth;
    int depth = depth_from<T>(op, k, p.sum.depth);
    using by_k = slab<E, true>;
    using by_line = slab<E, false>;
    bool a_by_k = op.a.row_stride != 1, b_by_k = op.b.col_stride != 1;
    if (depth > 0 && a_by_k && b_by_k) sum_stages<E, by_k, by_k>(sums, op, at, k, depth);
    if (depth > 0 && a_by_k && !b_by_k) sum_stages<E, by_k, by_line>(sums, op, at, k, depth);
    if (depth > 0 && !a_by_k && b_by_k) sum_stages<E, by_line, by_k>(sums, op, at, k, depth);
    if (depth > 0 && !a_by_k && !b_by_k) sum_stages<E, by_line, by_line>(sums, op, at, k, depth);
    sums.write(output_of<T>(p.sum, at.entry, at.part), at.i + Warp::lane_row(),
               at.j + Warp::lane_col());
}
