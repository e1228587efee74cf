// Chooses the moduli, and later joins the residues. Memory bounds the latter.
#include "gemm/common/output.cuh"
#include "gemm/emulation/cancellation.cuh"
#include "gemm/emulation/fp64/moduli.cuh"

constexpr int PLANES = MOST_MODULI<ELEMENT> * PARTS<ELEMENT>, QUADS = (PLANES + 3) / 4;
constexpr int WHOLE_BYTES = 16, SHARE_BYTES = 3;

// With P the product of the moduli, a sum is X = sum(residue c) - q P, where each c is 1 modulo its
// own modulus and 0 modulo the others, and q is the nearest integer to sum(residue c / P). A word
// has one byte of c, or of c / P, for each of four planes, so dp4a does the multiplying.
struct basis {
    uint32_t bytes[PARTS<ELEMENT>][WHOLE_BYTES + SHARE_BYTES][QUADS];
    uint64_t product_low, product_high;
    float radius;
};

constexpr basis basis_of(int moduli) {
    constexpr bool IS_COMPLEX = traits<ELEMENT>::complex;
    uint128 product = 1;
    for (int i = 0; i < moduli; i++) product *= modulus_of(IS_COMPLEX, i);
    basis b = {{}, uint64_t(product), uint64_t(product >> 64)};
    for (int i = 0; i < moduli; i++) {
        int p = modulus_of(IS_COMPLEX, i), inverse = inverse_of(product / p % p, p);
        // re = (u + v) / 2 and im = (u - v) / 2j, where 1 / j = -j.
        int of_re = IS_COMPLEX ? inverse * (p + 1) / 2 % p : inverse;
        int of_im = IS_COMPLEX ? of_re * root_of_minus_one(p) % p : 0;
        for (int n = 0; n < PARTS<ELEMENT> * PARTS<ELEMENT>; n++) {
            int part = n / 2, plane = i * PARTS<ELEMENT> + n % 2;
            int factor = part == 0 ? of_re : n % 2 ? of_im : p - of_im;
            uint128 whole = product / p * factor, share = (uint64_t(factor) << 8 * SHARE_BYTES) / p;
            for (int at = 0; at < WHOLE_BYTES + SHARE_BYTES; at++) {
                uint8_t byte = at < WHOLE_BYTES ? whole >> 8 * at : share >> 8 * (at - WHOLE_BYTES);
                b.bytes[part][at][plane / 4] |= uint32_t(byte) << plane % 4 * 8;
            }
        }
    }
    // By Cauchy and Schwarz, |X| is at most radius^2 = 0.49 P, and a little more from rounding.
    // That leaves room for the error in q.
    double square = 0.49 * (double(b.product_high) * 0x1p64 + double(b.product_low)), root = 0x1p63;
    for (int step = 0; step < 64; step++) root = (root + square / root) / 2;
    b.radius = float(root);
    return b;
}

template <int MODULI> constexpr basis BASIS = basis_of(MODULI);
static_assert(BASIS<MOST_MODULI<ELEMENT>>.radius >= float(1ULL << WIDEST_RADIUS_LOG2) &&
              BASIS<MOST_MODULI<ELEMENT>>.radius < 0x1p63f);

constexpr int CHOICES = MOST_MODULI<ELEMENT> - FEWEST_MODULI + 1;
struct bases {
    basis of[CHOICES];
};
template <int CHOICE = 0> constexpr bases make_bases(bases all = {}) {
    all.of[CHOICE] = BASIS<FEWEST_MODULI + CHOICE>;
    if constexpr (CHOICE + 1 < CHOICES) all = make_bases<CHOICE + 1>(all);
    return all;
}

CONSTANT_TABLE bases BASES = make_bases();

// One block does it all. The moduli are the fewest that serve every tile that any number would.
template <class T> DEVICE void choose_moduli(const choose_params &p, slice) {
    const modular_tiles &t = p.tiles;
    int last = CHOICES - 1, first = 0;
    while (first < last && BASES.of[first].radius < p.least_radius) first++;
    while (last >= first && BASES.of[last].radius > p.most_radius) last--;
    uint32_t most = 0;
    int down = t.skipped.col_stride, tiles = t.skipped.sum_stride;
    for (int tile = threadIdx.x; tile < tiles * int(t.batch.value); tile += PACK_THREADS) {
        bool is_skipped = last < first ||
                          !touches(t.op.c, tile % down * MODULAR_ROWS,
                                   tile % tiles / down * MODULAR_COLS, MODULAR_ROWS, MODULAR_COLS);
        if (!is_skipped) {
            float need = 0;
            for_each<MODULAR_WARPS>(
                [&](int warp) { need = max(need, load(t.needs + tile * MODULAR_WARPS + warp)); });
            int own = first;
            while (own <= last && BASES.of[own].radius < need) own++;
            is_skipped = own > last;
            most = max(most, is_skipped ? 0U : FEWEST_MODULI + own);
        }
        store(t.skipped.flags + tile, uint8_t(is_skipped));
    }
    int moduli = block_max(most, shared_memory<uint32_t>());
    // One more modulus keeps four more bits.
    if (moduli && moduli < FEWEST_MODULI + last && p.least_radius == 0)
        moduli += cancels_at_once<T>(t.op.a, p.b_transposed, 0, t.op.batch, 0, t.op.a.cols,
                                     shared_memory<uint32_t>() + WARP);
    if (threadIdx.x > 0) return;
    float radius = moduli ? BASES.of[moduli - FEWEST_MODULI].radius : 0;
    store(t.choice, {moduli, radius});
    if (p.bit_count && moduli) store(p.bit_count, exponent_of(radius) - p.bits_lost);
}

