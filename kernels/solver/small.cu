// Factors, inverts, or does both to matrices of order up to 32, in one pass over global memory. A
// group of lanes shares each matrix, and a lane keeps a row of it, or a column of the inverse, in
// registers. Passing rows between the lanes bounds it.
#include "kernel.cuh"
#include "solver/divisor.cuh"
#include "solver/pivot.cuh"
#include "solver/small.h"

// A matrix in shared memory, and this thread's place among the N that work on it.
template <int N, class T> struct small_matrix {
    static constexpr bool SHIFTS = N * sizeof(T) > LONGEST_UNROLLED_BYTES;
    T *entries;
    int order, pitch, lane;

    DEVICE T &operator()(int i, int j) const { return entries[i + j * (SHIFTS ? pitch : N + 1)]; }
    template <class V> DEVICE V from_member(V value, int member) const {
        return from_lane(value, threadIdx.x % WARP - lane + member);
    }
};

// A row stays with its lane: an exchange only changes its `place`.
template <int N, class T> struct held_row {
    static constexpr int RUN = LINE_UNIT_BYTES / sizeof(T), AT_ONCE = SHIFTED_AT_ONCE(sizeof(T));
    T at[N];
    int place, own_choice; // the second is the row that this lane's step chose

    // Returns the lane, in the warp, that holds the pivot of step k.
    DEVICE int choose_pivot(const small_matrix<N, T> &a, T candidate, int k, bool pivoting) {
        bool eligible = (place >= k) & (place < a.order);
        uint32_t own_tag = eligible ? place * WARP + threadIdx.x % WARP : ~0u;
        uint32_t tag = winning_tag(claim_of(candidate, own_tag, pivoting & eligible), N);
        int chosen = tag / WARP;
        if (a.lane == k) own_choice = chosen;
        place = exchanged(place, chosen, k);
        return tag % WARP;
    }

    DEVICE void factor_unrolled(const small_matrix<N, T> &a, bool pivoting) {
#pragma unroll
        for (int k = 0; k < N; k++) {
            if (k >= a.order) break;
            int holder = choose_pivot(a, at[k], k, pivoting);
            T pivot = from_lane(at[k], holder);
            bool below = place > k && place < a.order;
            if (below && !is_zero(pivot))
                at[k] = traits<T>::complex ? prepared_divisor<T>(pivot).divide(at[k])
                                           : quotient(at[k], pivot);
#pragma unroll
            for (int j = k + 1; j < N; j++) {
                T above = from_lane(at[j], holder);
                if (below) at[j] = multiply_add(-at[k], above, at[j]);
            }
        }
    }

    // Each step shifts the row by one entry, so all steps have the same code. Each lane has a line
    // of `a`'s memory. Its multipliers go there from the end, and its part of U from the start,
    // where the others read it in whole chunks.
    DEVICE void factor_shifted(const small_matrix<N, T> &a, int line_pitch, bool pivoting) {
        using run = bundle<T, RUN>;
        T *own = a.entries + min(a.lane, a.order - 1) * line_pitch, *own_end = own + line_pitch - 1;
#pragma unroll 1
        for (int k = 0; k < a.order; k++) {
            // Each lane prepares to win while the contest goes on.
            prepared_divisor<T> by_own(is_zero(at[0]) ? convert<T>(1) : at[0]);
            int holder = choose_pivot(a, at[0], k, pivoting) % N, left = a.order - k;
            T multiplier = a.from_member(by_own, holder).divide(at[0]);
            run *above = reinterpret_cast<run *>(a.entries + holder * line_pitch);
            if (place == k)
                for_runs(left, [&](int n) {
                    run values;
                    for_each<RUN>([&](int e) { values.at[e] = at[n * RUN + e]; });
                    above[n] = values;
                });
            __syncwarp();
            if (place > k && place < a.order) own_end[-k] = multiplier;
            for_runs(left, [&](int n) {
                run values = above[n];
                for_each<RUN>([&](int e) {
                    if (int j = n * RUN + e; j > 0)
                        at[j - 1] = multiply_add(-multiplier, values.at[e], at[j]);
                });
            });
        }
        __syncwarp();
        int diagonal = min(place, a.order - 1);
        for_first(a.order, [&](int j) { at[j] = j < diagonal ? own_end[-j] : own[j - diagonal]; });
        __syncwarp();
    }

    template <class Step> static DEVICE void for_runs(int count, Step step) {
        for_first(count, [&](int j) {
            if (j % RUN == 0) step(j / RUN);
        });
    }

    // For j from 0 to `count`, and up to AT_ONCE - 1 further.
    template <class Step> static DEVICE void for_first(int count, Step step) {
#pragma unroll
        for (int first = 0; first < N; first += AT_ONCE) {
            if (first >= count) break;
            for_each<AT_ONCE>([&](int e) { step(first + e); });
        }
    }
};

// The row that P takes this lane's to.
template <int N, class T> DEVICE int permuted_row(const small_matrix<N, T> &a, int own_choice) {
    int row = a.lane;
    for (int k = 0; k < a.order; k++) {
        int chosen = a.from_member(own_choice, k);
        row = exchanged(row, k, chosen);
    }
    return row;
}

