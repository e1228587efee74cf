// Splits operands into planes. This also absorbs transposes, conjugation, alignment and structure.
// Memory bounds it.
#include "gemm/emulation/fp32/guard.cuh"

using packed_run = bundle<uint32_t, PACK_RUN / 2>;

// A thread's runs of one line, in one sum. Neighbouring lanes follow the direction that is closer
// together in memory, and fill whole sectors either way.
template <class T> struct line_reader {
    static constexpr int REALS = traits<T>::complex ? 2 : 1, COUNT = PACK_RUN / REALS;
    const matrix &m;
    bool is_doubled, k_major;
    int own_line, own_k, k_size;
    uint32_t entry;
    int64_t first_k;

    DEVICE line_reader(const pack_params &p, bool is_b, uint32_t sum)
        : m(p.sources[is_b]), is_doubled(traits<T>::complex && is_b),
          k_major(llabs(m.col_stride) < llabs(m.row_stride)),
          own_line(k_major ? threadIdx.x / WARP : threadIdx.x % COUNTED_LINES),
          own_k((k_major ? threadIdx.x % WARP : threadIdx.x / COUNTED_LINES) * PACK_RUN),
          k_size(k_of_sum(p.planes, sum)), entry(sum),
          first_k(int64_t(divmod(entry, p.planes.splits)) * p.planes.split_k) {}

    DEVICE void read_entries(T (&run)[COUNT], int64_t i, int64_t j, int count) const {
        if (!is_plain<T>(m)) {
            T held[COUNT] = {}; // in local memory, which keeps this path's code small
#pragma unroll 1
            for (int e = 0; e < count; e++)
                held[e] = entry_of<T>(m, batch_address(&m, entry), i, j + e);
            return for_each<COUNT>([&](int e) { run[e] = held[e]; });
        }
        using half_run = bundle<T, COUNT / 2>;
        const T *first = corner<T>(m, entry) + i * m.row_stride + j * m.col_stride;
        if (count == COUNT && m.col_stride == 1 && uintptr_t(first) % sizeof(half_run) == 0) {
            const half_run *halves = reinterpret_cast<const half_run *>(first);
            half_run loaded[2] = {load(halves), load(halves + 1)};
            memcpy(run, loaded, sizeof run);
        } else {
            for_each<COUNT>(
                [&](int e) { run[e] = e < count ? load(first + e * m.col_stride) : T{}; });
        }
        for_each<COUNT>([&](int e) { run[e] = conjugate_if(m.conjugated, run[e]); });
    }

    // With zeros past the edges.
    DEVICE void read(float (&x)[PACK_RUN], int line, int k) const {
        T run[COUNT];
        int i = line >> int(is_doubled);
        read_entries(run, i, (first_k + k) / REALS,
                     i < m.rows ? min(max(k_size - k, 0), PACK_RUN) / REALS : 0);
        if constexpr (traits<T>::complex)
            for_each<COUNT>([&](int e) {
                if (is_doubled)
                    run[e] = line % 2 ? T{run[e].im, run[e].re} : T{run[e].re, -run[e].im};
            });
        memcpy(x, run, sizeof x);
    }

    // Calls `use(x, k)` for the runs from `first` to `end`, with several on their way.
    template <int AHEAD, class Use> DEVICE void sweep(int line, int first, int end, Use use) const {
#pragma unroll 1
        for (int k = first + own_k; k < end; k += AHEAD * PACK_TURN_K) {
            float x[AHEAD][PACK_RUN];
            for_each<AHEAD>([&](int n) {
                if (k + n * PACK_TURN_K < end) read(x[n], line, k + n * PACK_TURN_K);
            });
            for_each<AHEAD>([&](int n) {
                if (k + n * PACK_TURN_K < end) use(x[n], k + n * PACK_TURN_K);
            });
        }
    }

    // Every thread gets the values of its line's threads, combined.
    template <class Combine>
    DEVICE uint32_t over_line(uint32_t value, uint32_t *shared, Combine combine) const {
        for (int mask = WARP / 2; mask >= (k_major ? 1 : COUNTED_LINES); mask /= 2)
            value = combine(value, from_lane_xor(value, mask));
        if (k_major) return value;
        if (threadIdx.x % WARP < COUNTED_LINES)
            shared[threadIdx.x / WARP * COUNTED_LINES + own_line] = value;
        __syncthreads();
        value = shared[own_line];
        for (int warp = 1; warp < PACK_THREADS / WARP; warp++)
            value = combine(value, shared[warp * COUNTED_LINES + own_line]);
        return value;
    }
};