// x / 2^shift, rounded to the nearest even. It is within FP64's normal range.
DEVICE double rounded(uint128 x, int shift) {
    uint64_t sign = uint64_t(x >> 64) & 1ULL << 63;
    if (sign) x = -x;
    uint64_t high = x >> 64, top = high ? high : uint64_t(x);
    int zeros = (high ? 0 : 64) + (top >> 32 ? __clz(top >> 32) : 32 + __clz(uint32_t(top)));
    if (top == 0) return 0;
    x <<= zeros;
    top = uint64_t(x >> 64) | (uint64_t(x) != 0);
    uint64_t significand = (top >> 11) + ((top & 0x7FF) + (top >> 11 & 1) > 0x400);
    return __longlong_as_double(sign + (uint64_t(1022 + 127 - zeros - shift) << 52) + significand);
}

// A word of `residues` has four planes of one of a lane's four entries.
DEVICE void join(uint128 (&x)[4], const uint32_t (&residues)[4][QUADS], const basis &b, int part) {
    // Each byte's sum starts from the carry of the one below.
    uint32_t carries[4] = {}, words[4][4] = {}, shares[4] = {};
    auto add_byte = [&](uint32_t(&sums)[4], int at) {
        for_each<4 * QUADS>([&](int n) {
            sums[n % 4] = dp4a(residues[n % 4][n / 4], b.bytes[part][at][n / 4], sums[n % 4]);
        });
    };
    for_each<WHOLE_BYTES>([&](int at) {
        add_byte(carries, at);
        for_each<4>([&](int e) {
            words[e][at / 4] = funnel_shift(words[e][at / 4], carries[e], 8);
            carries[e] >>= 8;
        });
    });
    for_each<SHARE_BYTES>([&](int at) {
        for_each<4>([&](int e) { shares[e] >>= 8; });
        add_byte(shares, WHOLE_BYTES + at);
    });
    for_each<4>([&](int e) {
        memcpy(&x[e], words[e], sizeof x[e]);
        x[e] -= (uint128(b.product_high) << 64 | b.product_low) * ((shares[e] + 128) >> 8);
    });
}

// A warp takes 16 rows, and 8 columns at a time.
template <class T> DEVICE void reconstruct(const reconstruct_params &p, slice work) {
    const modular_tiles &t = p.tiles;
    uint32_t entry = block_item(work);
    int row = divmod(entry, p.down) * MODULAR_ROWS + threadIdx.x / WARP * 16;
    int first_col = divmod(entry, p.across) * RECONSTRUCTED_COLS;
    moduli_choice choice = load(t.choice);
    if (load(flag_at(&t.skipped, entry, row, p.panel.first_col + first_col))) return;
    auto scale_of = [&](int side, int line) {
        return scale_log2(load(survey_at(t, side, entry, line)), choice.radius);
    };
    int i = row + threadIdx.x % WARP / 4, row_scales[2] = {scale_of(0, i), scale_of(0, i + 8)};
    int64_t plane_words = int64_t(t.batch.value) * p.panel.cols * (t.lines[0] / 4);
#pragma unroll 1
    for (int col = first_col; col < first_col + RECONSTRUCTED_COLS; col += 8) {
        const uint32_t *from = residues_at(t, p.panel, entry, row, col);
        uint32_t planes[4 * QUADS], residues[4][QUADS];
        for_each<4 * QUADS>([&](int n) {
            planes[n] = n < choice.moduli * PARTS<T> ? load(from + n * plane_words) : 0;
        });
        for_each<4 * QUADS>([&](int n) {
            const uint32_t *four = planes + n / 4 * 4, pick = n % 4 < 2 ? 0x5140 : 0x7362;
            residues[n % 4][n / 4] =
                __byte_perm(__byte_perm(four[0], four[1], pick),
                            __byte_perm(four[2], four[3], pick), n % 2 ? 0x7632 : 0x5410);
        });
        int j = p.panel.first_col + col + threadIdx.x % 4 * 2;
        int col_scales[2] = {scale_of(1, j), scale_of(1, j + 1)};
        double parts[PARTS<T>][4];
        for_each<PARTS<T>>([&](int part) {
            uint128 x[4];
            join(x, residues, BASES.of[pinned(choice.moduli) - FEWEST_MODULI], part);
            for_each<4>([&](int e) {
                parts[part][e] = rounded(x[e], row_scales[e / 2] + col_scales[e % 2]);
            });
        });
        write_block<2, 2, 2>(
            output_of<T>(t.op, entry), i, j, [](int r) { return 8 * r; }, [](int s) { return s; },
            [&](int r, int s) {
                return from_parts<T>(parts[0][2 * r + s], parts[PARTS<T> - 1][2 * r + s]);
            });
    }
}

MODULAR_RESULT_KERNELS(DEFINE_KERNEL)
