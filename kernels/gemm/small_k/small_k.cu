// Short sums in native arithmetic, which has time to spare.
#include "gemm/small_k/small_k.cuh"

template <class T> struct native_subtile {
    static DEVICE int own_chunk() { return threadIdx.x % SMALL_K_SUBTILE_CHUNKS; }
    static DEVICE int own_column() { return threadIdx.x % WARP / SMALL_K_SUBTILE_CHUNKS * 2; }

    static DEVICE void sum(T (&acc)[LANE_COLS][CHUNK<T>], const small_k_params &p, subtile_place at,
                           int layers) {
        int rows[CHUNK<T>], cols[LANE_COLS];
#pragma unroll
        for (int r = 0; r < CHUNK<T>; r++)
            rows[r] = opaque(at.a + slot_offset<T>(at.line + own_chunk() * CHUNK<T> + r));
#pragma unroll
        for (int s = 0; s < LANE_COLS; s++) {
            cols[s] = opaque(at.b + slot_offset<T>(at.col + ((own_column() + column_from_own(s))
                                                             << p.period_bits)));
            for (T &sum : acc[s]) sum = T{};
        }
#pragma unroll 1
        for (int layer = 0; layer < layers; layer++) {
            chunk_of<T> x[CHUNK<T>];
#pragma unroll
            for (int r = 0; r < CHUNK<T>; r++)
                x[r] = shared_at<chunk_of<T>>(rows[r] + layer * p.a.layer_bytes);
#pragma unroll
            for (int s = 0; s < LANE_COLS; s++) {
                auto y = shared_at<chunk_of<T>>(cols[s] + layer * p.b.layer_bytes);
#pragma unroll
                for (int k = 0; k < CHUNK<T>; k++)
#pragma unroll
                    for (int r = 0; r < CHUNK<T>; r++)
                        acc[s][r] = multiply_add(x[r].at[k], y.at[k], acc[s][r]);
            }
        }
    }
};

template <class T> DEVICE void small_k(const small_k_params &p, slice work) {
    small_k_tile<T, plain_format<T>, native_subtile<T>>(p, work);
}

SMALL_K_KERNELS(DEFINE_KERNEL)
