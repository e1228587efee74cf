// A warpgroup copies an operand into the swizzled boxes that wgmma reads. It uses cp.async, which
// unlike TMA needs no tensor map for each matrix, and no alignment that the host cannot see.
#pragma once

#include "gemm/grouped/tile_finder.cuh"
#include "gemm/large/wgmma/multiply.cuh"
#include "ptx/streaming.cuh"

constexpr int BOX_CHUNK_BYTES = 16;
using box_chunk = bundle<uint32_t, BOX_CHUNK_BYTES / 4>;

// A warpgroup's threads each take one chunk of every 16th run of a box.
struct box_share {
    static constexpr int LANES = GROUPED_RUN_BYTES / BOX_CHUNK_BYTES, TURN = WARPGROUP / LANES;
    static constexpr int CHUNKS = GROUPED_BOX_LINES / TURN, TURN_BYTES = TURN * GROUPED_RUN_BYTES;

    static DEVICE int place_of(int run, int chunk) {
        return run * GROUPED_RUN_BYTES + (chunk ^ run % 8) * BOX_CHUNK_BYTES;
    }
    static DEVICE int run() { return threadIdx.x % WARPGROUP / LANES; }
    static DEVICE int byte() { return threadIdx.x % LANES * BOX_CHUNK_BYTES; }
    static DEVICE int place() { return place_of(run(), threadIdx.x % LANES); }
};

template <class Element> struct box_loader : box_share {
    static constexpr int SIZE = sizeof(Element), STAGE_K = GROUPED_RUN_BYTES / SIZE;
    const char *next; // the thread's first chunk of the next stage
    int64_t stride;
    int lines;
    bool k_major, is_aligned, has_whole_chunks;

    DEVICE box_loader(const group_input &x, int first_line, int lines)
        : stride(x.leading * SIZE), lines(lines), k_major(x.k_major) {
        next = x.address + first_line * (k_major ? stride : SIZE) + run() * stride + byte();
        is_aligned = (uintptr_t(next) | stride) % BOX_CHUNK_BYTES == 0;
        has_whole_chunks = is_aligned && (k_major || lines * SIZE % BOX_CHUNK_BYTES == 0);
    }

    // For a chunk that is not aligned, or in which its run ends.
    static DEVICE box_chunk gathered(const char *from, int bytes) {
        box_chunk chunk = {};
        for_each<BOX_CHUNK_BYTES / SIZE>([&](int e) {
            uint32_t bits =
                e * SIZE < bytes ? load(reinterpret_cast<const Element *>(from) + e) : 0;
            chunk.at[e * SIZE / 4] |= bits << e * SIZE % 4 * 8;
        });
        return chunk;
    }

    // Zeros take the place of what the operand lacks. `runs` and `bytes` are what it has from the
    // thread's first chunk on.
    DEVICE void load_box(int to, const char *from, int runs, int bytes) const {
        if (bytes <= 0) runs = 0;
        if (runs <= 0 || (is_aligned && bytes >= BOX_CHUNK_BYTES))
            return for_each<CHUNKS>([&](int n) {
                stream_async(to + n * TURN_BYTES,
                             reinterpret_cast<const box_chunk *>(from + n * TURN * stride),
                             n * TURN < runs);
            });
#pragma unroll(SIZE)
        for (int n = 0; n < CHUNKS; n++)
            shared_at<box_chunk>(to + n * TURN_BYTES) =
                gathered(from + n * TURN * stride, n * TURN < runs ? bytes : 0);
    }

    DEVICE void load_any_stage(int to, int k) const {
        const char *from = next;
#pragma unroll 1
        for (int left = lines; left > 0; left -= GROUPED_BOX_LINES) {
            load_box(to, from, (k_major ? left : k) - run(), (k_major ? k : left) * SIZE - byte());
            to += GROUPED_BOX_BYTES;
            from += k_major ? GROUPED_BOX_LINES * stride : GROUPED_RUN_BYTES;
        }
    }

    // One warp of each scheduler must keep up with the tensor cores, so the usual stage is
    // unrolled.
    template <bool K_MAJOR, int BOXES> DEVICE void load_whole_stage(int to) const {
        int left = lines - (K_MAJOR ? run() : byte() / SIZE);
        const char *from = next;
#pragma unroll
        for (int box = 0; box < BOXES; box++) {
            if (box * GROUPED_BOX_LINES >= lines) return;
            if (!K_MAJOR) from = next + box * GROUPED_RUN_BYTES;
            for_each<CHUNKS>([&](int n) {
                stream_async(to + box * GROUPED_BOX_BYTES + n * TURN_BYTES,
                             reinterpret_cast<const box_chunk *>(from),
                             box * GROUPED_BOX_LINES + K_MAJOR * n * TURN < left);
                from += TURN * stride;
            });
        }
    }

    DEVICE bool has_whole_lines() const { return k_major && has_whole_chunks; }

    // For those, and a whole stage. Lines past the last keep what they held.
    template <int MOST_LINES> DEVICE void load_lines(int to) {
        const char *from = next;
        for_each<MOST_LINES / TURN>([&](int n) {
            if (n * TURN < lines - run())
                stream_async(to + n * TURN_BYTES, reinterpret_cast<const box_chunk *>(from), true);
            from += TURN * stride;
        });
        next += GROUPED_RUN_BYTES;
    }

    template <int MOST_LINES> DEVICE void load_stage(int to, int k_left) {
        constexpr int BOXES = MOST_LINES / GROUPED_BOX_LINES;
        if (!has_whole_chunks || k_left < STAGE_K)
            load_any_stage(to + place(), min(k_left, STAGE_K));
        else if (k_major)
            load_whole_stage<true, BOXES>(to + place());
        else
            load_whole_stage<false, BOXES>(to + place());
        next += k_major ? GROUPED_RUN_BYTES : STAGE_K * stride;
    }
};
