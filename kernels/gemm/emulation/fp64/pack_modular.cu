// The three passes over an FP64 operand. They also absorb transposes, conjugation, alignment and
// structure. Memory bounds them.
#include "gemm/emulation/fp64/moduli.cuh"
#include "gemm/emulation/lines.cuh"

constexpr int BIAS = 1023, FRACTION_BITS = 52;
// Between lines whose largest exponents are within this, no result overflows or is subnormal.
constexpr int RANGE = 440;

DEVICE uint32_t high_magnitude(double x) { return __double_as_longlong(x) >> 32 & 0x7FFFFFFF; }
DEVICE int biased_exponent(double x) { return high_magnitude(x) >> 20; }
DEVICE bool is_nonzero(double x) { return uint64_t(__double_as_longlong(x)) << 1 != 0; }

// |x| / 2^unit, cut to 21 bits, and 0 where FP32 would underflow.
DEVICE float size_in(double x, int unit) {
    int bits = int(high_magnitude(x)) - ((BIAS + unit - 127) << 20);
    return bits < 1 << 20 ? 0 : __uint_as_float(uint32_t(bits) << 3);
}
DEVICE float size_in(c64 x, int unit) {
    float re = size_in(x.re, unit), im = size_in(x.im, unit);
    return sqrtf(re * re + im * im);
}

// The biased exponent of its lowest bit that is set, plus FRACTION_BITS.
DEVICE int lowest_bit(double x) {
    uint32_t low = __double_as_longlong(x), high = high_magnitude(x) | 1 << 20;
    return is_nonzero(x) ? biased_exponent(x) + __ffs(low ? low : high) + (low ? -1 : 31)
                         : INT32_MAX;
}

// Sums over a part of a line, in units of its largest exponent so far.
template <class T> struct line_sums {
    static constexpr bool IS_COMPLEX = traits<T>::complex;
    int unit, nonzeros, lowest;
    float sum, squares;
    float parts[2]; // of the real and the imaginary magnitudes, which underflow does not make zero

    static DEVICE float at_least_normal(float x, bool is_nonzero) {
        return is_nonzero ? max(x, 0x1p-126f) : 0;
    }

    DEVICE void raise_unit(int to) {
        float factor = unit - to < -126 ? 0 : power_of_two(unit - to);
        sum *= factor;
        squares *= factor * factor;
        if (IS_COMPLEX)
            for (float &part : parts) part = at_least_normal(part * factor, part > 0);
        unit = to;
    }

    DEVICE void add(const T (&x)[PACK_RUN]) {
        int top = unit + BIAS;
        for_each<PACK_RUN>([&](int e) {
            top = max(top,
                      max(biased_exponent(real_part(x[e])), biased_exponent(imaginary_part(x[e]))));
        });
        raise_unit(min(top - BIAS, RANGE + 1));
        for_each<PACK_RUN>([&](int e) {
            int own = min(lowest_bit(real_part(x[e])), lowest_bit(imaginary_part(x[e])));
            float size = size_in(x[e], unit);
            nonzeros += own != INT32_MAX;
            lowest = min(lowest, own);
            sum += size;
            squares += size * size;
            if (IS_COMPLEX)
                for_each<2>([&](int n) {
                    double part = n ? imaginary_part(x[e]) : real_part(x[e]);
                    parts[n] += at_least_normal(size_in(part, unit), is_nonzero(part));
                });
        });
    }

    static DEVICE line_sums joined(line_sums a, line_sums b) {
        int unit = max(a.unit, b.unit);
        a.raise_unit(unit);
        b.raise_unit(unit);
        return {unit,
                a.nonzeros + b.nonzeros,
                min(a.lowest, b.lowest),
                a.sum + b.sum,
                a.squares + b.squares,
                {a.parts[0] + b.parts[0], a.parts[1] + b.parts[1]}};
    }

    DEVICE float balance() const {
        float lesser = min(parts[0], parts[1]), greater = max(parts[0], parts[1]);
        return IS_COMPLEX ? at_least_normal(lesser / greater, lesser > 0) : 0;
    }

    // The units then put the mean nonzero magnitude between 16 and 32.
    DEVICE line_survey survey() const {
        // Covers the bits that were cut, underflow, and the rounding of the sums.
        constexpr float UPWARDS = 1.001f;
        if (nonzeros == 0) return {};
        if (unit > RANGE || squares < 1) return {{0, NAN, 0, INFINITY}};
        int shift = 4 - exponent_of(sum / nonzeros);
        float norm = sqrtf(squares) * UPWARDS;
        int depth = unit + BIAS + FRACTION_BITS - lowest;
        return {{norm * power_of_two(shift), sum * UPWARDS * power_of_two(shift),
                 (sqrtf(nonzeros) - 1) / 2, depth > 100 ? INFINITY : norm * power_of_two(depth)},
                unit - shift,
                balance()};
    }
};

