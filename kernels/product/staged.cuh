// Moving a staged_block between global and shared memory, in aligned chunks.
#pragma once

#include "kernel.cuh"
#include "product/fitted.h"
#include "product/output.cuh"

template <class E> constexpr int CHUNK = CHUNK_BYTES / sizeof(E);
template <class E> using chunk_of = bundle<E, CHUNK<E>>;

template <class E> DEVICE int distance_from_chunk(const E *address) {
    return reinterpret_cast<uintptr_t>(address) % CHUNK_BYTES / sizeof(E);
}

// Deals out the chunks that hold a block, as `visit(chunk, place, first, end)`. The block has
// elements `first` up to `end` of the chunk, and `place` counts from its corner in shared memory.
template <class E, class Visit>
DEVICE void visit_chunks(const staged_block &s, E *corner, int64_t stride, int rows, int cols,
                         Visit visit) {
    int runs = s.by_rows ? rows : cols, length = s.by_rows ? cols : rows;
    int pitch = s.by_rows ? s.row_pitch : s.col_pitch, shift = distance_from_chunk(corner);
    if (s.joined) length += (runs - 1) * pitch, runs = 1;
#pragma unroll 1
    for (int index = threadIdx.x; index < s.runs_at_once * int(s.chunks.value);
         index += blockDim.x) {
        uint32_t run = index;
        int at = take_digit(run, s.chunks) * CHUNK<E>;
        at -= (shift + run * uint32_t(stride)) % CHUNK<E>;
        if (at >= length) continue;
        E *chunk = corner + run * stride + at;
        int place = run * pitch + at, end = runs * pitch + at;
#pragma unroll 1
        for (; place < end; place += s.runs_at_once * pitch, chunk += s.runs_at_once * stride)
            visit(chunk, place, -at, length - at);
    }
}

template <class E> DEVICE const E *end_of(const matrix &m, const E *first) {
    return first + (m.rows - 1) * m.row_stride + (m.cols - 1) * m.col_stride + 1;
}

template <class E> DEVICE void copy_chunk(E *to, const E *from) {
    copy_async(reinterpret_cast<chunk_of<E> *>(to), reinterpret_cast<const chunk_of<E> *>(from),
               true);
}

// No read may leave the matrix, which need not start or end with a whole chunk.
template <class E>
DEVICE_OUTLINED void copy_near_ends(const staged_block &layout, const matrix &m, int64_t entry,
                                    E *to, const E *next, int64_t stride, int rows, int depth) {
    const E *first = corner<E>(m, entry), *end = end_of(m, first);
    visit_chunks(layout, next, stride, rows, depth, [&](const E *from, int place, int, int) {
        if (from >= first && from + CHUNK<E> <= end) return copy_chunk(to + place, from);
        chunk_of<E> values;
#pragma unroll
        for (int e = 0; e < CHUNK<E>; e++) {
            bool inside = from + e >= first && from + e < end;
            if constexpr (sizeof(E) == 2) // An asynchronous copy takes at least four bytes.
                values.at[e] = inside ? load(from + e) : E{};
            else
                copy_async(to + place + e, from + e, inside);
        }
        if constexpr (sizeof(E) == 2) *reinterpret_cast<chunk_of<E> *>(to + place) = values;
    });
}

