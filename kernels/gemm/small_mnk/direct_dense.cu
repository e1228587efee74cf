// Products too small to tile, in batches of any size, with dense A and B. A thread, or a few, sum
// some entries of one row straight from global memory. Latency bounds one product, and issuing
// instructions a batch.
#define AWAITS_BY_ITSELF
#include "gemm/common/formats.cuh"
#include "gemm/small_mnk/direct_dense.h"

// Where an entry lies. All but the array of a batch's addresses can be read while the launch before
// this one ends.
struct entry_place {
    int64_t offset;

    DEVICE entry_place(const dense_matrix &m, uint32_t entry, int row, int col)
        : offset(pinned(m.offset + entry * m.batch_stride + row * m.row_stride +
                        col * m.col_stride)) {}
    DEVICE char *in(const dense_matrix &m, uint32_t entry) const {
        return (m.indirect ? load(reinterpret_cast<char *const *>(m.address) + entry) : m.address) +
               offset;
    }
};

// Adds `terms` values of k, `lanes` apart. Columns past the last repeat it.
template <class Format, int COLS, class T>
DEVICE void add_terms(T (&acc)[COLS], const direct_dense_params &p, const char *a, const char *b,
                      int terms, int lanes, int cols) {
    using E = typename Format::element;
    constexpr int AHEAD = DENSE_AHEAD(sizeof(T), COLS);
    int64_t a_step = lanes * p.a.col_stride, b_step = lanes * p.b.row_stride, to_col[COLS];
    for_each<COLS>([&](int s) { to_col[s] = min(s, cols - 1) * p.b.col_stride; });
#pragma unroll 1
    for (; terms > 0; terms -= AHEAD) {
        E x[AHEAD] = {}, y[AHEAD][COLS] = {};
// Pinned, or the compiler would hold every multiple of the steps in registers.
#pragma unroll
        for (int e = 0; e < AHEAD; e++, a = pinned(a + a_step), b = pinned(b + b_step)) {
            if (e >= terms) continue;
            x[e] = load(reinterpret_cast<const E *>(a));
            for_each<COLS>(
                [&](int s) { y[e][s] = load(reinterpret_cast<const E *>(b + to_col[s])); });
        }
        // A conjugated B is applied to the total: A conj(B) = conj(conj(A) B).
        for_each<AHEAD>([&](int e) {
            T entry = conjugate_if(p.a.conjugated != p.b.conjugated, Format::widened(x[e]));
            for_each<COLS>(
                [&](int s) { acc[s] = multiply_add(entry, Format::widened(y[e][s]), acc[s]); });
        });
    }
}

// The same where a row of B's columns is one aligned word. Loads of 16 bits would bound it.
template <class Format, int COLS>
DEVICE void add_runs(float (&acc)[COLS], const direct_dense_params &p, const char *a, const char *b,
                     int terms, int lanes) {
    using E = typename Format::element;
    constexpr int AHEAD = DENSE_RUNS_AHEAD;
    int64_t a_step = lanes * p.a.col_stride, b_step = lanes * p.b.row_stride;
#pragma unroll 1
    for (; terms > 0; terms -= AHEAD) {
        E x[AHEAD] = {};
        bundle<uint32_t, COLS / 2> y[AHEAD] = {};
#pragma unroll
        for (int e = 0; e < AHEAD; e++, a = pinned(a + a_step), b = pinned(b + b_step)) {
            if (e >= terms) continue;
            x[e] = load(reinterpret_cast<const E *>(a));
            y[e] = load(reinterpret_cast<const bundle<uint32_t, COLS / 2> *>(b));
        }
        for_each<AHEAD * COLS>([&](int n) {
            int e = n / COLS, s = n % COLS;
            acc[s] = multiply_add(Format::widened(x[e]),
                                  Format::widened(E(y[e].at[s / 2] >> s % 2 * 16)), acc[s]);
        });
    }
}

template <class Format, int COLS, class T>
DEVICE void write_row(const T (&acc)[COLS], const direct_dense_params &p, char *first, int i, int j,
                      T alpha, T beta) {
    using E = typename Format::element;
    E *to[COLS], old[COLS] = {};
    auto is_present = [&](int s) { return j + s < p.cols && stores_any(p.stored, i, j + s, 1, 1); };
    for_each<COLS>([&](int s) {
        to[s] = reinterpret_cast<E *>(first + s * p.c.col_stride);
        if (p.c_growth) to[s] += p.c_growth * (int64_t(j + s) * (j + s - 1) / 2);
        if (!is_zero(beta) && is_present(s)) old[s] = load(to[s]);
    });
    for_each<COLS>([&](int s) {
        auto kept = [&](T x) {
            return p.is_hermitian && i == j + s ? convert<T>(real_part(x)) : x;
        };
        T value = is_zero(beta) ? scaled(alpha, acc[s])
                                : combined(alpha, acc[s], beta, kept(Format::widened(old[s])));
        if (is_present(s)) store(to[s], Format::narrowed(bundle<T, 1>{kept(value)}).at[0]);
    });
}

