// Factors, inverts, or does both to matrices of order up to 32, in one pass over global memory.
// A group of lanes keeps each matrix in shared memory, whose bandwidth is the bound. Where a row is
// short enough, a lane works on it in registers, with the same arithmetic.
#include "kernel.cuh"
#include "solver/pivot.cuh"
#include "solver/small.h"
#include "solver/team_arithmetic.cuh"

#include <device_steps.cuh>

// A matrix, and the team of lanes that works on it.
template <class T> struct small_matrix : team_arithmetic<T> {
    T *entries;
    int order, lanes, lane;

    DEVICE T &operator()(int i, int j) const { return entries[i + j * (lanes + 1)]; }
    DEVICE int from_member(int value, int member) const {
        return from_lane(value, threadIdx.x % WARP - lane + member);
    }

    static DEVICE void sync() { __syncwarp(); }

    using claim = ::claim<real_of<T>>;
    DEVICE claim claim_for(T value, bool pivoting) const { return claim_of(value, lane, pivoting); }
    DEVICE int winner(claim mine, const small_matrix &, int, bool) const {
        return int(winning_tag(mine, lanes));
    }
};

using namespace ballast::steps;

// The row that P takes this lane's to.
template <class T> DEVICE int permuted_row(const small_matrix<T> &a, int own_choice) {
    int row = a.lane;
    for (int k = 0; k < a.order; k++) {
        int chosen = a.from_member(own_choice, k);
        row = row == k ? chosen : row == chosen ? k : row;
    }
    return row;
}

// Each lane solves for its own column of the identity.
template <class T>
DEVICE void invert_staged(const small_matrix<T> &a, int one_at, const small_matrix<T> &x) {
    int n = a.order, j = a.lane;
    if (j >= n) return;
    for (int i = 0; i < n; i++)
        x(i, j) = less_products<small_matrix<T>>(convert<T>(int(i == one_at)), a, i, x, j, 0, i);
    for (int i = n - 1; i >= 0; i--)
        x(i, j) = substituted<small_matrix<T>>(x(i, j), a, i, x, j, i + 1, n);
}

template <int N, class T>
DEVICE void invert_held(const small_matrix<T> &a, int one_at, const small_matrix<T> &result) {
    auto at = [&](int i, int j) { return a.entries[i + j * (N + 1)]; };
    T x[N];
#pragma unroll
    for (int i = 0; i < N; i++) {
        x[i] = convert<T>(int(i == one_at));
        if (i < a.order)
#pragma unroll
            for (int k = 0; k < i; k++) x[i] = multiply_add(-at(i, k), x[k], x[i]);
    }
#pragma unroll
    for (int i = N - 1; i >= 0; i--) {
        if (i >= a.order || a.lane >= a.order) continue;
#pragma unroll
        for (int k = i + 1; k < N; k++)
            if (k < a.order) x[i] = multiply_add(-at(i, k), x[k], x[i]);
        result.entries[i + a.lane * (N + 1)] = x[i] = quotient(x[i], at(i, i));
    }
}

// A row stays with its lane: an exchange only changes its `place`. Returns as factor() does.
template <int N, class T>
DEVICE int factor_held(const small_matrix<T> &a, T (&row)[N], int &place, bool pivoting) {
    int own_choice = a.lane;
#pragma unroll
    for (int k = 0; k < N; k++) {
        if (k >= a.order) break;
        bool eligible = (place >= k) & (place < a.order);
        uint32_t own_tag = eligible ? place * WARP + threadIdx.x % WARP : ~0u;
        uint32_t tag = winning_tag(claim_of(row[k], own_tag, pivoting & eligible), N);
        int chosen = tag / WARP, holder = tag % WARP;
        if (a.lane == k) own_choice = chosen;
        place = place == chosen ? k : place == k ? chosen : place;
        T pivot = from_lane(row[k], holder);
        bool below = place > k && place < a.order;
        if (below && !is_zero(pivot)) row[k] = quotient(row[k], pivot);
#pragma unroll
        for (int j = k + 1; j < N; j++) {
            T above = from_lane(row[j], holder);
            if (below) row[j] = multiply_add(-row[k], above, row[j]);
        }
    }
    return own_choice;
}

