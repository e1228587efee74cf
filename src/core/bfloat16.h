/* bfloat16 is the upper half of a float. */
#pragma once

#include "core/integer.h"

#include <string.h>

SHARED_INLINE float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SHARED_INLINE uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SHARED_INLINE float bf16_to_float(uint16_t half) { return float_of_bits((uint32_t)half << 16); }

/* Rounds to nearest, ties to even. */
SHARED_INLINE uint16_t float_to_bf16(float value) {
    uint32_t bits = bits_of_float(value);
    if ((bits & 0x7FFFFFFF) > 0x7F800000) return 0x7FFF;
    return (uint16_t)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}
