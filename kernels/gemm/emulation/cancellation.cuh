// An emulation rounds its inputs, and plain arithmetic its partial sums. Those soon outgrow the
// terms, and so the emulation errs less. But where neighbouring terms undo each other, as when a
// fast oscillation meets a smooth signal, they stay small, and the emulation needs more bits to
// keep up.
#pragma once

#include "gemm/emulation/lines.cuh"

// Whether short stretches of most sums add up to hardly more than one term. It samples `k_size`
// values from `first_k`, in `entries` of the batch from `entry`. The whole block calls this.
template <class T>
DEVICE bool cancels_at_once(const matrix &a, const matrix &b_transposed, int64_t entry,
                            int64_t entries, int64_t first_k, int k_size, uint32_t *shared) {
    constexpr int LANES = 8, STRETCH = LANES * PACK_RUN, SAMPLES = PACK_THREADS / LANES;
    // A stretch of terms with random signs is this small one time in five.
    constexpr int MOST_TERMS = 3, FEWEST_VOTES = SAMPLES * 3 / 4;
    // Multiples of an irrational number's fraction spread evenly, and follow no period of the data.
    constexpr uint32_t ROOT_2 = 0x6A09E667, ROOT_3 = 0xBB67AE85, ROOT_5 = 0x3C6EF372,
                       ROOT_7 = 0xA54FF53A;
    auto pick = [](uint32_t fraction, int64_t count) {
        return __umulhi((threadIdx.x / LANES + 1) * fraction, uint32_t(count));
    };
    int k =
        (pick(ROOT_2, max(k_size - STRETCH, 0) / PACK_RUN + 1) + threadIdx.x % LANES) * PACK_RUN;
    entry += pick(ROOT_3, entries);
    T x[1][PACK_RUN], y[1][PACK_RUN];
    read_runs<0>(x, a, entry, pick(ROOT_5, a.rows), first_k + k, max(k_size - k, 0));
    read_runs<0>(y, b_transposed, entry, pick(ROOT_7, b_transposed.rows), first_k + k,
                 max(k_size - k, 0));
    wide_of<T> sum{};
    double sizes = 0;
    for_each<PACK_RUN>([&](int e) {
        auto term = convert<wide_of<T>>(x[0][e]) * convert<wide_of<T>>(y[0][e]);
        sum = sum + term;
        sizes += magnitude(term);
    });
    bool is_small = magnitude(warp_sum(sum, LANES)) * STRETCH < MOST_TERMS * warp_sum(sizes, LANES);
    uint32_t votes = warp_sum(uint32_t(is_small));
    if (threadIdx.x % WARP == 0) shared[threadIdx.x / WARP] = votes;
    __syncthreads();
    constexpr int WARPS = PACK_THREADS / WARP;
    return warp_sum(shared[threadIdx.x % WARPS], WARPS) >= FEWEST_VOTES * LANES;
}
