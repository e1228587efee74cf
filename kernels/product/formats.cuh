// How 16-bit elements become the FP32 that kernels sum in, and back.
#pragma once

#include "product/staged.cuh"

template <bool IS_BFLOAT> struct half_format {
    using element = uint16_t;
    static constexpr bool BFLOAT = IS_BFLOAT;
    static DEVICE float widened(uint16_t x) { return BFLOAT ? bf16_to_float(x) : f16_to_float(x); }
    static DEVICE uint16_t narrowed(float x) {
        return BFLOAT ? narrowed_to_bf16(x) : float_to_f16(x);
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
