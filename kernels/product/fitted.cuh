// Products on tensor cores, with tiles that the planner fits to their shape: thin, shallow or small
// ones, of any alignment. Memory bounds most of them.
#pragma once

#include "product/staged.cuh"
#include "product/tiles.cuh"

template <class T> struct plain_format {
    using element = T;
    static DEVICE T widened(T x) { return x; }
    static DEVICE T narrowed(T x) { return x; }
};

// Where a lane finds COUNT lines of an operand, 8 apart, in a stage. Lines past the last repeat it,
// and what they yield is never written.
template <class E, int COUNT> struct lane_lines {
    int places[COUNT], pitch, next; // in bytes; `next` leads to the lane's first k of a step

    DEVICE lane_lines(const staged_block &s, int line, int lines) : pitch(s.col_pitch * sizeof(E)) {
#pragma unroll
        for (int e = 0; e < COUNT; e++)
            places[e] = opaque(min(line + 8 * e, lines - 1) * s.row_pitch * sizeof(E));
    }

    DEVICE void start(int corner, int k) { next = corner * sizeof(E) + k * pitch; }
    DEVICE void skip(int k) { next = opaque(next + k * pitch); }
    DEVICE E at(int line, int k, bool present) const {
        const char *address = shared_memory<char>() + opaque(next + k * pitch) + places[line];
        return present ? *reinterpret_cast<const E *>(address) : E{};
    }
};

template <class T, class E> struct fitted_tile {
    const fitted_params &p;
    staged_operand<E, false> a;
    staged_operand<E, true> b;
    staged_sums<T> sums;
    const matrix &c;
    int64_t entry, i, j;
    int depth;

    DEVICE int stage_elements() const { return p.a.elements + p.b.elements; }

    // Waits for the stage at `k`, and starts the one that is `lead` further on.
    DEVICE void take_turn(int k, int lead, int &filled) {
        if (k >= 0) wait_for_oldest_copies(p.stages), __syncthreads();
        if (k + lead < depth) {
            E *stage = shared_memory<E>() + filled * stage_elements();
            int left = min(depth - k - lead, p.depth);
            a.copy(stage, entry, k + lead, left);
            if (p.b.elements) b.copy(stage + p.a.elements, entry, k + lead, left);
        }
        commit_copies();
        filled = filled + 1 == p.stages ? 0 : filled + 1;
    }

    template <class Patch> DEVICE void put(const Patch &patch, int slice, int row, int col) const {
        row += threadIdx.x % WARP / 4, col += threadIdx.x % 4 * 2;
        T *first = sums.first + slice * p.c.elements + row * p.c.row_pitch + col * p.c.col_pitch;
#pragma unroll
        for (int s = 0; s < 2 * Patch::ACROSS; s++)
#pragma unroll
            for (int r = 0; r < 2 * Patch::DOWN; r++) {
                int across = s / 2 * 8 + s % 2;
                if (row + 8 * r < a.rows && col + across < b.rows)
                    first[8 * r * p.c.row_pitch + across * p.c.col_pitch] = patch.sum_at(r, s);
            }
    }

    // A warp's first patch goes along with the copying. Any others find their one stage waiting.
    template <class Patch> DEVICE void sum_patches() {
        constexpr int STEP = FITTED_STEP(sizeof(E)), ROWS = 16 * Patch::DOWN,
                      COLS = 8 * Patch::ACROSS;
        uint32_t team = threadIdx.x / WARP, teams = blockDim.x / WARP;
        int slice = take_digit(team, p.slices), line = threadIdx.x % WARP / 4;
        take_digit(teams, p.slices);
        int lead = max(p.stages - 1, 1) * p.depth;
        int a_corner = a.shift(), b_corner = p.b.elements ? p.a.elements + b.shift() : a_corner;
#pragma unroll 1
        for (int number = team; number < p.patches; number += teams) {
            uint32_t col = number;
            int row = take_digit(col, p.patches_down) * ROWS;
            col *= COLS;
            bool copies = number < int(teams), wanted = touches(c, i + row, j + col, ROWS, COLS);
            lane_lines<E, 2 * Patch::DOWN> rows(p.a, row + line, a.rows);
            lane_lines<E, Patch::ACROSS> cols(p.b, col + line, b.rows);
            Patch patch = {};
            int filled = 0;
#pragma unroll 1
            for (int k = copies ? -lead : 0; k < depth; k += p.depth) {
                if (copies) take_turn(k, lead, filled);
                if (k < 0 || !wanted) continue;
                int own_k = slice * STEP + threadIdx.x % 4 * Patch::NEIGHBOURS;
                rows.start(filled * stage_elements() + a_corner, own_k);
                cols.start(filled * stage_elements() + b_corner, own_k);
                int left = min(depth - k, p.depth) - slice * STEP, turn = p.slices.value * STEP;
#pragma unroll 1
                for (; left >= STEP; left -= turn, rows.skip(turn), cols.skip(turn))
                    patch.add_step(p.sum.op, rows, cols, STEP);
                if (left > 0)
                    patch.add_step(p.sum.op, rows, cols,
                                   left - threadIdx.x % 4 * Patch::NEIGHBOURS);
            }
            if (p.sums_offset == 0) __syncthreads();
            if (wanted) put(patch, slice, row, col);
        }
    }
};

