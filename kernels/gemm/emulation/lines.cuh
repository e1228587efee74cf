#pragma once

#include "gemm/emulation/lines.h"
#include "kernel.cuh"
#include "operands.cuh"
#include "ptx/line_load.cuh"

// Reads AHEAD runs of row i, which start GAP apart from column j. Entries from j + count on are
// zeros. No branch lies between the loads, so all are on their way together.
template <int GAP, class T, int AHEAD, int COUNT>
DEVICE void read_runs(T (&runs)[AHEAD][COUNT], const matrix &m, int64_t entry, int64_t i, int64_t j,
                      int count) {
    constexpr int CHUNK = 16 / sizeof(T), ALL = AHEAD * COUNT;
    auto place = [](int e) { return e / COUNT * GAP + e % COUNT; };
    if (!is_plain<T>(m)) {
        T held[ALL] = {}; // in local memory, which keeps this path's code small
#pragma unroll 1
        for (int e = 0; e < ALL && place(e) < count; e++)
            held[e] = entry_of<T>(m, batch_address(&m, entry), i, j + place(e));
        return for_each<ALL>([&](int e) { runs[e / COUNT][e % COUNT] = held[e]; });
    }
    int64_t stride = m.col_stride;
    const T *from = corner<T>(m, entry) + i * m.row_stride + j * stride;
    if (stride == 1 && uintptr_t(from) % 16 == 0 && (count % CHUNK == 0 || count > place(ALL - 1)))
        for_each<ALL / CHUNK>([&](int n) {
            using chunk = bundle<T, CHUNK>;
            int e = n * CHUNK;
            chunk x =
                place(e) < count ? load(reinterpret_cast<const chunk *>(from + place(e))) : chunk{};
            for_each<CHUNK>([&](int at) { runs[e / COUNT][e % COUNT + at] = x.at[at]; });
        });
    else
        for_each<ALL>([&](int e) {
            runs[e / COUNT][e % COUNT] = place(e) < count ? load_with_line(from) : T{};
            from += (place(e + 1) - place(e)) * stride;
        });
    for_each<ALL>([&](int e) {
        T &x = runs[e / COUNT][e % COUNT];
        if constexpr (traits<T>::type == C64)
            x.im = negated_if(m.conjugated, x.im);
        else
            x = conjugate_if(m.conjugated, x);
    });
}

// A thread's place in its group. Neighbouring lanes follow the direction that is closer together in
// memory, and fill whole sectors either way.
struct group_place {
    static constexpr int SLOTS = PACK_THREADS / WARP * GROUP_LINES;
    bool k_major;
    int own_line, own_k;

    DEVICE group_place(const matrix &lines)
        : k_major(llabs(lines.col_stride) < llabs(lines.row_stride)),
          own_line(k_major ? threadIdx.x / WARP : threadIdx.x % GROUP_LINES),
          own_k((k_major ? threadIdx.x % WARP : threadIdx.x / GROUP_LINES) * PACK_RUN) {}

    // Every thread gets the values of its line's threads, combined. `shared` has SLOTS of them.
    template <class T, class Combine>
    DEVICE T over_line(T value, T *shared, Combine combine) const {
        for (int mask = WARP / 2; mask >= (k_major ? 1 : GROUP_LINES); mask /= 2)
            value = combine(value, from_lane_xor(value, mask));
        if (k_major) return value;
        if (threadIdx.x % WARP < GROUP_LINES)
            shared[threadIdx.x / WARP * GROUP_LINES + own_line] = value;
        __syncthreads();
        value = shared[own_line];
        for (int warp = 1; warp < PACK_THREADS / WARP; warp++)
            value = combine(value, shared[warp * GROUP_LINES + own_line]);
        return value;
    }
};

// Every thread gets the block's largest.
DEVICE uint32_t block_max(uint32_t value, uint32_t *shared) {
    value = warp_max(value);
    if (threadIdx.x % WARP == 0) shared[threadIdx.x / WARP] = value;
    __syncthreads();
    return warp_max(shared[threadIdx.x % (PACK_THREADS / WARP)]);
}

DEVICE float power_of_two(int exponent) { return __int_as_float((127 + exponent) << 23); }
