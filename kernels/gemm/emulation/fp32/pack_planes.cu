// Splits operands into planes. This also absorbs transposes, conjugation, alignment and structure.
// Memory bounds it.
#include "gemm/emulation/cancellation.cuh"
#include "gemm/emulation/fp32/guard.cuh"

using packed_run = bundle<uint32_t, PACK_RUN / 2>;

// A thread's runs of one line, in one sum.
template <class T> struct line_reader : group_place {
    static constexpr int REALS = traits<T>::complex ? 2 : 1, COUNT = PACK_RUN / REALS;
    const matrix &m;
    bool is_doubled;
    int k_size;
    uint32_t entry;
    int64_t first_k;

    DEVICE line_reader(const pack_params &p, bool is_b, uint32_t sum)
        : group_place(p.sources[is_b]), m(p.sources[is_b]), is_doubled(traits<T>::complex && is_b),
          k_size(k_of_sum(p.planes, sum)), entry(sum),
          first_k(int64_t(divmod(entry, p.planes.splits)) * p.planes.split_k) {}

    // Runs that are a turn apart, with zeros past the edges.
    template <int AHEAD> DEVICE void read(float (&x)[AHEAD][PACK_RUN], int line, int k) const {
        T runs[AHEAD][COUNT];
        int i = line >> int(is_doubled);
        read_runs<PACK_TURN_K / REALS>(runs, m, entry, i, (first_k + k) / REALS,
                                       i < m.rows ? max(k_size - k, 0) / REALS : 0);
        if constexpr (traits<T>::complex)
            for_each<AHEAD * COUNT>([&](int e) {
                T &z = runs[e / COUNT][e % COUNT];
                if (is_doubled) z = line % 2 ? T{z.im, z.re} : T{z.re, -z.im};
            });
        memcpy(x, runs, sizeof x);
    }
};

DEVICE packed_run *plane_run(char *line, int k, int slots, int plane) {
    return reinterpret_cast<packed_run *>(
        line + 2 * ((k / PLANE_K * slots + plane) * PLANE_K + k % PLANE_K));
}

DEVICE uint32_t magnitude_bits(float x) { return __float_as_uint(x) & 0x7FFFFFFF; }

template <class T> DEVICE void sample_sum(const pack_params &p, uint32_t sum) {
    constexpr int REALS = line_reader<T>::REALS;
    line_reader<T> at(p, false, sum);
    bool cancels = cancels_at_once<T>(p.sources[0], p.sources[1], at.entry, 1, at.first_k / REALS,
                                      at.k_size / REALS, shared_memory<uint32_t>());
    if (threadIdx.x == 0) store(p.planes.cancels + sum, uint8_t(cancels));
}

// A block takes a group of lines. One sweep finds each one's largest magnitude, which a power of
// two then brings to [2^14, 2^15). The next splits and counts. It goes backwards, from what the
// registers and then L2 still hold.
template <class T, int HELD_K> DEVICE void split_lines(const pack_params &p, slice work) {
    // Unscaling stays within FP32's range for lines whose largest exponent lies between these.
    constexpr int LOWEST = -99, HIGHEST = 88, TOP = 14;
    constexpr int SLOTS = group_place::SLOTS, AHEAD = HELD_K / PACK_TURN_K;
    constexpr uint32_t HAS_FRACTION = 1U << 31;
    static_assert(PLANES_MOST_K_LOG2 < 15, "two counts and that flag share a word");
    if (is_zero(value_of<T>(p.planes.alpha))) return;
    if (block_item(work) < p.samplings) return sample_sum<T>(p, block_item(work));
    int64_t sum = block_item(work) - p.samplings;
    bool is_b = sum >= p.items_of_a;
    const packed_planes &out = p.planes.operands[is_b];
    sum -= is_b ? p.items_of_a : 0;
    int group = divmod(sum, out.groups);
    line_reader<T> reader(p, is_b, sum);
    int line = group * GROUP_LINES + reader.own_line;
    uint32_t *shared = shared_memory<uint32_t>(), largest = 0, counts = 0;

    float held[AHEAD][PACK_RUN];
    int first = 0;
#pragma unroll 1
    for (;; first += HELD_K) {
        reader.read(held, line, first + reader.own_k);
        for_each<AHEAD * PACK_RUN>([&](int e) {
            largest = max(largest, magnitude_bits(held[e / PACK_RUN][e % PACK_RUN]));
        });
        if (first + HELD_K >= p.planes.split_k) break;
    }
    largest = reader.over_line(largest, shared, [](uint32_t a, uint32_t b) { return max(a, b); });
    int exponent = int(largest >> 23) - 127;
    bool is_in_range = exponent >= LOWEST && exponent <= HIGHEST;
    exponent = is_in_range ? exponent : TOP;
    float scale = power_of_two(TOP - exponent);
    uint32_t least_large = largest - (12 << 23), least_whole = (127 + exponent - TOP - 13) << 23;

    char *to = out.halves + (sum * out.groups * GROUP_LINES + line) * p.planes.halves_pitch;
    auto split = [&](const float(&x)[PACK_RUN], int k) {
        if (k >= p.planes.split_k) return;
        packed_run high, low;
        for_each<PACK_RUN / 2>([&](int e) {
            float even = x[2 * e] * scale, odd = x[2 * e + 1] * scale;
            high.at[e] = f16_pair(even, odd);
            low.at[e] = f16_pair((even - f16_to_float(high.at[e])) * LOW_SCALE,
                                 (odd - f16_to_float(high.at[e] >> 16)) * LOW_SCALE);
        });
        for_each<PACK_RUN>([&](int e) {
            uint32_t size = magnitude_bits(x[e]);
            counts += (size >= least_large) + ((size != 0 && size < least_whole) << 16);
        });
        if (counts < HAS_FRACTION)
            for_each<PACK_RUN>([&](int e) { counts |= x[e] != rintf(x[e]) ? HAS_FRACTION : 0; });
        store(plane_run(to, k, 2, 0), high);
        store(plane_run(to, k, 2, 1), low);
    };
#pragma unroll 1
    for (;;) {
        for_each<AHEAD>([&](int n) { split(held[n], first + reader.own_k + n * PACK_TURN_K); });
        if ((first -= HELD_K) < 0) break;
        reader.read(held, line, first + reader.own_k);
    }
    counts = reader.over_line(counts, shared + SLOTS, [](uint32_t a, uint32_t b) {
        return (a + b) | (a & HAS_FRACTION) | (b & HAS_FRACTION);
    });
    float most = __uint_as_float(largest);
    int16_t integers = counts >= HAS_FRACTION || most == 0 || most >= 0x1p30f ? NOT_INTEGERS
                       : most > 0x1p11f                                       ? WIDE_INTEGERS
                                                                              : NARROW_INTEGERS;
    // A line of zeros gives exact zeros. Inf and NaN are out of range.
    int small = largest == 0 ? 0 : reader.k_size - (is_in_range ? counts & 0xFFFF : 0);
    if (reader.own_k == 0)
        store(out.factors + sum * out.groups * GROUP_LINES + line, power_of_two(exponent - TOP));
    line_counts worst =
        block_worst({small, int16_t((counts & ~HAS_FRACTION) >> 16), integers}, shared + 2 * SLOTS);
    if (threadIdx.x == 0) store(out.counts + sum * out.groups + group, worst);
}

