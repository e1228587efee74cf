// Short sums of half and bfloat16 on tensor cores, in FP32.
#include "gemm/common/formats.cuh"
#include "gemm/small_k/small_k.cuh"
#include "ptx/mma.cuh"

// Rows g and g + 8 of an instruction's block stand for neighbouring rows of chunk g.
template <bool BFLOAT> struct half_subtile {
    using E = uint16_t;
    static constexpr int DOWN = CHUNK<E> / 2;
    static DEVICE int own_chunk() { return threadIdx.x % WARP / 4; }
    static DEVICE int own_column() { return threadIdx.x % 4 * 2; }

    static DEVICE void sum(float (&acc)[LANE_COLS][CHUNK<E>], const small_k_params &p,
                           subtile_place at, int layers) {
        int named = threadIdx.x % 8, low = threadIdx.x / 8 % 2, high = threadIdx.x / 16 % 2;
        int rows[DOWN];
#pragma unroll
        for (int r = 0; r < DOWN; r++)
            rows[r] = opaque(at.a + high * p.a.layer_bytes +
                             slot_offset<E>(at.line + named * CHUNK<E> + 2 * r + low));
        int cols = opaque(at.b + low * p.b.layer_bytes +
                          slot_offset<E>(at.col + ((8 * high + named) << p.period_bits)));

        float blocks[DOWN][2][4] = {};
#pragma unroll 1
        for (int layer = 0; layer < layers; layer += 2) {
            uint32_t x[4], y[4];
            ldmatrix<false>(y, cols + layer * p.b.layer_bytes);
#pragma unroll
            for (int r = 0; r < DOWN; r++) {
                ldmatrix<false>(x, rows[r] + layer * p.a.layer_bytes);
                mma<BFLOAT ? mma_type::bf16 : mma_type::f16>(blocks[r][0], x, y[0], y[1]);
                mma<BFLOAT ? mma_type::bf16 : mma_type::f16>(blocks[r][1], x, y[2], y[3]);
            }
        }
#pragma unroll
        for (int s = 0; s < LANE_COLS; s++)
#pragma unroll
            for (int r = 0; r < CHUNK<E>; r++) acc[s][r] = blocks[r / 2][s / 2][r % 2 * 2 + s % 2];
    }
};

template <class T> DEVICE void small_k_f16(const small_k_params &p, slice work) {
    small_k_tile<T, half_format<false>, half_subtile<false>>(p, work);
}
template <class T> DEVICE void small_k_bf16(const small_k_params &p, slice work) {
    small_k_tile<T, half_format<true>, half_subtile<true>>(p, work);
}

SMALL_K_HALF_KERNELS(DEFINE_KERNEL)
