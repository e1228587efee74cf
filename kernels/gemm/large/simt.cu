// The product in plain arithmetic, for any GPU, and GeForce's main path for FP32. The rate at which
// multiply-adds issue bounds it. A block computes one tile of C. A and B pass through registers
// into two stages of shared memory, which absorbs transposes, conjugation and structure.
#include "gemm/common/fragment_epilogue.cuh"
#include "gemm/common/output.cuh"
#include "gemm/common/tile_scheduler.cuh"
#include "gemm/large/simt_reader.cuh"

// A thread's OWN lines of a side that THREADS share, in runs of up to 16 bytes.
template <class T, int OWN, int THREADS> struct own_lines {
    static constexpr int RUN = OWN * sizeof(T) < 16 ? OWN : 16 / sizeof(T), LINES = OWN * THREADS;
    static DEVICE int place(int own) { return own / RUN * THREADS * RUN + own % RUN; }

    static DEVICE void read(T (&own)[OWN], const T *first) {
        for_each<OWN / RUN>([&](int n) {
            auto run = *reinterpret_cast<const bundle<T, RUN> *>(first + place(n * RUN));
            for_each<RUN>([&](int e) { own[n * RUN + e] = run.at[e]; });
        });
    }
};

struct simt_item {
    int entry, split;
    int64_t i, j;
};

template <class T, simt_size SIZE, bool PLAIN> struct simt_block {
    static constexpr int OWN_ROWS = SIMT_OWN_ROWS(SIZE, sizeof(T)),
                         OWN_COLS = SIMT_OWN_COLS(SIZE, sizeof(T));
    static constexpr int WARPS_DOWN = SIMT_THREAD_ROWS(SIZE) / 8, STAGE_K = SIMT_K(SIZE);
    static constexpr int THREADS = SIMT_THREAD_ROWS(SIZE) * SIMT_THREAD_COLS;
    using rows = own_lines<T, OWN_ROWS, SIMT_THREAD_ROWS(SIZE)>;
    using cols = own_lines<T, OWN_COLS, SIMT_THREAD_COLS>;
    const simt_params &p;

    // A warp covers 8 x 4 threads, so that its reads of a stage are mostly broadcasts.
    static DEVICE int first_row() {
        return (threadIdx.x / WARP % WARPS_DOWN * 8 + threadIdx.x / 2 % 8) * rows::RUN;
    }
    static DEVICE int first_col() {
        return (threadIdx.x / WARP / WARPS_DOWN * 4 + threadIdx.x / 16 % 2 * 2 + threadIdx.x % 2) *
               cols::RUN;
    }

    DEVICE simt_item item_of(uint32_t item) const {
        work_tile tile = tile_of(p.schedule, item);
        return {tile.entry, tile.split, int64_t(tile.row) * rows::LINES,
                int64_t(tile.col) * cols::LINES};
    }

    DEVICE bool is_wanted(simt_item at) const {
        return touches(p.sum.op.c, at.i, at.j, rows::LINES, cols::LINES) &&
               is_flagged(p.only, at.entry * p.sum.splits + at.split, at.i, at.j);
    }

    DEVICE void sum(T (&acc)[OWN_COLS][OWN_ROWS], simt_item at, int64_t first_k, int k_size) const {
        stage_reader<T, rows::LINES, STAGE_K, THREADS, true, PLAIN> a(p.sum.op.a, at.entry, at.i,
                                                                      first_k);
        stage_reader<T, cols::LINES, STAGE_K, THREADS, false, PLAIN> b(p.sum.op.b, at.entry, at.j,
                                                                       first_k);
        constexpr int STAGE = STAGE_K * (a.PITCH + b.PITCH);
        a.fetch(0, k_size);
        b.fetch(0, k_size);
#pragma unroll 1
        for (int done = 0, stage = 0; done < k_size; done += STAGE_K, stage = STAGE - stage) {
            T *of_a = shared_memory<T>() + stage, *of_b = of_a + STAGE_K * a.PITCH;
            a.deposit(of_a);
            b.deposit(of_b);
            __syncthreads();
            a.fetch(done + STAGE_K, k_size);
            b.fetch(done + STAGE_K, k_size);
#pragma unroll(PLAIN && sizeof(T) == 4 ? STAGE_K : PLAIN ? 2 : 1)
            for (int k = 0; k < STAGE_K; k++) {
                T x[OWN_ROWS], y[OWN_COLS];
                rows::read(x, of_a + k * a.PITCH + first_row());
                cols::read(y, of_b + k * b.PITCH + first_col());
                // Turning round at each column's end lets every multiply-add reuse an operand.
                for_each<OWN_ROWS * OWN_COLS>([&](int e) {
                    int s = e / OWN_ROWS, r = s % 2 ? OWN_ROWS - 1 - e % OWN_ROWS : e % OWN_ROWS;
                    acc[s][r] = multiply_add(x[r], y[s], acc[s][r]);
                });
            }
        }
    }

    // A thread's accumulators are already in runs: 4 x 4 of them make a piece.
    DEVICE void apply_epilogue(const float (&acc)[OWN_COLS][OWN_ROWS], simt_item at) const {
        constexpr int LINES = rows::LINES + cols::LINES, DOWN = OWN_ROWS / RUN_ROWS,
                      RUNS = PIECE_VALUES / RUN_ROWS;
        const epilogue_params &e = p.epilogue;
        output_tile tile =
            clipped(e, {at.entry * p.sum.splits + at.split, at.i, at.j, rows::LINES, cols::LINES});
        tile_terms<float, LINES> terms = {shared_start()};
        if (has_terms(e)) {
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
            run_epilogue<float, RUNS, LINES> own(e, terms, tile, rows::LINES,
                                                 first_row() + rows::place(piece % DOWN * RUN_ROWS),
                                                 first_col() + cols::place(piece / DOWN * RUNS), 1);
            own.scale(x);
            own.finish(x, maxima);
        }
        maxima.publish(e);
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
            if (p.has_epilogue) return apply_epilogue(acc, at);
        write_block<OWN_ROWS, OWN_COLS, (OWN_ROWS * sizeof(T) > 32 ? 1 : 2)>(
            output_of<T>(p.sum, at.entry, at.split), at.i + first_row(), at.j + first_col(),
            [](int r) { return rows::place(r); }, [](int s) { return cols::place(s); },
            [&](int r, int s) { return acc[s][r]; });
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
