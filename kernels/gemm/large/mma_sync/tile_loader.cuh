// Moves an operand's part of a stage from global to shared memory. The "runs" that are contiguous
// there stay so here, and their 16-byte chunks are swizzled so that a warp's reads meet no bank
// twice.
#pragma once

#include "gemm/common/dense_matrix.cuh"
#include "gemm/large/mma_sync/mma_sync.h"
#include "operands.cuh"
#include "ptx/word_copy.cuh"

constexpr int CHUNK_BYTES = 16, SWIZZLE_BYTES = 128;

DEVICE int swizzled_place(int run, int byte, int run_bytes, int shift) {
    return run * run_bytes + (byte ^ run * shift & (min(run_bytes, SWIZZLE_BYTES) - CHUNK_BYTES));
}

// The place of a sum of two offsets that share no bits. If the second is a constant, only the
// swizzle's bits need an instruction, and the rest is a load's own offset.
DEVICE int joined_places(int x, int y) {
    return (x ^ y & SWIZZLE_BYTES - 1) + (y & -SWIZZLE_BYTES);
}

// For LINES lines by K_BYTES of elements of SIZE bytes.
template <int ELEMENT_BYTES, int LINES, int K_BYTES, bool IS_K_MAJOR> struct swizzled_tile {
    static constexpr bool K_MAJOR = IS_K_MAJOR;
    static constexpr int SIZE = ELEMENT_BYTES, STAGE_K = K_BYTES / SIZE, BYTES = LINES * K_BYTES;
    static constexpr int RUN_BYTES = K_MAJOR ? K_BYTES : LINES * SIZE, RUNS = BYTES / RUN_BYTES;
    static_assert(RUN_BYTES % SWIZZLE_BYTES == 0 || SWIZZLE_BYTES % RUN_BYTES == 0);
    // ldmatrix reads a chunk from each of 8 runs. Plain loads read 32 bytes from each of 4, or 64
    // from 2.
    static constexpr int READ = SIZE == 16 && K_MAJOR                 ? 64
                                : SIZE > 4 || (SIZE == 4 && !K_MAJOR) ? 32
                                                                      : 16;
    static constexpr int SHIFT = RUN_BYTES >= SWIZZLE_BYTES ? READ : RUN_BYTES / 8;

    static DEVICE int in_run(int run, int byte) {
        return swizzled_place(run, byte, RUN_BYTES, SHIFT);
    }
    static DEVICE int place(int line, int k) {
        return K_MAJOR ? in_run(line, k * SIZE) : in_run(k, line * SIZE);
    }
};

// The bytes from `first` of each run, in pieces narrower than a chunk. `runs` and `bytes` are what
// the operand has, and zeros take the place of the rest.
struct narrow_copy {
    const char *corner;
    int64_t stride;
    int stage, runs, bytes, first, span, all_runs, run_bytes, shift;

    // An asynchronous copy takes at least four aligned bytes.
    template <int WIDTH, int THREADS> DEVICE void in_pieces() const {
        using piece = bundle<uint8_t, WIDTH>;
        // The swizzle repeats after eight runs, so each turn only adds to the places.
        constexpr int AHEAD = 4;
        static_assert(THREADS / WARP * AHEAD % 8 == 0);
        int lanes = min(span / WIDTH, WARP), lane_bits = __ffs(lanes) - 1,
            turn = THREADS >> lane_bits;
#pragma unroll 1
        for (int byte = first + (threadIdx.x & (lanes - 1)) * WIDTH; byte < first + span;
             byte += WARP * WIDTH) {
            int run = threadIdx.x >> lane_bits, present = byte < bytes ? min(runs, all_runs) : 0;
            const char *from = corner + run * stride + byte;
            int places[AHEAD];
            for_each<AHEAD>([&](int n) {
                places[n] = stage + swizzled_place(run + n * turn, byte, run_bytes, shift);
            });
#pragma unroll 1
            for (; run < all_runs; run += AHEAD * turn) {
                piece held[AHEAD] = {};
                for_each<AHEAD>([&](int n) {
                    auto *source = reinterpret_cast<const piece *>(from);
                    if constexpr (WIDTH < 4)
                        held[n] = n * turn < present - run ? load(source) : piece{};
                    else
                        copy_word_async_if(n * turn < all_runs - run, places[n], source,
                                           n * turn < present - run);
                    from += turn * stride;
                });
                for_each<AHEAD>([&](int n) {
                    // Without opaque(), nvcc 13.0 never finishes this loop's analysis.
                    if (WIDTH < 4 && n * turn < all_runs - run)
                        shared_at<piece>(opaque(places[n])) = held[n];
                    places[n] += AHEAD * turn * run_bytes;
                });
            }
        }
    }
};

