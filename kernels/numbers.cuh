// The types that kernels compute in, with one vocabulary for real and complex arithmetic.
#pragma once

#include "core/element.h"
#include "ptx/entry.cuh"

#include <math.h>
#include <string.h>

// A loop that is always unrolled, so that its arrays stay in registers.
template <int COUNT, class Step> DEVICE void for_each(Step step) {
#pragma unroll
    for (int e = 0; e < COUNT; e++) step(e);
}

template <class R> struct alignas(2 * sizeof(R)) complex_of {
    R re, im;
};

using f32 = float;
using f64 = double;
using c32 = complex_of<float>;
using c64 = complex_of<double>;
using i32 = int32_t;

// `wide` is what long sums of T are finished in.
template <class T> struct traits;
template <element_type TYPE, class Real, class Wide> struct traits_of {
    static constexpr element_type type = TYPE;
    static constexpr bool complex = TYPE == C32 || TYPE == C64;
    using real = Real;
    using wide = Wide;
};
template <> struct traits<f32> : traits_of<F32, f32, f64> {};
template <> struct traits<f64> : traits_of<F64, f64, f64> {};
template <> struct traits<c32> : traits_of<C32, f32, c64> {};
template <> struct traits<c64> : traits_of<C64, f64, c64> {};
template <> struct traits<i32> : traits_of<I32, i32, i32> {};
template <class T> using real_of = typename traits<T>::real;
template <class T> using wide_of = typename traits<T>::wide;

template <class R> DEVICE R real_part(R x) { return x; }
template <class R> DEVICE R imaginary_part(R) { return 0; }
template <class R> DEVICE R real_part(complex_of<R> x) { return x.re; }
template <class R> DEVICE R imaginary_part(complex_of<R> x) { return x.im; }

template <class T, class R> DEVICE T from_parts(R re, R im) {
    if constexpr (traits<T>::complex)
        return {real_of<T>(re), real_of<T>(im)};
    else
        return T(re);
}

template <class T, class From> DEVICE T convert(From x) {
    return from_parts<T>(real_part(x), imaginary_part(x));
}

template <class T> DEVICE T conjugate_if(bool wanted, T x) {
    if constexpr (traits<T>::complex) x.im = wanted ? -x.im : x.im;
    return x;
}

// These two take integer instructions, since FP64 ones would queue behind the tensor cores.
DEVICE double negated_if(bool wanted, double x) {
    return __longlong_as_double(__double_as_longlong(x) ^ uint64_t(wanted) << 63);
}

template <class R> DEVICE bool has_magnitude(R x, int value) { return x == value || x == -value; }
DEVICE bool has_magnitude(double x, int value) {
    return uint64_t(__double_as_longlong(x) ^ __double_as_longlong(value)) << 1 == 0;
}

template <class T> DEVICE bool is_real(T x) { return has_magnitude(imaginary_part(x), 0); }
template <class T> DEVICE bool is_zero(T x) { return has_magnitude(real_part(x), 0) && is_real(x); }
template <class T> DEVICE bool is_one(T x) { return real_part(x) == 1 && imaginary_part(x) == 0; }

// |re| + |im|: the size that BLAS compares in iamax and in pivoting.
template <class T> DEVICE real_of<T> magnitude(T x) {
    if constexpr (traits<T>::complex)
        return fabs(x.re) + fabs(x.im);
    else
        return fabs(x);
}

// a b + c. Inner loops use this, since it is what the simulator's watchdog counts.
DEVICE f32 multiply_add(f32 a, f32 b, f32 c) { return __fmaf_rn(a, b, c); }
DEVICE f64 multiply_add(f64 a, f64 b, f64 c) { return __fma_rn(a, b, c); }
DEVICE i32 multiply_add(i32 a, i32 b, i32 c) { return uint32_t(a) * uint32_t(b) + uint32_t(c); }
template <class R>
DEVICE complex_of<R> multiply_add(complex_of<R> a, complex_of<R> b, complex_of<R> c) {
    return {multiply_add(-a.im, b.im, multiply_add(a.re, b.re, c.re)),
            multiply_add(a.im, b.re, multiply_add(a.re, b.im, c.im))};
}

