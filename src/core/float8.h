/* The one-byte formats that only `epilogue` reads and writes. To other operations they are U8. */
#pragma once

#include "core/bfloat16.h"

#include <math.h>

typedef enum {
    AS_TYPED, /* the matrix's element type says it all */
    E4M3,
    E5M2,
    SIGNED_BYTE,
    BIT_MASK /* eight rows to a byte, the first in the lowest bit */
} byte_format;

SHARED_INLINE bool is_float8(byte_format format) { return format == E4M3 || format == E5M2; }
SHARED_INLINE int fraction_bits(byte_format format) { return format == E4M3 ? 3 : 2; }
SHARED_INLINE int least_exponent(byte_format format) { return format == E4M3 ? -6 : -14; }

SHARED_INLINE float byte_to_float(byte_format format, uint8_t byte) {
    if (format == SIGNED_BYTE) return (int8_t)byte;
    int size = byte & 0x7F, bits = fraction_bits(format),
        steps = size >> bits ? (size >> bits) - 1 : 0;
    float value = ldexpf((float)(size - (steps << bits)), steps + least_exponent(format) - bits);
    if (size >= (format == E4M3 ? 0x7F : 0x7C)) value = size == 0x7C ? INFINITY : NAN;
    return byte & 0x80 ? -value : value;
}

/* Rounds to nearest, ties to even, and saturates. */
SHARED_INLINE uint8_t float_to_byte(byte_format format, float value) {
    if (value != value) return format == SIGNED_BYTE ? 0 : 0x7F;
    if (format == SIGNED_BYTE) return (uint8_t)(int)rintf(fmaxf(-128, fminf(value, 127)));
    int bits = fraction_bits(format), least = least_exponent(format), dropped = 23 - bits;
    float size = fminf(fabsf(value), format == E4M3 ? 448 : 57344);
    /* Adding a number whose last place is the format's makes FP32 do the rounding. */
    uint32_t exponent = bits_of_float(size) >> 23, lowest = (uint32_t)(127 + least);
    if (exponent < lowest) exponent = lowest;
    uint32_t rounder = (exponent + (uint32_t)dropped) << 23;
    uint32_t steps = bits_of_float(size + float_of_bits(rounder)) - rounder;
    return (uint8_t)((((exponent - lowest) << bits) + steps) | bits_of_float(value) >> 31 << 7);
}
