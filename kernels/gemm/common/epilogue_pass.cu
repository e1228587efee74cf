// The epilogue of sums that are in memory, which also converts between types. Memory bounds it.
#include "gemm/common/epilogue.cuh"
#include "gemm/common/epilogue_pass.h"
#include "kernel.cuh"

static_assert(PASS_FEWEST_ROWS * PASS_MOST_ROWS == PASS_TILE_ENTRIES, "no tile has more lines");

template <class T> DEVICE void epilogue_pass(const epilogue_pass_params &p, slice work) {
    const epilogue_params &e = p.epilogue;
    int width = PASS_TILE_ENTRIES / p.tile_height, lanes = p.tile_height / RUN_ROWS;
    int64_t entry = block_item(work), i = divmod(entry, p.tile_rows) * p.tile_height;
    int64_t j = divmod(entry, p.tile_cols) * width;
    output_tile tile = clipped(e, {entry, i, j, p.tile_height, width});
    tile_terms<T, PASS_LINES> terms = {shared_start()};
    run_epilogue<T, PASS_RUNS, PASS_LINES, true> own(e, terms, tile, p.tile_height,
                                                     threadIdx.x % lanes * RUN_ROWS,
                                                     threadIdx.x / lanes, width / PASS_RUNS);
    T sum[own.COUNT] = {};
    auto partials = own.runs;
#pragma unroll 1
    for (int split = 0; split < p.splits; split++) {
        T x[own.COUNT];
        partials.entry = entry * p.splits + split;
        partials.get(e.with[EPILOGUE_X], x);
        for_each<own.COUNT>([&](int n) { sum[n] = split ? sum[n] + x[n] : x[n]; });
    }
    if (has_terms(e)) {
        terms.template stage<PASS_THREADS, true>(e, tile, p.tile_height);
        __syncthreads();
    }
    epilogue_maxima maxima;
    own.scale(sum);
    own.finish(sum, maxima);
    maxima.publish(e);
}

EPILOGUE_PASS_KERNELS(DEFINE_KERNEL)