template <class R> DEVICE complex_of<R> operator-(complex_of<R> a) { return {-a.re, -a.im}; }
template <class R> DEVICE complex_of<R> operator+(complex_of<R> a, complex_of<R> b) {
    return {a.re + b.re, a.im + b.im};
}
template <class R> DEVICE complex_of<R> operator-(complex_of<R> a, complex_of<R> b) {
    return {a.re - b.re, a.im - b.im};
}
template <class R> DEVICE complex_of<R> operator*(complex_of<R> a, complex_of<R> b) {
    return {multiply_add(-a.im, b.im, a.re * b.re), multiply_add(a.im, b.re, a.re * b.im)};
}

// s x, where a real s leaves the two parts of x apart: 1 x is x even if a part is infinite.
template <class T> DEVICE T scaled(T s, T x) {
    if constexpr (traits<T>::complex)
        return s.im == 0 ? T{s.re * x.re, s.re * x.im} : s * x;
    else if constexpr (traits<T>::type == I32)
        return multiply_add(s, x, 0);
    else
        return s * x;
}

// x + s y, where a real s leaves the parts of y apart too.
template <class T> DEVICE T add_scaled(T x, T s, T y) {
    if constexpr (traits<T>::complex)
        if (is_real(s)) return {multiply_add(s.re, y.re, x.re), multiply_add(s.re, y.im, x.im)};
    return multiply_add(s, y, x);
}

// a x + b y. Left to itself, the compiler would fuse one product here and the other there, and the
// two halves of A A^T would differ.
template <class T> DEVICE T combined(T a, T x, T b, T y) { return add_scaled(scaled(a, x), b, y); }

// Exchanges values of any type among a whole warp's lanes.
template <class T, class Exchange> DEVICE T exchange_words(T value, Exchange exchange) {
    uint32_t words[sizeof(T) / 4];
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (uint32_t &word : words) word = exchange(word);
    memcpy(&value, words, sizeof value);
    return value;
}
template <class T> DEVICE T from_lane(T value, int lane) {
    return exchange_words(value, [=](uint32_t word) { return __shfl_sync(~0u, word, lane); });
}
template <class T> DEVICE T from_lane_xor(T value, int mask) {
    return exchange_words(value, [=](uint32_t word) { return __shfl_xor_sync(~0u, word, mask); });
}

// Every lane gets the total of its aligned group of `lanes`, a power of two.
template <class T> DEVICE T warp_sum(T value, int lanes = 32) {
    for (int mask = lanes / 2; mask > 0; mask /= 2) value = value + from_lane_xor(value, mask);
    return value;
}

DEVICE uint32_t warp_max(uint32_t value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0u, value);
#else
    for (int mask = 16; mask > 0; mask /= 2) value = max(value, from_lane_xor(value, mask));
    return value;
#endif
}

// Totals many values over each aligned group of LANES at little more than the cost of one: every
// exchange halves what a lane keeps. Lane l ends with the total of sums[e + l % COUNT] in sums[e],
// for each multiple e of LANES.
template <int COUNT, int LANES, int HALF = (COUNT < LANES ? COUNT : LANES) / 2, class T>
DEVICE void sum_by_lanes(T (&sums)[COUNT]) {
    if constexpr (HALF > 0) {
        bool upper = threadIdx.x & HALF;
#pragma unroll
        for (int e = 0; e < COUNT; e++) {
            if (e % LANES >= HALF) continue;
            T low = sums[e], high = sums[e + HALF];
            sums[e] = (upper ? high : low) + from_lane_xor(upper ? low : high, HALF);
        }
        sum_by_lanes<COUNT, LANES, HALF / 2>(sums);
    } else {
#pragma unroll
        for (int mask = COUNT; mask < LANES; mask *= 2)
            sums[0] = sums[0] + from_lane_xor(sums[0], mask);
    }
}
