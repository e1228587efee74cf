// kernels/ptx/convert.cuh on the host.
#pragma once

#include "core/bfloat16.h"

#include "ptx/entry.cuh"

DEVICE float f16_to_float(uint16_t bits) { return sim_bits<_Float16>(bits); }
DEVICE uint16_t float_to_f16(float value) { return sim_bits<uint16_t>(_Float16(value)); }
DEVICE uint16_t narrowed_to_bf16(float value) { return float_to_bf16(value); }
DEVICE uint32_t bf16_pair(float low, float high) {
    return float_to_bf16(low) | uint32_t(float_to_bf16(high)) << 16;
}
DEVICE uint32_t f16_pair(float low, float high) {
    return float_to_f16(low) | uint32_t(float_to_f16(high)) << 16;
}
