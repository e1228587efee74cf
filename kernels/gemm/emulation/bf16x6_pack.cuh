// Splits an operand into bfloat16 planes, x = (high + middle + low) / SCALE exactly, and lays them
// out for the tensor cores. This also absorbs transposes, conjugation, alignment and structure.
#pragma once

#include "gemm/emulation/bf16x6.h"
#include "kernel.cuh"
#include "operands.cuh"
#include "ptx/hopper.cuh"

// Lifts the last bit of the smallest subnormal into bfloat16's normal range.
constexpr int SCALE_LOG2 = 24;
constexpr float SCALE = 1 << SCALE_LOG2;

// A plane is four runs of k, each of BF16X6_SIDE lines of RUN values.
constexpr int RUN = 8, RUN_BYTES = 2 * RUN;
constexpr int NEXT_RUN_BYTES = BF16X6_SIDE * RUN_BYTES;

template <class T> constexpr int REALS = traits<T>::complex ? 2 : 1;

DEVICE uint32_t finite_exponent(float x) {
    return isfinite(x) ? __float_as_uint(x) >> 23 & 255 : 0;
}

// The low plane meets only the other operand's high plane, which is zero only for a zero. So an
// Inf or NaN put there acts as in plain FP32, provided that its own high plane has its sign.
DEVICE void split_pair(float x, float y, uint32_t (&planes)[BF16X6_PLANES]) {
    constexpr float STAND_IN = 0x1p-126f;
    float rest_x = isfinite(x) ? x * SCALE : copysignf(STAND_IN, x);
    float rest_y = isfinite(y) ? y * SCALE : copysignf(STAND_IN, y);
#pragma unroll
    for (int plane = 0; plane < BF16X6_PLANES - 1; plane++) {
        planes[plane] = bf16_pair(rest_x, rest_y);
        rest_x -= __uint_as_float(planes[plane] << 16);
        rest_y -= __uint_as_float(planes[plane] & 0xFFFF0000);
    }
    planes[BF16X6_PLANES - 1] = bf16_pair(isfinite(x) ? rest_x : x, isfinite(y) ? rest_y : y);
}

// COUNT entries of row i from column j, with zeros past the edges.
template <int COUNT, class T>
DEVICE void read_run(T (&run)[COUNT], const matrix &m, int64_t entry, int64_t i, int64_t j) {
    int count = i < m.rows ? clamp(m.cols - j, 0, COUNT) : 0;
    if (!is_plain<T>(m)) {
        const char *base = batch_address(&m, entry);
#pragma unroll
        for (int e = 0; e < COUNT; e++) run[e] = e < count ? entry_of<T>(m, base, i, j + e) : T{};
        return;
    }
    using vector = bundle<T, COUNT / 2>;
    const T *first = corner<T>(m, entry) + i * m.row_stride + j * m.col_stride;
    if (count == COUNT && m.col_stride == 1 && uintptr_t(first) % sizeof(vector) == 0) {
        const vector *halves = reinterpret_cast<const vector *>(first);
        vector loaded[2] = {load(halves), load(halves + 1)};
        memcpy(run, loaded, sizeof run);
    } else {
#pragma unroll
        for (int e = 0; e < COUNT; e++) run[e] = e < count ? load(first + e * m.col_stride) : T{};
    }
#pragma unroll
    for (T &value : run) value = conjugate_if(m.conjugated, value);
}

// A block packs one slab; a thread, one run of one line.
template <class T, bool IS_B> DEVICE void pack_slab(const pack_params &p, int64_t item) {
    const matrix &m = p.operands[IS_B].lines;
    const packed_operand &out = p.operands[IS_B].out;
    // Neighbouring threads, and blocks, follow the direction that is closer together in memory.
    bool k_major = llabs(m.col_stride) < llabs(m.row_stride);
    int line = k_major ? threadIdx.x / 32 * 8 + threadIdx.x % 8 : threadIdx.x % BF16X6_SIDE;
    int run = k_major ? threadIdx.x / 8 % 4 : threadIdx.x / BF16X6_SIDE;
    int64_t near = divmod(item, k_major ? out.slabs_per_strip : out.strips);
    int64_t far = divmod(item, k_major ? out.strips : out.slabs_per_strip);
    int64_t strip = k_major ? far : near, slab = k_major ? near : far;
    int64_t index = (item * out.strips + strip) * out.slabs_per_strip + slab;
    slab += divmod(item, p.splits) * out.slabs_per_strip;

    bool doubled = traits<T>::complex && IS_B;
    T entries[RUN / REALS<T>];
    read_run(entries, m, item, (strip * BF16X6_SIDE + line) >> int(doubled),
             (slab * BF16X6_K + run * RUN) / REALS<T>);
    float values[RUN];
    memcpy(values, entries, sizeof values);

    bundle<uint32_t, RUN / 2> planes[BF16X6_PLANES];
    uint32_t exponent = 0;
#pragma unroll
    for (int pair = 0; pair < RUN / 2; pair++) {
        float x = values[2 * pair], y = values[2 * pair + 1];
        exponent = max(exponent, max(finite_exponent(x), finite_exponent(y)));
        uint32_t pieces[BF16X6_PLANES];
        bool odd = line % 2;
        split_pair(doubled && odd ? y : x, !doubled ? y : odd ? x : -y, pieces);
#pragma unroll
        for (int plane = 0; plane < BF16X6_PLANES; plane++) planes[plane].at[pair] = pieces[plane];
    }
    char *to = out.slabs + index * BF16X6_SLAB_BYTES + run * NEXT_RUN_BYTES + line * RUN_BYTES;
#pragma unroll
    for (int plane = 0; plane < BF16X6_PLANES; plane++)
        store(reinterpret_cast<decltype(+planes)>(to + plane * BF16X6_PLANE_BYTES), planes[plane]);

    uint32_t *warp_exponents = shared_memory<uint32_t>();
    exponent = __reduce_max_sync(~0u, exponent);
    if (threadIdx.x % WARP == 0) warp_exponents[threadIdx.x / WARP] = exponent;
    __syncthreads();
    if (threadIdx.x >= WARP) return;
    exponent = __reduce_max_sync(~0u, warp_exponents[threadIdx.x % (PACK_THREADS / WARP)]);
    if (threadIdx.x == 0) store(out.exponents + index, exponent);
}

template <class T> DEVICE void bf16x6_pack(const pack_params &p, slice work) {
    if (is_zero(value_of<T>(p.alpha))) return;
    int64_t item = block_item(work);
    item < p.items_of_a ? pack_slab<T, false>(p, item) : pack_slab<T, true>(p, item - p.items_of_a);
}
