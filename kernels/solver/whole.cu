// LU of a square matrix that fits one block's registers; issuing instructions bounds a batch.
// One warp finds each pivot by itself, so a step takes one barrier. All wait for that warp, so it
// leaves its later columns until the next step.
// Rows stay at their homes until the end: an exchange only changes their `place`.
#include "solver/held.cuh"
#include "solver/pivot.cuh"
#include "solver/quotient.cuh"

template <class T, int ORDER> struct alignas(16) elimination {
    T multipliers[ORDER];
    uint32_t tag; // the pivot's place times ORDER, plus its home
    bool is_zero;
};

// By value, or the compiler chooses between addresses and keeps the matrix in memory.
template <class T> DEVICE T chosen(bool first, T x, T y) { return first ? x : y; }

template <class T, int ORDER> struct held_factors : held_matrix<T, ORDER> {
    using Held = held_matrix<T, ORDER>;
    using Held::at, Held::home, Held::column, Held::ROWS, Held::COLS;
    int place[ROWS];

    DEVICE T in_row(int c, int home) const {
        T value = at[c][0];
#pragma unroll
        for (int r = 1; r < ROWS; r++) value = chosen(home / WARP == r, at[c][r], value);
        return from_lane(value, home % WARP);
    }

    DEVICE void take_pivot(int c, int k, bool pivoting, elimination<T, ORDER> &step) {
        claim<real_of<T>> claims[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            claims[r] = claim_of(at[c][r], place[r] >= k ? place[r] * ORDER + home(r) : ~0u,
                                 pivoting & (place[r] >= k));
#pragma unroll
        for (int half = ROWS / 2; half > 0; half /= 2)
#pragma unroll
            for (int r = 0; r < half; r++) claims[r] = stronger(claims[r], claims[r + half]);
        uint32_t tag = winning_tag(claims[0]);
        T pivot = in_row(c, tag % ORDER);
        if (threadIdx.x % WARP == 0) step.tag = tag, step.is_zero = is_zero(pivot);
        bool below[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            below[r] = place[r] >= k && home(r) != tag % ORDER && !is_zero(pivot);
        divide(at[c], below, pivot, pivoting);
#pragma unroll
        for (int r = 0; r < ROWS; r++) step.multipliers[home(r)] = -at[c][r];
    }

    DEVICE void exchange(int k, int chosen) {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            place[r] = place[r] == chosen ? k : place[r] == k ? chosen : place[r];
    }

    // `above(c)` is the pivot's row.
    template <class Above>
    DEVICE void subtract(int first, int end, int k, const elimination<T, ORDER> &step,
                         Above above) {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            T multiplier = step.multipliers[home(r)];
#pragma unroll
            for (int c = 0; c < COLS; c++)
                if (c >= first && c < end && place[r] > k)
                    at[c][r] = multiply_add(multiplier, above(c), at[c][r]);
        }
    }

    DEVICE void eliminate_in(int c, int k, const elimination<T, ORDER> &step) {
        T above = in_row(c, step.tag % ORDER);
        subtract(c, c + 1, k, step, [&](int) { return above; });
    }

    // Later exchanges leave the rows below k below it, so this may come after them.
    DEVICE void eliminate_from(int first, int k, const elimination<T, ORDER> &step) {
        int pivot_home = step.tag % ORDER;
        T above[COLS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (opaque(pivot_home / WARP == r))
#pragma unroll
                for (int c = 0; c < COLS; c++)
                    if (c >= first) above[c] = from_lane(at[c][r], pivot_home % WARP);
        subtract(first, COLS, k, step, [&](int c) { return above[c]; });
    }
};

template <class T, int ORDER> DEVICE void whole_lu(const factor_op &op, slice work) {
    using Held = held_factors<T, ORDER>;
    static_assert(WHOLE_STEPS * sizeof(elimination<T, ORDER>) <=
                  WHOLE_SHARED_BYTES(ORDER, sizeof(T)));
    int64_t entry = block_item(work);
    int n = int(op.a.rows), first_zero = 0;
    T *a = corner<T>(op.a, entry);
    int32_t *pivots = pivots_of(op.pivots, entry);
    Held held;
#pragma unroll
    for (int r = 0; r < Held::ROWS; r++) held.place[r] = held.home(r) < n ? held.home(r) : -1;
    auto for_each_entry = [&](auto visit) {
#pragma unroll
        for (int c = 0; c < Held::COLS; c++)
#pragma unroll
            for (int r = 0; r < Held::ROWS; r++)
                visit(held.at[c][r], a + held.column(c) * op.a.col_stride + held.place[r],
                      held.place[r] >= 0 && held.column(c) < n);
    };
    for_each_entry(
        [](T &value, const T *from, bool present) { value = present ? load(from) : T{}; });

    auto *steps = shared_memory<elimination<T, ORDER>>();
    uint32_t done = 0; // the steps that this warp's later columns have had
#pragma unroll
    for (int c = 0; c < Held::COLS; c++)
#pragma unroll 1
        for (uint32_t k = c * Held::WARPS; k < min((c + 1) * Held::WARPS, n); k++) {
            auto &step = steps[k % WHOLE_STEPS];
            if (held.column(c) == k) held.take_pivot(c, k, pivots, step);
            __syncthreads();
            held.exchange(k, step.tag / ORDER);
            if (held.column(c) > k) held.eliminate_in(c, k, step);
            if (held.column(c) == k + 1) continue;
#pragma unroll 1
            for (; done <= k; done++) held.eliminate_from(c + 1, done, steps[done % WHOLE_STEPS]);
            if (threadIdx.x == 0 && pivots) store(pivots + k, int32_t(step.tag / ORDER + 1));
            if (first_zero == 0 && step.is_zero) first_zero = k + 1;
        }
    for_each_entry([](T value, T *to, bool present) {
        if (present) store(to, value);
    });
    if (threadIdx.x == 0) store(op.info + entry, first_zero);
}

template <class T> DEVICE void whole_lu_64(const factor_op &op, slice work) {
    whole_lu<T, 64>(op, work);
}
template <class T> DEVICE void whole_lu_128(const factor_op &op, slice work) {
    if constexpr (WHOLE_FITS(128, sizeof(T))) whole_lu<T, 128>(op, work);
}

WHOLE_KERNELS(DEFINE_KERNEL)