DEVICE packed_run *plane_run(char *line, int k, int slots, int plane) {
    return reinterpret_cast<packed_run *>(
        line + 2 * ((k / PLANE_K * slots + plane) * PLANE_K + k % PLANE_K));
}

DEVICE uint32_t magnitude_bits(float x) { return __float_as_uint(x) & 0x7FFFFFFF; }
DEVICE float power_of_two(int exponent) { return __int_as_float((127 + exponent) << 23); }

// Every thread gets the block's largest.
DEVICE uint32_t block_max(uint32_t value, uint32_t *shared) {
    value = warp_max(value);
    if (threadIdx.x % WARP == 0) shared[threadIdx.x / WARP] = value;
    __syncthreads();
    return warp_max(shared[threadIdx.x % (PACK_THREADS / WARP)]);
}

// A block takes COUNTED_LINES lines. One sweep finds each one's largest magnitude, which a power of
// two then brings to [2^14, 2^15). The next splits and counts.
template <class T> DEVICE void pack_halves(const pack_params &p, slice work) {
    // Unscaling stays within FP32's range for lines whose largest exponent lies between these.
    constexpr int LOWEST = -99, HIGHEST = 88, TOP = 14;
    constexpr int SLOTS = PACK_THREADS / WARP * COUNTED_LINES;
    static_assert(PLANES_MOST_K_LOG2 < 16, "two counts share a word");
    if (is_zero(value_of<T>(p.planes.alpha))) return;
    int64_t sum = block_item(work);
    bool is_b = sum >= p.items_of_a;
    const packed_planes &out = p.planes.operands[is_b];
    sum -= is_b ? p.items_of_a : 0;
    int group = divmod(sum, out.groups);
    line_reader<T> reader(p, is_b, sum);
    int line = group * COUNTED_LINES + reader.own_line;
    uint32_t *shared = shared_memory<uint32_t>(), largest = 0, counts = 0;

    reader.template sweep<3>(line, 0, reader.k_size, [&](const float(&x)[PACK_RUN], int) {
        for_each<PACK_RUN>([&](int e) { largest = max(largest, magnitude_bits(x[e])); });
    });
    largest = reader.over_line(largest, shared, [](uint32_t a, uint32_t b) { return max(a, b); });
    int exponent = int(largest >> 23) - 127;
    bool is_in_range = exponent >= LOWEST && exponent <= HIGHEST;
    exponent = is_in_range ? exponent : TOP;
    float scale = power_of_two(TOP - exponent);
    uint32_t least_large = largest - (12 << 23), least_whole = (127 + exponent - TOP - 13) << 23;

    char *to = out.halves + (sum * out.groups * COUNTED_LINES + line) * p.planes.halves_pitch;
    reader.template sweep<3>(line, 0, p.planes.split_k, [&](const float(&x)[PACK_RUN], int k) {
        packed_run high, low;
        for_each<PACK_RUN / 2>([&](int e) {
            float first = x[2 * e] * scale, second = x[2 * e + 1] * scale;
            high.at[e] = f16_pair(first, second);
            low.at[e] = f16_pair((first - f16_to_float(high.at[e])) * LOW_SCALE,
                                 (second - f16_to_float(high.at[e] >> 16)) * LOW_SCALE);
        });
        for_each<PACK_RUN>([&](int e) {
            uint32_t size = magnitude_bits(x[e]);
            counts += (size >= least_large) + ((size != 0 && size < least_whole) << 16);
        });
        store(plane_run(to, k, 2, 0), high);
        store(plane_run(to, k, 2, 1), low);
    });
    counts = reader.over_line(counts, shared + SLOTS, [](uint32_t a, uint32_t b) { return a + b; });
    // A line of zeros gives exact zeros. Inf and NaN are out of range.
    uint32_t small = largest == 0 ? 0 : reader.k_size - (is_in_range ? counts & 0xFFFF : 0);
    if (reader.own_k == 0)
        store(out.factors + sum * out.groups * COUNTED_LINES + line, power_of_two(exponent - TOP));
    bundle<int32_t, 2> worst = {int(block_max(small, shared + 2 * SLOTS)),
                                int(block_max(counts >> 16, shared + 3 * SLOTS))};
    if (threadIdx.x == 0)
        store(reinterpret_cast<decltype(&worst)>(out.counts) + sum * out.groups + group, worst);
}

