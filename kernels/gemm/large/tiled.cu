// The general product, for any GPU and any operands, in native arithmetic, which bounds it.
// A block computes one square tile of C. Slabs of A and B pass through registers into two stages of
// shared memory, which absorbs transposes, conjugation, structure and element type.
#include "gemm/common/output.cuh"
#include "gemm/common/tile_scheduler.cuh"
#include "gemm/large/tiled_readers.cuh"

template <class T, bool LARGE> struct tile_shape {
    static constexpr int SIDE = TILED_SIDE(LARGE, sizeof(T)), TILE_K = TILED_K(LARGE, sizeof(T));
    static constexpr int PITCH = SIDE + TILED_PAD_BYTES / sizeof(T), SLAB = TILE_K * PITCH;
    static constexpr int LOADS = SIDE * TILE_K / TILED_THREADS;
    // Threads form a 16 x 16 square. Each owns OWN rows and columns, in runs of up to 16 bytes.
    static constexpr int OWN = SIDE / 16, RUN = OWN * sizeof(T) < 16 ? OWN : 16 / sizeof(T);
    static DEVICE int place(int own) { return own / RUN * 16 * RUN + own % RUN; }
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

template <class Shape, int UNROLL, class T, class A, class B>
DEVICE void sum_stages(T (&acc)[Shape::OWN][Shape::OWN], A a, B b, int k_size) {
    a.fetch(0, k_size);
    b.fetch(0, k_size);
    for (int done = 0; done < k_size; done += Shape::TILE_K) {
        T *slab_a = shared_memory<T>() + done / Shape::TILE_K % 2 * 2 * Shape::SLAB;
        T *slab_b = slab_a + Shape::SLAB;
        a.deposit(slab_a);
        b.deposit(slab_b);
        __syncthreads();
        a.fetch(done + Shape::TILE_K, k_size);
        b.fetch(done + Shape::TILE_K, k_size);
#pragma unroll UNROLL
        for (int k = 0; k < Shape::TILE_K; k++) {
            T rows[Shape::OWN], cols[Shape::OWN];
            read_own<Shape>(rows, slab_a + k * Shape::PITCH + thread_row() * Shape::RUN);
            read_own<Shape>(cols, slab_b + k * Shape::PITCH + thread_col() * Shape::RUN);
#pragma unroll
            for (int r = 0; r < Shape::OWN; r++)
#pragma unroll
                for (int s = 0; s < Shape::OWN; s++)
                    acc[r][s] = multiply_add(rows[r], cols[s], acc[r][s]);
        }
    }
}

struct tiled_item {
    int64_t entry, split, i, j;
    bool wanted;
};

template <class Shape, bool PLAIN, class T>
DEVICE void sum_entries(T (&acc)[Shape::OWN][Shape::OWN], const product_op &op, tiled_item at,
                        int64_t k, int k_size) {
    sum_stages<Shape, PLAIN ? Shape::TILE_K : 1>(
        acc, slab_reader<T, Shape, true, PLAIN>(op.a, at.entry, at.i, k),
        slab_reader<T, Shape, false, PLAIN>(op.b, at.entry, at.j, k), k_size);
}

template <class Shape, bool A_BY_K, bool B_BY_K, class T>
DEVICE void sum_pieces(T (&acc)[Shape::OWN][Shape::OWN], const product_op &op, tiled_item at,
                       int64_t k, int k_size) {
    const matrix &a = op.a, &b = op.b;
    const T *first_a = corner<T>(a, at.entry) + at.i * a.row_stride + k * a.col_stride;
    const T *first_b = corner<T>(b, at.entry) + at.j * b.col_stride + k * b.row_stride;
    sum_stages<Shape, Shape::TILE_K>(
        acc, piece_reader<T, Shape, A_BY_K>(first_a, a.row_stride, a.col_stride, a.rows - at.i),
        piece_reader<T, Shape, B_BY_K>(first_b, b.col_stride, b.row_stride, b.cols - at.j), k_size);
}

template <class Shape, bool ALIGNED, class T>
DEVICE void sum_tile(T (&acc)[Shape::OWN][Shape::OWN], const product_op &op, tiled_item at,
                     int64_t k, int k_size) {
    if constexpr (ALIGNED) {
        bool a_by_k = op.a.row_stride != 1, b_by_k = op.b.col_stride != 1;
        if (a_by_k)
            b_by_k ? sum_pieces<Shape, true, true>(acc, op, at, k, k_size)
                   : sum_pieces<Shape, true, false>(acc, op, at, k, k_size);
        else
            b_by_k ? sum_pieces<Shape, false, true>(acc, op, at, k, k_size)
                   : sum_pieces<Shape, false, false>(acc, op, at, k, k_size);
    } else if (is_plain<T>(op.a) && is_plain<T>(op.b)) {
        sum_entries<Shape, true>(acc, op, at, k, k_size);
    } else {
        sum_entries<Shape, false>(acc, op, at, k, k_size);
    }
}

template <class Shape> DEVICE tiled_item describe(const tiled_params &p, int64_t item) {
    tile_place tile = take_tile(item, p.grid);
    int64_t sum = item, split = divmod(item, p.sum.splits);
    int64_t i = tile.row * Shape::SIDE, j = tile.col * Shape::SIDE;
    return {item, split, i, j,
            touches(p.sum.op.c, i, j, Shape::SIDE, Shape::SIDE) &&
                (!p.only.flags || load(flag_at(&p.only, sum, i / FLAGGED_ROWS, tile.col)))};
}

template <class T, class Shape, bool ALIGNED>
DEVICE void compute_tile(const tiled_params &p, int64_t item) {
    tiled_item at = describe<Shape>(p, item);
    if (!at.wanted) return;
    int64_t first_k = at.split * p.sum.k_size;
    int k_size = k_size_from<T>(p.sum.op, first_k, p.sum.k_size);
    T acc[Shape::OWN][Shape::OWN] = {};
    if (k_size > 0) sum_tile<Shape, ALIGNED>(acc, p.sum.op, at, first_k, k_size);
    if (ALIGNED) at = describe<Shape>(p, item + opaque(0)); // rather than keep it in registers
    auto place = [](int own) { return Shape::place(own); };
    write_block<Shape::OWN, Shape::OWN, 2>(
        output_of<T>(p.sum, at.entry, at.split), at.i + thread_row() * Shape::RUN,
        at.j + thread_col() * Shape::RUN, place, place, [&](int r, int s) { return acc[r][s]; });
}

template <class T, class Shape> DEVICE void tiled(const tiled_params &p, slice work) {
    if (p.only.flags) { // Flags are rare, so look at all of this block's at once.
        bool any = false;
        for (int64_t item = block_item(work) + int64_t(threadIdx.x) * gridDim.x; item < work.end;
             item += int64_t(TILED_THREADS) * gridDim.x)
            any |= describe<Shape>(p, item).wanted;
        if (!__syncthreads_or(any)) return;
    }
    for (int64_t item = block_item(work); item < work.end; item += gridDim.x) {
        compute_tile<T, Shape, false>(p, item);
        __syncthreads();
    }
}

// With wider elements, the arithmetic hides the reading of single entries.
template <class T> DEVICE void tiled_aligned(const tiled_params &p, slice work) {
    if constexpr (traits<T>::type == F32)
        compute_tile<T, tile_shape<T, true>, true>(p, block_item(work));
}
template <class T> DEVICE void tiled_large(const tiled_params &p, slice work) {
    tiled<T, tile_shape<T, true>>(p, work);
}
template <class T> DEVICE void tiled_small(const tiled_params &p, slice work) {
    tiled<T, tile_shape<T, false>>(p, work);
}

TILED_KERNELS(DEFINE_KERNEL)
