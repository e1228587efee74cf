// The main loop for plain 32-bit operands, from Ampere on. One stage's arithmetic is shorter than a
// trip to memory, so copies run several stages ahead. They move single words, which absorbs any
// transpose and alignment.
#pragma once

#include "gemm/large/simt/simt_tile.cuh"
#include "ptx/word_copy.cuh"

// A thread copies one k of every TURNth line. Lines past the last repeat it, and what they yield is
// never written.
template <class Tile, class Side> struct word_copier {
    using T = typename Tile::element;
    static constexpr int TURN = Tile::THREADS / Tile::STAGE_K, COPIES = Side::LINES / TURN;

    const char *next; // the thread's k in the tile's first line
    int64_t stage_stride;
    int line_stride, lines[COPIES];
    int place, k_left;

    DEVICE word_copier(const T *corner, int64_t to_line, int64_t to_k, int64_t lines_left,
                       int k_size, int first_place)
        : stage_stride(pinned(to_k * int(Tile::STAGE_K * sizeof(T)))),
          line_stride(opaque(to_line * sizeof(T))) {
        bool k_major = llabs(to_k) < llabs(to_line);
        int line = k_major ? threadIdx.x / Tile::STAGE_K : threadIdx.x % TURN;
        int k = k_major ? threadIdx.x % Tile::STAGE_K : threadIdx.x / TURN;
        int last = smaller(lines_left, Side::LINES) - 1;
        for_each<COPIES>([&](int n) { lines[n] = opaque(min(line + n * TURN, last)); });
        next = reinterpret_cast<const char *>(corner + k * to_k);
        place = opaque(first_place + (k * Side::PITCH + line) * sizeof(T));
        k_left = k_size - k;
    }

    // The `part`th of PARTS of a stage.
    template <int PARTS> DEVICE void copy(int stage, int part) {
        for_each<COPIES>([&](int n) {
            if (n * PARTS / COPIES == part)
                copy_word_async_if(
                    true, stage + place + n * TURN * sizeof(T),
                    reinterpret_cast<const T *>(next + int64_t(lines[n]) * line_stride),
                    k_left > 0);
        });
        if (part < PARTS - 1) return;
        next += stage_stride;
        k_left -= Tile::STAGE_K;
    }
};

template <class Tile, int STAGES, int PARTS = 2>
DEVICE void sum_async_stages(typename Tile::sums &acc, const product_op &op, simt_item at,
                             int64_t first_k, int k_size) {
    using T = typename Tile::element;
    constexpr int STAGE_K = Tile::STAGE_K, STAGE_BYTES = Tile::STAGE * sizeof(T);
    const matrix &of_a = op.a, &of_b = op.b;
    int start = shared_start();
    word_copier<Tile, typename Tile::rows> a(
        corner<T>(of_a, at.entry) + at.i * of_a.row_stride + first_k * of_a.col_stride,
        of_a.row_stride, of_a.col_stride, of_a.rows - at.i, k_size, start);
    word_copier<Tile, typename Tile::cols> b(
        corner<T>(of_b, at.entry) + at.j * of_b.col_stride + first_k * of_b.row_stride,
        of_b.col_stride, of_b.row_stride, of_b.cols - at.j, k_size, start + Tile::TO_B * sizeof(T));
    int empty = 0, oldest = 0;
#pragma unroll 1
    for (; empty < (STAGES - 1) * STAGE_BYTES; empty += STAGE_BYTES) {
        a.template copy<1>(empty, 0);
        b.template copy<1>(empty, 0);
        commit_copies();
    }

    typename Tile::fragments held[2];
    int own_rows = opaque(start + Tile::first_row() * sizeof(T));
    int own_cols = opaque(start + (Tile::TO_B + Tile::first_col()) * sizeof(T));
    auto read = [&](int k) {
        held[k % 2].read(&shared_at<T>(opaque(own_rows + oldest)),
                         &shared_at<T>(opaque(own_cols + oldest)), k);
    };
    auto await_oldest = [] {
        wait_for_copies<STAGES - 2>();
        __syncthreads();
    };
    await_oldest();
    read(0);
#pragma unroll 1
    for (int left = k_size; left > 0; left -= STAGE_K)
#pragma unroll
        for (int k = 0; k < STAGE_K; k++) {
            // The barrier comes before the last k, so there is arithmetic to do across it.
            if (k == STAGE_K - 1) {
                commit_copies();
                await_oldest();
                empty = oldest;
                oldest = oldest == (STAGES - 1) * STAGE_BYTES ? 0 : oldest + STAGE_BYTES;
            } else if (k < PARTS) {
                a.template copy<PARTS>(empty, k);
                b.template copy<PARTS>(empty, k);
            }
            read((k + 1) % STAGE_K);
            held[k % 2].add_to(acc);
        }
    wait_for_copies<0>();
}
