// How a kernel is entered, and where its shared memory is.
#pragma once

#define DEVICE __device__ __forceinline__
// For rare paths whose code would crowd a hot loop.
// Warps that have traded registers cannot share a function.
#ifdef TRADES_REGISTERS
#define DEVICE_OUTLINED DEVICE
#else
#define DEVICE_OUTLINED __device__ __noinline__
#endif

#define IS_CUDA_12_0 (__CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0)

// Lets a kernel take its parameters' address without copying them to local memory.
#if __CUDA_ARCH__ >= 700
#define IN_PLACE __grid_constant__
#else
#define IN_PLACE
#endif

// A family that has work to do first calls overlap_launches() or its parts later.
#ifdef AWAITS_BY_ITSELF
#define AT_ENTRY
#else
#define AT_ENTRY overlap_launches()
#endif

// ptxas refuses launch bounds that ask for more threads than an SM holds.
__host__ __device__ constexpr int resident_blocks(int threads, int wanted) {
#if __CUDA_ARCH__ == 750
    constexpr int sm_threads = 1024;
#elif (__CUDA_ARCH__ >= 860 && __CUDA_ARCH__ < 900) || __CUDA_ARCH__ >= 1100
    constexpr int sm_threads = 1536;
#else
    constexpr int sm_threads = 2048;
#endif
    return wanted * threads > sm_threads ? sm_threads / threads : wanted;
}

#define ENTRY_POINT(symbol, params, threads, blocks, body)                              \
    extern "C" __global__ __launch_bounds__(                                            \
        threads, resident_blocks(threads, blocks)) void symbol(const IN_PLACE params p, \
                                                               const slice work) {      \
        AT_ENTRY;                                                                       \
        body(p, work);                                                                  \
    }

// A step that starts early calls this before it touches global memory. The launcher does not start
// a kernel early if it was compiled for a GPU before sm_90.
DEVICE void await_prior_grids() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

DEVICE void launch_dependents() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Keeps the compiler from taking a value apart, and working it out again at each use.
DEVICE int opaque(int value) {
    asm("" : "+r"(value));
    return value;
}

// The same, and what depends on the copy stays in its branch and its loop. The compiler would
// otherwise work it out early, and hold it in registers that accumulators need.
template <class T> DEVICE T pinned(T value) {
    if constexpr (sizeof(T) == 8)
        asm volatile("" : "+l"(value));
    else if constexpr (T(0.5) == 0)
        asm volatile("" : "+r"(value));
    else
        asm volatile("" : "+f"(value));
    return value;
}

// All shared memory is dynamic: the plan states its size, and the simulator guards its end.
template <class T> DEVICE T *shared_memory() {
    extern __shared__ __align__(1024) char shared_bytes[]; // the period of Hopper's swizzle
    return reinterpret_cast<T *>(shared_bytes);
}

// Shared memory by 32-bit addresses. Adding the start to them once saves doing so at each access.
DEVICE int shared_start() { return opaque(__cvta_generic_to_shared(shared_memory<char>())); }
template <class T> DEVICE T &shared_at(int address) {
    return *static_cast<T *>(__cvta_shared_to_generic(uint32_t(address)));
}
