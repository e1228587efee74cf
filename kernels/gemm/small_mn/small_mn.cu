// A small C with a long k, in any layout and alignment. A and B move in whole chunks, and nothing
// is padded to a tensor core's sides, so the instructions stay in proportion to the bytes.
#include "gemm/common/formats.cuh"
#include "gemm/common/last_split.cuh"
#include "gemm/small_mn/small_mn.h"

// A ring of stages. They are whole chunks deep, so an operand's corner has the same place in each.
template <class E> struct stage_ring {
    const small_mn_params &p;
    int k_size, a_corner, b_corner;
    chunk_loader<E> a, b;

    DEVICE int after(int stage) const {
        int bytes = p.a.bytes + p.b.bytes;
        return stage == (SMALL_MN_STAGES - 1) * bytes ? 0 : stage + bytes;
    }

    // Starts to fill a stage with the values from `k`.
    DEVICE void copy(int stage, int k) {
        if (k < k_size) {
            int left = min(k_size - k, p.k_size);
            bool near_end = k_size - k < p.k_size + CHUNK<E>;
            a.copy_along(p.a, stage, p.sum.op.c.rows, left, near_end);
            if (p.b.bytes) b.copy_along(p.b, stage, p.sum.op.c.cols, left, near_end);
            a.address += p.k_size * p.a.global.col_stride;
            b.address += p.k_size * p.b.global.col_stride;
        }
        commit_copies();
    }
};

// A lane's places in COUNT lines of an operand. Lines past the last repeat it.
template <class T, class Format, int COUNT> struct subtile_lines {
    const shared_tile &layout;
    int places[COUNT];

    DEVICE subtile_lines(const shared_tile &s, int corner, int first, int lines, int k)
        : layout(s) {
#pragma unroll
        for (int e = 0; e < COUNT; e++)
            places[e] = opaque(corner + min(first + e, lines - 1) * s.row_pitch + k * s.col_pitch);
    }

    DEVICE void read(T (&values)[COUNT], int stage, int k) const {
        using E = typename Format::element;
        int offset = stage + k * layout.col_pitch;
#pragma unroll
        for (int e = 0; e < COUNT; e++)
            values[e] = conjugate_if(layout.global.conjugated,
                                     Format::widened(shared_at<E>(places[e] + offset)));
    }
};

// Leaves each slice's sums in shared memory, as a column-major C.
template <class T, class Format, int ROWS, int COLS>
DEVICE void sum_subtile(const small_mn_params &p, stage_ring<typename Format::element> &ring) {
    int m = p.sum.op.c.rows, n = p.sum.op.c.cols;
    uint32_t across = threadIdx.x / WARP;
    int slice = divmod(across, p.slices), row = divmod(across, p.subtiles_down) * ROWS;
    int col = across * COLS, own_k = slice * WARP + threadIdx.x % WARP,
        turn = p.slices.value * WARP;
    subtile_lines<T, Format, ROWS> of_a(p.a, ring.a_corner, row, m, own_k);
    subtile_lines<T, Format, COLS> of_b(p.b, ring.b_corner, col, n, own_k);
    T acc[ROWS * COLS] = {};
    // Reading shared memory bounds A A^T, so a subtile on its diagonal reads its lines once.
    bool is_mirrored = ROWS == COLS && ROWS > 2 && !p.b.bytes && row == col;
    bool is_stored = touches(p.sum.op.c, row, col, ROWS, COLS);
    auto add_terms = [&](bool reads_once, int stage, int k) {
        T x[ROWS], y[COLS];
        of_a.read(x, stage, k);
        if (reads_once)
            for_each<COLS>([&](int e) {
                y[e] = conjugate_if(p.a.global.conjugated != p.b.global.conjugated, x[e]);
            });
        else
            of_b.read(y, stage, k);
#pragma unroll
        for (int e = 0; e < ROWS * COLS; e++)
            acc[e] = multiply_add(x[e % ROWS], y[e / ROWS], acc[e]);
    };

    constexpr int AHEAD = ROWS * COLS * sizeof(T) <= 16 ? 4 : ROWS * COLS * sizeof(T) <= 36 ? 2 : 1;
    int lead = (SMALL_MN_STAGES - 1) * p.k_size;
#pragma unroll 1
    for (int first_k = -lead, empty = 0; first_k < ring.k_size; first_k += p.k_size) {
        if (first_k >= 0) {
            wait_for_copies<SMALL_MN_STAGES - 2>();
            __syncthreads();
        }
        ring.copy(empty, first_k + lead);
        int stage = empty = ring.after(empty);
        int left = first_k < 0 || !is_stored ? 0 : min(ring.k_size - first_k, p.k_size), k = 0;
        if (is_mirrored)
#pragma unroll AHEAD
            for (; k + own_k < left; k += turn) add_terms(true, stage, k);
        if constexpr (AHEAD > 1)
#pragma unroll 1
            for (; k + AHEAD * turn <= left; k += AHEAD * turn)
#pragma unroll
                for (int e = 0; e < AHEAD; e++) add_terms(false, stage, k + e * turn);
#pragma unroll 1
        for (; k + own_k < left; k += turn) add_terms(false, stage, k);
    }
    __syncthreads();
#pragma unroll
    for (int e = 0; e < ROWS * COLS; e++) {
        int i = row + e % ROWS, j = col + e / ROWS;
        T sum = warp_sum(acc[e]);
        if (threadIdx.x % WARP == 0 && i < m && j < n)
            shared_memory<T>()[i + m * (j + n * slice)] = sum;
    }
}

