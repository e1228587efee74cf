// Products on tensor cores, with tiles that the planner fits to their shape: thin, shallow or small
// ones, of any alignment. Memory bounds most of them.
#pragma once

#include "gemm/common/chunk_loader.cuh"
#include "gemm/common/lane_lines.cuh"
#include "gemm/common/last_split.cuh"
#include "gemm/common/subtiles.cuh"
#include "gemm/irregular/irregular.h"

// Stages are whole chunks deep, so an operand's corner has the same place in each.
template <class T, class E> struct irregular_tile {
    const irregular_params &p;
    int rows, cols, k_size;
    int diagonal; // as in a matrix's mask, of the first entry
    int a_corner, b_corner, acc_corner;
    chunk_loader<E> a, b;
    bool ends_a, ends_b; // the operand has less than a chunk of lines past the tile

    // Starts to fill a stage with the values from `k`.
    DEVICE void copy(int stage, int k) {
        if (k < k_size) {
            int left = min(k_size - k, p.k_size);
            bool ends_k = k_size - k < p.k_size + CHUNK<E>;
            a.copy(p.a, stage, rows, left, ends_a && ends_k);
            if (p.b.bytes) b.copy(p.b, stage, cols, left, ends_b && ends_k);
            a.address += p.k_size * p.a.global.col_stride;
            b.address += p.k_size * p.b.global.col_stride;
        }
        commit_copies();
    }

    template <class Subtile>
    DEVICE void put(const Subtile &subtile, int slice, int row, int col) const {
        bool whole = row + 16 * Subtile::DOWN <= rows && col + 8 * Subtile::ACROSS <= cols;
        row += threadIdx.x % WARP / 4;
        col += threadIdx.x % 4 * 2;
        int first =
            acc_corner + slice * p.acc.bytes + row * p.acc.row_pitch + col * p.acc.col_pitch;
        auto put_those = [&](bool all) {
#pragma unroll
            for (int s = 0; s < 2 * Subtile::ACROSS; s++)
#pragma unroll
                for (int r = 0; r < 2 * Subtile::DOWN; r++) {
                    int across = s / 2 * 8 + s % 2;
                    int to = first + 8 * r * p.acc.row_pitch + across * p.acc.col_pitch;
                    if (all || (8 * r < rows - row && across < cols - col))
                        shared_at<T>(to) = subtile.sum_at(r, s);
                }
        };
        whole ? put_those(true) : put_those(false);
    }

    // A team's first subtile goes along with the copying. Any others find their one stage waiting.
    template <class Subtile, bool LIGHT> DEVICE void sum_subtiles() {
        constexpr int STEP = SUBTILE_STEP(sizeof(E), traits<T>::complex);
        constexpr int ROWS = 16 * Subtile::DOWN, COLS = 8 * Subtile::ACROSS;
        uint32_t team = threadIdx.x / WARP;
        int slice = divmod(team, p.slices), line = threadIdx.x % WARP / 4;
        int lead = max(p.stages - 1, 1) * p.k_size, own_k = threadIdx.x % 4 * Subtile::NEIGHBOURS;
#pragma unroll 1
        for (int number = team; number < p.subtiles; number += p.teams) {
            uint32_t across = number;
            int row = divmod(across, p.subtiles_down) * ROWS, col = across * COLS;
            int middle = diagonal + row - col;
            bool copies = number < p.teams;
            bool wanted = row < rows && col < cols &&
                          (!p.masked || (middle - COLS < p.c.below && -middle - ROWS < p.c.above));
            lane_lines<E, 2 * Subtile::DOWN, shared_tile> of_a(p.a, row + line, rows);
            lane_lines<E, Subtile::ACROSS, shared_tile> of_b(p.b, col + line, cols);
            Subtile subtile = {};
#pragma unroll 1
            for (int k = copies ? -lead : 0, stage = 0; k < k_size; k += p.k_size) {
                int empty = stage;
                stage += p.a.bytes + p.b.bytes;
                if (stage == p.stages * (p.a.bytes + p.b.bytes)) stage = 0;
                of_a.start(stage + a_corner, slice * STEP + own_k);
                of_b.start(stage + b_corner, slice * STEP + own_k);
                int left = k < 0 || !wanted ? 0 : min(k_size - k, p.k_size) - slice * STEP;
                int turn = p.slices.value * STEP;
                auto add_steps = [&](int until) {
                    if constexpr (sizeof(E) == 2) {
                        if (of_a.has_words() && of_b.has_words()) {
#pragma unroll 1
                            for (; left > until; left -= turn, of_a.skip(turn), of_b.skip(turn))
                                subtile.add_words(of_a, of_b);
                        }
                    }
#pragma unroll 1
                    for (; left > until; left -= turn, of_a.skip(turn), of_b.skip(turn))
                        subtile.add_step(of_a, of_b, STEP);
                };
                if (copies && k >= 0) {
                    wait_for_oldest_copies(p.stages);
                    __syncthreads();
                }
                // Warps that share a tensor core start their copies at different steps.
                if (!LIGHT) add_steps(max(left - int(threadIdx.x / (4 * WARP)) * turn, STEP - 1));
                if (copies) copy(empty, k + lead);
                add_steps(STEP - 1);
                if (left > 0) subtile.add_step(of_a, of_b, left - own_k);
            }
            if (p.acc_offset == 0) __syncthreads();
            if (wanted) put(subtile, slice, row, col);
        }
    }
};

