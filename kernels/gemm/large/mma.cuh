// What the mma kernels share: a block computes one tile of C, from slabs of A and B that are
// copied several stages ahead.
#pragma once

#include "gemm/common/output.cuh"
#include "gemm/common/tile_scheduler.cuh"
#include "gemm/large/mma_slabs.cuh"
#include "ptx/mma.cuh"

struct mma_item {
    int64_t entry, split, i, j;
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
template <class E, template <class, int, bool> class Slab, bool A_BY_K, bool B_BY_K,
          class Accumulators>
struct stage_ring {
    using A = Slab<E, MMA_ROWS(sizeof(E)), A_BY_K>;
    using B = Slab<E, MMA_COLS(sizeof(E)), B_BY_K>;
    static constexpr int STAGE = MMA_STAGE(sizeof(E)),
                         TO_B = MMA_SLAB(sizeof(E), MMA_ROWS(sizeof(E)));
    static constexpr int TILE_K = MMA_K(sizeof(E)), STEPS = TILE_K / Accumulators::STEP;

    const mma_params &p;
    A a;
    B b;
    bool has_entries;
    int k_size, left, lead; // `left` is yet to be copied
    int empty = 0, oldest = 0;
    typename Accumulators::fragments held = {};

    DEVICE stage_ring(const mma_params &params, const product_op &op, mma_item at, int64_t k,
                      int split_k)
        : p(params), a(corner<E>(op.a, at.entry) + at.i * op.a.row_stride + k * op.a.col_stride,
                       op.a.row_stride, op.a.col_stride, op.a.rows - at.i),
          b(corner<E>(op.b, at.entry) + at.j * op.b.col_stride + k * op.b.row_stride,
            op.b.col_stride, op.b.row_stride, op.b.cols - at.j),
          has_entries(warp_tile<E>::first_col() < b.lines && warp_tile<E>::first_row() < a.lines),
          k_size(split_k), left(split_k), lead((params.stages - 1) * TILE_K) {}

    DEVICE bool is_primed() const { return left <= k_size - lead; }
    DEVICE E *empty_a() const { return shared_memory<E>() + empty; }
    DEVICE E *empty_b() const { return empty_a() + TO_B; }

    DEVICE void await_oldest() {
        oldest = empty + STAGE == p.stages * STAGE ? 0 : empty + STAGE;
        wait_for_oldest_copies(p.stages);
        __syncthreads();
    }

    DEVICE void add_step(Accumulators &acc, int step) {
        const E *stage = shared_memory<E>() + oldest;
        acc.add(held);
        held.template read<typename A::layout, typename B::layout>(
            stage, stage + TO_B, step * Accumulators::STEP, p.sum.op);
    }

    DEVICE void advance() {
        commit_copies();
        a.advance();
        b.advance();
        empty = oldest;
        left -= TILE_K;
    }

    // Whole copies need no branch, so they can go between the steps.
    DEVICE void take_chunks(Accumulators &acc, bool whole) {
        await_oldest();
        if (whole || (is_primed() && has_entries))
#pragma unroll
            for (int step = 0; step < STEPS; step++) {
                add_step(acc, step);
                if (whole && step == 0) a.copy_whole(empty_a());
                if (whole && step == 1 % STEPS) b.copy_whole(empty_b());
            }
        if (!whole) {
            a.copy(empty_a(), left);
            b.copy(empty_b(), left);
        }
        advance();
    }

    DEVICE void sum_chunks(Accumulators &acc) {
#pragma unroll 1
        while (left > -lead) {
            if (is_primed() && a.is_whole(left) && b.is_whole(left))
#pragma unroll 1
                while (left >= TILE_K) take_chunks(acc, true);
            take_chunks(acc, false);
        }
        acc.add(held);
    }

    DEVICE void sum_words(Accumulators &acc) {
        auto take_stage = [&](bool adds) {
            await_oldest();
#pragma unroll
            for (int step = 0; step < STEPS; step++) {
                if (adds) add_step(acc, step);
                a.template copy_share<STEPS>(step, empty_a(), left);
                b.template copy_share<STEPS>(step, empty_b(), left);
            }
            advance();
        };
        // Warps with no entries stay in the first loop, and meet the others at each barrier.
#pragma unroll 1
        while (left > (has_entries ? k_size : 0) - lead) take_stage(false);
#pragma unroll 1
        while (left > -lead) take_stage(true);
        wait_for_copies<0>();
        acc.add(held);
    }
};

template <class E, bool A_BY_K, bool B_BY_K, class Accumulators>
DEVICE void sum_stages(Accumulators &acc, const mma_params &p, mma_item at, int64_t k, int k_size) {
    if constexpr (MMA_TAKES_WORDS(sizeof(E)))
        if (!MMA_TAKES_CHUNKS(sizeof(E)) || p.by_words)
            return stage_ring<E, word_slab, A_BY_K, B_BY_K, Accumulators>(p, p.sum.op, at, k,
                                                                          k_size)
                .sum_words(acc);
    if constexpr (MMA_TAKES_CHUNKS(sizeof(E)))
        stage_ring<E, chunk_slab, A_BY_K, B_BY_K, Accumulators>(p, p.sum.op, at, k, k_size)
            .sum_chunks(acc);
}

// Sums provides `fragments`, which read one STEP of k; add(fragments); and write(output, i, j).
template <class T, class E, class Accumulators>
DEVICE void mma_tile(const mma_params &p, slice work) {
    using Warp = warp_tile<E>;
    constexpr int ROWS = MMA_ROWS(sizeof(E)), COLS = MMA_COLS(sizeof(E));
    const product_op &op = p.sum.op;
    mma_item at = {block_item(work)};
    tile_place tile = take_tile(at.entry, p.grid);
    at.split = divmod(at.entry, p.sum.splits);
    at.i = tile.row * ROWS;
    at.j = tile.col * COLS;
    if (!touches(op.c, at.i, at.j, ROWS, COLS)) return;

    Accumulators acc = {};
    int64_t k = at.split * p.sum.k_size;
    int k_size = k_size_from<T>(op, k, p.sum.k_size);
    bool a_by_k = op.a.row_stride != 1, b_by_k = op.b.col_stride != 1;
    if (k_size > 0 && a_by_k && b_by_k) sum_stages<E, true, true>(acc, p, at, k, k_size);
    if (k_size > 0 && a_by_k && !b_by_k) sum_stages<E, true, false>(acc, p, at, k, k_size);
    if (k_size > 0 && !a_by_k && b_by_k) sum_stages<E, false, true>(acc, p, at, k, k_size);
    if (k_size > 0 && !a_by_k && !b_by_k) sum_stages<E, false, false>(acc, p, at, k, k_size);
    acc.write(output_of<T>(p.sum, at.entry, at.split), at.i + Warp::lane_row(),
              at.j + Warp::lane_col());
}
