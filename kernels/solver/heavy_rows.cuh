// Finds a heavy diagonal whose rows have been shuffled: an entry in each column that dwarfs the
// others, each in a row of its own. A block of at least ORDER threads calls these.
#pragma once

#include "solver/pivot.cuh"

template <class T, int ORDER> struct heavy_rows {
    static constexpr uint32_t ROW_BITS = 127,
                              DOUBLING = sizeof(real_of<T>) == 4 ? 1 << 23 : 1 << 20;
    static_assert(ORDER <= ROW_BITS + 1);
    const T *a;
    int64_t stride;
    int n;

    // The leading bits of an entry's magnitude, and then its row.
    DEVICE uint32_t rank_of(int i, int j) const {
        auto size = bits_of(magnitude(i < n ? load(a + i + j * stride) : T{}));
        return (uint32_t(size >> (8 * sizeof size - 32)) & ~ROW_BITS) | i;
    }

    DEVICE uint32_t highest_of_lane(int j) const {
        uint32_t highest = 0;
        for_each<ORDER / WARP>(
            [&](int r) { highest = max(highest, rank_of(r * WARP + threadIdx.x % WARP, j)); });
        return highest;
    }

    // A quick guess: the first column has a heavy entry, and some diagonal entry is not like it.
    DEVICE bool may_be_shuffled() const {
        int i = threadIdx.x;
        uint32_t diagonal = rank_of(i, i), own = highest_of_lane(0), highest = warp_max(own);
        uint32_t least_heavy = warp_max(own == highest ? 0 : own) + DOUBLING;
        bool is_unlike = highest >= least_heavy && i < n && diagonal < least_heavy;
        // Without the vote, ptxas doubts that warps stay converged, and slows all later shuffles.
        return __any_sync(~0u, __syncthreads_or(is_unlike));
    }
};

// `order[j]` becomes the row of column j's largest entry; or j, if two columns share such a row.
template <class T, int ORDER> DEVICE void order_rows(heavy_rows<T, ORDER> x, uint8_t *order) {
    int own = threadIdx.x;
#pragma unroll 1
    for (int first = 0; first < x.n; first += blockDim.x / WARP) {
        int j = first + own / WARP, row = warp_max(x.highest_of_lane(min(j, x.n - 1))) & x.ROW_BITS;
        if (own % WARP == 0 && j < x.n) order[j] = row;
    }
    __syncthreads();
    bool is_named = own >= x.n;
#pragma unroll 1
    for (int j = 0; j < x.n; j++) is_named |= order[j] == own;
    if (!__syncthreads_and(is_named) && own < x.n) order[own] = own;
    __syncthreads();
}
