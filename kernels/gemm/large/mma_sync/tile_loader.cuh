// Moves an operand's part of a stage from global to shared memory. The "runs" that are contiguous
// there stay so here, and their 16-byte chunks are swizzled so that a warp's reads meet no bank
// twice.
#pragma once

#include "gemm/common/dense_matrix.cuh"
#include "gemm/large/mma_sync/mma_sync.h"
#include "operands.cuh"

constexpr int CHUNK_BYTES = 16;

// Linear over bits, so places combine by exclusive or.
DEVICE int swizzled_place(int run, int byte, int run_bytes, int shift) {
    return run * run_bytes ^ byte ^ run * shift & (min(run_bytes, 128) - CHUNK_BYTES);
}

// For LINES lines by K_BYTES of elements of SIZE bytes.
template <int ELEMENT_BYTES, int LINES, int K_BYTES, bool IS_K_MAJOR> struct swizzled_tile {
    static constexpr bool K_MAJOR = IS_K_MAJOR;
    static constexpr int SIZE = ELEMENT_BYTES, STAGE_K = K_BYTES / SIZE, BYTES = LINES * K_BYTES;
    static constexpr int RUN_BYTES = K_MAJOR ? K_BYTES : LINES * SIZE, RUNS = BYTES / RUN_BYTES;
    static_assert((BYTES & (BYTES - 1)) == 0 && LINES >= 16);
    // ldmatrix reads a chunk from each of 8 runs. Plain loads read 32 bytes from each of 4, or 64
    // from 2.
    static constexpr int READ = SIZE == 16 && K_MAJOR                 ? 64
                                : SIZE > 4 || (SIZE == 4 && !K_MAJOR) ? 32
                                                                      : 16;
    static constexpr int SHIFT = RUN_BYTES >= 128 ? READ : RUN_BYTES / 8;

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
        constexpr int AHEAD = 4;
        int lanes = min(span / WIDTH, THREADS), lane_bits = __ffs(lanes) - 1,
            turn = THREADS >> lane_bits;
#pragma unroll 1
        for (int byte = first + (threadIdx.x & (lanes - 1)) * WIDTH; byte < first + span;
             byte += THREADS * WIDTH) {
            int run = threadIdx.x >> lane_bits, present = byte < bytes ? min(runs, all_runs) : 0;
            const char *from = corner + run * stride + byte;
#pragma unroll 1
            for (; run < all_runs; run += AHEAD * turn) {
                piece held[AHEAD] = {};
                auto target = [&](int n) {
                    return &shared_at<piece>(
                        stage + swizzled_place(run + n * turn, byte, run_bytes, shift));
                };
                for_each<AHEAD>([&](int n) {
                    auto *source = reinterpret_cast<const piece *>(from);
                    bool is_present = run + n * turn < present;
                    if constexpr (WIDTH < 4)
                        held[n] = is_present ? load(source) : piece{};
                    else if (run + n * turn < all_runs)
                        copy_async(target(n), source, is_present);
                    from += turn * stride;
                });
                for_each<(WIDTH < 4 ? AHEAD : 0)>([&](int n) {
                    if (run + n * turn < all_runs) *target(n) = held[n];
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

template <class Layout, int THREADS> struct tile_loader {
    using chunk = bundle<uint32_t, CHUNK_BYTES / 4>;
    static constexpr int SIZE = Layout::SIZE, STAGE_K = Layout::STAGE_K;
    static constexpr int COPIES = Layout::BYTES / CHUNK_BYTES / THREADS;
    static constexpr int LANES = Layout::RUN_BYTES / CHUNK_BYTES, TURN = THREADS / LANES;
    static_assert(COPIES >= 1 && TURN >= 1, "threads cover whole runs");

    int64_t stride; // between runs
    int lines, k_left;
    bool is_aligned;
    const char *next; // the thread's first chunk of the next stage

    static DEVICE int own_run(int thread = threadIdx.x) { return uint32_t(thread) / LANES; }
    static DEVICE int own_byte(int thread = threadIdx.x) {
        return uint32_t(thread) % LANES * CHUNK_BYTES;
    }

    DEVICE tile_loader(const char *first, int64_t stride, int64_t lines_left, int k_size)
        : stride(stride), lines(smaller(lines_left, Layout::BYTES / SIZE / STAGE_K)),
          k_left(k_size),
          is_aligned(SIZE == CHUNK_BYTES || (uintptr_t(first) | stride) % CHUNK_BYTES == 0),
          next(first + own_run() * stride + own_byte()) {}

    // What the operand has of this stage.
    DEVICE int runs() const { return Layout::K_MAJOR ? lines : k_left; }
    DEVICE int bytes() const { return (Layout::K_MAJOR ? min(k_left, STAGE_K) : lines) * SIZE; }

    DEVICE void advance() {
        next += Layout::K_MAJOR ? STAGE_K * SIZE : STAGE_K * stride;
        k_left -= STAGE_K;
    }

    // Calls `move(copy, place, address, is_present, is_wanted)` for the thread's aligned chunks.
    template <class Move> DEVICE void for_each_chunk(int stage, Move move) const {
        int left = bytes() - own_byte(), present = pinned(left > 0 ? runs() - own_run() : 0);
        bool is_wanted = is_aligned && (SIZE == CHUNK_BYTES || left <= 0 || left >= CHUNK_BYTES);
        int own = stage + Layout::in_run(own_run(), own_byte());
        const char *from = next;
        for_each<COPIES>([&](int copy) {
            move(copy, (own ^ Layout::in_run(copy * TURN, 0) % 128) + copy * THREADS * CHUNK_BYTES,
                 reinterpret_cast<const chunk *>(from), copy * TURN < present, is_wanted);
            from = pinned(from + TURN * stride);
        });
    }

    DEVICE void copy_chunks(int stage) const {
        for_each_chunk(stage,
                       [&](int, int place, const chunk *from, bool is_present, bool is_wanted) {
                           copy_async_if(is_wanted, place, from, is_present);
                       });
    }

    // Before sm_80, chunks wait in registers while the stage before them is multiplied.
    DEVICE void fetch_chunks(chunk (&held)[COPIES]) const {
        for_each_chunk(0, [&](int copy, int, const chunk *from, bool is_present, bool is_wanted) {
            held[copy] = is_present && is_wanted ? load(from) : chunk{};
        });
    }
    DEVICE void deposit_chunks(int stage, const chunk (&held)[COPIES]) const {
        for_each_chunk(stage, [&](int copy, int place, const chunk *, bool, bool is_wanted) {
            if (is_wanted) shared_at<chunk>(place) = held[copy];
        });
    }

    // What whole chunks leave.
    DEVICE void copy_rest(int stage) const {
        if constexpr (SIZE < CHUNK_BYTES) {
            if ((is_aligned && bytes() % CHUNK_BYTES == 0) || k_left <= 0) return;
            int thread = pinned(int(threadIdx.x));
            copy_narrow<SIZE, THREADS>(next - own_run(thread) * stride - own_byte(thread), stride,
                                       stage, runs(), bytes(),
                                       is_aligned ? bytes() & -CHUNK_BYTES : -1, Layout::RUNS,
                                       Layout::RUN_BYTES, Layout::SHIFT);
        }
    }
};
