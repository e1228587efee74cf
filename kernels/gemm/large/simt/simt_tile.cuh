// How a block's threads share a tile of C, and read a stage. In a stage, an operand's lines (A's
// rows or B's columns) lie side by side for each k.
#pragma once

#include "gemm/large/simt/simt.h"
#include "operands.cuh"

// A thread's OWN lines of a side that THREADS share, in runs of up to 16 bytes.
template <class T, int OWN, int THREADS> struct own_lines {
    static constexpr int RUN = OWN * sizeof(T) < 16 ? OWN : 16 / sizeof(T), LINES = OWN * THREADS;
    static constexpr int PITCH = LINES + SIMT_PAD_BYTES / sizeof(T);
    static DEVICE int place(int own) { return own / RUN * THREADS * RUN + own % RUN; }

    static DEVICE void read(T (&own)[OWN], const T *first) {
        for_each<OWN / RUN>([&](int n) {
            auto run = *reinterpret_cast<const bundle<T, RUN> *>(first + place(n * RUN));
            for_each<RUN>([&](int e) { own[n * RUN + e] = run.at[e]; });
        });
    }
};

template <class T, int HEIGHT, int WIDTH, int THREAD_ROWS, int THREAD_COLS, int K>
struct simt_tile {
    using element = T;
    static constexpr int OWN_ROWS = HEIGHT / THREAD_ROWS, OWN_COLS = WIDTH / THREAD_COLS;
    static constexpr int THREADS = THREAD_ROWS * THREAD_COLS, STAGE_K = K;
    using rows = own_lines<T, OWN_ROWS, THREAD_ROWS>;
    using cols = own_lines<T, OWN_COLS, THREAD_COLS>;
    using sums = T[OWN_COLS][OWN_ROWS];
    static constexpr int TO_B = K * rows::PITCH, STAGE = TO_B + K * cols::PITCH; // in elements

    // A warp covers 8 x 4 threads, so that its reads of a stage are mostly broadcasts.
    static constexpr int WARPS_DOWN = THREAD_ROWS / 8;
    static DEVICE int first_row() {
        return (threadIdx.x / WARP % WARPS_DOWN * 8 + threadIdx.x / 2 % 8) * rows::RUN;
    }
    static DEVICE int first_col() {
        return (threadIdx.x / WARP / WARPS_DOWN * 4 + threadIdx.x / 16 % 2 * 2 + threadIdx.x % 2) *
               cols::RUN;
    }

    // What a thread needs of one k.
    struct fragments {
        T x[OWN_ROWS], y[OWN_COLS];

        DEVICE void read(const T *own_rows, const T *own_cols, int k) {
            rows::read(x, own_rows + k * rows::PITCH);
            cols::read(y, own_cols + k * cols::PITCH);
        }

        // Turning round at each column's end lets every multiply-add reuse an operand.
        DEVICE void add_to(sums &acc) const {
            for_each<OWN_ROWS * OWN_COLS>([&](int e) {
                int s = e / OWN_ROWS, r = s % 2 ? OWN_ROWS - 1 - e % OWN_ROWS : e % OWN_ROWS;
                acc[s][r] = multiply_add(x[r], y[s], acc[s][r]);
            });
        }
    };
};

// Where a block's sum lies.
struct simt_item {
    int entry, split;
    int64_t i, j;
};