// N is the lanes of a group, or 0 if they work in shared memory.
template <int N, class T> DEVICE void factor_and_invert(const small_params &p, slice work) {
    const invert_op &op = p.op;
    int lanes = N ? N : p.lanes, n = int(op.a.rows), lane = threadIdx.x % lanes,
        group = threadIdx.x / lanes;
    int64_t entry = block_item(work) * (blockDim.x / lanes) + group;
    // Groups past the end of the batch work on zeros, since the warp must stay together.
    bool present = entry < op.batch && lane < n, inverting = !is_empty(&op.inverse);
    small_matrix<T> a = {{}, shared_memory<T>() + group * small_elements(&p), n, lanes, lane};
    T *source = present ? corner<T>(op.a, entry) + lane : nullptr;
    int32_t *pivots = present ? pivots_of(op.pivots, entry) : nullptr;
    auto fetch = [&](int j) { return present && j < n ? load(source + j * op.a.col_stride) : T{}; };

    int own_choice = op.factored && pivots ? int(pivot_row(load(pivots + lane), lane, n)) : lane;
    auto report = [&](bool has_zero, int row) {
        uint32_t first_zero = ~largest_among(present && has_zero ? ~row : 0, lanes);
        if (pivots && !inverting) store(pivots + lane, own_choice + 1);
        if (present && lane == 0) store(op.info + entry, int32_t(first_zero + 1));
    };
    if constexpr (N > 0) {
        T row[N];
        int place = lane;
#pragma unroll
        for (int j = 0; j < N; j++) row[j] = fetch(j);
        if (!op.factored) own_choice = factor_held(a, row, place, p.pivoting);
        if (N <= TINY_ORDER && !inverting) {
            bool has_zero = false;
#pragma unroll
            for (int j = 0; j < N; j++) {
                has_zero |= (j == place) & is_zero(row[j]);
                if (present && j < n) store(source + (place - lane) + j * op.a.col_stride, row[j]);
            }
            return report(has_zero, place);
        }
#pragma unroll
        for (int j = 0; j < N; j++) a(place, j) = row[j];
        __syncwarp();
    } else {
#pragma unroll 8
        for (int j = 0; j < n; j++) a(lane, j) = fetch(j);
        __syncwarp();
        if (!op.factored) own_choice = factor<T>(a, a, n, p.pivoting);
    }
    report(is_zero(a(lane, lane)), lane);

    small_matrix<T> result = a;
    if (inverting) {
        result.entries += small_elements(&p) / 2;
        if constexpr (N > 0)
            invert_held<N>(a, permuted_row(a, own_choice), result);
        else
            invert_staged(a, permuted_row(a, own_choice), result);
        __syncwarp();
    }
    if (!present) return;
    const matrix &target = inverting ? op.inverse : op.a;
    T *row = corner<T>(target, entry) + lane;
#pragma unroll 4
    for (int j = 0; j < n; j++) store(row + j * target.col_stride, result(lane, j));
}

template <class T> DEVICE void small_lu(const small_params &p, slice work) {
    constexpr int MOST_HELD = 128 / sizeof(T);
    if (p.lanes == 16) return factor_and_invert<MOST_HELD >= 16 ? 16 : 0, T>(p, work);
    factor_and_invert<MOST_HELD >= 32 ? 32 : 0, T>(p, work);
}

// These need few registers, so more of them wait for memory together.
template <class T> DEVICE void tiny_lu(const small_params &p, slice work) {
    p.lanes == 4 ? factor_and_invert<4, T>(p, work) : factor_and_invert<TINY_ORDER, T>(p, work);
}

SMALL_KERNELS(DEFINE_KERNEL)
