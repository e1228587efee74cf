// Hopper's tensor cores, which four warps drive together from operands in shared memory.
#pragma once

#include "ptx/hopper.cuh"

// Describes an unswizzled operand made of cores of 8 lines x 16 bytes. `k_bytes` and `line_bytes`
// are the distances to the next core in each direction. Adding n moves it by 16 n bytes.
DEVICE uint64_t operand_descriptor(const void *shared, int k_bytes, int line_bytes) {
    return (shared_address(shared) & 0x3FFFF) >> 4 | uint64_t(k_bytes >> 4) << 16 |
           uint64_t(line_bytes >> 4) << 32;
}

// The same for boxes that lie one after another, whichever way their runs go.
DEVICE uint64_t box_descriptor(const void *shared) {
    constexpr uint64_t SWIZZLED = 1ULL << 62;
    return operand_descriptor(shared, BOX_BYTES, 8 * BOX_RUN_BYTES) | SWIZZLED;
}

DEVICE void warpgroup_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
DEVICE void warpgroup_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Until at most PENDING of the committed groups are still at work.
template <int PENDING> DEVICE void warpgroup_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// Keeps uses of the sums from moving across a wait.
template <int COUNT> DEVICE void pin(float (&sums)[COUNT]) {
#pragma unroll
    for (float &sum : sums) asm volatile("" : "+f"(sum)::"memory");
}
template <int COUNT> DEVICE void pin(int32_t (&sums)[COUNT]) {
#pragma unroll
    for (int32_t &sum : sums) asm volatile("" : "+r"(sum)::"memory");
}

enum class inputs { f16, bf16, tf32, i8, fp8 };

#define NAMES_32                                                                               \
    "%3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, " \
    "%22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34"
#define NAMES_64                                                                                  \
    NAMES_32 ", %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, " \
             "%51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66"
#define NAMES_128                                                                                 \
    NAMES_64 ", %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, " \
             "%83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, "   \
             "%99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, "      \
             "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, "     \
             "%125, %126, %127, %128, %129, %130"
#define SUMS_4(r, i) r(d[i]), r(d[i + 1]), r(d[i + 2]), r(d[i + 3])
#define SUMS_16(r, i) SUMS_4(r, i), SUMS_4(r, i + 4), SUMS_4(r, i + 8), SUMS_4(r, i + 12)
#define SUMS_32(r, i) SUMS_16(r, i), SUMS_16(r, i + 16)
#define SUMS_64(r, i) SUMS_32(r, i), SUMS_32(r, i + 32)
#define SUMS_128(r, i) SUMS_64(r, i), SUMS_64(r, i + 64)
// The first three are listed as outputs so that their numbers do not depend on the width.
#define MULTIPLY_AT(width, count, r, types, options)                                 \
    if constexpr (COUNT == count)                                                    \
    asm volatile("{ .reg .pred add; setp.ne.b32 add, %2, 0;\n"                       \
                 "wgmma.mma_async.sync.aligned.m64n" #width types " {" NAMES_##count \
                 "}, %0, %1, add" options "; }"                                      \
                 : "+l"(a), "+l"(b), "+r"(accumulate), SUMS_##count(r, 0))
#define MULTIPLY(wanted, r, types, options)       \
    if constexpr (wanted) {                       \
        MULTIPLY_AT(64, 32, r, types, options);   \
        MULTIPLY_AT(128, 64, r, types, options);  \
        MULTIPLY_AT(256, 128, r, types, options); \
    }
#define MULTIPLY_FLAGGED(a_flag, b_flag, a_fp8, b_fp8)                                             \
    if constexpr (A_FLAG == a_flag && B_FLAG == b_flag) {                                          \
        MULTIPLY(KIND == inputs::f16, "+f", "k16.f32.f16.f16", ", 1, 1, " #a_flag ", " #b_flag)    \
        MULTIPLY(KIND == inputs::bf16, "+f", "k16.f32.bf16.bf16", ", 1, 1, " #a_flag ", " #b_flag) \
        MULTIPLY(KIND == inputs::fp8, "+f", "k32.f32." a_fp8 "." b_fp8, ", 1, 1")                  \
    }

// d (64 x 2 COUNT) = a b, plus d if `accumulate`, over 32 bytes of k. For lane 4 g + t of warp w,
// d[i] is row 16 w + g + 8 (i / 2 % 2) and column 8 (i / 4) + 2 t + i % 2. A flag says that a
// 16-bit operand's runs go across k, or that an FP8 one is E5M2.
template <inputs KIND, bool A_FLAG = false, bool B_FLAG = false, class T, int COUNT>
DEVICE void warpgroup_multiply(T (&d)[COUNT], uint64_t a, uint64_t b, int accumulate) {
    MULTIPLY(KIND == inputs::tf32, "+f", "k8.f32.tf32.tf32", ", 1, 1")
    MULTIPLY(KIND == inputs::i8, "+r", "k32.s32.s8.s8", "")
    MULTIPLY_FLAGGED(0, 0, "e4m3", "e4m3")
    MULTIPLY_FLAGGED(0, 1, "e4m3", "e5m2")
    MULTIPLY_FLAGGED(1, 0, "e5m2", "e4m3")
    MULTIPLY_FLAGGED(1, 1, "e5m2", "e5m2")
}
