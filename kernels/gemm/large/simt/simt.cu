// The product in plain arithmetic, for any GPU, and GeForce's main path for FP32. The rate at which
// multiply-adds issue bounds it. A block computes one tile of C.
#include "gemm/common/fragment_epilogue.cuh"
#include "gemm/common/output.cuh"
#include "gemm/common/tile_scheduler.cuh"
#include "gemm/large/simt/async_stages.cuh"
#include "gemm/large/simt/register_stages.cuh"

template <class T, simt_size SIZE, bool PLAIN> struct simt_block {
    static constexpr int OWN_ROWS = SIMT_OWN_ROWS(SIZE, sizeof(T)),
                         OWN_COLS = SIMT_OWN_COLS(SIZE, sizeof(T));
    static constexpr int THREAD_ROWS = SIMT_THREAD_ROWS(SIZE, sizeof(T)),
                         THREAD_COLS = SIMT_THREAD_COLS(SIZE, sizeof(T));
    using Tile = simt_tile<T, OWN_ROWS * THREAD_ROWS, OWN_COLS * THREAD_COLS, THREAD_ROWS,
                           THREAD_COLS, SIMT_K(SIZE)>;
    using rows = typename Tile::rows;
    using cols = typename Tile::cols;
    static constexpr int THREADS = Tile::THREADS, RUNS = PIECE_VALUES / RUN_ROWS;
    const simt_params &p;

    DEVICE simt_item item_of(uint32_t item) const {
        work_tile tile = tile_of(p.schedule, item);
        return {tile.entry, tile.split, int64_t(tile.row) * rows::LINES,
                int64_t(tile.col) * cols::LINES};
    }

    DEVICE bool is_wanted(simt_item at) const {
        return touches(p.sum.op.c, at.i, at.j, rows::LINES, cols::LINES) &&
               is_flagged(p.only, at.entry * p.sum.splits + at.split, at.i, at.j);
    }

    DEVICE void sum(typename Tile::sums &acc, simt_item at, int64_t first_k, int k_size) const {
        if constexpr (PLAIN && sizeof(T) == 4)
            if (has_async_copies())
                return sum_async_stages<Tile, SIMT_ASYNC_STAGES>(acc, p.sum.op, at, first_k,
                                                                 k_size);
        sum_register_stages<Tile, PLAIN>(acc, p.sum.op, at, first_k, k_size);
    }

    // A thread's accumulators are already in runs: 4 x 4 of them make a piece. Copying them out
    // also leaves the compiler free to keep them in the register banks that suit the main loop.
    DEVICE void write_pieces(const float (&acc)[OWN_COLS][OWN_ROWS], simt_item at) const {
        constexpr int LINES = rows::LINES + cols::LINES, DOWN = OWN_ROWS / RUN_ROWS;
        const epilogue_params &e = p.epilogue;
        output_tile tile =
            clipped(e, {at.entry * p.sum.splits + at.split, at.i, at.j, rows::LINES, cols::LINES});
        tile_terms<float, LINES> terms = {shared_start()};
        if (p.has_epilogue && has_terms(e)) {
            __syncthreads();
            terms.template stage<THREADS>(e, tile, rows::LINES);
            __syncthreads();
        }
        epilogue_maxima maxima;
#pragma unroll 1
        for (int piece = 0; piece < DOWN * OWN_COLS / RUNS; piece++) {
            float x[PIECE_VALUES];
            select_piece<0, DOWN * OWN_COLS / RUNS>(x, piece, [&](int piece, int n) {
                return acc[piece / DOWN * RUNS + n / RUN_ROWS]
                          [piece % DOWN * RUN_ROWS + n % RUN_ROWS];
            });
            int row = Tile::first_row() + rows::place(piece % DOWN * RUN_ROWS);
            int col = Tile::first_col() + cols::place(piece / DOWN * RUNS);
            if (!p.has_epilogue) {
                auto same = [](int n) { return n; };
                write_block<RUN_ROWS, RUNS, RUNS>(
                    output_of<T>(p.sum, at.entry, at.split), at.i + row, at.j + col, same, same,
                    [&](int r, int s) { return x[s * RUN_ROWS + r]; });
                continue;
            }
            run_epilogue<float, RUNS, LINES> own(e, terms, tile, rows::LINES, row, col, 1);
            own.scale(x);
            own.finish(x, maxima);
        }
        if (p.has_epilogue) maxima.publish(e);
    }

    DEVICE void compute(uint32_t item) const {
        simt_item at = item_of(item);
        if (!is_wanted(at)) return;
        int64_t first_k = at.split * p.sum.k_size;
        int k_size = k_size_from<T>(p.sum.op, first_k, p.sum.k_size);
        T acc[OWN_COLS][OWN_ROWS] = {};
        if (k_size > 0) sum(acc, at, first_k, k_size);
        at = item_of(opaque(item)); // which is cheaper than keeping it
        if constexpr (traits<T>::type == F32)
            write_pieces(acc, at);
        else
            write_block<OWN_ROWS, OWN_COLS, (OWN_ROWS * sizeof(T) > 32 ? 1 : 2)>(
                output_of<T>(p.sum, at.entry, at.split), at.i + Tile::first_row(),
                at.j + Tile::first_col(), [](int r) { return rows::place(r); },
                [](int s) { return cols::place(s); }, [&](int r, int s) { return acc[s][r]; });
    }

    DEVICE void run(slice work) const {
        if (p.only.flags) { // Flags are rare, so look at all of this block's at once.
            bool any = false;
            for (int64_t item = block_item(work) + int64_t(threadIdx.x) * gridDim.x;
                 item < work.end; item += int64_t(THREADS) * gridDim.x)
                any |= is_wanted(item_of(item));
            if (!__syncthreads_or(any)) return;
        }
#pragma unroll 1
        for (uint32_t item = block_item(work); item < uint32_t(work.end); item += gridDim.x) {
            compute(item);
            __syncthreads();
        }
    }
};

template <class T> DEVICE void simt_large(const simt_params &p, slice work) {
    simt_block<T, SIMT_LARGE, true>{p}.run(work);
}
template <class T> DEVICE void simt_medium(const simt_params &p, slice work) {
    simt_block<T, SIMT_MEDIUM, true>{p}.run(work);
}
template <class T> DEVICE void simt_small(const simt_params &p, slice work) {
    simt_block<T, SIMT_SMALL, true>{p}.run(work);
}
template <class T> DEVICE void simt_any(const simt_params &p, slice work) {
    simt_block<T, SIMT_SMALL, false>{p}.run(work);
}

SIMT_KERNELS(DEFINE_KERNEL)
