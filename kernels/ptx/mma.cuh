// A warp's tensor-core instructions. With g = lane / 4 and t = lane % 4, a lane holds acc[i] at row
// g + 8 (i / 2), column 2 t + i % 2 of a 16 x 8 block. A word holds neighbouring values of k.
#pragma once

#include "ptx/entry.cuh"

#include <stdint.h>

// k is 4. a[i] is at row g + 8 i and k = t; b is at k = t and column g. From sm_80.
DEVICE void mma_f64(double *acc, double a0, double a1, double b) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+d"(acc[0]), "+d"(acc[1]), "+d"(acc[2]), "+d"(acc[3])
        : "d"(a0), "d"(a1), "d"(b));
#else
#pragma unroll
    for (int i = 0; i < 2; i++)
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(acc[2 * i]), "+d"(acc[2 * i + 1])
            : "d"(i ? a1 : a0), "d"(b));
#endif
}

// k is 8. a[i] is at row g + 8 (i % 2) and k = t + 4 (i / 2); b[i] is at k = t + 4 i and column g.
DEVICE void mma_f64(double (&acc)[4], const double (&a)[4], const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+d"(acc[0]), "+d"(acc[1]), "+d"(acc[2]), "+d"(acc[3])
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
    mma_f64(acc, a[0], a[1], b[0]);
    mma_f64(acc, a[2], a[3], b[1]);
#endif
}

enum class mma_type { f16, bf16, tf32, s8, e4m3, e5m2 };

// The same places hold words, so k is 32 bytes. From sm_80, and FP8 from sm_89.
template <mma_type A, mma_type B = A, class T>
DEVICE void mma(T *acc, const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
#define MULTIPLY(of_a, of_b, k, sum, held)                                         \
    if constexpr (A == mma_type::of_a && B == mma_type::of_b)                      \
    asm("mma.sync.aligned.m16n8k" #k ".row.col." #sum "." #of_a "." #of_b "." #sum \
        " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                   \
        : held(acc[0]), held(acc[1]), held(acc[2]), held(acc[3])                   \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
    MULTIPLY(f16, f16, 16, f32, "+f");
    MULTIPLY(bf16, bf16, 16, f32, "+f");
    MULTIPLY(tf32, tf32, 8, f32, "+f");
    MULTIPLY(s8, s8, 32, s32, "+r");
    MULTIPLY(e4m3, e4m3, 32, f32, "+f");
    MULTIPLY(e4m3, e5m2, 32, f32, "+f");
    MULTIPLY(e5m2, e5m2, 32, f32, "+f");
#undef MULTIPLY
}

// Turing's, for FP16 and INT8, where k is 16 bytes: a0 and a1 are at rows g and g + 8.
DEVICE void mma_turing(float *acc, uint32_t a0, uint32_t a1, uint32_t b) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
        "{%0,%1,%2,%3};"
        : "+f"(acc[0]), "+f"(acc[1]), "+f"(acc[2]), "+f"(acc[3])
        : "r"(a0), "r"(a1), "r"(b));
}

DEVICE void mma_turing(int32_t *acc, uint32_t a0, uint32_t a1, uint32_t b) {
#pragma unroll
    for (int i = 0; i < 2; i++)
        asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+r"(acc[2 * i]), "+r"(acc[2 * i + 1])
            : "r"(i ? a1 : a0), "r"(b));
}

// Volta's, for FP16: each "quad pair" of lanes 4 q to 4 q + 3 and 16 more has its own 8 x 8 x 4
// product. With h = lane / 16, a lane brings all of row and of column lane % 4 + 4 h. It holds
// acc[i] at row (lane & 1) + (i & 2) + 4 h and column (i & 5) + (lane & 2).
DEVICE void mma_volta(float (&acc)[8], uint32_t a0, uint32_t a1, uint32_t b0, uint32_t b1) {
    asm("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, "
        "{%10,%11}, {%0,%1,%2,%3,%4,%5,%6,%7};"
        : "+f"(acc[0]), "+f"(acc[1]), "+f"(acc[2]), "+f"(acc[3]), "+f"(acc[4]), "+f"(acc[5]),
          "+f"(acc[6]), "+f"(acc[7])
        : "r"(a0), "r"(a1), "r"(b0), "r"(b1));
}

// Reads four blocks of 8 rows of 16 bytes from shared memory. Lane 8 i + r names row r of block i,
// and gets word t of row g of each block; if TRANSPOSED, after its 16-bit values are transposed.
template <bool TRANSPOSED> DEVICE void ldmatrix(uint32_t (&words)[4], int row) {
#define READ(how)                                                                       \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0,%1,%2,%3}, [%4];" \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])       \
                 : "r"(row)                                                             \
                 : "memory")
    if constexpr (TRANSPOSED)
        READ(".trans");
    else
        READ("");
#undef READ
}

// The same for two blocks.
template <bool TRANSPOSED> DEVICE void ldmatrix(uint32_t (&words)[2], int row) {
#define READ(how)                                                                 \
    asm volatile("ldmatrix.sync.aligned.m8n8.x2" how ".shared.b16 {%0,%1}, [%2];" \
                 : "=r"(words[0]), "=r"(words[1])                                 \
                 : "r"(row)                                                       \
                 : "memory")
    if constexpr (TRANSPOSED)
        READ(".trans");
    else
        READ("");
#undef READ
}
