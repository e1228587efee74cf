// Hopper's tensor cores, which the four warps of a warpgroup drive together.
#pragma once

#include "ptx/tma.cuh"

// A whole warpgroup hands registers back to its block, or takes those.
template <int COUNT> DEVICE void lower_registers_to() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(COUNT));
}
template <int COUNT> DEVICE void raise_registers_to() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(COUNT));
}

DEVICE void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
DEVICE void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Until at most PENDING of the committed groups are still at work.
template <int PENDING> DEVICE void wgmma_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// The compiler does not know that wgmma writes late. This keeps uses from moving across a wait.
DEVICE void pin(float &x) { asm volatile("" : "+f"(x)::"memory"); }
template <class Word> DEVICE void pin(Word &x) { asm volatile("" : "+r"(x)::"memory"); }

// An asm statement names each accumulator by its number. Operands 0 to 6 are the inputs, listed as
// outputs so that no number depends on the width. Each width has four more than the one before.
// clang-format off
#define UP_TO_8(X)
#define UP_TO_16(X) UP_TO_8(X) X(11, 12, 13, 14)
#define UP_TO_24(X) UP_TO_16(X) X(15, 16, 17, 18)
#define UP_TO_32(X) UP_TO_24(X) X(19, 20, 21, 22)
#define UP_TO_40(X) UP_TO_32(X) X(23, 24, 25, 26)
#define UP_TO_48(X) UP_TO_40(X) X(27, 28, 29, 30)
#define UP_TO_56(X) UP_TO_48(X) X(31, 32, 33, 34)
#define UP_TO_64(X) UP_TO_56(X) X(35, 36, 37, 38)
#define UP_TO_72(X) UP_TO_64(X) X(39, 40, 41, 42)
#define UP_TO_80(X) UP_TO_72(X) X(43, 44, 45, 46)
#define UP_TO_88(X) UP_TO_80(X) X(47, 48, 49, 50)
#define UP_TO_96(X) UP_TO_88(X) X(51, 52, 53, 54)
#define UP_TO_104(X) UP_TO_96(X) X(55, 56, 57, 58)
#define UP_TO_112(X) UP_TO_104(X) X(59, 60, 61, 62)
#define UP_TO_120(X) UP_TO_112(X) X(63, 64, 65, 66)
#define UP_TO_128(X) UP_TO_120(X) X(67, 68, 69, 70)
#define UP_TO_136(X) UP_TO_128(X) X(71, 72, 73, 74)
#define UP_TO_144(X) UP_TO_136(X) X(75, 76, 77, 78)
#define UP_TO_152(X) UP_TO_144(X) X(79, 80, 81, 82)
#define UP_TO_160(X) UP_TO_152(X) X(83, 84, 85, 86)
#define UP_TO_168(X) UP_TO_160(X) X(87, 88, 89, 90)
#define UP_TO_176(X) UP_TO_168(X) X(91, 92, 93, 94)
#define UP_TO_184(X) UP_TO_176(X) X(95, 96, 97, 98)
#define UP_TO_192(X) UP_TO_184(X) X(99, 100, 101, 102)
#define UP_TO_200(X) UP_TO_192(X) X(103, 104, 105, 106)
#define UP_TO_208(X) UP_TO_200(X) X(107, 108, 109, 110)
#define UP_TO_216(X) UP_TO_208(X) X(111, 112, 113, 114)
#define UP_TO_224(X) UP_TO_216(X) X(115, 116, 117, 118)
#define UP_TO_232(X) UP_TO_224(X) X(119, 120, 121, 122)
#define UP_TO_240(X) UP_TO_232(X) X(123, 124, 125, 126)
#define UP_TO_248(X) UP_TO_240(X) X(127, 128, 129, 130)
#define UP_TO_256(X) UP_TO_248(X) X(131, 132, 133, 134)
// clang-format on

#define NAMES(a, b, c, d) ", %" #a ", %" #b ", %" #c ", %" #d
#define FLOATS(a, b, c, d) , "+f"(acc[a - 7]), "+f"(acc[b - 7]), "+f"(acc[c - 7]), "+f"(acc[d - 7])
#define INTEGERS(a, b, c, d) \
    , "+r"(acc[a - 7]), "+r"(acc[b - 7]), "+r"(acc[c - 7]), "+r"(acc[d - 7])

