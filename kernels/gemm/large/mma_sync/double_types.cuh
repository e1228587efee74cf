// FP64 products on the tensor cores of GPUs that have fast ones. They round as ordinary
// multiply-adds do. A complex product is four real ones on the same blocks.
#pragma once

#include "gemm/common/output.cuh"
#include "gemm/large/mma_sync/mma_sync.cuh"

template <class T> struct double_mma {
    static constexpr int SIZE = sizeof(T), STEP_K = 4;
    static constexpr bool COPIES_ASYNC = true, READS_MN_MAJOR = true;
    // The instruction needs a sum's real parts side by side, and its imaginary ones.
    struct sums {
        double re[BLOCK_VALUES], im[traits<T>::complex ? BLOCK_VALUES : 1];
        DEVICE T operator[](int e) const {
            return from_parts<T>(re[e], im[traits<T>::complex ? e : 0]);
        }
    };
    using block = T[2];

    template <class Layout, bool> static DEVICE int lane_place() {
        return Layout::place(threadIdx.x % WARP / 4, threadIdx.x % 4);
    }

    template <class, bool, class Place>
    static DEVICE void read(block &x, Place place_of, bool conjugated) {
        for_each<2>([&](int n) {
            x[n] = shared_at<T>(place_of(8 * n, 0));
            if constexpr (traits<T>::complex) x[n].im = negated_if(conjugated, x[n].im);
        });
    }

    static DEVICE void multiply(sums &acc, const block &a, const block &b) {
        for_each<2>([&](int col) {
            mma_f64(acc.re + 4 * col, real_part(a[0]), real_part(a[1]), real_part(b[col]));
            if constexpr (traits<T>::complex)
                mma_f64(acc.im + 4 * col, a[0].re, a[1].re, b[col].im);
        });
        if constexpr (traits<T>::complex)
            for_each<2>([&](int col) {
                mma_f64(acc.re + 4 * col, a[0].im, a[1].im, negated_if(true, b[col].im));
                mma_f64(acc.im + 4 * col, a[0].im, a[1].im, b[col].re);
            });
    }
};

template <class Tile, class T = ELEMENT>
DEVICE void multiply_doubles(const mma_double_params &p, slice work) {
    const mma_inputs &in = p.inputs;
    const product_op &op = p.sum.op;
    work_tile tile = tile_of(in.schedule, block_item(work));
    int64_t i = int64_t(tile.row) * Tile::ROWS, j = int64_t(tile.col) * Tile::COLS;
    int64_t k = int64_t(tile.split) * in.split_k;
    if (!touches(op.c, i, j, Tile::ROWS, Tile::COLS) || !is_flagged(p.only, tile.entry, i, j))
        return;

    warp_accumulators<double_mma<T>, Tile> acc = {};
    prefetch_output<Tile::THREADS>(output_of<T>(p.sum, tile.entry, tile.split), i, j, Tile::ROWS,
                                   Tile::COLS);
    if (int k_size = k_size_from<T>(op, k, in.split_k))
        sum_tile<double_mma<T>, Tile>(acc, view_of(in.a, tile.entry, i, k),
                                      view_of(in.b, tile.entry, j, k), k_size);
    tile = tile_of(in.schedule, opaque(block_item(work))); // which is cheaper than keeping it
    constexpr int LOADS = 128 / sizeof(T) / (2 * Tile::DOWN);
    write_block<2 * Tile::DOWN, 4 * Tile::ACROSS, (LOADS < 4 ? LOADS : 4)>(
        output_of<T>(p.sum, tile.entry, tile.split),
        int64_t(tile.row) * Tile::ROWS + Tile::warp_row() + threadIdx.x % WARP / 4,
        int64_t(tile.col) * Tile::COLS + Tile::warp_col() + threadIdx.x % 4 * 2,
        [](int r) { return 8 * r; }, [](int s) { return s / 2 * 8 + s % 2; },
        [&](int r, int s) { return acc[r / 2][s / 4][s / 2 % 2 * 4 + r % 2 * 2 + s % 2]; });
}
