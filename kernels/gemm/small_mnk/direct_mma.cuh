// Small products on tensor cores, whose warps read straight from global memory. A short launch is
// bound by the instructions that one warp runs in a row, each for the first time. So there is no
// pipeline to set up, and many warps share a long k.
#pragma once
#define AWAITS_BY_ITSELF

#include "gemm/common/formats.cuh"
#include "gemm/small_mnk/direct_mma.h"
#include "ptx/mma.cuh"

constexpr int OWN_SUMS = DIRECT_MMA_SIDE * DIRECT_MMA_SIDE / WARP;

// A lane's sum e is in its row 8 (e % 2) and its column 8 (e / 4) + e / 2 % 2.
struct warp_tile {
    const direct_mma_params &p;
    uint32_t entry = threadIdx.x / WARP;
    int slice = divmod(entry, p.slices), i, j;
    bool is_wanted;

    DEVICE warp_tile(const direct_mma_params &p, ::slice work) : p(p) {
        entry += uint32_t(block_item(work)) * p.tiles_in_block;
        is_wanted = entry < p.tiles;
        i = divmod(entry, p.down) * DIRECT_MMA_SIDE;
        j = divmod(entry, p.across) * DIRECT_MMA_SIDE;
        is_wanted &= stores_any(p.stored, i, j, DIRECT_MMA_SIDE, DIRECT_MMA_SIDE);
    }

    // The first slice gets the totals.
    template <class T> DEVICE void add_slices(T (&acc)[OWN_SUMS]) const {
        constexpr int CHUNKS = OWN_SUMS / CHUNK<T>;
        if (p.slices.value == 1) return;
        auto *own =
            shared_memory<chunk_of<T>>() + threadIdx.x / WARP * CHUNKS * WARP + threadIdx.x % WARP;
        for_each<CHUNKS>([&](int n) {
            chunk_of<T> sums;
            for_each<CHUNK<T>>([&](int e) { sums.at[e] = acc[n * CHUNK<T> + e]; });
            own[n * WARP] = sums;
        });
        __syncthreads();
#pragma unroll(CHUNKS > 2 ? 1 : 4)
        for (int other = 1; other < (slice ? 0 : p.slices.value); other++)
            for_each<CHUNKS>([&](int n) {
                chunk_of<T> sums = own[(other * CHUNKS + n) * WARP];
                for_each<CHUNK<T>>(
                    [&](int e) { acc[n * CHUNK<T> + e] = acc[n * CHUNK<T> + e] + sums.at[e]; });
            });
    }

    template <class Format, class T>
    DEVICE void write(const T (&acc)[OWN_SUMS], char *c, output<T> out) const {
        using element = bundle<typename Format::element, 1>;
        int row = i + threadIdx.x % WARP / 4, col = j + threadIdx.x % 4 * 2;
        auto row_of = [&](int e) { return row + e % 2 * 8; };
        auto col_of = [&](int e) { return col + e / 4 * 8 + e / 2 % 2; };
        element values[OWN_SUMS] = {};
        auto for_each_entry = [&](auto visit) {
            for_each<OWN_SUMS>([&](int e) {
                int r = row_of(e), s = col_of(e);
                uint32_t place = r * int(p.c.row_stride) + s * int(p.c.col_stride);
                if (r < p.rows && s < p.cols && stores_any(p.stored, r, s, 1, 1))
                    visit(values[e], reinterpret_cast<element *>(c + place));
            });
        };
        auto kept = [&](int e, element x) {
            if constexpr (traits<T>::complex)
                if (p.is_hermitian && row_of(e) == col_of(e)) x.at[0].im = 0;
            return x;
        };
        auto update = [&](bool adds) {
            if (adds) for_each_entry([](element &x, const element *from) { x = load(from); });
            for_each<OWN_SUMS>([&](int e) {
                values[e] = kept(e, updated<Format>(out, adds, kept(e, values[e]), {acc[e]}));
            });
        };
        is_zero(out.beta) ? update(false) : update(true);
        for_each_entry([](element x, element *to) { store(to, x); });
    }

    // Both ends of each of the tile's columns.
    DEVICE void prefetch(const char *c) const {
        int lane = threadIdx.x % WARP, col = min(j + lane / 2, p.cols - 1);
        int row = min(i + lane % 2 * (DIRECT_MMA_SIDE - 1), p.rows - 1);
        prefetch_to_l2(c + uint32_t(row * int(p.c.row_stride) + col * int(p.c.col_stride)));
    }

    // `sum(acc)` makes the slice's part.
    template <class T, class Sum> DEVICE void multiply(Sum sum) const {
        overlap_launches();
        output<T> out = {nullptr, nullptr, value_of<T>(p.alpha), value_of<T>(p.beta)};
        if (is_zero(out.alpha) && is_one(out.beta)) return;
        char *c = is_wanted ? address_in(p.c, entry, 0, 0) : nullptr;
        if (is_wanted && slice == 0 && !is_zero(out.beta)) prefetch(c);
        T acc[OWN_SUMS] = {};
        if (is_wanted && !is_zero(out.alpha)) sum(acc);
        add_slices(acc);
        if (is_wanted && slice == 0)
            with_format<T>(element_type(p.c.type),
                           [&](auto format) { write<decltype(format)>(acc, c, out); });
    }
};
