// Factors, inverts, or does both to matrices of order up to 32, in one pass over global memory.
// A group of lanes keeps each matrix in shared memory, whose bandwidth is the bound.
#include "kernel.cuh"
#include "solver/pivot.cuh"
#include "solver/quotient.cuh"
#include "solver/small.h"

#include <device_steps.cuh>

// A matrix, and the team of lanes that works on it.
template <class T> struct small_matrix {
    T *entries;
    int order, lanes, lane;

    DEVICE T &operator()(int i, int j) const { return entries[i + j * (lanes + 1)]; }
    DEVICE int from_member(int value, int member) const {
        return from_lane(value, threadIdx.x % WARP - lane + member);
    }

    static DEVICE T multiply_add(T a, T b, T c) { return ::multiply_add(a, b, c); }
    static DEVICE T negated(T a) { return -a; }
    static DEVICE T quotient(T a, T b) { return ::quotient(a, b); }
    static DEVICE bool is_zero(T a) { return ::is_zero(a); }
    static DEVICE void sync() { __syncwarp(); }

    using claim = ::claim<real_of<T>>;
    DEVICE claim claim_for(T value, bool pivoting) const { return claim_of(value, lane, pivoting); }
    DEVICE int winner(claim mine, const small_matrix &, int, bool) const {
        return int(winning_tag(mine, lanes));
    }
};

using namespace ballast::steps;

// Each lane solves for its own column of the identity.
template <class T>
DEVICE void invert_small(const small_matrix<T> &a, int own_choice, const small_matrix<T> &x) {
    int n = a.order, j = a.lane, one_at = j;
    for (int k = 0; k < n; k++) {
        int chosen = a.from_member(own_choice, k);
        one_at = one_at == k ? chosen : one_at == chosen ? k : one_at;
    }
    if (j < n) {
        for (int i = 0; i < n; i++)
            x(i, j) =
                less_products<small_matrix<T>>(convert<T>(int(i == one_at)), a, i, x, j, 0, i);
        for (int i = n - 1; i >= 0; i--)
            x(i, j) = substituted<small_matrix<T>>(x(i, j), a, i, x, j, i + 1, n);
    }
    __syncwarp();
}

template <class T> DEVICE void small_lu(const small_params &p, slice work) {
    const invert_op &op = p.op;
    int n = int(op.a.rows), lane = threadIdx.x % p.lanes, group = threadIdx.x / p.lanes;
    int64_t entry = block_item(work) * (blockDim.x / p.lanes) + group;
    // Groups past the end of the batch work on zeros, since the warp must stay together.
    bool present = entry < op.batch && lane < n;
    small_matrix<T> a = {shared_memory<T>() + group * small_elements(&p), n, p.lanes, lane};
    const T *source = present ? corner<T>(op.a, entry) + lane : nullptr;
    int32_t *pivots = present ? pivots_of(op.pivots, entry) : nullptr;
#pragma unroll 8
    for (int j = 0; j < n; j++) a(lane, j) = present ? load(source + j * op.a.col_stride) : T{};
    __syncwarp();

    bool inverting = !is_empty(&op.inverse);
    int own_choice = lane;
    if (!op.factored)
        own_choice = factor<T>(a, a, n, inverting || op.pivots.address);
    else if (pivots)
        own_choice = int(pivot_row(load(pivots + lane), lane, n));
    uint32_t first_zero = ~largest_among(present && is_zero(a(lane, lane)) ? ~lane : 0, p.lanes);

    small_matrix<T> result = a;
    if (inverting) {
        result.entries += small_elements(&p) / 2;
        invert_small(a, own_choice, result);
    }
    if (!present) return;
    const matrix &target = inverting ? op.inverse : op.a;
    T *row = corner<T>(target, entry) + lane;
    for (int j = 0; j < n; j++) store(row + j * target.col_stride, result(lane, j));
    if (pivots && !inverting) store(pivots + lane, own_choice + 1);
    if (lane == 0) store(op.info + entry, int32_t(first_zero + 1));
}

SMALL_KERNELS(DEFINE_KERNEL)
