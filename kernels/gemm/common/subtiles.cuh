// A warp's sums of DOWN x ACROSS blocks of 16 x 8, on tensor cores, from operands that it reads
// entry by entry. `at(line, k, present)` gives a lane its own, from lines that are 8 apart. A lane
// reads NEIGHBOURS values of k side by side, and add_step() takes as zero those that are `k_size`
// or more past its first. The FP64 tensor cores round as ordinary multiply-adds do, and FP32 is
// widened for them, so its products are exact.
#pragma once

#include "gemm/common/subtiles.h"
#include "numbers.cuh"
#include "ptx/mma.cuh"

// A lane's row r is 8 r from its first, and its column s is 8 (s / 2) + s % 2.
template <class Format, int ROWS, int COLS> struct real_subtile {
    static constexpr int DOWN = ROWS, ACROSS = COLS, NEIGHBOURS = 1;
    double at[DOWN][ACROSS][4];

    template <class A, class B> DEVICE void add_step(const A &a, const B &b, int k_size) {
        double rows[DOWN][4];
#pragma unroll
        for (int e = 0; e < 4 * DOWN; e++) {
            int k = e / 2 % 2 * 4;
            rows[e / 4][e % 4] = a.at(e / 4 * 2 + e % 2, k, k < k_size);
        }
#pragma unroll
        for (int s = 0; s < ACROSS; s++) {
            double col[2] = {b.at(s, 0, 0 < k_size), b.at(s, 4, 4 < k_size)};
#pragma unroll
            for (int r = 0; r < DOWN; r++) mma_f64(at[r][s], rows[r], col);
        }
    }

    DEVICE typename Format::element sum_at(int r, int s) const {
        return at[r / 2][s / 2][r % 2 * 2 + s % 2];
    }
};

// An entry of A stands as the real matrix (re, -im; im, re), and one of B as the column (re; im).
template <class Format, int ROWS, int COLS> struct complex_subtile {
    using T = typename Format::element;
    static constexpr int DOWN = ROWS, ACROSS = COLS, NEIGHBOURS = 1;
    double at[2 * DOWN][ACROSS][4];

    template <class A, class B> DEVICE void add_step(const A &a, const B &b, int k_size) {
        double cols[ACROSS][2];
#pragma unroll
        for (int s = 0; s < ACROSS; s++) {
            T value = b.at(s, 0, 0 < k_size);
            cols[s][0] = value.re;
            cols[s][1] = negated_if(b.is_conjugated(), value.im);
        }
#pragma unroll
        for (int r = 0; r < 2 * DOWN; r++) {
            T value = a.at(r, 0, 0 < k_size);
            double re = value.re, im = negated_if(a.is_conjugated(), value.im);
            double row[4] = {re, im, negated_if(true, im), re};
#pragma unroll
            for (int s = 0; s < ACROSS; s++) mma_f64(at[r][s], row, cols[s]);
        }
    }

    DEVICE T sum_at(int r, int s) const {
        return from_parts<T>(at[r][s / 2][s % 2], at[r][s / 2][2 + s % 2]);
    }
};

template <class Format, int ROWS, int COLS> struct half_subtile {
    static constexpr int DOWN = ROWS, ACROSS = COLS, NEIGHBOURS = 2;
    float at[DOWN][ACROSS][4];

    template <class A, class B> DEVICE void add_step(const A &a, const B &b, int k_size) {
        add_pairs(a, b, [&](const auto &lines, int line, int half) -> uint32_t {
            int k = 8 * half;
            uint32_t present = k + 1 < k_size ? ~0u : k < k_size ? 0xffff : 0;
            return present & __byte_perm(lines.at(line, min(k, k_size - 1), true),
                                         lines.at(line, min(k + 1, k_size - 1), true), 0x5410);
        });
    }

    // For a whole step of lines that has_words().
    template <class A, class B> DEVICE void add_words(const A &a, const B &b) {
        add_pairs(a, b, [](const auto &lines, int line, int half) {
            return shared_at<uint32_t>(lines.next + lines.places[line] + 16 * half);
        });
    }

    template <class A, class B, class Pair>
    DEVICE void add_pairs(const A &a, const B &b, Pair pair) {
        uint32_t rows[DOWN][4];
#pragma unroll
        for (int e = 0; e < 4 * DOWN; e++)
            rows[e / 4][e % 4] = pair(a, e / 4 * 2 + e % 2, e / 2 % 2);
#pragma unroll
        for (int s = 0; s < ACROSS; s++) {
            uint32_t early = pair(b, s, 0), late = pair(b, s, 1);
#pragma unroll
            for (int r = 0; r < DOWN; r++)
                mma<Format::BFLOAT ? mma_type::bf16 : mma_type::f16>(at[r][s], rows[r], early,
                                                                     late);
        }
    }

    DEVICE float sum_at(int r, int s) const { return at[r / 2][s / 2][r % 2 * 2 + s % 2]; }
};
