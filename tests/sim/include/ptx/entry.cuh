// kernels/ptx/entry.cuh on the host: a kernel is a record that the simulator finds by name.
#pragma once

#include "intrinsics.cuh"

#define DEVICE inline
#define DEVICE_OUTLINED __noinline__

#ifdef AWAITS_BY_ITSELF
#define AT_ENTRY
#else
#define AT_ENTRY overlap_launches()
#endif

#define ENTRY_POINT(symbol, params, threads, blocks, body)                            \
    extern "C" __attribute__((visibility("default"))) const sim_kernel symbol = {     \
        [](const void *p, const void *work) {                                         \
            AT_ENTRY;                                                                 \
            body(*static_cast<const params *>(p), *static_cast<const slice *>(work)); \
        },                                                                            \
        sim_take_counts, sizeof(params), threads};

DEVICE void await_prior_grids() { sim_await_prior_grids(); }
DEVICE void launch_dependents() {}

DEVICE int opaque(int value) { return value; }
template <class T> DEVICE T pinned(T value) { return value; }

template <class T> DEVICE T *shared_memory() { return reinterpret_cast<T *>(sim_here.shared); }

DEVICE int shared_start() { return 0; }
template <class T> DEVICE T &shared_at(int address) {
    return *reinterpret_cast<T *>(sim_here.shared + address);
}