// Each lane solves for its own column of the identity, and has prepared one entry of the diagonal.
template <int N, class T>
DEVICE void invert_unrolled(const small_matrix<N, T> &a, int one_at, prepared_divisor<T> own,
                            const small_matrix<N, T> &result) {
    T x[N];
#pragma unroll
    for (int i = 0; i < N; i++) {
        x[i] = convert<T>(int(i == one_at));
        if (i < a.order)
#pragma unroll
            for (int k = 0; k < i; k++) x[i] = multiply_add(-a(i, k), x[k], x[i]);
    }
#pragma unroll
    for (int i = N - 1; i >= 0; i--) {
        if (i >= a.order) continue;
#pragma unroll
        for (int k = i + 1; k < N; k++)
            if (k < a.order) x[i] = multiply_add(-a(i, k), x[k], x[i]);
        if constexpr (traits<T>::complex)
            x[i] = a.from_member(own, i).divide(x[i]);
        else if (a.lane < a.order)
            x[i] = quotient(x[i], a(i, i));
        result(i, a.lane) = x[i];
    }
}

// The same, shifting as factor_shifted() does: down through L, and then up through U.
template <int N, class T>
DEVICE void invert_shifted(const small_matrix<N, T> &a, int one_at, prepared_divisor<T> own,
                           const small_matrix<N, T> &result) {
    using row = held_row<N, T>;
    int n = a.order;
    T x[N], *column = &result(0, min(a.lane, n));
    for_each<N>([&](int i) { x[i] = convert<T>(int(i == one_at)); });
    // `diagonal` is followed by the rest of its column, in this direction.
    auto eliminate = [&](int k, int left, int direction, T solved) {
        const T *diagonal = &a(k, k);
        if (a.lane < n) column[k] = solved;
        row::for_first(left, [&](int i) {
            if (i > 0) x[i - 1] = multiply_add(-diagonal[direction * i], solved, x[i]);
        });
    };
#pragma unroll 1
    for (int k = 0; k < n; k++) eliminate(k, n - k, 1, x[0]);
    row::for_first(n, [&](int i) { x[i] = column[max(n - 1 - i, 0)]; });
#pragma unroll 1
    for (int k = n - 1; k >= 0; k--)
        eliminate(k, k > 0 ? k + 1 : 0, -1, a.from_member(own, k).divide(x[0]));
}

template <int N, class T> DEVICE void factor_and_invert(const small_params &p, slice work) {
    using staged = small_matrix<N, T>;
    const invert_op &op = p.op;
    int n = int(op.a.rows), lane = threadIdx.x % N, group = threadIdx.x / N;
    int64_t entry = block_item(work) * (blockDim.x / N) + group;
    // Groups past the end of the batch work on zeros, since the warp must stay together.
    bool present = entry < op.batch && lane < n, inverting = !is_empty(&op.inverse);
    staged a = {shared_memory<T>() + group * p.apart, n, p.pitch, lane};
    T *source = present ? corner<T>(op.a, entry) + lane : nullptr;
    T *target = present && inverting ? corner<T>(op.inverse, entry) + lane : source;
    int32_t *pivots = present ? pivots_of(op.pivots, entry) : nullptr;

    held_row<N, T> row;
    row.place = lane;
    row.own_choice = op.factored && pivots ? int(pivot_row(load(pivots + lane), lane, n)) : lane;
    for_each<N>(
        [&](int j) { row.at[j] = present && j < n ? load(source + j * op.a.col_stride) : T{}; });
    if (!op.factored) {
        if constexpr (staged::SHIFTS)
            row.factor_shifted(a, p.line_pitch, p.pivoting);
        else
            row.factor_unrolled(a, p.pivoting);
    }
    auto report = [&](bool has_zero, int place) {
        uint32_t first_zero = ~largest_among(present && has_zero ? ~place : 0, N);
        if (present && lane == 0) store(op.info + entry, int32_t(first_zero + 1));
    };
    if (!inverting) {
        bool has_zero = false;
        // Pinned, or the loads' offsets and tests would be held in registers until here.
        T *to = source + (row.place - lane);
        int64_t stride = pinned(op.a.col_stride);
        int cols = pinned(present ? n : 0);
        for_each<N>([&](int j) {
            has_zero |= (j == row.place) & is_zero(row.at[j]);
            if (j < cols) store(to + j * stride, row.at[j]);
        });
        if (pivots) store(pivots + lane, row.own_choice + 1);
        return report(has_zero, row.place);
    }

    if constexpr (!staged::SHIFTS)
        for_each<N>([&](int j) { a(row.place, j) = row.at[j]; });
    else if (lane < n)
        row.for_first(n, [&](int j) { a(row.place, j) = row.at[j]; });
    __syncwarp();
    T diagonal = lane < n ? a(lane, lane) : convert<T>(1);
    report(is_zero(diagonal), lane);
    staged result = a;
    result.entries += p.elements;
    int one_at = permuted_row(a, row.own_choice);
    if constexpr (staged::SHIFTS)
        invert_shifted(a, one_at, prepared_divisor<T>(diagonal), result);
    else
        invert_unrolled(a, one_at, prepared_divisor<T>(diagonal), result);
    __syncwarp();
    if (!present) return;
#pragma unroll 4
    for (int j = 0; j < n; j++) store(target + j * op.inverse.col_stride, result(lane, j));
}

template <class T> DEVICE void small_lu_8(const small_params &p, slice work) {
    factor_and_invert<8, T>(p, work);
}
template <class T> DEVICE void small_lu_16(const small_params &p, slice work) {
    factor_and_invert<16, T>(p, work);
}
template <class T> DEVICE void small_lu_32(const small_params &p, slice work) {
    factor_and_invert<32, T>(p, work);
}

SMALL_KERNELS(DEFINE_KERNEL, sizeof(ELEMENT))
