// A warp's tensor-core instructions, from sm_80. With g = lane / 4 and t = lane % 4, a lane holds
// sums[i] at row g + 8 (i / 2), column 2 t + i % 2 of a 16 x 8 block.
#pragma once

#include "ptx/entry.cuh"

#include <stdint.h>

// k is 8. a[i] is at row g + 8 (i % 2), k = t + 4 (i / 2); b[i] is at k = t + 4 i, column g.
DEVICE void mma_f64(double (&sums)[4], const double (&a)[4], const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
#pragma unroll
    for (int i = 0; i < 4; i++)
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(sums[i % 2 * 2]), "+d"(sums[i % 2 * 2 + 1])
            : "d"(a[i]), "d"(b[i / 2]));
#endif
}

// The same places, where each word holds two neighbouring values of k, which is 16.
template <bool BFLOAT>
DEVICE void mma_16bit(float (&sums)[4], const uint32_t (&a)[4], uint32_t b0, uint32_t b1) {
#define MULTIPLY(type)                                                                \
    asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 {%0,%1,%2,%3}, " \
        "{%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                                      \
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                  \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
    if constexpr (BFLOAT)
        MULTIPLY("bf16");
    else
        MULTIPLY("f16");
#undef MULTIPLY
}

// Reads four 8 x 8 blocks of shared memory. Lane 8 i + r names row r of block i, and gets entries
// 2 t and 2 t + 1 of row g of each block; of column g, if TURNED.
template <bool TURNED> DEVICE void ldmatrix(uint32_t (&words)[4], const uint16_t *row) {
    uint32_t from = __cvta_generic_to_shared(row);
#define READ(how)                                                                       \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0,%1,%2,%3}, [%4];" \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])       \
                 : "r"(from)                                                            \
                 : "memory")
    if constexpr (TURNED)
        READ(".trans");
    else
        READ("");
#undef READ
}