// A block takes a chunk of k in a group of lines.
template <class T> struct group_reader : group_place {
    const modular_pack_params &p;
    uint32_t entry;
    int chunk, line;

    DEVICE group_reader(const modular_pack_params &p, slice work)
        : group_place(p.lines), p(p), entry(block_item(work)) {
        // Neighbouring blocks read neighbouring memory.
        if (k_major) chunk = divmod(entry, p.chunks);
        line = divmod(entry, p.groups) * GROUP_LINES + own_line;
        if (!k_major) chunk = divmod(entry, p.chunks);
    }

    DEVICE line_survey *survey() const {
        return p.surveys + int64_t(entry) * p.surveyed_lines + line;
    }

    // Calls `use(x, k)` for the thread's runs, which are zeros past the edges or if unwanted.
    template <int AHEAD, class Use>
    DEVICE void sweep(int first, int end, bool is_wanted, Use use) const {
        int k_size = is_wanted && line < p.lines.rows ? p.lines.cols : 0;
#pragma unroll 1
        for (int k = first + own_k; k < end; k += AHEAD * PACK_TURN_K) {
            T x[AHEAD][PACK_RUN];
            read_runs<PACK_TURN_K>(x, p.lines, entry, line, k, max(k_size - k, 0));
            for_each<AHEAD>([&](int n) {
                if (k + n * PACK_TURN_K < end) use(x[n], k + n * PACK_TURN_K);
            });
        }
    }

    // Calls `use(x, to)` for those of the chunk, with their place in the first plane.
    template <int AHEAD, class Use> DEVICE void pack(const line_survey &own, Use use) const {
        if (line >= p.lines.rows) return;
        int8_t *to = p.planes + (entry * p.lines.rows + line) * p.pitch;
        int first = chunk * PACKED_CHUNK_K;
        sweep<AHEAD>(first, min(first + PACKED_CHUNK_K, p.pitch), own.norms.norm > 0,
                     [&](const T(&x)[PACK_RUN], int k) { use(x, to + k); });
    }
};

template <class Byte> DEVICE void store_run(int8_t *to, Byte byte) {
    static_assert(PACK_RUN == 8);
    store(reinterpret_cast<bundle<uint32_t, 2> *>(to),
          {packed_bytes(byte(0), byte(1), byte(2), byte(3)),
           packed_bytes(byte(4), byte(5), byte(6), byte(7))});
}

// An alpha of zero leaves the operands unread, and every tile to the native kernel.
template <class T> DEVICE void survey_lines(const modular_pack_params &p, slice work) {
    group_reader<T> reader(p, work);
    line_sums<T> sums = {-RANGE, 0, INT32_MAX};
    if (is_zero(value_of<T>(p.alpha)))
        sums = {RANGE + 1, 1};
    else
        reader.template sweep<2 / PARTS<T>>(0, p.pitch, true,
                                            [&](const T(&x)[PACK_RUN], int) { sums.add(x); });
    static_assert(group_place::SLOTS * sizeof sums <= SURVEY_SHARED_BYTES);
    sums = reader.over_line(sums, shared_memory<line_sums<T>>(),
                            [](auto a, auto b) { return line_sums<T>::joined(a, b); });
    if (reader.own_k == 0) store(reader.survey(), sums.survey());
}

