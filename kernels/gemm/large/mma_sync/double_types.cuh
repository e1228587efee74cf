// FP64 products on the tensor cores of GPUs that have fast ones. They round as ordinary
// multiply-adds do.
#pragma once

#include "gemm/common/last_split.cuh"
#include "gemm/large/mma_sync/mma_sync.cuh"

#include <numeric>

template <class T> struct double_operands {
    static constexpr int SIZE = sizeof(T), STEP_K = 4;
    static constexpr bool COPIES_ASYNC = true, READS_MN_MAJOR = true;

    template <class Layout, bool> static DEVICE int lane_place() {
        return Layout::place(threadIdx.x % WARP / 4, threadIdx.x % 4);
    }
};

template <class T> struct double_mma;

template <> struct double_mma<f64> : double_operands<f64> {
    using sums = double[2][4];
    using block = double[2];

    template <class, bool, class Place> static DEVICE void read(block &x, Place place_of, bool) {
        for_each<2>([&](int n) { x[n] = shared_at<double>(place_of(8 * n, 0)); });
    }

    static DEVICE void multiply(sums &acc, const block &a, const block &b) {
        for_each<2>([&](int col) { mma_f64(acc[col], a[0], a[1], b[col]); });
    }

    // At row 8 r and column 8 (s / 2) + s % 2 from the lane's first.
    static DEVICE f64 sum_at(const sums &acc, int r, int s) { return acc[s / 2][2 * r + s % 2]; }
};

// An entry of A stands as the real matrix (re, -im; im, re), and one of B as the column (re; im).
// Only B can be conjugated, which changes the signs of that matrix's second column.
template <> struct double_mma<c64> : double_operands<c64> {
    using sums = double[2][2][4];
    using block = double[2][4];

    template <class, bool IS_B, class Place>
    static DEVICE void read(block &x, Place place_of, bool b_is_conjugated) {
        for_each<2>([&](int n) {
            c64 z = shared_at<c64>(place_of(8 * n, 0));
            x[n][0] = z.re;
            x[n][1] = z.im;
            if constexpr (!IS_B) {
                x[n][2] = negated_if(!b_is_conjugated, z.im);
                x[n][3] = negated_if(b_is_conjugated, z.re);
            }
        });
    }

    static DEVICE void multiply(sums &acc, const block &a, const block &b) {
        for_each<4>(
            [&](int n) { mma_f64(acc[n / 2][n % 2], a[n / 2], {b[n % 2][0], b[n % 2][1]}); });
    }

    static DEVICE c64 sum_at(const sums &acc, int r, int s) {
        return {acc[r][s / 2][s % 2], acc[r][s / 2][2 + s % 2]};
    }
};

