// The epilogue of a tensor-core kernel. mma.sync and wgmma leave accumulators in the same layout:
// in a piece of 16 x 32, value e of lane 4 g + t is at row g + 8 (e / 2 % 2) and column
// 8 (e / 4) + 2 t + e % 2. If the operands were swapped, those rows are D's columns.
#pragma once

#include "gemm/common/epilogue.cuh"

constexpr int PIECE_VALUES = PIECE_ROWS * PIECE_COLS / WARP;

// For a tile of ROWS x COLS accumulators.
template <int ROWS, int COLS> struct fragment_epilogue {
    static constexpr int LINES = ROWS + COLS;
    const epilogue_params &e;
    bool is_swapped;
    tile_terms<float, LINES> terms;
    output_tile tile;
    char *origin; // of the tile, in D
    epilogue_maxima maxima;
    bool has_zero_factor;

    DEVICE int height() const { return is_swapped ? COLS : ROWS; }

    DEVICE void move_to(int64_t entry, int64_t row, int64_t col) {
        tile = clipped(
            e, {entry, is_swapped ? col : row, is_swapped ? row : col, height(), LINES - height()});
        origin = address_in(e.with[EPILOGUE_D], entry, tile.i, tile.j);
    }

    template <int THREADS> DEVICE void prefetch() const {
        if (!e.is_simple) prefetch_inputs<THREADS>(e, tile);
    }

    // `sync` is a barrier of the THREADS threads that call this.
    template <int THREADS, class Sync> DEVICE void stage_terms(Sync sync) {
        if (!has_terms(e)) return;
        sync();
        terms.template stage<THREADS>(e, tile, height());
        sync();
        bool is_zero = false;
        for_each<(LINES + WARP - 1) / WARP>([&](int n) {
            int line = min(n * WARP + int(threadIdx.x % WARP), LINES - 1);
            is_zero |= terms.at(terms.FACTOR, line).at[0] == 0;
        });
        has_zero_factor = __any_sync(~0u, is_zero);
    }

    // How many of D's entries follow (row, col) of the tile.
    DEVICE int rows_from(int row) const { return (is_swapped ? tile.cols : tile.rows) - row; }
    DEVICE int cols_from(int col) const { return (is_swapped ? tile.rows : tile.cols) - col; }

    // Calls `use(value, factor, bias)` for a lane's values of the 16 rows from (row, col).
    template <int COUNT, class Use>
    DEVICE void with_terms(float (&x)[COUNT], int row, int col, Use use) const {
        row += (is_swapped ? COLS : 0) + threadIdx.x % WARP / 4;
        col += (is_swapped ? 0 : ROWS) + threadIdx.x % 4 * 2;
        auto of_row = [&](auto which, int n) { return terms.at(which, row + n / 2 * 8).at[0]; };
        for_each<(2 * COUNT < COLS ? 2 * COUNT : COLS) / 8>([&](int group) {
            int line = col + 8 * group;
            if (COLS % (2 * COUNT)) line = min(line, LINES - 2);
            auto factors = terms.template at<2>(terms.FACTOR, line);
            auto biases = terms.template at<2>(terms.BIAS, line);
            for_each<4>([&](int n) {
                use(x[4 * group + n], of_row(terms.FACTOR, n) * factors.at[n % 2],
                    of_row(terms.BIAS, n) + biases.at[n % 2]);
            });
        });
    }

    template <int COUNT> DEVICE void scale(float (&x)[COUNT], int row, int col) const {
        if (!has_terms(e)) {
            if (e.alpha != 1) for_each<COUNT>([&](int n) { x[n] *= e.alpha; });
            return;
        }
        if (has_zero_factor)
            with_terms(x, row, col,
                       [](float &value, float factor, float) { value = factor == 0 ? 0 : value; });
        with_terms(x, row, col, [](float &value, float factor, float bias) {
            value = multiply_add(factor, value, bias);
        });
    }

    // If x `holds_integers`, it has their bits.
    DEVICE void write(float (&x)[PIECE_VALUES], bool holds_integers, int row, int col,
                      int staging) {
        write(x, holds_integers, row, col, staging, [&] { scale(x, row, col); });
    }

    template <class Scale>
    DEVICE void write(float (&x)[PIECE_VALUES], bool holds_integers, int row, int col, int staging,
                      Scale scale_x) {
        if (rows_from(row) <= 0 || cols_from(col) <= 0) return;
        if (holds_integers && !e.is_integer)
            for_each<PIECE_VALUES>([&](int n) { x[n] = float(__float_as_int(x[n])); });
        if (!e.is_integer) scale_x();
        e.is_simple ? store_directly(x, row, col) : finish_in_runs(x, row, col, staging);
    }

    // The shortest way out, for any alignment.
    DEVICE void store_directly(float (&x)[PIECE_VALUES], int row, int col) const {
        constexpr int COUNT = (COLS < PIECE_COLS ? COLS : PIECE_COLS) / 2;
        const dense_matrix &d = e.with[EPILOGUE_D];
        row += threadIdx.x % WARP / 4;
        col += threadIdx.x % 4 * 2;
        int64_t down = is_swapped ? d.col_stride : d.row_stride;
        int64_t across = is_swapped ? d.row_stride : d.col_stride;
        char *first = origin + row * down + col * across;
        int rows = rows_from(row), cols = cols_from(col);
        auto store_as = [&](auto zero, auto value_of) {
            for_each<COUNT>([&](int n) {
                int r = n / 2 % 2 * 8, s = n / 4 * 8 + n % 2;
                if (r < rows && s < cols)
                    store(reinterpret_cast<decltype(&zero)>(first + s * across + r * down),
                          value_of(n));
            });
        };
        activate(e, x);
        if (!is_16bit(d)) return store_as(0.0f, [&](int n) { return x[n]; });
        uint32_t pairs[PIECE_VALUES / 2];
        round_pairs(pairs, x, d.type == BF16);
        store_as(uint16_t{}, [&](int n) { return uint16_t(pairs[n / 2] >> n % 2 * 16); });
    }

    // The piece passes through the warp's own `staging`, and comes out as runs that fill whole
    // sectors. The pitches keep both ways free of bank conflicts.
    DEVICE void finish_in_runs(float (&x)[PIECE_VALUES], int row, int col, int staging) {
        constexpr int PITCH = PIECE_ROWS + 4, SWAPPED_PITCH = PIECE_COLS + 8;
        static_assert(PITCH * PIECE_COLS * sizeof(float) == PIECE_STAGING_BYTES &&
                      SWAPPED_PITCH * PIECE_ROWS * sizeof(float) == PIECE_STAGING_BYTES);
        float *staged = &shared_at<float>(staging);
        int lane = threadIdx.x % WARP, g = lane / 4, t = lane % 4;
        __syncwarp();
        if (is_swapped)
            for_each<PIECE_VALUES / 2>([&](int n) {
                float *to = staged + (g + n % 2 * 8) * SWAPPED_PITCH + n / 2 * 8 + 2 * t;
                *reinterpret_cast<bundle<float, 2> *>(to) = {x[2 * n], x[2 * n + 1]};
            });
        else
            for_each<PIECE_VALUES>([&](int n) {
                staged[(n / 4 * 8 + 2 * t + n % 2) * PITCH + g + n / 2 % 2 * 8] = x[n];
            });
        __syncwarp();

        int own_row = (is_swapped ? lane % 8 : t) * RUN_ROWS;
        int own_col = lane / 8 + (is_swapped ? 0 : g % 2 * 4), step = is_swapped ? 4 : 8;
        staged += own_col * (is_swapped ? SWAPPED_PITCH : PITCH) + own_row;
        static_assert(4 * SWAPPED_PITCH == 8 * PITCH, "runs are as far apart either way");
        for_each<PIECE_VALUES / RUN_ROWS>([&](int s) {
            auto run = *reinterpret_cast<const bundle<float, RUN_ROWS> *>(staged + s * 8 * PITCH);
            for_each<RUN_ROWS>([&](int r) { x[s * RUN_ROWS + r] = run.at[r]; });
        });
        run_epilogue<float, PIECE_VALUES / RUN_ROWS, LINES>(
            e, terms, tile, height(), (is_swapped ? col : row) + own_row,
            (is_swapped ? row : col) + own_col, step)
            .finish(x, maxima);
    }
};

// Registers cannot be indexed, and an epilogue is too long to unroll. So a loop over pieces picks
// its values with a jump, to a copy of `use(n)` in which n is a constant.
template <int FIRST, int END, class Use> DEVICE void with_constant(int n, Use use) {
    if constexpr (END - FIRST == 1)
        use(FIRST);
    else if (n < (FIRST + END) / 2)
        with_constant<FIRST, (FIRST + END) / 2>(n, use);
    else
        with_constant<(FIRST + END) / 2, END>(n, use);
}

template <int FIRST, int END, class Value>
DEVICE void select_piece(float (&x)[PIECE_VALUES], int piece, Value value) {
    with_constant<FIRST, END>(piece, [&](int constant) {
        for_each<PIECE_VALUES>([&](int e) { x[e] = pinned(value(constant, e)); });
    });
}
