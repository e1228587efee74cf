// What the two kernels that multiply planes share.
#pragma once

#include "gemm/common/fragment_epilogue.cuh"
#include "gemm/common/output.cuh"
#include "gemm/emulation/fp32/guard.cuh"

// Judges the cluster's tile at (row, col), and flags the block's own for the native kernel or not.
// A whole warp calls this.
DEVICE verdict judge_and_flag(const planes_product &p, int sum, int row, int rows, int col,
                              int cols, int own_row, int own_col) {
    if (!touches(p.sum.op.c, row, col >> p.is_complex, rows, cols >> p.is_complex))
        return NOT_STORED;
    verdict v = judge(p.planes, sum, row, rows, col, cols);
    if (threadIdx.x % WARP == 0 && own_row < p.planes.operands[0].lines &&
        own_col < p.planes.operands[1].lines)
        store(flag_at(&p.declined, sum, own_row, own_col), uint8_t(v == NATIVE));
    return v;
}

DEVICE float factor_of(const packed_planes &x, int sum, int line) {
    return load(x.factors + int64_t(sum) * x.groups * GROUP_LINES + min(line, x.lines - 1));
}

// The piece is at (row, col) in real numbers. Neighbouring values are the parts of a complex T.
template <class T>
DEVICE void update_piece(const planes_product &p, uint32_t sum, int row, int col,
                         const float (&x)[PIECE_VALUES]) {
    constexpr int REALS = sizeof(T) / sizeof(float), COLS = PIECE_VALUES / 2 / REALS;
    int split = divmod(sum, p.planes.splits);
    write_block<2, COLS, COLS>(
        output_of<T>(p.sum, sum, split), row + threadIdx.x % WARP / 4,
        (col + threadIdx.x % 4 * 2) / REALS, [](int r) { return 8 * r; },
        [](int s) { return (s * REALS / 2 * 8 + s * REALS % 2) / REALS; },
        [&](int r, int s) {
            const float *value = x + s * REALS / 2 * 4 + 2 * r + s * REALS % 2;
            return from_parts<T>(value[0], value[REALS - 1]);
        });
}

DEVICE void update_piece(const planes_product &p, int sum, int row, int col,
                         const float (&x)[PIECE_VALUES]) {
    p.is_complex ? update_piece<c32>(p, sum, row, col, x) : update_piece<f32>(p, sum, row, col, x);
}

template <int THREADS>
DEVICE void prefetch_update(const planes_product &p, uint32_t sum, int row, int rows, int col) {
    int split = divmod(sum, p.planes.splits);
    if (p.is_complex)
        prefetch_output<THREADS>(output_of<c32>(p.sum, sum, split), row, col / 2, rows,
                                 PLANES_TILE / 2);
    else
        prefetch_output<THREADS>(output_of<f32>(p.sum, sum, split), row, col, rows, PLANES_TILE);
}