// A lane's ROWS x COLS results. Slices share out the four columns that a lane has of each block.
template <class T, class Tile> struct double_results {
    static constexpr int SHARE = 4 / Tile::SLICES;
    static constexpr int ROWS = 2 * Tile::DOWN, COLS = SHARE * Tile::ACROSS;
    static_assert(Tile::SLICES == 1 || Tile::SLICES * Tile::ROWS * Tile::COLS * sizeof(T) <=
                                           Tile::STAGES * Tile::STAGE_BYTES);
    T at[ROWS][COLS];

    static DEVICE int col_of(int s) { return s / 2 * 8 + s % 2; }

    template <class Sum> DEVICE void gather(Sum sum_at) {
        if constexpr (Tile::SLICES == 1) {
            for_each<ROWS * COLS>(
                [&](int e) { at[e % ROWS][e / ROWS] = sum_at(e % ROWS, e / ROWS); });
        } else {
            T *own = shared_memory<T>() + threadIdx.x % Tile::SLICE_THREADS;
            auto place = [](int slice, int r, int s) {
                return (s * ROWS + r) * Tile::THREADS + slice * Tile::SLICE_THREADS;
            };
            __syncthreads();
            for_each<ROWS * 4 * Tile::ACROSS>([&](int e) {
                own[place(Tile::slice(), e % ROWS, e / ROWS)] = sum_at(e % ROWS, e / ROWS);
            });
            __syncthreads();
            own += place(0, 0, Tile::slice() * SHARE);
            for_each<ROWS * COLS>([&](int e) {
                int r = e % ROWS, s = e / ROWS;
                for_each<Tile::SLICES>([&](int slice) {
                    T part = own[place(slice, r, s / SHARE * 4 + s % SHARE)];
                    at[r][s] = slice ? at[r][s] + part : part;
                });
            });
        }
    }

    // The columns of C that are fetched together, in about 32 registers.
    static constexpr int LOADS = std::gcd(COLS, ROWS > 4 ? 2 : 128 / int(sizeof(T)) / ROWS);

    DEVICE void write(output<T> out, int64_t i, int64_t j) const {
        write_block<ROWS, COLS, LOADS>(
            out, i + Tile::warp_row() + threadIdx.x % WARP / 4,
            j + Tile::warp_col() + threadIdx.x % 4 * 2 + col_of(Tile::slice() * SHARE),
            [](int r) { return 8 * r; }, [](int s) { return col_of(s / SHARE * 4 + s % SHARE); },
            [&](int r, int s) { return at[r][s]; });
    }
};

template <class Tile, class T>
DEVICE void multiply_doubles(const mma_double_params &p, slice work) {
    using Instruction = double_mma<T>;
    const product_op &op = p.sum.op;
    block_inputs<Tile> at(p.inputs, work);
    if (p.triangle.place) at.skip_zeros(p.triangle, sizeof(T));
    int is_touched = pinned(int(touches(op.c, at.row(), at.col(), Tile::ROWS, Tile::COLS)));
    overlap_launches();
    if (!is_touched || !is_flagged(p.only, at.tile.entry, at.row(), at.col())) return;

    // conj(a) b is the conjugate of a conj(b).
    at.a.conjugated = at.a.conjugated != at.b.conjugated;
    warp_accumulators<Instruction, Tile> acc = {};
    prefetch_output<Tile::THREADS>(output_of<T>(p.sum, at.tile.entry, at.tile.split), at.row(),
                                   at.col(), Tile::ROWS, Tile::COLS);
    // Only the small real tiles have registers to spare for a second turn.
#pragma unroll 1
    for (bool is_last = !p.adds_mirror_image; !is_zero(value_of<T>(op.alpha)); is_last = true) {
        sum_tile<Instruction, Tile>(acc, at.a, at.b, at.k_size);
        if (is_last || Tile::SLICES == 1 || traits<T>::complex) break;
        at.turn_to_mirror_image(p.inputs, work);
        __syncthreads();
    }
    at.recall_tile(p.inputs, work, sizeof acc / 4);

    double_results<T, Tile> results;
    results.gather([&](int r, int s) {
        T sum = Instruction::sum_at(acc[r / 2][s / 4], r % 2, s % 4);
        if constexpr (traits<T>::complex)
            sum.im = negated_if(p.inputs.a.matrix.conjugated && !is_real(sum), sum.im);
        return sum;
    });
    results.write(output_of<T>(p.sum, at.tile.entry, at.tile.split), at.row(), at.col());
    if constexpr (Tile::ROWS * Tile::COLS <= MMA_SMALL_TILE)
        finish_splits<T>(p.sum, p.counted, at.tile.entry, 1, Tile::THREADS);
}

template <class Tile> using usual_tile = Tile;

#define DEFINE_DOUBLE_TILE(type, form, module, rows, cols, k_bytes, stages, down, across, blocks, \
                           slices)                                                                \
    ENTRY_POINT(                                                                                  \
        module##_##rows##x##cols##x##k_bytes##_##type, mma_double_params,                         \
        down *across *slices *WARP, blocks,                                                       \
        (multiply_doubles<form<mma_tile<rows, cols, k_bytes, stages, down, across, slices>>,      \
                          type>))
