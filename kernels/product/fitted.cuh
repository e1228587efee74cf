// Products on tensor cores, with tiles that the planner fits to their shape: thin, shallow or small
// ones, of any alignment. Memory bounds most of them.
#pragma once

#include "product/fitted.h"
#include "product/staged.cuh"

// Where a lane finds COUNT lines of an operand, 8 apart, in a stage. Lines past the last repeat it,
// and what they yield is never written.
template <class E, int COUNT> struct lane_lines {
    const staged_matrix &layout;
    int places[COUNT], next; // `next` leads to the lane's first k of a step

    DEVICE lane_lines(const staged_matrix &s, int line, int lines) : layout(s) {
#pragma unroll
        for (int e = 0; e < COUNT; e++)
            places[e] = opaque(min(line + 8 * e, lines - 1) * s.row_pitch);
    }

    DEVICE void start(int corner, int k) { next = corner + k * layout.col_pitch; }
    DEVICE void skip(int k) { next = opaque(next + k * layout.col_pitch); }
    // Whether neighbouring 16-bit values of k make aligned words, which take far fewer loads.
    DEVICE bool has_words() const {
        return layout.col_pitch == 2 && (next | layout.row_pitch) % 4 == 0;
    }
    DEVICE E at(int line, int k, bool present) const {
        return present ? shared_at<E>(opaque(next + k * layout.col_pitch) + places[line]) : E{};
    }
};

// Stages are whole chunks deep, so an operand's corner has the same place in each.
template <class T, class E> struct fitted_tile {
    const fitted_params &p;
    int rows, cols, depth;
    int diagonal; // as in a matrix's mask, of the first entry
    int a_corner, b_corner, sums_corner;
    chunk_walk<E> a, b;
    bool ends_a, ends_b; // the operand has less than a chunk of lines past the tile

    // Starts to fill a stage with the values from `k`.
    DEVICE void copy(int stage, int k) {
        if (k < depth) {
            int left = min(depth - k, p.depth);
            bool ends_k = depth - k < p.depth + CHUNK<E>;
            a.copy(p.a, stage, rows, left, ends_a && ends_k);
            if (p.b.bytes) b.copy(p.b, stage, cols, left, ends_b && ends_k);
            a.address += p.depth * p.a.col_stride, b.address += p.depth * p.b.col_stride;
        }
        commit_copies();
    }

    template <class Patch> DEVICE void put(const Patch &patch, int slice, int row, int col) const {
        bool whole = row + 16 * Patch::DOWN <= rows && col + 8 * Patch::ACROSS <= cols;
        row += threadIdx.x % WARP / 4, col += threadIdx.x % 4 * 2;
        int first =
            sums_corner + slice * p.sums.bytes + row * p.sums.row_pitch + col * p.sums.col_pitch;
        auto put_those = [&](bool all) {
#pragma unroll
            for (int s = 0; s < 2 * Patch::ACROSS; s++)
#pragma unroll
                for (int r = 0; r < 2 * Patch::DOWN; r++) {
                    int across = s / 2 * 8 + s % 2;
                    int to = first + 8 * r * p.sums.row_pitch + across * p.sums.col_pitch;
                    if (all || (8 * r < rows - row && across < cols - col))
                        shared_at<T>(to) = patch.sum_at(r, s);
                }
        };
        whole ? put_those(true) : put_those(false);
    }

    // A team's first patch goes along with the copying. Any others find their one stage waiting.
    template <class Patch, bool LIGHT> DEVICE void sum_patches() {
        constexpr int STEP = FITTED_STEP(sizeof(E), traits<T>::complex);
        constexpr int ROWS = 16 * Patch::DOWN, COLS = 8 * Patch::ACROSS;
        uint32_t team = threadIdx.x / WARP;
        int slice = take_digit(team, p.slices), line = threadIdx.x % WARP / 4;
        int lead = max(p.stages - 1, 1) * p.depth, own_k = threadIdx.x % 4 * Patch::NEIGHBOURS;
#pragma unroll 1
        for (int number = team; number < p.patches; number += p.teams) {
            uint32_t across = number;
            int row = take_digit(across, p.patches_down) * ROWS, col = across * COLS;
            int middle = diagonal + row - col;
            bool copies = number < p.teams;
            bool wanted = row < rows && col < cols &&
                          (!p.masked || (middle - COLS < p.c.below && -middle - ROWS < p.c.above));
            lane_lines<E, 2 * Patch::DOWN> of_a(p.a, row + line, rows);
            lane_lines<E, Patch::ACROSS> of_b(p.b, col + line, cols);
            Patch patch = {};
#pragma unroll 1
            for (int k = copies ? -lead : 0, stage = 0; k < depth; k += p.depth) {
                int empty = stage;
                stage += p.a.bytes + p.b.bytes;
                if (stage == p.stages * (p.a.bytes + p.b.bytes)) stage = 0;
                of_a.start(stage + a_corner, slice * STEP + own_k);
                of_b.start(stage + b_corner, slice * STEP + own_k);
                int left = k < 0 || !wanted ? 0 : min(depth - k, p.depth) - slice * STEP;
                int turn = p.slices.value * STEP;
                auto add_steps = [&](int until) {
                    if constexpr (sizeof(E) == 2) {
                        if (of_a.has_words() && of_b.has_words()) {
#pragma unroll 1
                            for (; left > until; left -= turn, of_a.skip(turn), of_b.skip(turn))
                                patch.add_words(of_a, of_b);
                        }
                    }
#pragma unroll 1
                    for (; left > until; left -= turn, of_a.skip(turn), of_b.skip(turn))
                        patch.add_step(of_a, of_b, STEP);
                };
                if (copies && k >= 0) wait_for_oldest_copies(p.stages), __syncthreads();
                // Warps that share a tensor core start their copies at different steps.
                if (!LIGHT) add_steps(max(left - int(threadIdx.x / (4 * WARP)) * turn, STEP - 1));
                if (copies) copy(empty, k + lead);
                add_steps(STEP - 1);
                if (left > 0) patch.add_step(of_a, of_b, left - own_k);
            }
            if (p.sums_offset == 0) __syncthreads();
            if (wanted) put(patch, slice, row, col);
        }
    }
};

