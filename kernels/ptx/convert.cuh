// 16-bit floating point, held as bits. Narrowing rounds to nearest, ties to even.
#pragma once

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