// x = (high + middle + low) / BFLOAT_SCALE exactly. The low plane meets only the other operand's
// high plane, which is zero only for a zero. So an Inf or NaN put there acts as in plain FP32,
// provided that its own high plane has its sign.
DEVICE void split_bfloats(packed_run (&planes)[3], int pair, float x, float y) {
    constexpr float STAND_IN = 0x1p-126f;
    float rest_x = isfinite(x) ? x * BFLOAT_SCALE : copysignf(STAND_IN, x);
    float rest_y = isfinite(y) ? y * BFLOAT_SCALE : copysignf(STAND_IN, y);
    for_each<2>([&](int plane) {
        uint32_t both = planes[plane].at[pair] = bf16_pair(rest_x, rest_y);
        rest_x -= __uint_as_float(both << 16);
        rest_y -= __uint_as_float(both & 0xFFFF0000);
    });
    planes[2].at[pair] = bf16_pair(isfinite(x) ? rest_x : x, isfinite(y) ? rest_y : y);
}

// Whether the guard admits every tile of the strip, even against the other operand's worst lines.
DEVICE bool needs_no_bfloats(const planes_layout &p, bool is_b, int sum, int strip) {
    constexpr int GROUPS = PLANES_STRIP / COUNTED_LINES;
    if (!p.operands[0].halves) return false;
    line_counts own =
        worst_counts<WARP>(p.operands[is_b], sum, strip * GROUPS, (strip + 1) * GROUPS);
    line_counts other = worst_counts<PACK_THREADS>(p.operands[!is_b], sum, 0, INT32_MAX);
    uint32_t *shared = shared_memory<uint32_t>();
    other = {int(block_max(other.small, shared + WARP)),
             int(block_max(other.tiny, shared + 2 * WARP))};
    return admits(own, other, k_of_sum(p, sum));
}

// A block takes a chunk of k of one strip. Blocks are few, since most calls need nothing of them.
template <class T> DEVICE void pack_bfloats(const pack_params &p, slice work) {
    const planes_layout &planes = p.planes;
    if (is_zero(value_of<T>(planes.alpha))) return;
    int64_t item = block_item(work);
    bool is_b = item >= p.items_of_a;
    const packed_planes &out = planes.operands[is_b];
    int64_t sum = item -= is_b ? p.items_of_a : 0;
    int first = divmod(sum, planes.chunks) * planes.chunk_k, strip = divmod(sum, out.strips);
    if (needs_no_bfloats(planes, is_b, sum, strip)) return;

    line_reader<T> reader(p, is_b, sum);
    // A warp takes 8 lines by 32 values of k, and the block's warps lie side by side.
    constexpr int TURN_LINES = PACK_THREADS / 4, AHEAD = 2;
    int own_line =
        threadIdx.x / WARP * 8 + (reader.k_major ? threadIdx.x % WARP / 4 : threadIdx.x % 8);
    int own_k = (reader.k_major ? threadIdx.x % 4 : threadIdx.x % WARP / 8) * PACK_RUN;
    int end = min(first + planes.chunk_k, planes.split_k),
        lines = min((strip + 1) * PLANES_STRIP, out.lines);
    uint32_t largest = 0;
#pragma unroll 1
    for (int k = first + own_k; k < end; k += 4 * PACK_RUN)
#pragma unroll 1
        for (int line = strip * PLANES_STRIP + own_line; line < lines; line += AHEAD * TURN_LINES) {
            float x[AHEAD][PACK_RUN];
            for_each<AHEAD>([&](int n) { reader.read(x[n], line + n * TURN_LINES, k); });
            for_each<AHEAD>([&](int n) {
                if (line + n * TURN_LINES >= lines) return;
                char *to =
                    out.bfloats + (sum * out.groups * COUNTED_LINES + line + n * TURN_LINES) *
                                      planes.bfloats_pitch;
                packed_run runs[3];
                for_each<PACK_RUN / 2>(
                    [&](int e) { split_bfloats(runs, e, x[n][2 * e], x[n][2 * e + 1]); });
                for_each<PACK_RUN>([&](int e) {
                    largest = max(largest, isfinite(x[n][e]) ? magnitude_bits(x[n][e]) : 0);
                });
                for_each<3>([&](int plane) {
                    store(plane_run(to, k, planes.bfloat_slots, plane), runs[plane]);
                });
            });
        }
    largest = block_max(largest, shared_memory<uint32_t>());
    if (threadIdx.x == 0) store(out.exponents + item, largest >> 23);
}

PACK_KERNELS(DEFINE_KERNEL)