struct irregular_item {
    uint32_t entry, split;
    int64_t i, j;
};

// A spare item gets a row past the last.
DEVICE void unfold(const irregular_params &p, uint32_t &row, uint32_t &col) {
    if (uint32_t own = stored_in_row(&p, row); col >= own) {
        uint32_t partner = p.triangle.down - 1 - row;
        col -= own;
        row = partner != row && col < stored_in_row(&p, partner) ? partner : p.triangle.down;
    }
    if (p.triangle.set == UPPER_TILES) col = p.triangle.across - 1 - col;
}

// Tiles run down bands of rows, so that the blocks that are resident together share their operands.
DEVICE irregular_item item_of(const irregular_params &p, slice work) {
    uint32_t item = opaque(block_item(work)), row = divmod(item, p.band_tiles);
    uint32_t col = divmod(item, p.col_tiles);
    row += divmod(item, p.bands) * p.band_tiles.value;
    if (p.triangle.set != ALL_TILES) unfold(p, row, col);
    uint32_t split = divmod(item, p.splits);
    return {item, split, int64_t(row) * p.rows, int64_t(col) * p.cols};
}

// Format describes the operands' elements.
template <class T, class Format, template <class, int, int> class Subtile, bool LIGHT>
DEVICE void irregular_product(const irregular_params &p, slice work) {
    using E = typename Format::element;
    irregular_item at = item_of(p, work);
    const matrix &c = p.c;
    if (at.i >= c.rows || (p.masked && !touches(c, at.i, at.j, p.rows, p.cols))) return;
    int rows = smaller(c.rows - at.i, p.rows), cols = smaller(c.cols - at.j, p.cols);
    int diagonal = c.first_row + at.i - c.first_col - at.j;
    int64_t k = at.split * p.split_k;
    T alpha = value_of<T>(p.alpha);
    int k_size = is_zero(alpha) ? 0 : clamp(p.k - k, 0, p.split_k);

    uint32_t c_entry = at.entry * p.splits.value + at.split;
    char *c_first = address_in(p.acc.global, c_entry, at.i, at.j), *a_first = c_first,
         *b_first = c_first;
    if (k_size > 0) {
        a_first = address_in(p.a.global, at.entry, at.i, k);
        b_first = address_in(p.b.global, at.entry, at.j, k);
    }
    if (!p.has_partials && !is_zero(value_of<T>(p.beta)))
        prefetch_chunks(p.acc, c_first, rows, cols);
    bool narrow_c = sizeof(E) < sizeof(T) && c.type != traits<T>::type;
    int start = shared_start(), a_corner = start + past_chunk<E>(a_first);
    int b_corner = p.b.bytes ? start + p.a.bytes + past_chunk<E>(b_first) : a_corner;
    int acc_corner = start + p.acc_offset + (past_chunk<E>(c_first) << narrow_c);
    irregular_tile<T, E> tile = {p,
                                 rows,
                                 cols,
                                 k_size,
                                 diagonal,
                                 a_corner,
                                 b_corner,
                                 acc_corner,
                                 {p.a, a_first, a_corner},
                                 {p.b, b_first, b_corner},
                                 c.rows - at.i < p.rows + CHUNK<E>,
                                 c.cols - at.j < p.cols + CHUNK<E>};
    constexpr int REGISTERS = IRREGULAR_BLOCK_REGISTERS(sizeof(E), traits<T>::complex);
#define SUM_SUBTILES(DOWN, ACROSS)                                                   \
    if constexpr (DOWN * ACROSS * REGISTERS <= IRREGULAR_MOST_REGISTERS &&           \
                  LIGHT == (DOWN * ACROSS * REGISTERS <= IRREGULAR_LIGHT_REGISTERS)) \
        if (p.down == DOWN && p.across == ACROSS)                                    \
            tile.template sum_subtiles<Subtile<Format, DOWN, ACROSS>, LIGHT>();
    IRREGULAR_SUBTILES(SUM_SUBTILES)
#undef SUM_SUBTILES
    __syncthreads();

    output<T> out = {&c, nullptr, convert<T>(1), convert<T>(int(p.accumulate))};
    if (!p.has_partials) {
        out.alpha = value_of<T>(p.alpha);
        out.beta = value_of<T>(p.beta);
    }
    staged_accumulators<T> acc = {p.acc, acc_corner, rows, cols, int(p.slices.value)};
    if (is_zero(out.alpha) ||
        (p.masked && (diagonal + rows > c.below || cols - diagonal > c.above))) {
        at = item_of(p, work); // which is cheaper than keeping it in registers
        out.base = batch_address(&c, at.entry * p.splits.value + at.split);
        acc.write_entries(out, at.i, at.j);
    } else if (!narrow_c) {
        acc.template write_chunks<plain_format<T>>(out, c_first);
    } else if constexpr (sizeof(E) < sizeof(T)) {
        acc.template write_chunks<Format>(out, c_first);
    }
    if (p.counted.blocks)
        finish_splits<T>(p.sum, p.counted, item_of(p, work).entry, 1, c.rows * c.cols);
}