template <class T> DEVICE void pack_bounds(const modular_pack_params &p, slice work) {
    // A complex magnitude may have been rounded up.
    constexpr float DOWNWARDS = traits<T>::complex ? 0.999f : 1;
    group_reader<T> reader(p, work);
    line_survey own = load(reader.survey());
    reader.template pack<2 / PARTS<T>>(own, [&](const T(&x)[PACK_RUN], int8_t *to) {
        store_run(to, [&](int e) { return int(min(size_in(x[e], own.unit) * DOWNWARDS, 127.0f)); });
    });
}

// An integer is held plus 2^63, as eight unsigned bytes. Their sum, weighted by 256^n mod p, has
// its residue and is small. The imaginary part's weights have the factor j.
struct byte_weights {
    uint32_t low, high, start;
};
struct residue_rule {
    byte_weights parts[2];
    uint32_t modulus, reciprocal;
};
struct residue_rules {
    residue_rule of[MOST_MODULI<ELEMENT>];
};

constexpr byte_weights weights_for(uint32_t p, uint32_t factor) {
    uint64_t bytes = 0;
    for (uint32_t n = 0, weight = factor; n < 8; n++, weight = weight * 256 % p)
        bytes |= uint64_t(weight) << 8 * n;
    return {uint32_t(bytes), uint32_t(bytes >> 32), p - uint32_t((1ULL << 63) % p * factor % p)};
}

constexpr residue_rules make_rules(bool is_complex) {
    residue_rules rules = {};
    for (int i = 0; i < MOST_MODULI<ELEMENT>; i++) {
        uint32_t p = modulus_of(is_complex, i);
        rules.of[i] = {{weights_for(p, 1), weights_for(p, is_complex ? root_of_minus_one(p) : 0)},
                       p,
                       uint32_t((1ULL << 32) / p)};
        rules.of[i].parts[0].start += p << 12; // so that the imaginary part can be subtracted
    }
    return rules;
}

CONSTANT_TABLE residue_rules RULES = make_rules(traits<ELEMENT>::complex);

// 2^63 plus the integer nearest to 2^shift x, which is under 2^63.
DEVICE uint64_t biased_integer(double x, int shift) {
    int64_t bits = __double_as_longlong(x);
    int places = BIAS + 62 - shift - biased_exponent(x);
    uint64_t significand = uint64_t(bits) << 11 | 1ULL << 63;
    uint64_t whole = places > 63 ? 0 : ((significand >> places) + 1) >> 1;
    return (bits < 0 ? -whole : whole) ^ 1ULL << 63;
}

DEVICE uint32_t weighted_bytes(uint64_t x, byte_weights w) {
    return dp4a(uint32_t(x), w.low, dp4a(uint32_t(x >> 32), w.high, w.start));
}

// From -p / 2 to p / 2. The quotient is exact for an x under 2^22.
DEVICE uint32_t centred_residue(uint32_t x, const residue_rule &rule) {
    return x - uint32_t((uint64_t(x) * rule.reciprocal + (1U << 31)) >> 32) * rule.modulus;
}

template <class T> DEVICE void pack_residues(const modular_pack_params &p, slice work) {
    moduli_choice choice = load(p.choice);
    if (choice.moduli == 0) return;
    group_reader<T> reader(p, work);
    line_survey own = load(reader.survey());
    int shift = own.norms.norm > 0 ? scale_log2(own, choice.radius) : 0;
    reader.template pack<1>(own, [&](const T(&x)[PACK_RUN], int8_t *to) {
        uint64_t re[PACK_RUN], im[PACK_RUN];
        for_each<PACK_RUN>([&](int e) {
            re[e] = biased_integer(real_part(x[e]), shift);
            im[e] = biased_integer(imaginary_part(x[e]), shift);
        });
#pragma unroll 1
        for (int i = 0; i < choice.moduli; i++) {
            const residue_rule &rule = RULES.of[i];
            for_each<PARTS<T>>([&](int part) {
                store_run(to, [&](int e) {
                    uint32_t real = weighted_bytes(re[e], rule.parts[0]);
                    uint32_t turned = PARTS<T> > 1 ? weighted_bytes(im[e], rule.parts[1]) : 0;
                    return centred_residue(part ? real - turned : real + turned, rule);
                });
                to += p.plane_bytes;
            });
        }
    });
}

MODULAR_PACK_KERNELS(DEFINE_KERNEL)
