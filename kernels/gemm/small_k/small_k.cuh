// A large C with a short k, in any layout and alignment. Writing C bounds it, so the sums go
// straight from registers to memory, in aligned chunks.
#pragma once

#include "gemm/common/chunk_loader.cuh"
#include "gemm/small_k/small_k.h"

template <class E> DEVICE int slot_offset(uint32_t line) {
    return SMALL_K_SLOT(sizeof(E), line) * CHUNK_BYTES;
}

// The rows of A or columns of B that a tile needs. Those from `first` to `end` exist.
template <class E> struct tile_lines {
    const small_k_slab &slab;
    const E *corner;
    int first, end;

    DEVICE chunk_of<E> fetch(int line, int k) const {
        const char *from = reinterpret_cast<const char *>(corner) +
                           int64_t(line) * slab.line_stride + int64_t(k) * slab.k_stride;
        int present = line >= first && line < end ? slab.k_size - k : 0;
        chunk_of<E> values = {};
#pragma unroll
        for (int e = 0; e < CHUNK<E>; e++)
            if (e < present)
                values.at[e] = load(reinterpret_cast<const E *>(from + int64_t(e) * slab.k_stride));
        return values;
    }

    DEVICE void stage(int start) const {
        constexpr int AHEAD = sizeof(E) == 2 ? 3 : 4;
#pragma unroll 1
        for (int number = threadIdx.x; number < slab.chunks; number += AHEAD * SMALL_K_THREADS) {
            chunk_of<E> values[AHEAD];
            int places[AHEAD];
#pragma unroll
            for (int turn = 0; turn < AHEAD; turn++) {
                uint32_t slow = number + turn * SMALL_K_THREADS;
                if (slow >= slab.chunks) break;
                uint32_t quick = divmod(slow, slab.quickest);
                uint32_t line = slab.k_major ? slow : quick, chunk = slab.k_major ? quick : slow;
                values[turn] = fetch(line, chunk * CHUNK<E>);
                places[turn] = start + slot_offset<E>(line) + chunk * slab.layer_bytes;
            }
#pragma unroll
            for (int turn = 0; turn < AHEAD; turn++) {
                if (number + turn * SMALL_K_THREADS >= slab.chunks) break;
                if constexpr (sizeof(E) > 2)
                    for (E &value : values[turn].at) value = conjugate_if(slab.conjugated, value);
                // nvcc 13.0 never finishes if it sees how these places are made.
                shared_at<chunk_of<E>>(opaque(places[turn])) = values[turn];
            }
        }
    }
};

// The rows that C has, counted from a chunk's first.
template <class E> struct chunk_cut {
    int first, end;

    DEVICE bool is_whole() const { return first <= 0 && end >= CHUNK<E>; }

    DEVICE chunk_of<E> read(const E *from) const {
        if (is_whole()) return load(reinterpret_cast<const chunk_of<E> *>(from));
        chunk_of<E> values = {};
#pragma unroll
        for (int e = 0; e < CHUNK<E>; e++)
            if (e >= first && e < end) values.at[e] = load(from + e);
        return values;
    }

    DEVICE void write(E *to, chunk_of<E> values) const {
        if (is_whole()) return store(reinterpret_cast<chunk_of<E> *>(to), values);
#pragma unroll
        for (int e = 0; e < CHUNK<E>; e++)
            if (e >= first && e < end) store(to + e, values.at[e]);
    }
};

// A lane writes one chunk of rows, in four of a subtile's columns.
enum { LANE_COLS = SMALL_K_SUBTILE_CHUNKS * SMALL_K_SUBTILE_COLS / WARP };
DEVICE int column_from_own(int s) { return s / 2 * 8 + s % 2; }

struct subtile_place {
    int a, b;      // where the slabs start
    int line, col; // the first of A's slab, and of B's
};

