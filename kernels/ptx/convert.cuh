// Narrow floating point, held as bits. Narrowing rounds to nearest, ties to even, and one-byte
// formats saturate. A pair has `low` in its low half.
#pragma once

#include "core/bfloat16.h"
#include "core/float8.h"
#include "ptx/entry.cuh"

#include <stdint.h>

DEVICE float f16_to_float(uint16_t bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

DEVICE uint16_t float_to_f16(float value) {
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

DEVICE uint32_t bf16_pair(float low, float high) {
#if __CUDA_ARCH__ >= 800
    uint32_t pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
#else
    return float_to_bf16(low) | uint32_t(float_to_bf16(high)) << 16;
#endif
}

DEVICE uint32_t f16_pair(float low, float high) {
#if __CUDA_ARCH__ >= 800
    uint32_t pair;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
#else
    return float_to_f16(low) | uint32_t(float_to_f16(high)) << 16;
#endif
}

#if __CUDA_ARCH__ >= (IS_CUDA_12_0 ? 900 : 890)
template <byte_format FORMAT> DEVICE uint16_t float8_pair(float low, float high) {
    uint16_t pair;
    if constexpr (FORMAT == E4M3)
        asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
    else
        asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
    return pair;
}
#else
template <byte_format FORMAT> DEVICE uint16_t float8_pair(float low, float high) {
    return float_to_byte(FORMAT, low) | float_to_byte(FORMAT, high) << 8;
}
#endif

DEVICE uint16_t int8_pair(float low, float high) {
    uint32_t first, second;
    asm("cvt.rni.sat.s8.f32 %0, %1;" : "=r"(first) : "f"(low));
    asm("cvt.rni.sat.s8.f32 %0, %1;" : "=r"(second) : "f"(high));
    return __byte_perm(first, second, 0x40);
}

// From sm_80, where ties go away from zero. Hopper's form is one instruction.
DEVICE uint32_t rounded_to_tf32(uint32_t bits) {
#if __CUDA_ARCH__ >= 900
    asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
#else
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
#endif
    return bits;
}

// One instruction each, right to about 2^-22. Subnormals count as zero.
DEVICE float fast_exp2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
DEVICE float fast_reciprocal(float x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