// What a block reads of an operand: `rows` of A's rows or of B's columns, and `depth` values of k.
template <class E, bool IS_B> struct staged_operand {
    const staged_block &layout;
    const matrix &m;
    const E *first;
    int rows;
    int safe_first, safe_end; // the values of k whose chunks lie inside the matrix

    DEVICE int64_t stride() const { return layout.by_rows != IS_B ? m.row_stride : m.col_stride; }
    DEVICE int64_t offset_of(int64_t row, int64_t k) const {
        return layout.by_rows ? row * stride() + k : row + k * stride();
    }

    DEVICE staged_operand(const staged_block &s, const matrix &m, int64_t entry, int64_t row,
                          int64_t k, int rows, int depth)
        : layout(s), m(m), rows(rows) {
        const E *start = depth > 0 ? corner<E>(m, entry) : nullptr;
        first = start + offset_of(row, k);
        const E *last = first + offset_of(rows - 1, depth - 1);
        safe_first = first - shift() < start;
        bool overruns = last - distance_from_chunk(last) + CHUNK<E> > end_of(m, start);
        safe_end = overruns ? depth - CHUNK<E> : depth;
    }

    // Stages are whole chunks deep, so this is the same for each.
    DEVICE int shift() const { return distance_from_chunk(first); }

    DEVICE void copy(E *stage, int64_t entry, int k, int depth) const {
        E *to = stage + shift();
        const E *next = first + offset_of(0, k);
        if (CHUNK<E> > 1 && (k < safe_first || k + depth > safe_end))
            return copy_near_ends(layout, m, entry, to, next, stride(), rows, depth);
        visit_chunks(layout, next, stride(), rows, depth,
                     [&](const E *from, int place, int, int) { copy_chunk(to + place, from); });
    }
};

// A tile's sums in shared memory, in `copies` that are yet to be added.
template <class T> struct staged_sums {
    const staged_block &layout;
    T *first;
    int rows, cols, copies;

    // Chunks of C may be longer than those of the sums, and start before the first.
    static constexpr int LEAD = 2 * CHUNK<T>;

    template <int COUNT> DEVICE void total(T (&sums)[COUNT], int place) const {
        constexpr int PIECE = COUNT < CHUNK<T> ? COUNT : CHUNK<T>;
        auto *pieces = reinterpret_cast<const bundle<T, PIECE> *>(first + place);
        auto add_copy = [&](bool is_first) {
#pragma unroll
            for (int p = 0; p < COUNT / PIECE; p++) {
                bundle<T, PIECE> piece = pieces[p];
#pragma unroll
                for (int e = 0; e < PIECE; e++)
                    sums[p * PIECE + e] =
                        is_first ? piece.at[e] : sums[p * PIECE + e] + piece.at[e];
            }
            pieces += layout.elements / PIECE;
        };
        add_copy(true);
#pragma unroll 1
        for (int copy = 1; copy < copies; copy++) add_copy(false);
    }

    // For a tile that C stores in full. Format has C's `element`, widened() and narrowed().
    template <class Format> DEVICE void write_chunks(output<T> out, char *corner) const {
        using E = typename Format::element;
        int64_t stride = layout.by_rows ? out.c->row_stride : out.c->col_stride;
        bool adds = !is_zero(out.beta);
        auto write = [&](E *to, int place, int from, int end) {
            auto *whole =
                from <= 0 && end >= CHUNK<E> ? reinterpret_cast<chunk_of<E> *>(to) : nullptr;
            chunk_of<E> values = {};
            if (adds && whole) values = load(whole);
            if (adds && !whole)
#pragma unroll
                for (int e = 0; e < CHUNK<E>; e++)
                    if (e >= from && e < end) values.at[e] = load(to + e);
            T sums[CHUNK<E>];
            total(sums, place);
#pragma unroll
            for (int e = 0; e < CHUNK<E>; e++) sums[e] = scaled(out.alpha, sums[e]);
            if (adds)
#pragma unroll
                for (int e = 0; e < CHUNK<E>; e++)
                    sums[e] = sums[e] + scaled(out.beta, Format::widened(values.at[e]));
#pragma unroll
            for (int e = 0; e < CHUNK<E>; e++) values.at[e] = Format::narrowed(sums[e]);
            if (whole) return store(whole, values);
#pragma unroll
            for (int e = 0; e < CHUNK<E>; e++)
                if (e >= from && e < end) store(to + e, values.at[e]);
        };
        visit_chunks(layout, reinterpret_cast<E *>(corner), stride, rows, cols, write);
    }

    DEVICE void write_entries(output<T> out, int64_t i, int64_t j) const {
        for (int col = threadIdx.x / WARP; col < cols; col += blockDim.x / WARP)
#pragma unroll 1
            for (int row = threadIdx.x % WARP; row < rows; row += WARP) {
                T sum[1];
                total(sum, row * layout.row_pitch + col * layout.col_pitch);
                write_entry(out, i + row, j + col, sum[0]);
            }
    }
};
