#pragma once

#include "ptx/memory.cuh"

// The same as load(). A float also brings the rest of its 128 bytes to L2, for other blocks: memory
// is slow to deliver single sectors. From sm_75.
template <class T> DEVICE T load_with_line(const T *address) { return load(address); }
DEVICE float load_with_line(const float *address) {
    float value;
    asm volatile("ld.global.L2::128B.f32 %0, [%1];" : "=f"(value) : "l"(address));
    return value;
}
