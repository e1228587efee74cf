// The commonest terms of an epilogue: scalar factors, and a bias along the accumulators' rows. A
// lane asks for its own before the main loop, and first looks at them after it, so it never waits.
// The roundings are those of epilogue.cuh.
#pragma once

#include "gemm/common/epilogue.cuh"
#include "gemm/large/wgmma/wgmma.h"

template <int BLOCKS> struct lane_terms {
    static constexpr int FACTORS = 3;
    static_assert(FACTOR_OPERANDS == ((1 << FACTORS) - 1) << EPILOGUE_ALPHA && BLOCKS <= 2);
    float factors[FACTORS] = {};
    uint32_t bias_bits[BLOCKS][2] = {};

    // Looking for an array of pointers would make each load wait for the one before.
    static DEVICE const char *start_of(const dense_matrix &m, int64_t entry) {
        return m.address + m.offset + entry * m.batch_stride;
    }

    DEVICE void fetch(const epilogue_params &e, bool is_swapped, int64_t entry, int row) {
        for_each<FACTORS>([&](int n) {
            const dense_matrix &m = e.with[EPILOGUE_ALPHA + n];
            factors[n] = has(e, EPILOGUE_ALPHA + n)
                             ? load(reinterpret_cast<const f32 *>(start_of(m, entry)))
                             : 1;
        });
        if (!has(e, EPILOGUE_BIAS)) return;
        const dense_matrix &m = e.with[EPILOGUE_BIAS];
        const char *first = start_of(m, entry);
        int last = int(is_swapped ? e.cols : e.rows) - 1;
        auto read_as = [&](auto zero) {
            for_each<2 * BLOCKS>([&](int n) {
                int own = min(row + n / 2 * WGMMA_ROWS + n % 2 * 8, last);
                const char *address = first + own * (m.row_stride + m.col_stride);
                bias_bits[n / 2][n % 2] = load(reinterpret_cast<const decltype(zero) *>(address));
            });
        };
        is_16bit(m) ? read_as(uint16_t{}) : read_as(uint32_t{});
    }

    template <int COUNT>
    DEVICE void scale(const epilogue_params &e, float (&x)[COUNT], bool is_second_block) const {
        const dense_matrix &m = e.with[EPILOGUE_BIAS];
        float factor = e.alpha, bias[2];
        for_each<FACTORS>([&](int n) { factor *= pinned(factors[n]); });
        for_each<2>([&](int n) {
            uint32_t bits = pinned(is_second_block ? bias_bits[BLOCKS - 1][n] : bias_bits[0][n]);
            bias[n] = !has(e, EPILOGUE_BIAS) ? -0.0f
                      : is_16bit(m)          ? widened(m, uint16_t(bits))
                                             : __uint_as_float(bits);
        });
        if (factor == 0) for_each<COUNT>([&](int n) { x[n] = 0; });
        for_each<COUNT>([&](int n) { x[n] = multiply_add(factor, x[n], bias[n / 2 % 2]); });
    }
};
