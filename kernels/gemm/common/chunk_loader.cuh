// Moving a block of a shared_tile between global and shared memory, in aligned chunks.
#pragma once

#include "gemm/common/chunk_loader.h"
#include "gemm/common/dense_matrix.cuh"
#include "gemm/common/output.cuh"
#include "kernel.cuh"

template <class E> constexpr int CHUNK = CHUNK_BYTES / sizeof(E);
template <class E> using chunk_of = bundle<E, CHUNK<E>>;

template <class E> DEVICE int past_chunk(const char *address) {
    return reinterpret_cast<uintptr_t>(address) & (CHUNK_BYTES - sizeof(E));
}

struct block_runs {
    int count, bytes;
};

template <class E> DEVICE block_runs runs_of(const shared_tile &s, int rows, int cols) {
    int count = s.by_rows ? rows : cols, bytes = (s.by_rows ? cols : rows) * sizeof(E);
    return s.joined ? block_runs{1, count * bytes} : block_runs{count, bytes};
}

// A thread's share of a block of elements E, which are WIDENING times as large in shared memory.
template <class E, int WIDENING = 1> struct chunk_loader {
    char *address;
    int place, run, start;

    DEVICE chunk_loader(const shared_tile &s, char *corner, int corner_place) {
        uint32_t number = threadIdx.x;
        int lane = divmod(number, s.lanes);
        address = corner + number * s.stride;
        start = lane * CHUNK_BYTES - past_chunk<E>(address);
        place = corner_place + number * s.pitch;
        run = number;
        if (run >= s.runs_at_once) start = INT32_MAX;
    }

    // Calls `visit(chunk, place, at)` for chunks that start `at` bytes into their runs and before
    // `end`, in the first `runs(at)` of them. A thread's runs all lie alike in their chunks.
    template <int AHEAD, class Runs, class Visit>
    DEVICE void walk(const shared_tile &s, int stage, int end, Runs runs, Visit visit) const {
#pragma unroll 1
        for (int at = start; at < end; at += s.lanes.value * CHUNK_BYTES) {
            char *global = address + at;
            int shared = stage + place + at * WIDENING, last = shared + (runs(at) - run) * s.pitch;
#pragma unroll 1
            for (; shared < last; global += AHEAD * s.turn_stride, shared += AHEAD * s.turn_pitch)
#pragma unroll
                for (int turn = 0; turn < AHEAD; turn++)
                    if (turn == 0 || shared + turn * s.turn_pitch < last)
                        visit(global + turn * s.turn_stride, shared + turn * s.turn_pitch, at);
        }
    }

    // What follows the last whole chunk in each run from `first`, entry by entry.
    DEVICE void copy_tails(const shared_tile &s, int stage, block_runs runs, int first) const {
#pragma unroll 1
        for (int e = first * CHUNK<E> + threadIdx.x; e < runs.count * CHUNK<E>; e += blockDim.x) {
            int ahead = e / CHUNK<E> - run, back = (e % CHUNK<E> + 1) * sizeof(E);
            const char *end = address + ahead * s.stride + runs.bytes;
            if (back > min(past_chunk<E>(end), runs.bytes)) continue;
            E *to = &shared_at<E>(stage + place + ahead * s.pitch + runs.bytes - back);
            if constexpr (sizeof(E) > 2)
                copy_async(to, reinterpret_cast<const E *>(end - back), true);
            else
                *to = load(reinterpret_cast<const E *>(end - back));
        }
    }

    // The bytes that precede a run in its first chunk come along, and are never used. A chunk must
    // not reach past the allocation, so a block `near_end` of its matrix stops at its last entry.
    DEVICE void copy(const shared_tile &s, int stage, int rows, int cols, bool near_end) const {
        block_runs runs = runs_of<E>(s, rows, cols);
        near_end &= CHUNK<E> > 1;
        int safe =
            near_end ? max(runs.count - (s.stride < CHUNK_BYTES ? CHUNK<E> : 1), 0) : runs.count;
        walk<3>(
            s, stage, runs.bytes,
            [&](int at) { return runs.bytes - at < CHUNK_BYTES ? safe : runs.count; },
            [&](const char *from, int to, int at) {
                copy_start_async(&shared_at<char>(to), from,
                                 CHUNK<E> == 1 ? CHUNK_BYTES : min(runs.bytes - at, CHUNK_BYTES));
            });
        if (near_end) copy_tails(s, stage, runs, safe);
    }

    // The same, in far fewer instructions if each thread keeps to one run.
    DEVICE void copy_along(const shared_tile &s, int stage, int rows, int cols,
                           bool near_end) const {
        block_runs runs = runs_of<E>(s, rows, cols);
        if (near_end || runs.count > s.runs_at_once) return copy(s, stage, rows, cols, near_end);
        if (run >= runs.count) return;
        int at = start, step = s.lanes.value * CHUNK_BYTES;
        const char *from = address + at;
        auto copy_next = [&](int bytes) {
            copy_start_async(&shared_at<char>(stage + place + at), from, bytes);
            at += step;
            from += step;
        };
#pragma unroll 1
        while (at + CHUNK_BYTES <= runs.bytes) copy_next(CHUNK_BYTES);
        if (at < runs.bytes) copy_next(runs.bytes - at);
    }
};

