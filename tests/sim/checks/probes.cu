#include "kernel.cuh"
#include "probes.h"
#include "ptx/memory.cuh"

// Copies `count` values, four at a time.
template <class T> DEVICE void probe_copy(const probe_params &p, slice) {
    using four = bundle<T, 4>;
    for (int64_t i = 4 * threadIdx.x; i < p.count; i += 4 * PROBE_THREADS)
        store(reinterpret_cast<four *>(p.out + i), load(reinterpret_cast<const four *>(p.in + i)));
}

// out[i] = in[i ^ distance], through shared memory.
template <class T, class Wait>
DEVICE void swap_over(const probe_params &p, int distance, Wait wait) {
    shared_memory<T>()[threadIdx.x] = load(p.in + threadIdx.x);
    if (!p.broken) wait();
    store(p.out + threadIdx.x, shared_memory<T>()[threadIdx.x ^ distance]);
}

template <class T> DEVICE void probe_barrier(const probe_params &p, slice) {
    swap_over<T>(p, WARP, [] { __syncthreads(); });
}

template <class T> DEVICE void probe_warp_barrier(const probe_params &p, slice) {
    swap_over<T>(p, 1, [] { __syncwarp(); });
}

template <class T> DEVICE void probe_late_copy(const probe_params &p, slice) {
    T *own = shared_memory<T>() + threadIdx.x;
    copy_async(own, p.in + threadIdx.x, true);
    commit_copies();
    p.broken ? wait_for_copies<1>() : wait_for_copies<0>();
    __syncthreads();
    store(p.out + threadIdx.x, *own);
}

// Reads word `count` of shared memory, and then writes it.
template <class T> DEVICE void probe_shared(const probe_params &p, slice) {
    if (threadIdx.x > 0) return;
    store(p.out + blockIdx.x, shared_memory<T>()[p.count]);
    shared_memory<T>()[p.count] = 1;
}

// out[i] = in[i ^ 1]; broken, the odd lanes have left.
template <class T> DEVICE void probe_shuffle(const probe_params &p, slice) {
    if (p.broken && threadIdx.x % 2) return;
    store(p.out + threadIdx.x, from_lane_xor(load(p.in + threadIdx.x), 1));
}

template <class T> DEVICE void probe_hang(const probe_params &, slice) {
    if (threadIdx.x % 2) __syncwarp();
    __syncthreads();
}

template <class T> DEVICE void probe_two_barriers(const probe_params &, slice) {
    if (threadIdx.x < WARP) return __syncthreads();
    __syncthreads();
}

// Lists the blocks in the order that they run, after their count.
template <class T> DEVICE void probe_order(const probe_params &p, slice) {
    if (threadIdx.x > 0) return;
    T count = load(p.out) + 1;
    store(p.out, count);
    store(p.out + int(count), T(blockIdx.x));
}

template <class T> DEVICE void multiply_often(const probe_params &p) {
    T x = 0;
    for (int64_t i = 0; i < p.count; i++) x = multiply_add(x, T(1), T(1));
    if (threadIdx.x == 0) store(p.out, float(x));
}

template <class> DEVICE void probe_fp32(const probe_params &p, slice) { multiply_often<f32>(p); }
template <class> DEVICE void probe_fp64(const probe_params &p, slice) { multiply_often<f64>(p); }

PROBE_KERNELS(DEFINE_KERNEL)

#ifndef __CUDACC__
// The ballast command has this one as PTX. It takes no arguments.
extern "C" __attribute__((visibility("default"))) const sim_kernel foreign_f32 = {
    [](const void *, const void *) {}, [] { return sim_arithmetic{}; }, 0, WARP};
#endif
