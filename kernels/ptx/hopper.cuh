// Hopper's asynchronous machinery: transaction barriers, bulk copies and warpgroup products.
// These need sm_90a and have no counterpart in the simulator.
#pragma once

#include "ptx/entry.cuh"

#include <stdint.h>

DEVICE uint32_t shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }

// A phase of a barrier ends when `arrivals` threads, and all announced bytes, have arrived.
DEVICE void barrier_init(uint64_t *barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;\n"
                 "fence.proxy.async.shared::cta;" ::"r"(shared_address(barrier)),
                 "r"(arrivals)
                 : "memory");
}

DEVICE void barrier_arrive(uint64_t *barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier))
                 : "memory");
}

DEVICE void barrier_arrive_expecting(uint64_t *barrier, int bytes) {
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
        "r"(bytes)
        : "memory");
}

// Waits for the end of the phase with this parity. On a fresh barrier, parity 1 passes at once.
DEVICE void barrier_wait(uint64_t *barrier, int parity) {
    asm volatile("{ .reg .pred done;\n"
                 "again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "@!done bra again; }" ::"r"(shared_address(barrier)),
                 "r"(parity)
                 : "memory");
}

// Addresses and size are multiples of 16. The bytes arrive at `barrier`.
DEVICE void bulk_copy(void *shared, const void *global, int bytes, uint64_t *barrier) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];" ::"r"(shared_address(shared)),
                 "l"(global), "r"(bytes), "r"(shared_address(barrier))
                 : "memory");
}

DEVICE void prefetch_to_l2(const void *global) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

// Two floats rounded to bfloat16, in one word.
DEVICE uint32_t bf16_pair(float low, float high) {
    uint32_t pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

// Describes an unswizzled operand made of cores of 8 lines x 16 bytes. `k_bytes` and `line_bytes`
// are the distances to the next core in each direction. Adding n moves it by 16 n bytes.
DEVICE uint64_t operand_descriptor(const void *shared, int k_bytes, int line_bytes) {
    return (shared_address(shared) & 0x3FFFF) >> 4 | uint64_t(k_bytes >> 4) << 16 |
           uint64_t(line_bytes >> 4) << 32;
}

DEVICE void warpgroup_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

// Waits for the products since warpgroup_begin(), and keeps reads of `d` from moving above that.
DEVICE void warpgroup_finish(float (&d)[64]) {
    asm volatile("wgmma.commit_group.sync.aligned;\n"
                 "wgmma.wait_group.sync.aligned 0;" ::
                     : "memory");
#pragma unroll
    for (float &value : d) asm volatile("" : "+f"(value)::"memory");
}

// d (64 x 128) = a (64 x 16) b (16 x 128), plus d if `accumulate`. For lane 4 g + t of warp w,
// d[i] is row 16 w + g + 8 (i / 2 % 2) and column 8 (i / 4) + 2 t + i % 2.
DEVICE void warpgroup_multiply_bf16(float (&d)[64], uint64_t a, uint64_t b, bool accumulate) {
#define FOUR(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
    asm volatile("{ .reg .pred accumulate; setp.ne.b32 accumulate, %66, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
                 "}, %64, %65, accumulate, 1, 1, 0, 0; }"
                 : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)
                 : "l"(a), "l"(b), "r"(int(accumulate)));
#undef SIXTEEN
#undef FOUR
}