// `cut` and `cols` tell how much of the subtile C has.
template <class T, class Format, class Subtile, class E>
DEVICE void write_subtile(output<T> out, const T (&acc)[LANE_COLS][CHUNK<E>], E *first, int stride,
                          chunk_cut<E> cut, int cols) {
    bool is_whole = cut.first <= 0 && cut.end >= SMALL_K_SUBTILE_CHUNKS * CHUNK<E> &&
                    cols >= SMALL_K_SUBTILE_COLS;
    int row = Subtile::own_chunk() * CHUNK<E>, col = Subtile::own_column();
    char *own = reinterpret_cast<char *>(first + row) + int64_t(col) * stride;
    auto address_of = [&](int s) {
        return reinterpret_cast<E *>(own + int64_t(column_from_own(s)) * stride);
    };
    auto update = [&](bool adds, chunk_cut<E> cut, int cols) {
        chunk_of<E> old[LANE_COLS] = {};
#pragma unroll
        for (int s = 0; s < LANE_COLS; s++)
            if (adds && column_from_own(s) < cols) old[s] = cut.read(address_of(s));
#pragma unroll
        for (int s = 0; s < LANE_COLS; s++)
            if (column_from_own(s) < cols)
                cut.write(address_of(s), updated<Format>(out, adds, old[s], acc[s]));
    };
    auto update_those = [&](bool adds) {
        is_whole ? update(adds, {0, CHUNK<E>}, SMALL_K_SUBTILE_COLS)
                 : update(adds, {cut.first - row, cut.end - row}, cols - col);
    };
    is_zero(out.beta) ? update_those(false) : update_those(true);
}

// Subtile::sum() fills a lane's sums from that many layers. They lie at its own_chunk() of the
// rows, and from its own_column().
template <class T, class Format, class Subtile>
DEVICE void small_k_tile(const small_k_params &p, slice work) {
    using E = typename Format::element;
    const product_op &op = p.op;
    output<T> out = {nullptr, nullptr, value_of<T>(op.alpha), value_of<T>(op.beta)};
    if (is_zero(out.alpha) && is_one(out.beta)) return;
    uint32_t entry = block_item(work);
    int64_t j = p.across_first ? divmod(entry, p.col_tiles) : 0;
    int64_t i = int64_t(divmod(entry, p.row_tiles)) * p.rows;
    j = (p.across_first ? j : divmod(entry, p.col_tiles)) * p.cols;
    int top = i > 0 ? -p.alignment : 0, rows = smaller(op.c.rows - i, p.rows);
    int cols = smaller(op.c.cols - j, p.cols), layers = is_zero(out.alpha) ? 0 : p.layers;

    subtile_place at = {shared_start()};
    at.b = at.a + p.layers * p.a.layer_bytes;
    if (layers > 0) {
        const E *a = corner<E>(op.a, entry) + (i - p.alignment) * op.a.row_stride;
        const E *b = corner<E>(op.b, entry) + j * op.b.col_stride;
        tile_lines<E>{p.a, a, p.alignment + top, p.alignment + rows}.stage(at.a);
        tile_lines<E>{p.b, b, 0, cols}.stage(at.b);
    }
    __syncthreads();

    int period = 1 << p.period_bits;
    E *first = corner<E>(op.c, entry) + i + j * op.c.col_stride;
#pragma unroll 1
    for (uint32_t subtile = threadIdx.x / WARP;; subtile += SMALL_K_THREADS / WARP) {
        uint32_t across = subtile;
        int row = divmod(across, p.subtiles_down) * SMALL_K_SUBTILE_CHUNKS * CHUNK<E>;
        at.col = (across & -period) * SMALL_K_SUBTILE_COLS + (across & (period - 1));
        if (at.col >= cols) return;
        E *column = first + at.col * op.c.col_stride;
        row -= reinterpret_cast<uintptr_t>(column) / sizeof(E) & (p.alignment - 1);
        if (row >= rows) continue;
        at.line = p.alignment + row;
        T acc[LANE_COLS][CHUNK<E>];
        Subtile::sum(acc, p, at, layers);
        write_subtile<T, Format, Subtile>(out, acc, column + row, p.c_stride,
                                          {top - row, rows - row},
                                          ((cols - at.col - 1) >> p.period_bits) + 1);
    }
}