// Every main loop has this for each operand, and seldom needs it. The runs' ends are ragged if
// `first` is not negative, and else the operand is not aligned.
template <int WIDTH, int THREADS>
DEVICE_OUTLINED void copy_narrow(const char *corner, int64_t stride, int stage, int runs, int bytes,
                                 int first, int all_runs, int run_bytes, int shift) {
    narrow_copy copy = {
        corner,   stride,    stage, runs, bytes, max(first, 0), first < 0 ? run_bytes : CHUNK_BYTES,
        all_runs, run_bytes, shift};
    if (WIDTH < 4 && (uintptr_t(corner) | stride | bytes) % 4 == 0)
        return copy.in_pieces<4, THREADS>();
    copy.in_pieces<WIDTH, THREADS>();
}

// LANES threads share a run. Each has ALONG chunks in each of RUN_TURNS runs.
template <class Layout, int THREADS, bool IS_UNALIGNED> struct tile_loader {
    using chunk = bundle<uint32_t, CHUNK_BYTES / 4>;
    static constexpr int SIZE = Layout::SIZE, STAGE_K = Layout::STAGE_K;
    static constexpr int LANES = (Layout::RUN_BYTES & -Layout::RUN_BYTES) / CHUNK_BYTES,
                         SPAN = LANES * CHUNK_BYTES, TURN = THREADS / LANES;
    static constexpr int ALONG = Layout::RUN_BYTES / SPAN, RUN_TURNS = Layout::RUNS / TURN,
                         COPIES = ALONG * RUN_TURNS;
    static_assert(TURN >= 1 && Layout::RUNS % TURN == 0, "threads cover whole runs");
    // Doubles that make no whole chunks move one by one, in the same turns. Even a copy whose
    // predicate is false holds the tensor cores up, so those are left to copy_rest().
    static constexpr bool TAKES_HALVES = SIZE == CHUNK_BYTES / 2;

    int64_t stride; // between runs
    int lines, k_left;
    bool is_aligned;
    int own_byte;
    const char *next; // the thread's first chunk of the next stage

    static DEVICE int own_run(int thread = threadIdx.x) { return uint32_t(thread) / LANES; }
    DEVICE bool is_ragged() const {
        return (Layout::K_MAJOR ? k_left : lines) * SIZE % CHUNK_BYTES;
    }

    DEVICE tile_loader(const char *first, int64_t stride, int64_t lines_left, int k_size)
        : stride(stride), lines(smaller(lines_left, Layout::BYTES / SIZE / STAGE_K)),
          k_left(k_size),
          is_aligned(SIZE == CHUNK_BYTES ||
                     (!IS_UNALIGNED && (uintptr_t(first) | stride) % CHUNK_BYTES == 0 &&
                      !(TAKES_HALVES && is_ragged()))),
          own_byte(threadIdx.x % LANES * (TAKES_HALVES && !is_aligned ? SIZE : CHUNK_BYTES)),
          next(first + own_run() * stride + own_byte) {}

    // What the operand has of this stage.
    DEVICE int runs() const { return Layout::K_MAJOR ? lines : k_left; }
    DEVICE int bytes() const { return (Layout::K_MAJOR ? min(k_left, STAGE_K) : lines) * SIZE; }

    DEVICE void advance() {
        next += Layout::K_MAJOR ? STAGE_K * SIZE : STAGE_K * stride;
        k_left -= STAGE_K;
    }

    // Calls `move(copy, place, address, is_present)` for what lies `skip` bytes past each of the
    // thread's chunks.
    template <class Move> DEVICE void for_each_chunk(int stage, int skip, Move move) const {
        int own = stage + Layout::in_run(own_run(), own_byte), present[ALONG];
        for_each<ALONG>([&](int n) {
            present[n] = pinned(bytes() - own_byte > n * SPAN + skip ? runs() - own_run() : 0);
        });
        const char *from = next;
        for_each<COPIES>([&](int copy) {
            int run = copy / ALONG * TURN, byte = copy % ALONG * SPAN + skip;
            move(copy, joined_places(own, Layout::in_run(run, byte)), from + byte,
                 run < present[copy % ALONG]);
            if (copy % ALONG == ALONG - 1) from = pinned(from + TURN * stride);
        });
    }

    // A chunk with a ragged end is left to copy_rest().
    DEVICE bool has_chunks() const {
        static_assert(SIZE >= CHUNK_BYTES / 2 || ALONG == 1);
        int left = bytes() - own_byte;
        return is_aligned && k_left > 0 &&
               (SIZE >= CHUNK_BYTES / 2 || left <= 0 || left >= CHUNK_BYTES);
    }

    DEVICE void copy_chunks(int stage) const {
        for_each_chunk(stage, 0, [&](int, int place, const char *from, bool is_present) {
            copy_async_if(has_chunks(), place, reinterpret_cast<const chunk *>(from), is_present);
        });
    }

    // Before sm_80, chunks wait in registers while the stage before them is multiplied.
    // One predicate for each load keeps branches from among the multiplications.
    DEVICE void fetch_chunks(chunk (&held)[COPIES]) const {
        bool is_wanted = pinned(int(has_chunks()));
        for_each_chunk(0, 0, [&](int copy, int, const char *from, bool is_present) {
            held[copy] =
                is_present & is_wanted ? load(reinterpret_cast<const chunk *>(from)) : chunk{};
        });
    }
    DEVICE void deposit_chunks(int stage, const chunk (&held)[COPIES]) const {
        for_each_chunk(stage, 0, [&](int copy, int place, const char *, bool) {
            if (has_chunks()) shared_at<chunk>(place) = held[copy];
        });
    }

    // Whole chunks leave something of a stage only once this little of k is left.
    DEVICE int k_with_rest() const {
        if (is_aligned && !is_ragged()) return 0;
        return is_aligned && Layout::K_MAJOR ? STAGE_K : INT32_MAX;
    }

    DEVICE void copy_half(int stage, int half, bool is_wanted) const {
        for_each_chunk(stage, half * SPAN / 2,
                       [&](int, int place, const char *from, bool is_present) {
                           copy_word_async_if(is_wanted, place,
                                              reinterpret_cast<const double *>(from), is_present);
                       });
    }

    DEVICE void copy_rest(int stage) const {
        if constexpr (TAKES_HALVES) {
            if (is_aligned) return;
            for_each<2>([&](int half) { copy_half(stage, half, true); });
        } else if constexpr (SIZE < CHUNK_BYTES) {
            if (is_aligned && bytes() % CHUNK_BYTES == 0) return;
            int thread = pinned(int(threadIdx.x));
            copy_narrow<SIZE, THREADS>(
                next - own_run(thread) * stride - uint32_t(thread) % LANES * CHUNK_BYTES, stride,
                stage, runs(), bytes(), is_aligned ? bytes() & -CHUNK_BYTES : -1, Layout::RUNS,
                Layout::RUN_BYTES, Layout::SHIFT);
        }
    }
};