template <class T, class Format, bool IS_ROOMY>
DEVICE void sum_split(const small_mn_params &p, uint32_t entry, int64_t k) {
    using E = typename Format::element;
    int k_size = k_size_from<T>(p.sum.op, k, p.sum.k_size);
    char *a_first = k_size > 0 ? address_in(p.a.global, entry, 0, k) : p.a.global.address;
    char *b_first = k_size > 0 ? address_in(p.b.global, entry, 0, k) : p.b.global.address;
    int start = shared_start(), a_corner = start + past_chunk<E>(a_first);
    int b_corner = p.b.bytes ? start + p.a.bytes + past_chunk<E>(b_first) : a_corner;
    stage_ring<E> ring = {
        p, k_size, a_corner, b_corner, {p.a, a_first, a_corner}, {p.b, b_first, b_corner}};
#define SUM_SUBTILE(ROWS, COLS)                                                   \
    if constexpr ((ROWS * COLS * sizeof(T) > SMALL_MN_SUBTILE_BYTES) == IS_ROOMY) \
        if (p.rows == ROWS && p.cols == COLS) sum_subtile<T, Format, ROWS, COLS>(p, ring);
    SMALL_MN_SUBTILES(SUM_SUBTILE)
#undef SUM_SUBTILE
}

template <class T, bool IS_ROOMY = false>
DEVICE void small_mn(const small_mn_params &p, slice work) {
    const product_op &op = p.sum.op;
    int64_t entry = block_item(work), split = divmod(entry, p.sum.splits);
    with_format<T>(op.a.type, [&](auto format) {
        sum_split<T, decltype(format), IS_ROOMY>(p, entry, split * p.sum.k_size);
    });
    __syncthreads();
    int m = op.c.rows, entries = m * op.c.cols;
    if (threadIdx.x < entries) {
        T total{};
        for (int slice = 0; slice < p.slices.value; slice++)
            total = total + shared_memory<T>()[threadIdx.x + slice * entries];
        write_entry(output_of<T>(p.sum, entry, split), threadIdx.x % m, threadIdx.x / m, total);
    }
    finish_splits<T>(p.sum, p.counted, entry, 1, entries);
}

template <class T> DEVICE void small_mn_roomy(const small_mn_params &p, slice work) {
    if constexpr (sizeof(T) > 4) small_mn<T, true>(p, work);
}

SMALL_MN_KERNELS(DEFINE_KERNEL)