// Format describes the operands' elements. Patch<Format, DOWN, ACROSS> holds a warp's sums: a lane
// reads NEIGHBOURS values of k side by side, and add_step() takes as zero those that are `depth` or
// more past the lane's first.
template <class T, class Format, template <class, int, int> class Patch>
DEVICE void fitted_product(const fitted_params &p, slice work) {
    using E = typename Format::element;
    const product_op &op = p.sum.op;
    int64_t entry = block_item(work);
    tile_place place = take_tile(entry, p.grid);
    int64_t part = take_digit(entry, p.sum.parts), k = part * p.sum.depth;
    int64_t i = place.row * p.rows, j = place.col * p.cols;
    const matrix &c = p.sum.partials.address ? p.sum.partials : op.c;
    if (!touches(c, i, j, p.rows, p.cols)) return;

    int rows = smaller(c.rows - i, p.rows), cols = smaller(c.cols - j, p.cols);
    int depth = depth_from<T>(op, k, p.sum.depth);
    int size = c.type == traits<T>::type ? sizeof(T) : sizeof(E);
    auto corner_in = [&](output<T> out) {
        return out.base + stored_index(&c, c.first_row + i, c.first_col + j) * size;
    };
    int shift = unsigned(reinterpret_cast<uintptr_t>(corner_in(output_of<T>(p.sum, entry, part)))) %
                CHUNK_BYTES / size;
    T *sums = reinterpret_cast<T *>(shared_memory<char>() + p.sums_offset);
    fitted_tile<T, E> tile = {
        p,
        {p.a, op.a, entry, i, k, rows, depth},
        {p.b, op.b, entry, j, k, cols, depth},
        {p.c, sums + staged_sums<T>::LEAD + shift, rows, cols, int(p.slices.value)},
        c,
        entry,
        i,
        j,
        depth};
#define SUM_PATCHES(DOWN, ACROSS)                                              \
    if constexpr (ACROSS <= FITTED_MOST_ACROSS(sizeof(E), traits<T>::complex)) \
        if (p.down == DOWN && p.across == ACROSS)                              \
            tile.template sum_patches<Patch<Format, DOWN, ACROSS>>();
    FITTED_PATCHES(SUM_PATCHES)
#undef SUM_PATCHES
    __syncthreads();

    output<T> out = output_of<T>(p.sum, entry, part);
    int64_t diagonal = c.first_row + i - c.first_col - j;
    bool all_stored = diagonal + rows <= c.below && cols - diagonal <= c.above;
    if (!all_stored || is_zero(out.alpha))
        tile.sums.write_entries(out, i, j);
    else if (size == sizeof(T))
        tile.sums.template write_chunks<plain_format<T>>(out, corner_in(out));
    else if constexpr (sizeof(E) != sizeof(T))
        tile.sums.template write_chunks<Format>(out, corner_in(out));
}
