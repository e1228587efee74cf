// Factors, inverts, or does both to matrices of order up to 4, with a thread for each. A warp moves
// its matrices together, through shared memory, so memory bounds it.
#include "core/ops/solvers.h"
#include "gemm/common/dense_matrix.cuh"
#include "kernel.cuh"
#include "solver/divisor.cuh"
#include "solver/pivot.cuh"
#include "solver/tiny.h"

constexpr int N = TINY_ORDER;

// Calls `visit(shared, global)` for this lane's share of the entries of its warp's matrices. `own`
// is the thread's matrix, or NULL.
template <class T, class Visit>
DEVICE void for_each_entry(const tiny_params &p, char *own, int64_t col_stride, Visit visit) {
    constexpr int AT_ONCE = WARP / (N * N);
    int lane = threadIdx.x % WARP, i = lane % N, j = lane / N % N, first = lane / (N * N);
    T *place = shared_memory<T>() + (threadIdx.x - lane + first) * TINY_PITCH + i + j * N;
    int64_t offset = i * sizeof(T) + j * col_stride;
    for_each<WARP / AT_ONCE>([&](int e) {
        char *matrix = from_lane(own, first + e * AT_ONCE);
        if (matrix && i < p.order && j < p.order)
            visit(place + e * AT_ONCE * TINY_PITCH, reinterpret_cast<T *>(matrix + offset));
    });
}

// By value, so that the arrays stay in registers.
template <class T> DEVICE void swap_if(bool wanted, T &x, T &y) {
    T first = x, second = y;
    x = wanted ? second : first;
    y = wanted ? first : second;
}

template <class T> struct tiny_matrix {
    T at[N][N]; // by rows. Past the order it is the identity, and stays out of every sum
    int order, chosen[N];

    DEVICE void factor(bool pivoting) {
        for_each<N - 1>([&](int k) {
            claim<real_of<T>> best = claim_of(at[k][k], k, pivoting);
            for_each<N>([&](int i) {
                if (i > k && i < order) best = stronger(best, claim_of(at[i][k], i, pivoting));
            });
            chosen[k] = best.tag;
            for_each<N * N>([&](int e) {
                if (e / N > k) swap_if(chosen[k] == e / N, at[k][e % N], at[e / N][e % N]);
            });
            prepared_divisor<T> pivot(at[k][k]);
            for_each<N>([&](int i) {
                if (i <= k || i >= order) return;
                if (!is_zero(at[k][k])) at[i][k] = pivot.divide(at[i][k]);
                for_each<N>([&](int j) {
                    if (j > k) at[i][j] = multiply_add(-at[i][k], at[k][j], at[i][j]);
                });
            });
        });
    }

    // Solves for each column of the identity, in turn.
    DEVICE void invert(T *result) const {
        prepared_divisor<T> diagonal[N];
        for_each<N>([&](int i) { diagonal[i] = prepared_divisor<T>(at[i][i]); });
#pragma unroll 1
        for (int j = 0; j < order; j++) {
            int one_at = j;
            for_each<N>([&](int k) { one_at = exchanged(one_at, k, chosen[k]); });
            T x[N];
            for_each<N>([&](int i) {
                x[i] = convert<T>(int(i == one_at));
                for_each<N>([&](int k) {
                    if (k < i) x[i] = multiply_add(-at[i][k], x[k], x[i]);
                });
            });
            for_each<N>([&](int step) {
                int i = N - 1 - step;
                for_each<N>([&](int k) {
                    if (k > i && k < order) x[i] = multiply_add(-at[i][k], x[k], x[i]);
                });
                result[i + j * N] = x[i] = diagonal[i].divide(x[i]);
            });
        }
    }
};

template <class T> DEVICE void tiny_lu(const tiny_params &p, slice work) {
    int64_t entry = block_item(work) * TINY_THREADS + threadIdx.x;
    bool present = entry < p.batch;
    char *source = present ? address_in(p.a, entry, 0, 0) : nullptr;
    char *target = present ? address_in(p.result, entry, 0, 0) : nullptr;
    int32_t *pivots = present && p.pivots ? p.pivots + entry * p.pivots_apart : nullptr;
    tiny_matrix<T> a;
    a.order = present ? p.order : 0;
    for_each<N>([&](int k) {
        a.chosen[k] = pivots && !p.factors && k < a.order ? load(pivots + k) : k + 1;
    });
    for_each_entry<T>(p, source, p.a.col_stride,
                      [](T *to, const T *from) { copy_async(to, from, true); });
    commit_copies();
    wait_for_copies<0>();
    __syncwarp();

    T *own = shared_memory<T>() + threadIdx.x * TINY_PITCH;
    for_each<N>([&](int k) { a.chosen[k] = int(pivot_row(a.chosen[k], k, a.order)); });
    for_each<N * N>([&](int e) {
        a.at[e % N][e / N] =
            e % N < a.order && e / N < a.order ? own[e] : convert<T>(int(e % N == e / N));
    });
    if (p.factors) a.factor(p.pivoting);
    int first_zero = 0;
    for_each<N>([&](int step) {
        int k = N - 1 - step;
        if (k < a.order && is_zero(a.at[k][k])) first_zero = k + 1;
        if (k < a.order && pivots && !p.inverts) store(pivots + k, a.chosen[k] + 1);
    });
    if (present) store(p.info + entry, first_zero);
    if (p.inverts)
        a.invert(own);
    else
        for_each<N * N>([&](int e) { own[e] = a.at[e % N][e / N]; });
    __syncwarp();
    for_each_entry<T>(p, target, p.result.col_stride,
                      [](const T *from, T *to) { store(to, *from); });
}

TINY_KERNELS(DEFINE_KERNEL)
