// kernels/ptx/memory.cuh on the host, where each access is checked and counted.
#pragma once

#include "ptx/entry.cuh"

template <class T, int N> struct alignas(sizeof(T) * N) bundle {
    T at[N];
};

template <class T> DEVICE T load(const T *address) {
    sim_access(address, sizeof(T), alignof(T), false);
    return *address;
}

template <class T> DEVICE void store(T *address, T value) {
    sim_access(address, sizeof(T), alignof(T), true);
    *address = value;
}

DEVICE void prefetch_to_l2(const void *) {}

DEVICE uint32_t draw_ticket(uint32_t *counter, uint32_t last) {
    uint32_t ticket = load(counter);
    store(counter, ticket >= last ? 0 : ticket + 1);
    sim_count_ticket();
    return ticket;
}

DEVICE void count_conversion() { sim_count_conversion(); }

DEVICE uint64_t load_fresh(const uint64_t *address) { return load(address); }
DEVICE void store_fresh(uint64_t *address, uint64_t value) { store(address, value); }

template <class T> DEVICE void copy_async(T *shared, const T *global, bool present) {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8 || sizeof(T) == 16);
    if (present) sim_access(global, sizeof(T), sizeof(T), false);
    sim_start_copy(shared, global, sizeof(T), present ? sizeof(T) : 0);
}

template <class T>
DEVICE void copy_async_if(bool wanted, int shared, const T *global, bool present) {
    sim_needs_capability(80);
    if (wanted) copy_async(&shared_at<T>(shared), global, present);
}

DEVICE void copy_start_async(void *shared, const void *global, int bytes) {
    sim_access(global, 16, 16, false); // as compute-sanitizer counts it
    sim_start_copy(shared, global, 16, bytes);
}

DEVICE void commit_copies() { sim_commit_copies(); }

template <int PENDING> DEVICE void wait_for_copies() { sim_land_copies(PENDING); }
