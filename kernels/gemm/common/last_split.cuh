// The end of a split_product whose partial sums are few: the last block to write some adds them.
#pragma once

#include "arrivals.cuh"
#include "gemm/common/last_split.h"
#include "gemm/common/output.cuh"
#include "kernel.cuh"

// A lane's share of one entry's partials, which are `apart`. AHEAD loads are on their way together.
template <int AHEAD, class T>
DEVICE wide_of<T> sum_of_splits(const T *first, int64_t apart, int splits, int lane, int lanes) {
    const T *next = first + lane * apart;
    wide_of<T> total{};
#pragma unroll 1
    for (int left = splits - lane; left > 0; left -= AHEAD * lanes) {
        T terms[AHEAD];
#pragma unroll
        for (int e = 0; e < AHEAD; e++, next = pinned(next + lanes * apart))
            terms[e] = e * lanes < left ? load(next) : T{};
#pragma unroll
        for (T term : terms) total = total + convert<wide_of<T>>(term);
    }
    return total;
}

// Adds, in a fixed order and in a wider type, the partials of `count` entries of C, from `first` in
// column-major order. The whole block calls this.
template <class T>
DEVICE void add_splits(const split_product &sum, int64_t entry, int64_t first, int count) {
    const matrix &partials = sum.partials;
    int lanes = lanes_to_add_splits(blockDim.x, count), splits = sum.splits;
    int lane = threadIdx.x & (lanes - 1), own = threadIdx.x >> (__ffs(lanes) - 1);
    int64_t col = first + own;
    const T *partial =
        static_cast<const T *>(partials.address) + entry * splits * partials.batch_stride + col;
    wide_of<T> total = sum_of_splits<SPLITS_IN_FLIGHT(sizeof(T))>(
        partial, partials.batch_stride, own < count ? splits : 0, lane, lanes);
    total = warp_sum(total, lanes);
    int64_t row = divmod(col, partials.rows);
    if (lane == 0 && own < count)
        write_entry(output_of<T>(sum.op, entry), row, col, convert<T>(total));
}

// For each C cut into `groups` of `length` entries. The block's group is numbered through the
// batch.
template <class T>
DEVICE void finish_splits(const split_product &sum, const arrivals &a, uint32_t group,
                          uint32_t groups, int length) {
    if (!is_last_block(a, group)) return;
    int first = group % groups * length, entries = sum.op.c.rows * sum.op.c.cols;
    add_splits<T>(sum, group / groups, first, min(entries - first, length));
}
