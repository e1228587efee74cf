// Finishes sums that are in memory, and converts one-byte formats. Memory bounds it.
#include "gemm/common/epilogue.cuh"
#include "gemm/common/epilogue_pass.h"
#include "kernel.cuh"

template <class T> DEVICE void epilogue_pass(const epilogue_params &p, slice work) {
    int thread_cols = EPILOGUE_THREADS / p.thread_rows;
    int64_t entry = block_item(work), i = divmod(entry, p.tile_rows) * p.thread_rows;
    int64_t j = divmod(entry, p.tile_cols) * thread_cols * EPILOGUE_OWN;
    if (p.only.flags && !load(flag_at(&p.only, entry, i / FLAGGED_ROWS, j / FLAGGED_ROWS))) return;

    auto own = piece_of_row<T, EPILOGUE_OWN>(p.op, entry, i + threadIdx.x % p.thread_rows,
                                             j + threadIdx.x / p.thread_rows,
                                             [=](int s) { return s * thread_cols; });
    T acc[EPILOGUE_OWN] = {};
    if (own.has(EPILOGUE_X)) own.get(EPILOGUE_X, acc);
    epilogue_maxima maxima;
    own.epilogue(acc, 1, maxima);
    maxima.publish(p.op);
}

EPILOGUE_KERNELS(DEFINE_KERNEL)
