// Two ways to fill a stage's slab of A or B, which keeps the direction that it has in memory.
#pragma once

#include "gemm/large/mma.h"
#include "ptx/memory.cuh"

// One operand, with elements E. Its "lines" are A's rows or B's columns, and its "runs" whichever
// of lines and k is contiguous.
template <class E, int SIDE, bool K_MAJOR> struct slab_layout {
    static constexpr int TILE_K = MMA_K(sizeof(E)), CHUNK = 16 / sizeof(E);
    static constexpr int RUN = K_MAJOR ? TILE_K : SIDE, RUNS = K_MAJOR ? SIDE : TILE_K;
    static constexpr int PITCH = RUN + MMA_PAD(sizeof(E), K_MAJOR);
    static constexpr bool k_major = K_MAJOR;

    static DEVICE int place(int line, int k) {
        return K_MAJOR ? line * PITCH + k : k * PITCH + line;
    }
    // Where the chunk that starts at `start` lies in a run, whose number is needed only modulo 8.
    static DEVICE int swizzled(int start, unsigned run) {
        return sizeof(E) == 2 ? start ^ run % 8 * CHUNK : start;
    }
};

// Copies in chunks, and is quick only where the slab is whole and aligned.
template <class E, int SIDE, bool K_MAJOR> struct chunk_slab {
    using layout = slab_layout<E, SIDE, K_MAJOR>;
    static constexpr int TILE_K = layout::TILE_K, RUN = layout::RUN, PITCH = layout::PITCH;
    static constexpr int CHUNK = layout::CHUNK, RUNS_AT_ONCE = MMA_THREADS(sizeof(E)) * CHUNK / RUN;
    static constexpr int COPIES = layout::RUNS / RUNS_AT_ONCE;
    using chunk = bundle<E, CHUNK>;

    const E *next;
    int64_t stride;
    int lines;
    bool aligned;

    static DEVICE int own_run() { return threadIdx.x / (RUN / CHUNK); }
    static DEVICE int own_start() { return threadIdx.x % (RUN / CHUNK) * CHUNK; }

    DEVICE chunk_slab(const E *first, int64_t line_stride, int64_t k_stride, int64_t lines_left)
        : stride(K_MAJOR ? line_stride : k_stride), lines(smaller(lines_left, SIDE)),
          aligned(reinterpret_cast<uintptr_t>(first) % 16 == 0 && stride % CHUNK == 0) {
        next = first + own_run() * stride + own_start();
    }

    DEVICE bool is_whole(int k_left) const { return aligned && lines == SIDE && k_left >= TILE_K; }
    DEVICE void advance() { next += K_MAJOR ? TILE_K : TILE_K * stride; }
    static DEVICE int own_place() {
        return own_run() * PITCH + layout::swizzled(own_start(), own_run());
    }

    DEVICE void copy_whole(E *to) const {
#pragma unroll
        for (int c = 0; c < COPIES; c++)
            copy_async(reinterpret_cast<chunk *>(to + own_place() + c * RUNS_AT_ONCE * PITCH),
                       reinterpret_cast<const chunk *>(next + c * RUNS_AT_ONCE * stride), true);
    }

    // Past the operand's edges, the slab gets zeros.
    DEVICE void copy(E *to, int k_left) const {
        if (is_whole(k_left))
            copy_whole(to);
        else if (k_left > 0)
            copy_ragged(to + own_place(), (K_MAJOR ? lines : k_left) - own_run(),
                        (K_MAJOR ? k_left : lines) - own_start());
    }

    DEVICE void copy_ragged(E *to, int runs, int length) const {
        constexpr int UNROLL = sizeof(E) == 2 ? 2 : COPIES;
#pragma unroll UNROLL
        for (int c = 0; c < COPIES; c++) {
            const E *from = next + c * RUNS_AT_ONCE * stride;
            E *into = to + c * RUNS_AT_ONCE * PITCH;
            int present = c * RUNS_AT_ONCE < runs ? length : 0;
            if constexpr (CHUNK == 1) {
                copy_async(into, from, present > 0);
            } else if (aligned && (present >= CHUNK || present <= 0)) {
                copy_async(reinterpret_cast<chunk *>(into), reinterpret_cast<const chunk *>(from),
                           present > 0);
            } else { // An asynchronous copy takes at least four aligned bytes.
                chunk values;
#pragma unroll
                for (int e = 0; e < CHUNK; e++) values.at[e] = e < present ? load(from + e) : E{};
                *reinterpret_cast<chunk *>(into) = values;
            }
        }
    }
};

// Copies element by element, at one speed for any edge and alignment. 16-bit elements go in pairs,
// so their runs must start and end on multiples of four bytes.
template <class E, int SIDE, bool K_MAJOR> struct word_slab {
    using layout = slab_layout<E, SIDE, K_MAJOR>;
    static constexpr int WORD = sizeof(E) == 2 ? 2 : 1, LANES = layout::RUN / WORD;
    static constexpr int RUNS_AT_ONCE = MMA_THREADS(sizeof(E)) / LANES;
    static constexpr int RUNS = layout::RUNS;
    static constexpr int WARP_LINES = 64; // of 16-bit elements
    using word = bundle<E, WORD>;

    const E *next;
    int64_t stride;
    int lines;

    static DEVICE int own_run() { return threadIdx.x / LANES; }
    static DEVICE int own_start() { return threadIdx.x % LANES * WORD; }

    DEVICE word_slab(const E *first, int64_t line_stride, int64_t k_stride, int64_t lines_left)
        : stride(K_MAJOR ? line_stride : k_stride), lines(smaller(lines_left, SIDE)) {
        next = first + own_run() * stride + own_start();
    }

    DEVICE void advance() { next += K_MAJOR ? layout::TILE_K : layout::TILE_K * stride; }

    // Past the operand's edges, the slab gets zeros, as far as any warp reads it.
    template <int SHARES> DEVICE void copy_share(int share, E *to, int k_left) const {
        int first = share * (RUNS / SHARES);
        if (sizeof(E) == 2 && ((K_MAJOR ? first : own_start()) & -WARP_LINES) >= lines) return;
        int runs = K_MAJOR ? lines : k_left, length = K_MAJOR ? k_left : lines;
        runs = own_start() < length ? runs - own_run() : 0;
        const E *from = next + first * stride;
#pragma unroll
        for (int run = first; run < first + RUNS / SHARES; run += RUNS_AT_ONCE) {
            int place = (own_run() + run) * layout::PITCH +
                        layout::swizzled(own_start(), own_run() + run % 8);
            copy_async(reinterpret_cast<word *>(to + place), reinterpret_cast<const word *>(from),
                       run < runs);
            from += RUNS_AT_ONCE * stride;
        }
    }
};
