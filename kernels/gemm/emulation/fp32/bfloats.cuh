// The split into three planes of BF16.
#pragma once

#include "operands.cuh"

// BF16x6 scales by this, which lifts the last bit of the smallest subnormal into BF16's normal
// range.
constexpr int BFLOAT_SCALE_LOG2 = 24;
constexpr float BFLOAT_SCALE = 1 << BFLOAT_SCALE_LOG2;

// Rounds two values to the next plane, and leaves them what it lacks. Three planes leave nothing.
DEVICE uint32_t take_bfloats(float &x, float &y) {
    uint32_t both = bf16_pair(x, y);
    x -= __uint_as_float(both << 16);
    y -= __uint_as_float(both & 0xFFFF0000);
    return both;
}

// Calls `multiply(a, b, step, accumulate)` for the planes of the six largest products, over two
// steps of k. The tensor cores truncate, so the smallest terms go first.
template <class Multiply> DEVICE void for_six_products(Multiply multiply) {
#pragma unroll
    for (int order = 2; order >= 0; order--)
#pragma unroll
        for (int n = 0; n < 2 * (order + 1); n++)
            multiply(n / 2, order - n / 2, n % 2, order < 2 || n > 0);
}
