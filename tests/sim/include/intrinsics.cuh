// What nvcc gives a kernel without being asked, for the host's compiler.
#pragma once

#include "sim_kernel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define __device__
#define __host__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __builtin_assume(condition)

#define threadIdx (sim_here.thread)
#define blockIdx (sim_here.block)
#define blockDim (sim_here.threads)
#define gridDim (sim_here.blocks)

// Private to the module, so that the compiler can keep the counts in registers through a loop.
static sim_arithmetic sim_done;

inline sim_arithmetic sim_take_counts() {
    sim_arithmetic done = sim_done;
    sim_done = {};
    return done;
}

inline float __fmaf_rn(float a, float b, float c) {
    sim_done.fp32++;
    return fmaf(a, b, c);
}
inline double __fma_rn(double a, double b, double c) {
    sim_done.fp64++;
    return fma(a, b, c);
}

inline void __syncthreads(int line = __builtin_LINE()) { sim_barrier(0, line); }
inline int __syncthreads_count(int vote, int line = __builtin_LINE()) {
    return sim_barrier(vote, line);
}
inline int __syncthreads_or(int vote, int line = __builtin_LINE()) {
    return sim_barrier(vote, line) > 0;
}
inline int __syncthreads_and(int vote, int line = __builtin_LINE()) {
    return sim_barrier(!vote, line) == 0;
}
inline void __syncwarp(unsigned lanes = ~0u) { sim_exchange(lanes, "", 0); }
inline void __threadfence() {}

template <class To, class From> inline To sim_bits(const From &from) {
    static_assert(sizeof(To) <= sizeof(From));
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

inline int sim_lane() { return threadIdx.x % 32; }

template <class T> inline T __shfl_sync(unsigned lanes, T value, int from, int width = 32) {
    int lane = (sim_lane() & -width) | (from & (width - 1));
    return sim_bits<T>(sim_exchange(lanes, &value, sizeof value)[lane]);
}
template <class T> inline T __shfl_xor_sync(unsigned lanes, T value, int mask) {
    return __shfl_sync(lanes, value, sim_lane() ^ mask);
}
template <class T> inline T __shfl_down_sync(unsigned lanes, T value, int by, int width = 32) {
    return __shfl_sync(lanes, value, sim_lane() + (sim_lane() % width + by < width ? by : 0));
}
template <class T> inline T __shfl_up_sync(unsigned lanes, T value, int by, int width = 32) {
    return __shfl_sync(lanes, value, sim_lane() - (sim_lane() % width >= by ? by : 0));
}

inline unsigned __ballot_sync(unsigned lanes, bool vote) {
    const sim_offer *offers = sim_exchange(lanes, &vote, sizeof vote);
    unsigned votes = 0;
    for (int lane = 0; lane < 32; lane++) votes |= unsigned(offers[lane].bytes[0] == 1) << lane;
    return votes;
}
inline int __any_sync(unsigned lanes, bool vote) { return __ballot_sync(lanes, vote) != 0; }
inline int __all_sync(unsigned lanes, bool vote) { return __ballot_sync(lanes, !vote) == 0; }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
    unsigned picked = 0;
    for (int i = 0; i < 4; i++)
        picked |= uint8_t((uint64_t(high) << 32 | low) >> 8 * (selectors >> 4 * i & 7)) << 8 * i;
    return picked;
}
inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }

inline unsigned __float_as_uint(float x) { return sim_bits<unsigned>(x); }
inline int __float_as_int(float x) { return sim_bits<int>(x); }
inline float __uint_as_float(unsigned x) { return sim_bits<float>(x); }
inline float __int_as_float(int x) { return sim_bits<float>(x); }
inline long long __double_as_longlong(double x) { return sim_bits<long long>(x); }
inline double __longlong_as_double(long long x) { return sim_bits<double>(x); }

// A NaN loses to a number, as on the GPU.
template <class A, class B> inline auto min(A a, B b) { return b < a || a != a ? b : a; }
template <class A, class B> inline auto max(A a, B b) { return b > a || a != a ? b : a; }

// Threads take turns only where they wait, so every update is atomic.
template <class T> inline T atomicExch(T *address, T value) {
    T old = *address;
    *address = value;
    return old;
}
template <class T> inline T atomicAdd(T *to, T value) { return atomicExch<T>(to, *to + value); }
template <class T> inline T atomicOr(T *to, T value) { return atomicExch<T>(to, *to | value); }
template <class T> inline T atomicMin(T *to, T value) { return atomicExch(to, min(*to, value)); }
template <class T> inline T atomicMax(T *to, T value) { return atomicExch(to, max(*to, value)); }
