#pragma once

#include "ptx/memory.cuh"

// THREADS threads start `count` runs, of `bytes` each, on their way to L2.
template <int THREADS>
DEVICE void prefetch_runs(const char *first, int64_t stride, int count, int bytes) {
    constexpr int LINE_BYTES = 128, LANES = 4;
    int thread = threadIdx.x % THREADS;
#pragma unroll 1
    for (int run = thread / LANES; run < count; run += THREADS / LANES)
#pragma unroll 1
        for (int at = thread % LANES * LINE_BYTES; at < bytes; at += LANES * LINE_BYTES)
            prefetch_to_l2(first + run * stride + at);
}
