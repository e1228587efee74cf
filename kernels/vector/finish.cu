// Finishes sums that are in memory, and converts one-byte formats. Memory bounds it.
#include "kernel.cuh"
#include "vector/finish.h"
#include "vector/finishing.cuh"

template <class T> DEVICE void finish_entries(const finish_params &p, slice work) {
    int thread_cols = FINISH_THREADS / p.thread_rows;
    int64_t entry = block_item(work), i = take_digit(entry, p.tile_rows) * p.thread_rows;
    int64_t j = take_digit(entry, p.tile_cols) * thread_cols * FINISH_OWN;
    if (p.only.flags && !load(flag_at(&p.only, entry, i / FLAGGED_ROWS, j / FLAGGED_ROWS))) return;

    auto own = piece_of_row<T, FINISH_OWN>(p.op, entry, i + threadIdx.x % p.thread_rows,
                                           j + threadIdx.x / p.thread_rows,
                                           [=](int s) { return s * thread_cols; });
    T sums[FINISH_OWN] = {};
    if (own.has(FINISH_X)) own.get(FINISH_X, sums);
    finish_maxima maxima;
    own.finish(sums, 1, maxima);
    maxima.publish(p.op);
}

FINISH_KERNELS(DEFINE_KERNEL)
