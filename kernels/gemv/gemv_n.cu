// y = S x for a dense S with contiguous columns, which memory bounds. A warp, or part of one, reads
// a block's rows of a few columns at a time. One wave of blocks keeps memory busy, since each
// thread has so much on its way. Nothing overlaps the end of that wave, whose instructions come
// from a cold cache, so it is kept short and straight.
#define AWAITS_BY_ITSELF
#include "gemm/common/dense_matrix.cuh"
#include "gemm/common/last_split.cuh"
#include "gemv/gemv_n.h"
#include "kernel.cuh"
#include "ptx/streaming.cuh"

template <class T> struct alignas(16) ending {
    T alpha, beta;
    char *y;
};

// A lane has `rows` from its first, in `terms` columns that are `apart`.
template <class T>
DEVICE void add_columns(T (&acc)[GEMV_N_OWN], const gemv_n_params &p, const char *a, const char *x,
                        int rows, int terms, int apart) {
    constexpr int COLS = GEMV_N_COLS(sizeof(T));
    int64_t a_step = apart * p.a.col_stride, x_step = apart * p.x.row_stride;
#pragma unroll 1
    for (; terms > 0; terms -= COLS) {
        T entries[COLS][GEMV_N_OWN], weights[COLS];
        // Pinned, or the compiler would hold every multiple of the steps in registers.
#pragma unroll
        for (int s = 0; s < COLS; s++, a = pinned(a + a_step), x = pinned(x + x_step)) {
            for_each<GEMV_N_OWN>([&](int e) {
                int i = e << p.lanes_log2;
                entries[s][e] =
                    s < terms && i < rows ? load_streamed(reinterpret_cast<const T *>(a) + i) : T{};
            });
            weights[s] = s < terms ? load(reinterpret_cast<const T *>(x)) : T{};
        }
        // A conjugated S is applied to the total: conj(S) x = conj(S conj(x)).
        for_each<COLS>([&](int s) {
            T weight = conjugate_if(p.a.conjugated != p.x.conjugated, weights[s]);
            for_each<GEMV_N_OWN>(
                [&](int e) { acc[e] = multiply_add(entries[s][e], weight, acc[e]); });
        });
    }
}

// Thread r gets the block's total of row r.
template <class T> DEVICE T sum_over_block(T (&acc)[GEMV_N_OWN], int lanes) {
    auto *sums =
        reinterpret_cast<T(*)[GEMV_N_OWN * WARP]>(shared_memory<char>() + GEMV_N_ENDING_BYTES);
#pragma unroll 1
    for (int mask = lanes; mask < WARP; mask *= 2)
        for (T &sum : acc) sum = sum + from_lane_xor(sum, mask);
    if (int lane = threadIdx.x % WARP; lane < lanes)
        for_each<GEMV_N_OWN>([&](int e) { sums[threadIdx.x / WARP][e * lanes + lane] = acc[e]; });
    __syncthreads();
    T total{};
    if (threadIdx.x < GEMV_N_OWN * lanes)
#pragma unroll 8
        for (int warp = 0; warp < GEMV_N_WARPS; warp++) total = total + sums[warp][threadIdx.x];
    return total;
}

template <class T> DEVICE void update_entry(const gemv_n_params &p, int own, T total) {
    auto [alpha, beta, y] = *shared_memory<ending<T>>();
    if (is_zero(alpha) && is_one(beta)) return;
    T *to = reinterpret_cast<T *>(y + own * p.y.row_stride);
    T sum = conjugate_if(p.a.conjugated, total);
    store(to, is_zero(beta) ? scaled(alpha, sum) : combined(alpha, sum, beta, load(to)));
}

struct block_share {
    uint32_t entry;
    int block, split, height, top, rows;

    // Pinned, so that it can be worked out again after the loop, and not be held through it.
    DEVICE block_share(const gemv_n_params &p, slice work)
        : entry(pinned(int(block_item(work)))), block(divmod(entry, p.blocks)),
          split(divmod(entry, p.splits)), height(GEMV_N_OWN << p.lanes_log2), top(block * height),
          rows(min(p.rows - top, height)) {}
};

template <class T>
DEVICE void sum_share(T (&acc)[GEMV_N_OWN], const gemv_n_params &p, block_share share) {
    int lane = threadIdx.x & ((1 << p.lanes_log2) - 1), group = threadIdx.x >> p.lanes_log2;
    int groups = GEMV_N_THREADS >> p.lanes_log2, k = share.split * p.k_size;
    int length = int(clamp(p.k - k, 0, p.k_size));
    int terms = ((length - group + groups - 1) << p.lanes_log2) / GEMV_N_THREADS;
    if (p.a.indirect || p.x.indirect) overlap_launches();
    const char *a = pinned(address_in(p.a, share.entry, share.top + lane, k + group));
    const char *x = pinned(address_in(p.x, share.entry, k + group, 0));
    overlap_launches();
    if (threadIdx.x == 0 || p.alpha.address) {
        ending<T> end = {value_of<T>(p.alpha), value_of<T>(p.beta),
                         address_in(p.y, share.entry, share.top, 0)};
        if (threadIdx.x == 0) *shared_memory<ending<T>>() = end;
        if (is_zero(end.alpha)) return;
    }
    add_columns(acc, p, a, x, share.rows - lane, terms, groups);
}

template <class T> DEVICE void gemv_n(const gemv_n_params &p, slice work) {
    static_assert(sizeof(ending<T>) <= GEMV_N_ENDING_BYTES);
    T acc[GEMV_N_OWN] = {};
    sum_share(acc, p, block_share(p, work));
    T total = sum_over_block(acc, 1 << p.lanes_log2);
    block_share share(p, work);
    int own = threadIdx.x, lane = 0, splits = p.splits.value;
    if (splits > 1) {
        T *partials =
            static_cast<T *>(p.partials) + int64_t(share.entry) * splits * p.rows + share.top;
        if (own < share.rows) store(partials + int64_t(share.split) * p.rows + own, total);
        if (!is_last_block(p.counted, share.entry * p.blocks.value + share.block)) return;
        int lanes = GEMV_N_ADDING_LANES(p.lanes_log2);
        lane = own & (lanes - 1);
        own >>= __ffs(lanes) - 1;
        total = convert<T>(
            warp_sum(sum_of_splits<GEMV_N_SPLITS_IN_FLIGHT(sizeof(T))>(
                         partials + own, p.rows, own < share.rows ? splits : 0, lane, lanes),
                     lanes));
    }
    if (lane == 0 && own < share.rows) update_entry(p, own, total);
}

GEMV_N_KERNELS(DEFINE_KERNEL)
