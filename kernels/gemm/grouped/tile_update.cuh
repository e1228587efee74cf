// D = alpha X + beta C, entry by entry, for any alignment. It rounds as an epilogue does.
#pragma once

#include "gemm/common/fragment_epilogue.cuh"
#include "gemm/grouped/tile_finder.cuh"

// Has C on its way to L2 while the tile's sums are made.
template <int THREADS> DEVICE void prefetch_update(const group_tile &tile) {
    const group_output &c = tile.c;
    if (tile.beta == 0) return;
    bool by_cols = c.down <= c.across;
    prefetch_runs<THREADS>(c.corner, by_cols ? c.across : c.down, by_cols ? tile.cols : tile.rows,
                           by_cols ? tile.rows * int(c.down) : tile.cols * int(c.across));
}

// x[e] is at (row + row_of(e), col + col_of(e)) of the tile. All of C's loads are issued together.
template <class T, int COUNT, class Row, class Col>
DEVICE void update_entries(const group_tile &tile, element_type type, T (&x)[COUNT], int row,
                           int col, Row row_of, Col col_of) {
    int rows = tile.rows - row, cols = tile.cols - col;
    auto for_each_address = [&](group_output m, auto zero, auto use) {
        char *first = m.corner + row * m.down + col * m.across;
        for_each<COUNT>([&](int e) {
            if (row_of(e) < rows && col_of(e) < cols)
                use(e, reinterpret_cast<decltype(&zero)>(first + row_of(e) * m.down +
                                                         col_of(e) * m.across));
        });
    };
    bool is_half = sizeof(T) == 4 && type != F32;
    T alpha = tile.alpha, beta = tile.beta;
    for_each<COUNT>([&](int e) { x[e] *= alpha; });
    if (beta != 0) {
        T c[COUNT] = {};
        if (is_half) {
            uint16_t bits[COUNT] = {};
            for_each_address(tile.c, uint16_t{}, [&](int e, auto *at) { bits[e] = load(at); });
            for_each<COUNT>([&](int e) {
                c[e] = type == F16 ? f16_to_float(bits[e]) : bf16_to_float(bits[e]);
            });
        } else {
            for_each_address(tile.c, T{}, [&](int e, auto *at) { c[e] = load(at); });
        }
        for_each<COUNT>([&](int e) { x[e] = multiply_add(beta, c[e], x[e]); });
    }
    if (!is_half) return for_each_address(tile.d, T{}, [&](int e, auto *at) { store(at, x[e]); });
    uint32_t pairs[COUNT / 2];
    round_pairs(pairs, x, type == BF16);
    for_each_address(tile.d, uint16_t{},
                     [&](int e, auto *at) { store(at, uint16_t(pairs[e / 2] >> e % 2 * 16)); });
}

// For a warp's piece of tensor-core accumulators, as in fragment_epilogue.cuh.
DEVICE void update_piece(const group_tile &tile, element_type type, float (&x)[PIECE_VALUES],
                         int row, int col) {
    if (row >= tile.rows || col >= tile.cols) return;
    update_entries(
        tile, type, x, row + threadIdx.x % WARP / 4, col + threadIdx.x % 4 * 2,
        [](int e) { return e / 2 % 2 * 8; }, [](int e) { return e / 4 * 8 + e % 2; });
}
