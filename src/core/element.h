/* Element types. A complex type is named after the width of its parts. */
#pragma once

#include "core/integer.h"

typedef enum {
    F32,
    F64,
    C32,
    C64,
    I32, /* Arithmetic is done in the types up to here; the rest are only stored. */
    I64,
    I8,
    U8,
    F16,
    BF16,
    CI8,
    C16,
    CBF16,
    ELEMENT_TYPE_COUNT
} element_type;

SHARED_INLINE bool is_complex(element_type type) {
    return type == C32 || type == C64 || type == CI8 || type == C16 || type == CBF16;
}

/* The type of the real and imaginary parts. */
SHARED_INLINE element_type real_type(element_type type) {
    switch (type) {
    case C32: return F32;
    case C64: return F64;
    case CI8: return I8;
    case C16: return F16;
    case CBF16: return BF16;
    default: return type;
    }
}

/* A table in one word, since a kernel would wait for one in memory. */
SHARED_INLINE int64_t element_size(element_type type) {
#define ROW(type, log2_bytes) (uint64_t)(log2_bytes) << 4 * (type)
    const uint64_t table = ROW(F32, 2) | ROW(F64, 3) | ROW(C32, 3) | ROW(C64, 4) | ROW(I32, 2) |
                           ROW(I64, 3) | ROW(I8, 0) | ROW(U8, 0) | ROW(F16, 1) | ROW(BF16, 1) |
                           ROW(CI8, 1) | ROW(C16, 2) | ROW(CBF16, 2);
#undef ROW
    return 1U << (table >> 4 * type & 7);
}

/* The type that arithmetic on a floating-point type is done in. */
SHARED_INLINE element_type arithmetic_type(element_type type) {
    return type <= C64 ? type : is_complex(type) ? C32 : F32;
}

/* How U8 is stored: to the nearest, with halves going up. */
SHARED_INLINE uint8_t saturated_byte(double value) {
    return value >= 255 ? 255 : value > 0 ? (uint8_t)((int)(2 * value + 1) / 2) : 0;
}

/* How I8 is stored: to the nearest, with halves going to the even one, and 0 for NaN. */
SHARED_INLINE int8_t saturated_signed_byte(double value) {
    const double rounder = 0x1.8p52;
    if (value != value) return 0;
    return (int8_t)(value >= 127 ? 127 : value <= -128 ? -128 : (int)(value + rounder - rounder));
}

/* Holds a value of any element type exactly (I64: up to 2^53). */
typedef struct {
    double re, im;
} number;

/* The remaining functions are for host code and host memory. */
const char *element_name(element_type type);
number read_element(element_type type, const void *address);
void write_element(element_type type, void *address, number value);
