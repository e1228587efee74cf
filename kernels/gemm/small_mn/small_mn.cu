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

// A lane's places in up to MOST lines of an operand. Lines past the last repeat it.
template <class T, class Format, int MOST> struct subtile_lines {
    const shared_tile &layout;
    int places[MOST];

    DEVICE subtile_lines(const shared_tile &s, int corner, int first, int lines, int k)
        : layout(s) {
#pragma unroll
        for (int e = 0; e < MOST; e++)
            places[e] = opaque(corner + min(first + e, lines - 1) * s.row_pitch + k * s.col_pitch);
    }

    template <int COUNT> DEVICE void read(T (&values)[COUNT], int stage, int k) const {
        static_assert(COUNT <= MOST);
        using E = typename Format::element;
        int offset = stage + k * layout.col_pitch;
#pragma unroll
        for (int e = 0; e < COUNT; e++)
            values[e] = conjugate_if(layout.global.conjugated,
                                     Format::widened(shared_at<E>(places[e] + offset)));
    }
};

// A warp's sums. Only the loop over a stage has a copy for each size of subtile.
template <class T, bool IS_ROOMY> struct subtile {
    static constexpr int MOST_ROWS = 6, MOST_COLS = 4;
    static constexpr int MOST_SUMS =
        IS_ROOMY || sizeof(T) == 4 ? MOST_COLS * MOST_COLS : SMALL_MN_SUBTILE_BYTES / sizeof(T);
    const small_mn_params &p;
    int slice, row, col;
    T acc[MOST_SUMS] = {};

    DEVICE explicit subtile(const small_mn_params &p) : p(p) {
        uint32_t across = threadIdx.x / WARP;
        slice = divmod(across, p.slices);
        row = divmod(across, p.subtiles_down) * p.rows;
        col = across * p.cols;
    }

    DEVICE int own_k() const { return slice * WARP + threadIdx.x % WARP; }

    template <int ROWS, int COLS, class A, class B>
    DEVICE void add_stage(const A &of_a, const B &of_b, int stage, int k_size) {
        static_assert(ROWS * COLS <= MOST_SUMS);
        constexpr int BYTES = ROWS * COLS * sizeof(T), AHEAD = BYTES <= 16   ? 4
                                                               : BYTES <= 36 ? 2
                                                                             : 1;
        auto add_terms = [&](bool reads_once, int k) {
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
        int k = 0, turn = p.slices.value * WARP;
        // Reading shared memory bounds A A^T, so a subtile on its diagonal reads its lines once.
        if (ROWS == COLS && ROWS > 2 && !p.b.bytes && row == col)
#pragma unroll AHEAD
            for (; k + own_k() < k_size; k += turn) add_terms(true, k);
        if constexpr (AHEAD > 1)
#pragma unroll 1
            for (; k + AHEAD * turn <= k_size; k += AHEAD * turn)
#pragma unroll
                for (int e = 0; e < AHEAD; e++) add_terms(false, k + e * turn);
#pragma unroll 1
        for (; k + own_k() < k_size; k += turn) add_terms(false, k);
    }

    template <class Format> DEVICE void sum(stage_ring<typename Format::element> ring) {
        const matrix &c = p.sum.op.c;
        subtile_lines<T, Format, MOST_ROWS> of_a(p.a, ring.a_corner, row, c.rows, own_k());
        subtile_lines<T, Format, MOST_COLS> of_b(p.b, ring.b_corner, col, c.cols, own_k());
        bool is_stored = touches(c, row, col, p.rows, p.cols);
        int lead = (SMALL_MN_STAGES - 1) * p.k_size;
#pragma unroll 1
        for (int first_k = -lead, empty = 0; first_k < ring.k_size; first_k += p.k_size) {
            if (first_k >= 0) {
                wait_for_copies<SMALL_MN_STAGES - 2>();
                __syncthreads();
            }
            ring.copy(empty, first_k + lead);
            int stage = empty = ring.after(empty), left = min(ring.k_size - first_k, p.k_size);
            if (first_k < 0 || !is_stored) continue;
            switch (p.rows + MOST_ROWS * p.cols) {
#define ADD_STAGE(ROWS, COLS)                                                         \
    case ROWS + MOST_ROWS *COLS:                                                      \
        if constexpr ((ROWS * COLS * sizeof(T) > SMALL_MN_SUBTILE_BYTES) == IS_ROOMY) \
            add_stage<ROWS, COLS>(of_a, of_b, stage, left);                           \
        break;
                SMALL_MN_SUBTILES(ADD_STAGE)
#undef ADD_STAGE
            }
        }
    }

    // Leaves each slice's sums in shared memory, as a column-major C.
    DEVICE void share() const {
        int m = p.sum.op.c.rows, n = p.sum.op.c.cols, i = row, j = col;
        for_each<MOST_SUMS>([&](int e) {
            if (e >= p.rows * p.cols) return;
            T sum = warp_sum(acc[e]);
            if (threadIdx.x % WARP == 0 && i < m && j < n)
                shared_memory<T>()[i + m * (j + n * slice)] = sum;
            if (++i == row + p.rows) i = row, j++;
        });
    }
};

template <class E>
DEVICE stage_ring<E> ring_from(const small_mn_params &p, uint32_t entry, int64_t k, int k_size) {
    char *a_first = k_size > 0 ? address_in(p.a.global, entry, 0, k) : p.a.global.address;
    char *b_first = k_size > 0 ? address_in(p.b.global, entry, 0, k) : p.b.global.address;
    int start = shared_start(), a_corner = start + past_chunk<E>(a_first);
    int b_corner = p.b.bytes ? start + p.a.bytes + past_chunk<E>(b_first) : a_corner;
    return {p, k_size, a_corner, b_corner, {p.a, a_first, a_corner}, {p.b, b_first, b_corner}};
}

template <class T, bool IS_ROOMY = false>
DEVICE void small_mn(const small_mn_params &p, slice work) {
    const product_op &op = p.sum.op;
    int64_t entry = block_item(work), split = divmod(entry, p.sum.splits);
    int64_t k = split * p.sum.k_size;
    subtile<T, IS_ROOMY> own(p);
    with_format<T>(op.a.type, [&](auto format) {
        using Format = decltype(format);
        own.template sum<Format>(
            ring_from<typename Format::element>(p, entry, k, k_size_from<T>(op, k, p.sum.k_size)));
    });
    __syncthreads();
    own.share();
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
