// The general product, for any GPU and any operands, in native arithmetic, which bounds it.
// A block computes one square tile of C. Slabs of A and B pass through registers into two stages of
// shared memory, which absorbs transposes, conjugation, structure and element type.
#include "product/output.cuh"
#include "product/tiled.h"
#include "product/tiles.cuh"

template <class T, bool LARGE> struct tile_shape {
    static constexpr int SIDE = TILED_SIDE(LARGE, sizeof(T)), DEPTH = TILED_DEPTH(LARGE, sizeof(T));
    static constexpr int PITCH = SIDE + TILED_PAD_BYTES / sizeof(T), SLAB = DEPTH * PITCH;
    static constexpr int LOADS = SIDE * DEPTH / TILED_THREADS;
    // Threads form a 16 x 16 square. Each owns OWN rows and columns, in runs of up to 16 bytes.
    static constexpr int OWN = SIDE / 16, RUN = OWN * sizeof(T) < 16 ? OWN : 16 / sizeof(T);
    static DEVICE int place(int own) { return own / RUN * 16 * RUN + own % RUN; }
};

template <class T>
DEVICE_OUTLINED T rare_entry(const matrix &m, const char *base, int64_t i, int64_t j) {
    return entry_of<T>(m, base, i, j);
}

// Brings in one operand. Its "lines" are A's rows or B's columns. Neighbouring threads follow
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
        bool along_k = llabs(k_stride()) < llabs(line_stride());
        line = along_k ? threadIdx.x / Shape::DEPTH : threadIdx.x % Shape::SIDE;
        k = along_k ? threadIdx.x % Shape::DEPTH : threadIdx.x / Shape::SIDE;
        line_step = along_k ? TILED_THREADS / Shape::DEPTH : 0;
        k_step = along_k ? 0 : TILED_THREADS / Shape::SIDE;
        lines = smaller((IS_A ? m.rows : m.cols) - first_line, Shape::SIDE);
        load_step = line_step * line_stride() + k_step * k_stride();
        next = PLAIN ? corner<T>(m, entry) + (first_line + line) * line_stride() +
                           (first_k + k) * k_stride()
                     : nullptr;
    }

    DEVICE void fetch(int done, int depth) {
#pragma unroll
        for (int e = 0; e < Shape::LOADS; e++) {
            int l = line + e * line_step, d = done + k + e * k_step;
            int64_t i = first_line + l, j = first_k + d;
            held[e] = l >= lines || d >= depth ? T{}
                      : PLAIN                  ? load(next + e * load_step)
                                               : rare_entry<T>(m, base, IS_A ? i : j, IS_A ? j : i);
        }
        if (PLAIN) next += Shape::DEPTH * k_stride();
    }

    DEVICE void deposit(T *slab) const {
        slab += k * Shape::PITCH + line;
#pragma unroll
        for (int e = 0; e < Shape::LOADS; e++)
            slab[e * (k_step * Shape::PITCH + line_step)] =
                conjugate_if(PLAIN && m.conjugated, held[e]);
    }
};

// A warp covers 8 x 4 threads, so that its reads of a slab are mostly broadcasts.
DEVICE int thread_row() { return threadIdx.x / 32 % 2 * 8 + threadIdx.x % 32 / 2 % 8; }
DEVICE int thread_col() {
    return threadIdx.x / 64 * 4 + threadIdx.x % 32 / 16 * 2 + threadIdx.x % 2;
}

template <class Shape, class T> DEVICE void read_own(T (&own)[Shape::OWN], const T *line) {
#pragma unroll
    for (int r = 0; r < Shape::OWN; r += Shape::RUN) {
        auto run = *reinterpret_cast<const bundle<T, Shape::RUN> *>(line + Shape::place(r));
#pragma unroll
        for (int e = 0; e < Shape::RUN; e++) own[r + e] = run.at[e];
    }
}

