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

DEVICE void prefetch_to_l2(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// The counter's value, which goes up by one, and from `last` back to zero.
DEVICE uint32_t draw_ticket(uint32_t *counter, uint32_t last) { return atomicInc(counter, last); }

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

// The same for 16 bytes, under a predicate: a branch would keep it from among the multiplications.
template <class T>
DEVICE void copy_async_if(bool wanted, int shared, const T *global, bool present) {
    static_assert(sizeof(T) == 16);
    asm volatile(
        "{ .reg .pred wanted, absent; setp.ne.b32 wanted, %2, 0; setp.eq.b32 absent, %3, 0;\n"
        "@wanted cp.async.cg.shared.global.L2::128B [%0], [%1], 16, absent; }" ::"r"(shared),
        "l"(global), "r"(int(wanted)), "r"(int(present)));
}

// The same for the first `bytes` of 16 aligned ones, which zeros follow.
DEVICE void copy_start_async(void *shared, const void *global, int bytes) {
#if __CUDA_ARCH__ >= 800
    uint32_t to = __cvta_generic_to_shared(shared);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(global),
                 "r"(bytes));
#else
    auto chunk = load(static_cast<const bundle<uint32_t, 4> *>(global));
#pragma unroll
    for (int word = 0; word < 4; word++)
        chunk.at[word] &= ~(~0ULL << 8 * min(max(bytes - 4 * word, 0), 4));
    *static_cast<decltype(chunk) *>(shared) = chunk;
#endif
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
