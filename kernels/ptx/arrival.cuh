// Counting the blocks that have done their part.
#pragma once

#include "ptx/entry.cuh"

#include <stdint.h>

// The counter's value, which goes up by one, and from `last` back to zero. What the block wrote
// before its last barrier is then visible to those that arrive later, after their next one.
DEVICE uint32_t count_arrival(uint32_t *counter, uint32_t last) {
    uint32_t earlier;
#if __CUDA_ARCH__ >= 700
    asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                 : "=r"(earlier)
                 : "l"(__cvta_generic_to_global(counter)), "r"(last)
                 : "memory");
#else
    __threadfence();
    earlier = atomicInc(counter, last);
    __threadfence();
#endif
    return earlier;
}