template <class Shape, bool PLAIN, class T>
DEVICE void sum_tile(T (&sums)[Shape::OWN][Shape::OWN], const product_op &op, int64_t entry,
                     int64_t i, int64_t j, int64_t first_k, int depth) {
    slab_reader<T, Shape, true, PLAIN> a(op.a, entry, i, first_k);
    slab_reader<T, Shape, false, PLAIN> b(op.b, entry, j, first_k);
    a.fetch(0, depth), b.fetch(0, depth);
    for (int done = 0; done < depth; done += Shape::DEPTH) {
        T *slab_a = shared_memory<T>() + done / Shape::DEPTH % 2 * 2 * Shape::SLAB;
        T *slab_b = slab_a + Shape::SLAB;
        a.deposit(slab_a), b.deposit(slab_b);
        __syncthreads();
        a.fetch(done + Shape::DEPTH, depth), b.fetch(done + Shape::DEPTH, depth);
        constexpr int UNROLL = PLAIN ? Shape::DEPTH : 1;
#pragma unroll UNROLL
        for (int k = 0; k < Shape::DEPTH; k++) {
            T rows[Shape::OWN], cols[Shape::OWN];
            read_own<Shape>(rows, slab_a + k * Shape::PITCH + thread_row() * Shape::RUN);
            read_own<Shape>(cols, slab_b + k * Shape::PITCH + thread_col() * Shape::RUN);
#pragma unroll
            for (int r = 0; r < Shape::OWN; r++)
#pragma unroll
                for (int s = 0; s < Shape::OWN; s++)
                    sums[r][s] = multiply_add(rows[r], cols[s], sums[r][s]);
        }
    }
}

struct tiled_item {
    int64_t entry, part, i, j;
    bool wanted;
};

template <class Shape> DEVICE tiled_item describe(const tiled_params &p, int64_t item) {
    tile_place tile = take_tile(item, p.grid);
    int64_t sum = item, part = take_digit(item, p.sum.parts);
    int64_t i = tile.row * Shape::SIDE, j = tile.col * Shape::SIDE;
    return {item, part, i, j,
            touches(p.sum.op.c, i, j, Shape::SIDE, Shape::SIDE) &&
                (!p.only.flags || load(flag_at(&p.only, sum, i / FLAGGED_ROWS, tile.col)))};
}

template <class T, class Shape> DEVICE void tiled(const tiled_params &p, slice work) {
    if (p.only.flags) { // Flags are rare, so look at all of this block's at once.
        bool any = false;
        for (int64_t item = block_item(work) + int64_t(threadIdx.x) * gridDim.x; item < work.end;
             item += int64_t(TILED_THREADS) * gridDim.x)
            any |= describe<Shape>(p, item).wanted;
        if (!__syncthreads_or(any)) return;
    }
    const product_op &op = p.sum.op;
    for (int64_t item = block_item(work); item < work.end; item += gridDim.x) {
        tiled_item at = describe<Shape>(p, item);
        if (!at.wanted) continue;
        int64_t first_k = at.part * p.sum.depth;
        int depth = depth_from<T>(op, first_k, p.sum.depth);
        T sums[Shape::OWN][Shape::OWN] = {};
        if (depth > 0 && is_plain<T>(op.a) && is_plain<T>(op.b))
            sum_tile<Shape, true>(sums, op, at.entry, at.i, at.j, first_k, depth);
        else if (depth > 0)
            sum_tile<Shape, false>(sums, op, at.entry, at.i, at.j, first_k, depth);
        auto place = [](int own) { return Shape::place(own); };
        write_block<Shape::OWN, Shape::OWN, 2>(output_of<T>(p.sum, at.entry, at.part),
                                               at.i + thread_row() * Shape::RUN,
                                               at.j + thread_col() * Shape::RUN, place, place,
                                               [&](int r, int s) { return sums[r][s]; });
        __syncthreads();
    }
}

template <class T> DEVICE void tiled_large(const tiled_params &p, slice work) {
    tiled<T, tile_shape<T, true>>(p, work);
}
template <class T> DEVICE void tiled_small(const tiled_params &p, slice work) {
    tiled<T, tile_shape<T, false>>(p, work);
}

TILED_KERNELS(DEFINE_KERNEL)