// The first `groups` threads get the totals of those that are a multiple of `groups` after them.
template <int COLS, class T> DEVICE void sum_across_block(T (&acc)[COLS], int groups) {
    int apart = max(groups, int(WARP));
    auto *sums = shared_memory<T[DENSE_THREADS]>();
    for_each<COLS>([&](int s) {
        for (int mask = groups; mask < WARP; mask *= 2)
            acc[s] = acc[s] + from_lane_xor(acc[s], mask);
        sums[s][threadIdx.x] = acc[s];
    });
    __syncthreads();
    if (threadIdx.x >= groups) return;
#pragma unroll(COLS > 1 ? 1 : 4)
    for (int other = threadIdx.x + apart; other < DENSE_THREADS; other += apart)
        for_each<COLS>([&](int s) { acc[s] = acc[s] + sums[s][other]; });
}

template <class T, int COLS>
DEVICE void multiply_directly(const direct_dense_params &p, slice work) {
    int groups = DENSE_THREADS >> p.lanes_log2, all_lanes = 1 << p.lanes_log2;
    int group = p.follows_columns ? threadIdx.x & (groups - 1) : threadIdx.x >> p.lanes_log2;
    int member = p.follows_columns ? threadIdx.x >> (DENSE_THREADS_LOG2 - p.lanes_log2)
                                   : threadIdx.x & (all_lanes - 1);
    uint32_t entry = uint32_t(block_item(work)) * groups + group;
    bool has_image = COLS == 1 && p.adds_image, is_wanted = entry < p.groups;
    int lanes = all_lanes >> has_image, lane = member & (lanes - 1);
    int i = divmod(entry, p.rows), j = divmod(entry, p.col_groups) * COLS;
    bool is_image = member >= lanes;
    is_wanted &= stores_any(p.stored, i, j, 1, COLS);
    entry_place a(p.a, entry, is_image ? j : i, lane), b(p.b, entry, lane, is_image ? i : j),
        c(p.c, entry, i, j);
    overlap_launches();

    T alpha = value_of<T>(p.alpha), beta = value_of<T>(p.beta), acc[COLS] = {};
    if (is_zero(alpha) && is_one(beta)) return;
    char *first = is_wanted ? c.in(p.c, entry) : nullptr;
    if (is_wanted && member == 0 && !is_zero(beta) && !p.c_growth)
        for_each<COLS>([&](int s) {
            if (j + s < p.cols) prefetch_to_l2(first + s * p.c.col_stride);
        });
    if (is_wanted && !is_zero(alpha))
        with_format<T>(element_type(p.a.type), [&](auto format) {
            using Format = decltype(format);
            const char *first_a = a.in(p.a, entry), *first_b = b.in(p.b, entry);
            int terms = (p.k - lane + lanes - 1) >> (p.lanes_log2 - has_image);
            if constexpr (COLS > 1 && sizeof(typename Format::element) == 2)
                if (p.b_has_runs && uintptr_t(first_b) % (2 * COLS) == 0)
                    return add_runs<Format>(acc, p, first_a, first_b, terms, lanes);
            add_terms<Format>(acc, p, first_a, first_b, terms, lanes, p.cols - j);
        });
    for_each<COLS>([&](int s) { acc[s] = conjugate_if(p.b.conjugated, acc[s]); });
    if (has_image) {
        acc[0] = conjugate_if(is_image && p.is_hermitian, scaled(alpha, acc[0]));
        alpha = convert<T>(1);
    }
    if (p.follows_columns)
        sum_across_block(acc, groups);
    else if (all_lanes > 1)
        for_each<COLS>([&](int s) { acc[s] = warp_sum(acc[s], all_lanes); });
    if (is_wanted && member == 0)
        with_format<T>(element_type(p.c.type), [&](auto format) {
            write_row<decltype(format)>(acc, p, first, i, j, alpha, beta);
        });
}

template <class T> DEVICE void direct_product(const direct_dense_params &p, slice work) {
    multiply_directly<T, 1>(p, work);
}
template <class T> DEVICE void direct_product_wide(const direct_dense_params &p, slice work) {
    multiply_directly<T, DENSE_WIDE_COLS>(p, work);
}

DIRECT_DENSE_KERNELS(DEFINE_KERNEL)