struct fitted_item {
    uint32_t entry, part;
    int64_t i, j;
};

// Tiles run down bands of rows, so that the blocks that are resident together share their operands.
DEVICE fitted_item item_of(const fitted_params &p, slice work) {
    uint32_t item = opaque(block_item(work)), row = take_digit(item, p.band_tiles);
    uint32_t col = take_digit(item, p.col_tiles);
    row += take_digit(item, p.bands) * p.band_tiles.value;
    uint32_t part = take_digit(item, p.parts);
    return {item, part, int64_t(row) * p.rows, int64_t(col) * p.cols};
}

// Format describes the operands' elements. Patch<Format, DOWN, ACROSS> holds a warp's sums: a lane
// reads NEIGHBOURS values of k side by side, and add_step() takes as zero those that are `depth` or
// more past the lane's first.
template <class T, class Format, template <class, int, int> class Patch, bool LIGHT>
DEVICE void fitted_product(const fitted_params &p, slice work) {
    using E = typename Format::element;
    fitted_item at = item_of(p, work);
    const matrix &c = p.c;
    if (at.i >= c.rows || (p.masked && !touches(c, at.i, at.j, p.rows, p.cols))) return;
    int rows = smaller(c.rows - at.i, p.rows), cols = smaller(c.cols - at.j, p.cols);
    int diagonal = c.first_row + at.i - c.first_col - at.j;
    int64_t k = at.part * p.part_depth;
    T alpha = value_of<T>(p.alpha);
    int depth = is_zero(alpha) ? 0 : clamp(p.k - k, 0, p.part_depth);

    uint32_t c_entry = at.entry * p.parts.value + at.part;
    char *c_first = address_in(p.sums, c_entry, at.i, at.j), *a_first = c_first, *b_first = c_first;
    if (depth > 0)
        a_first = address_in(p.a, at.entry, at.i, k), b_first = address_in(p.b, at.entry, at.j, k);
    bool narrow_c = sizeof(E) < sizeof(T) && c.type != traits<T>::type;
    int start = shared_start(), a_corner = start + past_chunk<E>(a_first);
    int b_corner = p.b.bytes ? start + p.a.bytes + past_chunk<E>(b_first) : a_corner;
    int sums_corner = start + p.sums_offset + (past_chunk<E>(c_first) << narrow_c);
    fitted_tile<T, E> tile = {p,
                              rows,
                              cols,
                              depth,
                              diagonal,
                              a_corner,
                              b_corner,
                              sums_corner,
                              {p.a, a_first, a_corner},
                              {p.b, b_first, b_corner},
                              c.rows - at.i < p.rows + CHUNK<E>,
                              c.cols - at.j < p.cols + CHUNK<E>};
    constexpr int REGISTERS = FITTED_BLOCK_REGISTERS(sizeof(E), traits<T>::complex);
#define SUM_PATCHES(DOWN, ACROSS)                                                 \
    if constexpr (DOWN * ACROSS * REGISTERS <= FITTED_MOST_REGISTERS &&           \
                  LIGHT == (DOWN * ACROSS * REGISTERS <= FITTED_LIGHT_REGISTERS)) \
        if (p.down == DOWN && p.across == ACROSS)                                 \
            tile.template sum_patches<Patch<Format, DOWN, ACROSS>, LIGHT>();
    FITTED_PATCHES(SUM_PATCHES)
#undef SUM_PATCHES
    __syncthreads();

    output<T> out = {&c, nullptr, convert<T>(1), convert<T>(int(p.accumulate))};
    if (!p.has_partials) out.alpha = value_of<T>(p.alpha), out.beta = value_of<T>(p.beta);
    staged_sums<T> sums = {p.sums, sums_corner, rows, cols, int(p.slices.value)};
    if (is_zero(out.alpha) ||
        (p.masked && (diagonal + rows > c.below || cols - diagonal > c.above))) {
        at = item_of(p, work); // which is cheaper than keeping it in registers
        out.base = batch_address(&c, at.entry * p.parts.value + at.part);
        sums.write_entries(out, at.i, at.j);
    } else if (!narrow_c) {
        sums.template write_chunks<plain_format<T>>(out, c_first);
    } else if constexpr (sizeof(E) < sizeof(T)) {
        sums.template write_chunks<Format>(out, c_first);
    }
}
