// kernels/ptx/mma.cuh on the host: lanes pool their fragments, and each works out its own sums.
#pragma once

#include "core/bfloat16.h"
#include "ptx/convert.cuh"

template <class Word> struct sim_fragments {
    Word a[4], b[2];
};

// Calls `add(sum, a, b)` for the eight words of k that each sum takes.
template <class Sum, class Word, class Add>
inline void sim_multiply(Sum (&sums)[4], sim_fragments<Word> mine, Add add) {
    const sim_offer *offers = sim_exchange(~0u, &mine, sizeof mine);
    int g = sim_lane() / 4, t = sim_lane() % 4;
    for (int k = 0; k < 4; k++) {
        auto row = sim_bits<sim_fragments<Word>>(offers[4 * g + k]);
        for (int i = 0; i < 4; i++) {
            auto col = sim_bits<sim_fragments<Word>>(offers[4 * (2 * t + i % 2) + k]);
            add(sums[i], row.a[i / 2], col.b[0]);
            add(sums[i], row.a[i / 2 + 2], col.b[1]);
        }
    }
}

DEVICE void mma_f64(double (&sums)[4], const double (&a)[4], const double (&b)[2]) {
    sim_multiply(sums, sim_fragments<double>{{a[0], a[1], a[2], a[3]}, {b[0], b[1]}},
                 [](double &sum, double x, double y) { sum = __fma_rn(x, y, sum); });
}

template <bool BFLOAT>
DEVICE void mma_16bit(float (&sums)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
    sim_multiply(sums, sim_fragments<uint32_t>{{a[0], a[1], a[2], a[3]}, {b0, b1}},
                 [](float &sum, uint32_t x, uint32_t y) {
                     auto wide = BFLOAT ? bf16_to_float : f16_to_float;
                     sum += wide(x) * wide(y) + wide(x >> 16) * wide(y >> 16);
                     sim_done.tensor += 2;
                 });
}

template <bool TURNED> DEVICE void ldmatrix(uint32_t (&words)[4], const uint16_t *row) {
    auto mine = *reinterpret_cast<const bundle<uint16_t, 8> *>(row);
    const sim_offer *offers = sim_exchange(~0u, &mine, sizeof mine);
    auto at = [&](int block, int g, int e) -> uint32_t {
        return sim_bits<decltype(mine)>(offers[8 * block + (TURNED ? e : g)]).at[TURNED ? g : e];
    };
    int g = sim_lane() / 4, t = sim_lane() % 4;
    for (int i = 0; i < 4; i++) words[i] = at(i, g, 2 * t) | at(i, g, 2 * t + 1) << 16;
}
