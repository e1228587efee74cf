// What becomes of a tile's INT32 sums, whichever instruction made them.
#pragma once

#include "gemm/common/output.cuh"
#include "gemm/emulation/fp64/moduli.cuh"

constexpr int RECIPROCAL_LOG2 = 37;
static_assert(int64_t(MODULAR_MOST_K) * 128 * 128 * 256 < int64_t(1) << RECIPROCAL_LOG2);

struct plane_modulus {
    int32_t modulus, reciprocal;
};
struct plane_moduli {
    plane_modulus of[2][2 * MOST_COMPLEX_MODULI]; // real, then complex
};

constexpr plane_moduli make_plane_moduli() {
    plane_moduli all = {};
    for (int parts = 1; parts <= 2; parts++)
        for (int n = 0; n < (parts == 1 ? MOST_REAL_MODULI : 2 * MOST_COMPLEX_MODULI); n++) {
            int p = modulus_of(parts == 2, n / parts);
            all.of[parts - 1][n] = {p, int32_t(((int64_t(1) << RECIPROCAL_LOG2) + p - 1) / p)};
        }
    return all;
}

CONSTANT_TABLE plane_moduli PLANE_MODULI = make_plane_moduli();

// A launch has items for the most moduli, and the planes come in order.
DEVICE slice needed_items(const modular_product &p, slice work) {
    if (p.is_guard) return work;
    int planes = load(p.tiles.choice).moduli << is_complex(p.tiles.op.compute);
    return {work.first, smaller(work.end, planes * p.plane_items)};
}

// Rows and columns count in the panel.
DEVICE bool is_summed(const modular_product &p, uint32_t sum, int row, int col) {
    int entry = divmod(sum, p.tiles.batch);
    col += p.panel.first_col;
    return p.is_guard ? touches(p.tiles.op.c, row, col, MODULAR_ROWS, MODULAR_COLS)
                      : row < p.tiles.lines[0] && !load(flag_at(&p.tiles.skipped, entry, row, col));
}

// Both parts of a line share a scale. Where neither line is balanced, one part of the result is far
// smaller than |A||B|, and plain arithmetic keeps its digits, as complex-step differentiation
// needs. A part that is all zeros on both sides is exact.
DEVICE float share_of_allowance(float balances) {
    constexpr float WIDEST_RATIO = 8;
    return balances > 0 ? min(1.0f, WIDEST_RATIO * balances) : 1;
}

// Rounding the lines moves an entry by at most (norm(a) sum(b) + sum(a) norm(b)) / radius, and that
// must be within allowance u |A||B|. A line out of range makes this NaN, which loses to infinity.
DEVICE float needed_radius(line_norms a, line_norms b, float lower_bound, float factor) {
    constexpr float NEARLY_ZERO = 0x1p-100f;
    float error = (a.norm * factor) * b.sum + (a.sum * factor) * b.norm;
    float allowed = min(a.allowance, b.allowance) * lower_bound + NEARLY_ZERO;
    return min(error * fast_reciprocal(allowed), max(a.exact_radius, b.exact_radius));
}

// A warp has ROWS x COLS sums from (row, col). `sum_at(r, s, e)` is the lane's `e`th in the block
// of 16 x 8 that is `r` down and `s` across.
template <int ROWS, int COLS> struct warp_sums {
    const modular_product &p;
    uint32_t sum;
    int row, col;

    template <class Sum> DEVICE void judge(Sum sum_at) const {
        const line_survey *rows = survey_at(p.tiles, 0, sum, row + threadIdx.x % WARP / 4);
        const line_survey *cols = survey_at(p.tiles, 1, sum, col + threadIdx.x % 4 * 2);
        line_norms a[ROWS / 8];
        float a_balance[ROWS / 8];
        for_each<ROWS / 8>([&](int r) {
            a[r] = load(&rows[8 * r].norms);
            a_balance[r] = load(&rows[8 * r].balance);
        });
        float need = 0;
        for_each<COLS / 4>([&](int s) {
            line_norms b = load(&cols[s / 2 * 8 + s % 2].norms);
            float b_balance = load(&cols[s / 2 * 8 + s % 2].balance);
            for_each<ROWS / 8>([&](int r) {
                float bound = float(sum_at(r / 2, s / 2, r % 2 * 2 + s % 2)) *
                              share_of_allowance(a_balance[r] + b_balance);
                need = max(need, needed_radius(a[r], b, bound, p.need_factor));
            });
        });
        need = __uint_as_float(warp_max(__float_as_uint(need)));
        int64_t tile = flag_at(&p.tiles.skipped, sum, row, col) - p.tiles.skipped.flags;
        if (threadIdx.x % WARP == 0)
            store(p.tiles.needs + tile * MODULAR_WARPS + threadIdx.x / WARP, need);
    }

    // A residue is from 0 to p; for 256, that keeps its low byte.
    template <class Sum> DEVICE void reduce(Sum sum_at) const {
        uint32_t plane = sum;
        divmod(plane, p.tiles.batch);
        plane_modulus m = PLANE_MODULI.of[is_complex(p.tiles.op.compute)][plane];
        uint32_t *to = residues_at(p.tiles, p.panel, sum, row, col);
        for_each<COLS / 8>([&](int s) {
            for_each<ROWS / 16>([&](int r) {
                auto residue = [&](int e) {
                    int32_t x = sum_at(r, s, e);
                    return x - int32_t(int64_t(x) * m.reciprocal >> RECIPROCAL_LOG2) * m.modulus;
                };
                store(to + r * WARP, packed_bytes(residue(0), residue(1), residue(2), residue(3)));
            });
            to += 2 * p.tiles.lines[0];
        });
    }

    template <class Sum> DEVICE void finish(Sum sum_at) const {
        p.is_guard ? judge(sum_at) : reduce(sum_at);
    }
};
