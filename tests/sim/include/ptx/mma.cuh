// kernels/ptx/mma.cuh on the host: lanes pool their fragments, and each works out its own sums.
#pragma once

#include "ptx/convert.cuh"
#include "ptx/memory.cuh"

template <class Word, int HALVES> struct sim_fragments {
    Word a[2 * HALVES], b[HALVES];
};

// Calls `add(sum, a, b)` for each word of k that a sum takes.
template <class Sum, class Word, int HALVES, class Add>
inline void sim_multiply(Sum *acc, sim_fragments<Word, HALVES> mine, Add add) {
    const sim_offer *offers = sim_exchange(~0u, &mine, sizeof mine);
    int g = sim_lane() / 4, t = sim_lane() % 4;
    for (int k = 0; k < 4; k++) {
        auto row = sim_bits<decltype(mine)>(offers[4 * g + k]);
        for (int i = 0; i < 4; i++) {
            auto col = sim_bits<decltype(mine)>(offers[4 * (2 * t + i % 2) + k]);
            for (int half = 0; half < HALVES; half++)
                add(acc[i], row.a[i / 2 + 2 * half], col.b[half]);
        }
    }
}

inline void sim_add_f64(double &sum, double x, double y) {
    sum = fma(x, y, sum);
    sim_done.tensor_f64++;
}

DEVICE void mma_f64(double *acc, double a0, double a1, double b) {
    sim_multiply(acc, sim_fragments<double, 1>{{a0, a1}, {b}}, sim_add_f64);
}

DEVICE void mma_f64(double (&acc)[4], const double (&a)[4], const double (&b)[2]) {
    sim_multiply(acc, sim_fragments<double, 2>{{a[0], a[1], a[2], a[3]}, {b[0], b[1]}},
                 sim_add_f64);
}

enum class mma_type { f16, bf16, tf32, s8, e4m3, e5m2 };

template <mma_type TYPE> inline float sim_value(uint32_t bits) {
    switch (TYPE) {
    case mma_type::f16: return f16_to_float(bits);
    case mma_type::bf16: return bf16_to_float(bits);
    case mma_type::tf32: return __uint_as_float(bits & ~0x1FFFU);
    case mma_type::s8: return int8_t(bits);
    default: return byte_to_float(TYPE == mma_type::e4m3 ? E4M3 : E5M2, bits);
    }
}

// Each kind takes the time of two 16-bit products for a word.
template <mma_type A, mma_type B, class T>
inline void sim_add_word(T &sum, uint32_t x, uint32_t y) {
    constexpr int BITS = A == mma_type::tf32 ? 32 : A <= mma_type::bf16 ? 16 : 8;
    float terms = 0;
    for (int shift = 0; shift < 32; shift += BITS)
        terms += sim_value<A>(x >> shift) * sim_value<B>(y >> shift);
    if constexpr (A == mma_type::s8)
        sum = uint32_t(sum) + uint32_t(int32_t(terms));
    else
        sum += terms;
    sim_done.tensor += 2;
}

template <mma_type A, mma_type B = A, class T>
DEVICE void mma(T *acc, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
    sim_needs_capability(A >= mma_type::e4m3 ? 89 : 80);
    sim_multiply(acc, sim_fragments<uint32_t, 2>{{a[0], a[1], a[2], a[3]}, {b0, b1}},
                 [](T &sum, uint32_t x, uint32_t y) { sim_add_word<A, B>(sum, x, y); });
}

template <class T> DEVICE void mma_turing(T *acc, uint32_t a0, uint32_t a1, uint32_t b) {
    constexpr mma_type TYPE = T(0.5) == 0 ? mma_type::s8 : mma_type::f16;
    sim_needs_capability(75);
    sim_multiply(acc, sim_fragments<uint32_t, 1>{{a0, a1}, {b}},
                 [](T &sum, uint32_t x, uint32_t y) { sim_add_word<TYPE, TYPE>(sum, x, y); });
}

DEVICE void mma_volta(float (&acc)[8], uint32_t a0, uint32_t a1, uint32_t b0, uint32_t b1) {
    bundle<uint32_t, 4> mine = {a0, a1, b0, b1};
    sim_needs_capability(70);
    const sim_offer *offers = sim_exchange(~0u, &mine, sizeof mine);
    int lane = sim_lane();
    auto line = [&](int n) {
        return sim_bits<decltype(mine)>(offers[(lane & 12) + n % 4 + n / 4 * 16]);
    };
    for (int i = 0; i < 8; i++)
        for (int word = 0; word < 2; word++)
            sim_add_word<mma_type::f16, mma_type::f16>(
                acc[i], line((lane & 1) + (i & 2) + lane / 16 * 4).at[word],
                line((i & 5) + (lane & 2)).at[2 + word]);
}

template <bool TRANSPOSED, int BLOCKS> DEVICE void ldmatrix(uint32_t (&words)[BLOCKS], int row) {
    auto mine = *static_cast<const bundle<uint16_t, 8> *>(sim_cluster_memory(row, 16));
    const sim_offer *offers = sim_exchange(~0u, &mine, sizeof mine);
    auto at = [&](int block, int g, int e) -> uint32_t {
        return sim_bits<decltype(mine)>(offers[8 * block + (TRANSPOSED ? e : g)])
            .at[TRANSPOSED ? g : e];
    };
    int g = sim_lane() / 4, t = sim_lane() % 4;
    for (int i = 0; i < BLOCKS; i++) words[i] = at(i, g, 2 * t) | at(i, g, 2 * t + 1) << 16;
}