#define ISSUE(n, shape, REGISTERS, operands)                                               \
    asm volatile("{ .reg .pred add; setp.ne.b32 add, %2, 0;\n"                             \
                 "wgmma.mma_async.sync.aligned.m64n" #n shape                              \
                 " {%7, %8, %9, %10" UP_TO_##n(NAMES) "}, " operands "; }"                 \
                 : "+l"(a), "+l"(b), "+r"(accumulate), "+r"(w[0]), "+r"(w[1]), "+r"(w[2]), \
                   "+r"(w[3])REGISTERS(7, 8, 9, 10) UP_TO_##n(REGISTERS))

#define ISSUE_16BIT(n, type, a_major, b_major)                                             \
    if constexpr (A == wgmma_type::type && A_MN_MAJOR == a_major && B_MN_MAJOR == b_major) \
        ISSUE(n, "k16.f32." #type "." #type, FLOATS, "%0, %1, add, 1, 1, " #a_major ", " #b_major);
#define ISSUE_MAJORS(n, type)  \
    ISSUE_16BIT(n, type, 0, 0) \
    ISSUE_16BIT(n, type, 0, 1) ISSUE_16BIT(n, type, 1, 0) ISSUE_16BIT(n, type, 1, 1)
#define ISSUE_FP8(n, of_a, of_b)                                  \
    if constexpr (A == wgmma_type::of_a && B == wgmma_type::of_b) \
        ISSUE(n, "k32.f32." #of_a "." #of_b, FLOATS, "%0, %1, add, 1, 1");

#define WGMMA_OF_WIDTH(n)                                                                      \
    template <wgmma_type A, wgmma_type B, bool A_MN_MAJOR, bool B_MN_MAJOR, class T>           \
    DEVICE void issue_wgmma(T(&acc)[n / 2], uint64_t a, uint32_t(&w)[4], uint64_t b,           \
                            int accumulate) {                                                  \
        ISSUE_MAJORS(n, f16)                                                                   \
        ISSUE_MAJORS(n, bf16)                                                                  \
        ISSUE_FP8(n, e4m3, e4m3)                                                               \
        ISSUE_FP8(n, e4m3, e5m2)                                                               \
        ISSUE_FP8(n, e5m2, e4m3)                                                               \
        ISSUE_FP8(n, e5m2, e5m2)                                                               \
        if constexpr (A == wgmma_type::s8) ISSUE(n, "k32.s32.s8.s8", INTEGERS, "%0, %1, add"); \
        if constexpr (A == wgmma_type::tf32 && !A_MN_MAJOR)                                    \
            ISSUE(n, "k8.f32.tf32.tf32", FLOATS, "%0, %1, add, 1, 1");                         \
        if constexpr (A == wgmma_type::tf32 && A_MN_MAJOR)                                     \
            ISSUE(n, "k8.f32.tf32.tf32", FLOATS, "{%3, %4, %5, %6}, %1, add, 1, 1");           \
    }

enum class wgmma_type { f16, bf16, tf32, s8, e4m3, e5m2 };

// clang-format off
WGMMA_OF_WIDTH(8) WGMMA_OF_WIDTH(16) WGMMA_OF_WIDTH(24) WGMMA_OF_WIDTH(32) WGMMA_OF_WIDTH(40)
WGMMA_OF_WIDTH(48) WGMMA_OF_WIDTH(56) WGMMA_OF_WIDTH(64) WGMMA_OF_WIDTH(72) WGMMA_OF_WIDTH(80)
WGMMA_OF_WIDTH(88) WGMMA_OF_WIDTH(96) WGMMA_OF_WIDTH(104) WGMMA_OF_WIDTH(112) WGMMA_OF_WIDTH(120)
WGMMA_OF_WIDTH(128) WGMMA_OF_WIDTH(144) WGMMA_OF_WIDTH(160) WGMMA_OF_WIDTH(176) WGMMA_OF_WIDTH(192)
WGMMA_OF_WIDTH(208) WGMMA_OF_WIDTH(224) WGMMA_OF_WIDTH(240) WGMMA_OF_WIDTH(256)
    // clang-format on

    // acc (64 x 2 COUNT) = a b, plus acc if `accumulate`, over 32 bytes of k. For lane 4 g + t of
    // warp w, acc[i] is row 16 w + g + 8 (i / 2 % 2) and column 8 (i / 4) + 2 t + i % 2. The
    // operands are matrix descriptors, and only 16-bit ones may be MN-major.
    template <wgmma_type A, wgmma_type B, bool A_MN_MAJOR = false, bool B_MN_MAJOR = false, class T,
              int COUNT>
    DEVICE void wgmma(T (&acc)[COUNT], uint64_t a, uint64_t b, int accumulate) {
    uint32_t unused[4] = {};
    issue_wgmma<A, B, A_MN_MAJOR, B_MN_MAJOR>(acc, a, unused, b, accumulate);
}

// The same for a TF32 A in registers: a[i] is row 16 w + g + 8 (i % 2), at k = t + 4 (i / 2).
template <int COUNT>
DEVICE void wgmma_from_registers(float (&acc)[COUNT], uint32_t (&a)[4], uint64_t b,
                                 int accumulate) {
    issue_wgmma<wgmma_type::tf32, wgmma_type::tf32, true, false>(acc, 0, a, b, accumulate);
}
