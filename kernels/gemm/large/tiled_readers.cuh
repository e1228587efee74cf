// How tiled.cu brings a slab of an operand through registers into shared memory.
#pragma once

#include "gemm/large/tiled.h"
#include "operands.cuh"

template <class T>
DEVICE_OUTLINED T rare_entry(const matrix &m, const char *base, int64_t i, int64_t j) {
    count_conversion();
    return entry_of<T>(m, base, i, j);
}

// For any operand. Its "lines" are A's rows or B's columns. Neighbouring threads follow
// whichever direction is closer together in memory.
template <class T, class Shape, bool IS_A, bool PLAIN> struct slab_reader {
    const matrix &m;
    const char *base;
    const T *next;
    int64_t first_line, first_k, load_step;
    int line, k, line_step, k_step, lines;
    T held[Shape::LOADS];

    DEVICE int64_t line_stride() const { return IS_A ? m.row_stride : m.col_stride; }
    DEVICE int64_t k_stride() const { return IS_A ? m.col_stride : m.row_stride; }

    DEVICE slab_reader(const matrix &m, int64_t entry, int64_t first_line, int64_t first_k)
        : m(m), base(batch_address(&m, entry)), first_line(first_line), first_k(first_k) {
        bool k_major = llabs(k_stride()) < llabs(line_stride());
        line = k_major ? threadIdx.x / Shape::TILE_K : threadIdx.x % Shape::SIDE;
        k = k_major ? threadIdx.x % Shape::TILE_K : threadIdx.x / Shape::SIDE;
        line_step = k_major ? TILED_THREADS / Shape::TILE_K : 0;
        k_step = k_major ? 0 : TILED_THREADS / Shape::SIDE;
        lines = smaller((IS_A ? m.rows : m.cols) - first_line, Shape::SIDE);
        load_step = line_step * line_stride() + k_step * k_stride();
        next = PLAIN ? corner<T>(m, entry) + (first_line + line) * line_stride() +
                           (first_k + k) * k_stride()
                     : nullptr;
    }

    DEVICE void fetch(int done, int k_size) {
#pragma unroll
        for (int e = 0; e < Shape::LOADS; e++) {
            int l = line + e * line_step, d = done + k + e * k_step;
            int64_t i = first_line + l, j = first_k + d;
            held[e] = l >= lines || d >= k_size ? T{}
                      : PLAIN                   ? load(next + e * load_step)
                              : rare_entry<T>(m, base, IS_A ? i : j, IS_A ? j : i);
        }
        if (PLAIN) next += Shape::TILE_K * k_stride();
    }

    DEVICE void deposit(T *slab) const {
        slab += k * Shape::PITCH + line;
#pragma unroll
        for (int e = 0; e < Shape::LOADS; e++)
            slab[e * (k_step * Shape::PITCH + line_step)] =
                conjugate_if(PLAIN && m.conjugated, held[e]);
    }
};

// For a real operand whose runs are made of whole, aligned pieces. Lines past the last repeat the
// first, and what they yield is never written.
template <class T, class Shape, bool K_MAJOR> struct piece_reader {
    using piece = bundle<T, Shape::LOADS>;
    static_assert(sizeof(piece) == TILED_PIECE_BYTES);
    const T *next;
    int64_t step;
    int k, place;
    piece held;

    DEVICE piece_reader(const T *first, int64_t line_stride, int64_t k_stride, int64_t lines)
        : step(Shape::TILE_K * (K_MAJOR ? 1 : k_stride)) {
        uint32_t start = threadIdx.x * Shape::LOADS;
        int line = K_MAJOR ? start / Shape::TILE_K : start % Shape::SIDE;
        k = K_MAJOR ? start % Shape::TILE_K : start / Shape::SIDE;
        next = first + (line < lines ? line : 0) * line_stride + k * k_stride;
        place = k * Shape::PITCH + line;
    }

    DEVICE void fetch(int done, int k_size) {
        held = done + k < k_size ? load(reinterpret_cast<const piece *>(next)) : piece{};
        next += step;
    }

    DEVICE void deposit(T *slab) const {
        if (K_MAJOR)
#pragma unroll
            for (int e = 0; e < Shape::LOADS; e++) slab[place + e * Shape::PITCH] = held.at[e];
        else
            *reinterpret_cast<piece *>(slab + place) = held;
    }
};
