#pragma once

#include "arrivals.h"
#include "ptx/arrival.cuh"

static __device__ uint32_t counter_sets[COUNTER_SETS][COUNTERS_IN_SET];

// One thread speaks for its block, between two barriers.
DEVICE bool arrives_last(const arrivals &a, int group) {
    uint32_t *counters = a.outside ? a.outside : counter_sets[a.set];
    return count_arrival(counters + group, a.blocks - 1) == a.blocks - 1;
}

// The whole block calls this. If true, it may read what the group's other blocks wrote.
DEVICE bool is_last_block(const arrivals &a, int group) {
    if (!a.blocks) return false;
    __syncthreads();
    return __syncthreads_or(threadIdx.x == 0 && arrives_last(a, group));
}
