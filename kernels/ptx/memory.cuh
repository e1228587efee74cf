// Global memory traffic. It all passes through here, where the simulator checks and counts it.
#pragma once

#include "ptx/entry.cuh"

#include <stdint.h>

// N elements that move as one access, and must be aligned to their total size.
template <class T, int N> struct alignas(sizeof(T) * N) bundle {
    T at[N];
};

// Addresses read from a batch's array could point anywhere, for all the compiler knows.
template <class T> DEVICE T load(const T *address) {
    __builtin_assume(__isGlobal(address));
    return *address;
}

template <class T> DEVICE void store(T *address, T value) {
    __builtin_assume(__isGlobal(address));
    *address = value;
}

// Marks a call that handles a single element, so that the simulator's watchdog can charge for it.
DEVICE void count_conversion() {}

// A word that blocks of one launch pass to each other, past their caches.
DEVICE uint64_t load_fresh(const uint64_t *address) { return *(const volatile uint64_t *)address; }
DEVICE void store_fresh(uint64_t *address, uint64_t value) {
    *(volatile uint64_t *)address = value;
}

// Starts copying 4, 8 or 16 bytes to shared memory; zeros arrive instead if `present` is false.
// The data may be read after wait_for_copies() and, by other threads, a barrier.
template <class T> DEVICE void copy_async(T *shared, const T *global, bool present) {
#if __CUDA_ARCH__ >= 800
    uint32_t to = __cvta_generic_to_shared(shared), bytes = present ? sizeof(T) : 0;
    if constexpr (sizeof(T) == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(global),
                     "r"(bytes));
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(to), "l"(global),
                     "r"(bytes), "n"(sizeof(T)));
#else
    *shared = present ? load(global) : T{};
#endif
}

// The same for the first `bytes` of 16 aligned ones, which zeros follow. From sm_80.
DEVICE void copy_start_async(void *shared, const void *global, int bytes) {
    uint32_t to = __cvta_generic_to_shared(shared);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(global),
                 "r"(bytes));
}

// Closes this thread's current group of copies.
DEVICE void commit_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until at most PENDING of this thread's groups are still on their way.
template <int PENDING> DEVICE void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}
