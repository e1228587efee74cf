// How 16-bit elements become the FP32 that kernels sum in, and back.
#pragma once

#include "gemm/common/chunk_loader.cuh"

template <bool IS_BFLOAT> struct half_format {
    using element = uint16_t;
    static constexpr bool BFLOAT = IS_BFLOAT;
    static DEVICE float widened(uint16_t x) { return BFLOAT ? bf16_to_float(x) : f16_to_float(x); }

    template <int COUNT> static DEVICE bundle<uint16_t, COUNT> narrowed(bundle<float, COUNT> x) {
        uint32_t pairs[(COUNT + 1) / 2];
#pragma unroll
        for (int e = 0; e < COUNT; e += 2) {
            float low = x.at[e], high = x.at[(e + 1) % COUNT];
            pairs[e / 2] = BFLOAT ? bf16_pair(low, high) : f16_pair(low, high);
        }
        bundle<uint16_t, COUNT> values;
        memcpy(&values, pairs, sizeof values);
        return values;
    }
};

// Calls `use` with the format of elements of `type`, which are T or widen to it.
template <class T, class Use> DEVICE void with_format(element_type type, Use use) {
    if constexpr (traits<T>::type == F32) {
        if (type == F16) return use(half_format<false>{});
        if (type == BF16) return use(half_format<true>{});
    }
    use(plain_format<T>{});
}
