// kernels/ptx/convert.cuh on the host.
#pragma once

#include "core/float8.h"

#include "ptx/entry.cuh"

DEVICE float f16_to_float(uint16_t bits) { return sim_bits<_Float16>(bits); }
DEVICE uint16_t float_to_f16(float value) { return sim_bits<uint16_t>(_Float16(value)); }
DEVICE uint32_t bf16_pair(float low, float high) {
    return float_to_bf16(low) | uint32_t(float_to_bf16(high)) << 16;
}
DEVICE uint32_t f16_pair(float low, float high) {
    return float_to_f16(low) | uint32_t(float_to_f16(high)) << 16;
}

template <byte_format FORMAT> DEVICE uint16_t float8_pair(float low, float high) {
    return float_to_byte(FORMAT, low) | float_to_byte(FORMAT, high) << 8;
}
DEVICE uint16_t int8_pair(float low, float high) { return float8_pair<SIGNED_BYTE>(low, high); }

DEVICE uint32_t rounded_to_tf32(uint32_t bits) {
    return isfinite(__uint_as_float(bits)) ? (bits + 0x1000) & ~0x1FFFU : bits;
}

DEVICE float fast_exp2(float x) { return exp2f(x); }
DEVICE float fast_reciprocal(float x) { return 1 / x; }