template <class T> DEVICE void pack_halves(const pack_params &p, slice work) {
    split_lines<T, PACK_HELD_K>(p, work);
}
// With half as many lines under way, more of a long one stays in registers and in L2.
template <class T> DEVICE void pack_long_halves(const pack_params &p, slice work) {
    split_lines<T, PACK_LONG_HELD_K>(p, work);
}

// x = (high + middle + low) / BFLOAT_SCALE exactly. The low plane meets only the other operand's
// high plane, which is zero only for a zero. So an Inf or NaN put there acts as in plain FP32,
// provided that its own high plane has its sign.
DEVICE void split_bfloats(packed_run (&planes)[3], int pair, float x, float y) {
    constexpr float STAND_IN = 0x1p-126f;
    float rest_x = isfinite(x) ? x * BFLOAT_SCALE : copysignf(STAND_IN, x);
    float rest_y = isfinite(y) ? y * BFLOAT_SCALE : copysignf(STAND_IN, y);
    for_each<2>([&](int plane) { planes[plane].at[pair] = take_bfloats(rest_x, rest_y); });
    planes[2].at[pair] = bf16_pair(isfinite(x) ? rest_x : x, isfinite(y) ? rest_y : y);
}

// Whether a tile with lines of this strip reads any of the chunk of k from `first`.
template <class T> DEVICE bool reads_chunk(const pack_params &p, bool is_b, int strip, int first) {
    if (p.triangle.place != (is_b ? TRIANGLE_IN_B : TRIANGLE_IN_A)) return true;
    k_span span = stored_slices(p.triangle, traits<T>::complex, strip * PLANES_STRIP, PLANES_STRIP,
                                (p.planes.split_k + PLANES_SLICE_K - 1) / PLANES_SLICE_K);
    return first < (span.first + span.count) * PLANES_SLICE_K &&
           first + p.planes.chunk_k > span.first * PLANES_SLICE_K;
}

// Whether the guard may refuse a tile that reads the strip's chunk, given the other operand's worst
// lines. It refuses a triangle's shortest lines, but their tiles read little.
template <class T>
DEVICE bool needs_bfloats(const pack_params &p, bool is_b, int sum, int strip, int first) {
    const packed_planes &rest = p.planes.operands[!is_b];
    if (!reads_chunk<T>(p, is_b, strip, first)) return false;
    if (!rest.halves) return true;
    bool cancels = load(p.planes.cancels + sum);
    line_counts own = lane_counts(p.planes.operands[is_b], sum, strip * PLANES_STRIP, PLANES_STRIP),
                other = {};
#pragma unroll 4
    for (int group = threadIdx.x; group < rest.groups; group += PACK_THREADS) {
        bool is_met = reads_chunk<T>(p, !is_b, group / (PLANES_STRIP / GROUP_LINES), first);
        line_counts next = is_met ? counts_at(rest, sum, group) : line_counts{};
        other = {max(other.small, next.small), int16_t(max(other.tiny, next.tiny)),
                 int16_t(max(other.integers, next.integers))};
    }
    other = block_worst(other, shared_memory<uint32_t>() + WARP);
    return !admits(warp_worst(own), other, k_of_sum(p.planes, sum)) | cancels;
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
    if (!needs_bfloats<T>(p, is_b, sum, strip, first)) {
        if (threadIdx.x == 0) store(out.exponents + item, 0U);
        return;
    }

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
            float held[AHEAD][1][PACK_RUN];
            for_each<AHEAD>([&](int n) { reader.read(held[n], line + n * TURN_LINES, k); });
            for_each<AHEAD>([&](int n) {
                const float *x = held[n][0];
                if (line + n * TURN_LINES >= lines) return;
                char *to = out.bfloats + (sum * out.groups * GROUP_LINES + line + n * TURN_LINES) *
                                             planes.bfloats_pitch;
                packed_run runs[3];
                for_each<PACK_RUN / 2>(
                    [&](int e) { split_bfloats(runs, e, x[2 * e], x[2 * e + 1]); });
                for_each<PACK_RUN>([&](int e) {
                    largest = max(largest, isfinite(x[e]) ? magnitude_bits(x[e]) : 0);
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
