// Asynchronous copies of less than a chunk, which take many more instructions than whole ones.
#pragma once

#include "ptx/memory.cuh"

DEVICE bool has_async_copies() {
#if __CUDA_ARCH__ >= 800
    return true;
#else
    return false;
#endif
}

// As copy_async_if(), for 4 or 8 bytes.
template <class T>
DEVICE void copy_word_async_if(bool wanted, int shared, const T *global, bool present) {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8);
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "{ .reg .pred wanted, absent; setp.ne.b32 wanted, %2, 0; setp.eq.b32 absent, %3, 0;\n"
        "@wanted cp.async.ca.shared.global.L2::128B [%0], [%1], %4, absent; }" ::"r"(shared),
        "l"(global), "r"(int(wanted)), "r"(int(present)), "n"(sizeof(T)));
#else
    if (wanted)
        copy_async(&shared_at<T>(opaque(shared)), global,
                   present); // nvcc 13.0 hangs without opaque()
#endif
}
