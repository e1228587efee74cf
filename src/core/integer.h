/* Integer helpers for host code and kernels alike. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks a function that both C and the kernels compile. */
#ifdef __CUDACC__
#define SHARED_INLINE static __host__ __device__ __forceinline__
#else
#define SHARED_INLINE static inline
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)

SHARED_INLINE int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
SHARED_INLINE int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
SHARED_INLINE int64_t clamp(int64_t x, int64_t low, int64_t high) {
    return larger(low, smaller(x, high));
}
SHARED_INLINE int64_t divide_up(int64_t x, int64_t unit) { return (x + unit - 1) / unit; }
SHARED_INLINE int64_t round_up(int64_t x, int64_t unit) { return divide_up(x, unit) * unit; }
SHARED_INLINE int64_t round_down(int64_t x, int64_t unit) { return x / unit * unit; }

/* Cuts `total` into as few pieces of at most `most` as possible, and evens them out: returns their
 * length, a multiple of `unit`. A piece is never shorter than one unit. */
SHARED_INLINE int64_t even_piece(int64_t total, int64_t most, int64_t unit) {
    int64_t units = larger(1, divide_up(total, unit));
    return divide_up(units, divide_up(units, larger(1, most / unit))) * unit;
}

/* The last step of Steele, Lea and Flood's SplitMix64: a counter in, random bits out. */
static inline uint64_t scrambled(uint64_t x) {
    x = (x + 1) * 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
}
