// What the mma kernels share: a block computes one tile of C, from slabs of A and B that are
// copied several stages ahead and keep the direction that they have in memory.
#pragma once

#include "product/mma.h"
#include "product/output.cuh"
#include "product/tiles.cuh"
#include "ptx/mma.cuh"

// One operand, with elements E. Its "lines" are A's rows or B's columns, and its "runs" whichever
// of lines and k is contiguous.
template <class E, int SIDE, bool ALONG_K> struct slab {
    static constexpr int DEPTH = MMA_DEPTH(sizeof(E));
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
    // Where the chunk that starts at `start` lies in a run, whose number is needed only modulo 8.
    static DEVICE int swizzled(int start, unsigned run) {
        return sizeof(E) == 2 ? start ^ run % 8 * CHUNK : start;
    }
    static DEVICE int own_run() { return threadIdx.x / (RUN / CHUNK); }
    static DEVICE int own_start() { return threadIdx.x % (RUN / CHUNK) * CHUNK; }

    DEVICE slab(const E *first, int64_t line_stride, int64_t k_stride, int64_t lines_left)
        : stride(ALONG_K ? line_stride : k_stride), lines(smaller(lines_left, SIDE)),
          aligned(reinterpret_cast<uintptr_t>(first) % 16 == 0 && stride % CHUNK == 0) {
        next = first + own_run() * stride + own_start();
    }

    DEVICE bool is_whole(int depth_left) const {
        return aligned && lines == SIDE && depth_left >= DEPTH;
    }
    DEVICE void advance() { next += ALONG_K ? DEPTH : DEPTH * stride; }
    static DEVICE int own_place() { return own_run() * PITCH + swizzled(own_start(), own_run()); }

    DEVICE void copy_whole(E *to) const {
#pragma unroll
        for (int c = 0; c < COPIES; c++)
            copy_async(reinterpret_cast<chunk *>(to + own_place() + c * RUNS_AT_ONCE * PITCH),
                       reinterpret_cast<const chunk *>(next + c * RUNS_AT_ONCE * stride), true);
    }

    // Past the operand's edges, the slab gets zeros.
    DEVICE void copy(E *to, int depth_left) const {
        if (is_whole(depth_left))
            copy_whole(to);
        else if (depth_left > 0)
            copy_ragged(to + own_place(), (ALONG_K ? lines : depth_left) - own_run(),
                        (ALONG_K ? depth_left : lines) - own_start());
    }

    DEVICE void copy_ragged(E *to, int runs, int length) const {
        constexpr int UNROLL = sizeof(E) == 2 ? 2 : COPIES;
#pragma unroll UNROLL
        for (int c = 0; c < COPIES; c++) {
            const E *from = next + c * RUNS_AT_ONCE * stride;
            E *into = to + c * RUNS_AT_ONCE * PITCH;
            int present = c * RUNS_AT_ONCE < runs ? length : 0;
            if constexpr (sizeof(E) > 2) {
#pragma unroll
                for (int e = 0; e < CHUNK; e++) copy_async(into + e, from + e, e < present);
            } else if (aligned && (present >= CHUNK || present <= 0)) {
                copy_async(reinterpret_cast<chunk *>(into), reinterpret_cast<const chunk *>(from),
                           present > 0);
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

// Warps stand in two rows; each has ROWS x COLS of the tile.
template <class E> struct warp_tile {
    static constexpr int ROWS = MMA_ROWS(sizeof(E)) / 2;
    static constexpr int COLS = MMA_COLS(sizeof(E)) / (MMA_THREADS(sizeof(E)) / WARP / 2);
    static DEVICE int first_row() { return threadIdx.x / WARP % 2 * ROWS; }
    static DEVICE int first_col() { return threadIdx.x / WARP / 2 * COLS; }

    // Where a lane's sums lie, counted from its first.
    static DEVICE int lane_row() { return first_row() + threadIdx.x % WARP / 4; }
    static DEVICE int lane_col() { return first_col() + threadIdx.x % 4 * 2; }
    static DEVICE int row_of(int r) { return 8 * r; }
    static DEVICE int col_of(int s) { return s / 2 * 8 + s % 2; }
};

// The multiplying runs one step behind the reading, so the tensor cores have work across a barrier.
template <class E, bool A_BY_K, bool B_BY_K, class Sums>
DEVICE void sum_stages(Sums &sums, const mma_params &p, mma_item at, int64_t k, int depth) {
    using A = slab<E, MMA_ROWS(sizeof(E)), A_BY_K>;
    using B = slab<E, MMA_COLS(sizeof(E)), B_BY_K>;
    constexpr int STAGE = MMA_STAGE(sizeof(E)), TO_B = MMA_SLAB(sizeof(E), MMA_ROWS(sizeof(E)));
    constexpr int STEPS = A::DEPTH / Sums::STEP;
    const product_op &op = p.sum.op;
    A a(corner<E>(op.a, at.entry) + at.i * op.a.row_stride + k * op.a.col_stride, op.a.row_stride,
        op.a.col_stride, op.a.rows - at.i);
    B b(corner<E>(op.b, at.entry) + at.j * op.b.col_stride + k * op.b.row_stride, op.b.col_stride,
        op.b.row_stride, op.b.cols - at.j);
    bool has_entries = warp_tile<E>::first_col() < b.lines && warp_tile<E>::first_row() < a.lines;
    E *memory = shared_memory<E>();
    typename Sums::fragments held = {};
    int filled = 0, left = depth, lead = (p.stages - 1) * A::DEPTH;
    // Sums the oldest stage, and refills the one before it. Whole copies need no branch, so they
    // can go between the steps.
    auto take_stage = [&](bool whole) {
        int current = filled + STAGE == p.stages * STAGE ? 0 : filled + STAGE;
        wait_for_oldest_copies(p.stages);
        __syncthreads();
        if (whole || (left <= depth - lead && has_entries))
#pragma unroll
            for (int step = 0; step < STEPS; step++) {
                sums.add(held);
                held.template read<A, B>(memory + current, memory + current + TO_B,
                                         step * Sums::STEP, op);
                if (whole && step == 0) a.copy_whole(memory + filled);
                if (whole && step == 1 % STEPS) b.copy_whole(memory + filled + TO_B);
            }
        if (!whole) a.copy(memory + filled, left), b.copy(memory + filled + TO_B, left);
        commit_copies(), a.advance(), b.advance();
        filled = current, left -= A::DEPTH;
    };
#pragma unroll 1
    while (left > -lead) {
        if (left <= depth - lead && a.is_whole(left) && b.is_whole(left))
#pragma unroll 1
            while (left >= A::DEPTH) take_stage(true);
        take_stage(false);
    }
    sums.add(held);
}

// Sums provides `fragments`, which read one STEP of k; add(fragments); and write(output, i, j).
template <class T, class E, class Sums> DEVICE void mma_tile(const mma_params &p, slice work) {
    using Warp = warp_tile<E>;
    constexpr int ROWS = MMA_ROWS(sizeof(E)), COLS = MMA_COLS(sizeof(E));
    const product_op &op = p.sum.op;
    mma_item at = {block_item(work)};
    tile_place tile = take_tile(at.entry, p.grid);
    at.part = take_digit(at.entry, p.sum.parts), at.i = tile.row * ROWS, at.j = tile.col * COLS;
    if (!touches(op.c, at.i, at.j, ROWS, COLS)) return;

    Sums sums = {};
    int64_t k = at.part * p.sum.depth;
    int depth = depth_from<T>(op, k, p.sum.depth);
    bool a_by_k = op.a.row_stride != 1, b_by_k = op.b.col_stride != 1;
    if (depth > 0 && a_by_k && b_by_k) sum_stages<E, true, true>(sums, p, at, k, depth);
    if (depth > 0 && a_by_k && !b_by_k) sum_stages<E, true, false>(sums, p, at, k, depth);
    if (depth > 0 && !a_by_k && b_by_k) sum_stages<E, false, true>(sums, p, at, k, depth);
    if (depth > 0 && !a_by_k && !b_by_k) sum_stages<E, false, false>(sums, p, at, k, depth);
    sums.write(output_of<T>(p.sum, at.entry, at.part), at.i + Warp::lane_row(),
               at.j + Warp::lane_col());
}
