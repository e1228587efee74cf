// Arithmetic on the four bytes of a word.
#pragma once

#include "ptx/entry.cuh"

#include <stdint.h>

// For tables that the compiler works out. A warp should read one place at a time.
#define CONSTANT_TABLE __constant__ const

// The word that starts `shift` bits into `low`, and goes on in `high`.
DEVICE uint32_t funnel_shift(uint32_t low, uint32_t high, uint32_t shift) {
    uint32_t word;
    asm volatile("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(shift));
    return word;
}

// c plus the products of a's and b's unsigned bytes.
#if __CUDA_ARCH__ >= 610
DEVICE uint32_t dp4a(uint32_t a, uint32_t b, uint32_t c) { return __dp4a(a, b, c); }
#endif