// A thread updates its chunks of C one after another, and should not wait for memory each time.
DEVICE void prefetch_chunks(const shared_tile &s, const char *corner, int rows, int cols) {
    constexpr int LINE_BYTES = 128;
    int count = s.by_rows ? rows : cols;
    int bytes = (s.by_rows ? cols : rows) * element_size(element_type(s.global.type));
    if (s.joined) {
        bytes *= count;
        count = 1;
    }
    uint32_t run = threadIdx.x;
    int first = divmod(run, s.lanes) * LINE_BYTES;
#pragma unroll 1
    for (; run < count; run += s.runs_at_once)
#pragma unroll 1
        for (int at = first; at < bytes; at += s.lanes.value * LINE_BYTES)
            prefetch_to_l2(corner + run * s.stride + at);
}

template <class T> struct plain_format {
    using element = T;
    static DEVICE T widened(T x) { return x; }
    template <int COUNT> static DEVICE bundle<T, COUNT> narrowed(bundle<T, COUNT> x) { return x; }
};

// alpha sums + beta old, with beta taken as zero unless it `adds`.
template <class Format, class T, class E, int COUNT>
DEVICE bundle<E, COUNT> updated(output<T> out, bool adds, bundle<E, COUNT> old,
                                const T (&acc)[COUNT]) {
    bundle<T, COUNT> values;
#pragma unroll
    for (int e = 0; e < COUNT; e++)
        values.at[e] = adds ? combined(out.alpha, acc[e], out.beta, Format::widened(old.at[e]))
                            : scaled(out.alpha, acc[e]);
    return Format::narrowed(values);
}

// A tile's sums in shared memory, in `copies` that are yet to be added.
template <class T> struct staged_accumulators {
    const shared_tile &layout;
    int place, rows, cols, copies;

    template <int COUNT> DEVICE void total(T (&acc)[COUNT], int at, int copies) const {
        constexpr int PIECE = COUNT < CHUNK<T> ? COUNT : CHUNK<T>;
        auto add_copy = [&](bool is_first) {
            auto *pieces = &shared_at<bundle<T, PIECE>>(at);
#pragma unroll
            for (int p = 0; p < COUNT / PIECE; p++) {
                bundle<T, PIECE> piece = pieces[p];
#pragma unroll
                for (int e = 0; e < PIECE; e++)
                    acc[p * PIECE + e] = is_first ? piece.at[e] : acc[p * PIECE + e] + piece.at[e];
            }
            at += layout.bytes;
        };
        add_copy(true);
#pragma unroll 1
        for (int copy = 1; copy < copies; copy++) add_copy(false);
    }

    template <class Format, int COUNT>
    DEVICE void update(output<T> out, bool adds, int copies, char *address, int at) const {
        auto *to = reinterpret_cast<bundle<typename Format::element, COUNT> *>(address);
        bundle<typename Format::element, COUNT> values = {};
        if (adds) values = load(to);
        T acc[COUNT];
        total(acc, at, copies);
        store(to, updated<Format>(out, adds, values, acc));
    }

    // For a tile that C stores in full. Format has C's `element`, widened() and narrowed().
    template <class Format> DEVICE void write_chunks(output<T> out, char *corner) const {
        using E = typename Format::element;
        constexpr int SIZE = sizeof(E), WIDENING = sizeof(T) / SIZE;
        block_runs runs = runs_of<E>(layout, rows, cols);
        chunk_loader<E, WIDENING> chunks(layout, corner, place);
        auto write_whole = [&](bool adds, int copies) {
            chunks.template walk<1>(
                layout, 0, runs.bytes - CHUNK_BYTES + 1,
                [&](int at) { return at < 0 ? 0 : runs.count; },
                [&](char *to, int from, int) {
                    update<Format, CHUNK<E>>(out, adds, copies, to, from);
                });
        };
        bool adds = !is_zero(out.beta);
        // With a short k this is most of the work, so the usual case has a loop with no tests.
        adds || copies > 1 ? write_whole(adds, copies) : write_whole(false, 1);

        if (!past_chunk<E>(corner) && (layout.stride | runs.bytes) % CHUNK_BYTES == 0) return;
#pragma unroll 1
        for (int run = threadIdx.x / CHUNK<E>; run < runs.count; run += blockDim.x / CHUNK<E>) {
            char *first = corner + run * layout.stride;
            int head = -past_chunk<E>(first) & (CHUNK_BYTES - 1);
            int whole = max(runs.bytes - head, 0) & -CHUNK_BYTES;
#pragma unroll 1
            for (int edge = threadIdx.x % CHUNK<E> * SIZE; edge < runs.bytes - whole;
                 edge += CHUNK_BYTES) {
                int at = edge < head ? edge : edge + whole;
                update<Format, 1>(out, adds, copies, first + at,
                                  place + run * layout.pitch + at * WIDENING);
            }
        }
    }

    DEVICE void write_entries(output<T> out, int64_t i, int64_t j) const {
#pragma unroll 1
        for (int col = threadIdx.x / WARP; col < cols; col += blockDim.x / WARP)
#pragma unroll 1
            for (int row = threadIdx.x % WARP; row < rows; row += WARP) {
                T sum[1];
                total(sum, place + row * layout.row_pitch + col * layout.col_pitch, copies);
                write_entry(out, i + row, j + col, sum[0]);
            }
    }
};
