// Short sums in native arithmetic, which has time to spare.
#include "product/short_sum.cuh"

template <class T> struct native_patch {
    static DEVICE int own_chunk() { return threadIdx.x % SHORT_SUM_PATCH_CHUNKS; }
    static DEVICE int own_column() { return threadIdx.x % WARP / SHORT_SUM_PATCH_CHUNKS * 2; }

    static DEVICE void sum(T (&sums)[LANE_COLS][CHUNK<T>], const short_sum_params &p,
                           patch_place at, int layers) {
        int rows[CHUNK<T>], cols[LANE_COLS];
#pragma unroll
        for (int r = 0; r < CHUNK<T>; r++)
            rows[r] = opaque(at.a + slot_offset<T>(at.line + own_chunk() * CHUNK<T> + r));
#pragma unroll
        for (int s = 0; s < LANE_COLS; s++) {
            cols[s] = opaque(at.b + slot_offset<T>(at.col + ((own_column() + column_from_own(s))
                                                             << p.period_bits)));
            for (T &sum : sums[s]) sum = T{};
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
                        sums[s][r] = multiply_add(x[r].at[k], y.at[k], sums[s][r]);
            }
        }
    }
};

template <class T> DEVICE void short_sum(const short_sum_params &p, slice work) {
    short_sum_tile<T, plain_format<T>, native_patch<T>>(p, work);
}

SHORT_SUM_KERNELS(DEFINE_KERNEL)
