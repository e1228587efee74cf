// LU of a square matrix in one block's registers. One warp finds each pivot by itself, so a step
// takes one barrier; the wait for that warp bounds it. A matrix that does not fit passes through in
// panels, left-looking: each first repeats the earlier steps, which shared memory has kept.
// Rows stay at their homes until the end: an exchange only changes their `place`.
#include "solver/divisor.cuh"
#include "solver/heavy_rows.cuh"
#include "solver/held.cuh"
#include "solver/pivot.cuh"

template <class T, int ORDER> struct alignas(16) elimination {
    T multipliers[ORDER];
    uint32_t tag; // the pivot's place times ORDER, plus its home
};

// By value, or the compiler chooses between addresses and keeps the matrix in memory.
template <class T> DEVICE T chosen(bool first, T x, T y) { return first ? x : y; }

template <class T, int ORDER> struct held_factors : held_matrix<T, ORDER> {
    using Held = held_matrix<T, ORDER>;
    using Held::at, Held::home, Held::ROWS, Held::COLS, Held::WARPS;
    // The first panel is the short one, so it begins before column 0.
    int first_column, passed = 0; // the second counts this warp's columns in earlier panels
    int place[ROWS];
    // Lane c keeps the outcome for the warp's column c until the end, off the path that all wait
    // for.
    int own_choice = 0;
    bool own_is_zero = false;
    // A diagonal entry waits here, apart from its updates, which would all round at its size: until
    // its column's turn nears, or a pivot is not on the diagonal. That is the diagonal of the
    // homes, which may hold the rows in another order.
    T *diagonal = shared_memory<T>();
    bool is_diagonal_apart;
    static_assert(ORDER / WARPS <= WARP);

    DEVICE int start_of(int c) const { return first_column + (passed + c) * WARPS; }
    DEVICE int column(int c) const { return start_of(c) + threadIdx.x / WARP; }

    // Whether the warps' columns c can meet the diagonal in the rows r.
    static constexpr DEVICE bool may_cross(int c, int r) {
        return COLS * WARPS < ORDER || (c * WARPS < (r + 1) * WARP && r * WARP < (c + 1) * WARPS);
    }

    // Calls `visit(entry, row)` for this lane's diagonal entries in some of the warp's columns.
    template <class Visit> DEVICE void on_diagonal(int first, int end, Visit visit) {
        // Pinned, or the tests would be held in registers.
        int thread = pinned(int(threadIdx.x)), skew = thread % WARP - thread / WARP;
#pragma unroll
        for (int c = 0; c < COLS; c++)
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                if (c >= first && c < end && may_cross(c, r) && skew + r * WARP == start_of(c))
                    visit(at[c][r], home(r));
    }

    DEVICE void rejoin_diagonal(int first, int end) {
        on_diagonal(first, end, [&](T &updates, int row) { updates = updates + diagonal[row]; });
    }

    DEVICE T in_row(int c, int home) const {
        T value = at[c][0];
#pragma unroll
        for (int r = 1; r < ROWS; r++) value = chosen(home / WARP == r, at[c][r], value);
        return value;
    }

    DEVICE void take_pivot(int c, int k, bool pivoting, elimination<T, ORDER> &step) {
        claim<real_of<T>> claims[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            claims[r] = claim_of(at[c][r], place[r] >= k ? place[r] * ORDER + home(r) : ~0u,
                                 pivoting & (place[r] >= k));
#pragma unroll
        for (int half = ROWS > 2 ? 2 : 1; half > 0; half /= 2)
#pragma unroll
            for (int r = 0; r < half && r + half < ROWS; r++)
                claims[r] = stronger(claims[r], claims[r + half]);
        uint32_t tag = winning_tag(claims[0]);
        T pivot = from_lane(in_row(c, tag % ORDER), tag % WARP);
        if (threadIdx.x % WARP == passed + c) {
            own_choice = tag / ORDER;
            own_is_zero = is_zero(pivot);
        }
        if (threadIdx.x % WARP == 0) step.tag = tag;
        prepared_divisor<T> by_pivot(pivot);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            bool is_below = (place[r] >= k) & (home(r) != tag % ORDER) & !is_zero(pivot);
            at[c][r] = chosen(is_below, by_pivot.divide(at[c][r]), at[c][r]);
            step.multipliers[home(r)] = -at[c][r];
        }
    }

    DEVICE void eliminate(int first, int k, const elimination<T, ORDER> &step) {
        int chosen = step.tag / ORDER, pivot_home = step.tag % ORDER;
        if (__builtin_expect(is_diagonal_apart && pivot_home != k, false)) {
            is_diagonal_apart = false;
            rejoin_diagonal(first + 1, COLS);
        }
        T multipliers[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            place[r] = exchanged(place[r], chosen, k);
            multipliers[r] = step.multipliers[home(r)];
        }
        T above[COLS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (opaque(pivot_home / WARP == r))
#pragma unroll
                for (int c = 0; c < COLS; c++)
                    if (c >= first) above[c] = from_lane(at[c][r], pivot_home % WARP);
#pragma unroll
        for (int r = 0; r < ROWS; r++)
#pragma unroll
            for (int c = 0; c < COLS; c++)
                if (place[r] > k && (c > first || (c == first && column(c) > k)))
                    at[c][r] = multiply_add(multipliers[r], above[c], at[c][r]);
    }
};

template <class T, int ORDER> DEVICE void whole_lu(const factor_op &op, slice work) {
    using Held = held_factors<T, ORDER>;
    constexpr bool HAS_PANELS = !WHOLE_FITS(ORDER, sizeof(T));
    static_assert(sizeof(elimination<T, ORDER>) == WHOLE_STEP_BYTES(ORDER, sizeof(T)));
    int64_t entry = block_item(work);
    int n = int(op.a.rows), kept = HAS_PANELS ? n - Held::WIDTH : 0;
    T *a = corner<T>(op.a, entry);
    int32_t *pivots = pivots_of(op.pivots, entry);
    auto *row_order = reinterpret_cast<uint8_t *>(shared_memory<T>() + ORDER);
    auto *steps = reinterpret_cast<elimination<T, ORDER> *>(row_order + ORDER);
    Held held;
    held.first_column = HAS_PANELS ? n - int(round_up(n, Held::WIDTH)) : 0;
    // Pinned, or the loads' offsets and tests would be held in registers until the stores.
    auto for_each_entry = [&](auto visit) {
        int64_t stride = pinned(op.a.col_stride);
        int first = pinned(held.column(0));
#pragma unroll
        for (int c = 0, j = first; c < Held::COLS; c++, j += Held::WARPS)
#pragma unroll
            for (int r = 0; r < Held::ROWS; r++)
                visit(held.at[c][r], a + j * stride + held.place[r],
                      held.place[r] >= 0 && uint32_t(j) < n);
    };

    auto load_panel = [&](bool is_reordered) {
#pragma unroll
        for (int r = 0, i = held.home(0); r < Held::ROWS; r++, i += WARP)
            held.place[r] = i >= n ? -1 : is_reordered ? row_order[i] : i;
        for_each_entry(
            [](T &value, const T *from, bool present) { value = present ? load(from) : T{}; });
    };

    // A short factorisation cannot afford to wait for the guess before it loads.
    heavy_rows<T, ORDER> heavy = {a, op.a.col_stride, n};
    if (!HAS_PANELS) load_panel(false);
    if (op.pivots.address && heavy.may_be_shuffled()) {
        order_rows(heavy, row_order);
        if (!HAS_PANELS) load_panel(true);
    } else if (HAS_PANELS) {
        if (threadIdx.x < n) row_order[threadIdx.x] = threadIdx.x;
        __syncthreads();
    }

#pragma unroll 1
    for (;; held.passed += Held::COLS) {
        if (HAS_PANELS) load_panel(true);
        held.is_diagonal_apart = true;
        held.on_diagonal(0, Held::COLS, [&](T &value, int row) {
            held.diagonal[row] = value;
            value = T{};
        });
#pragma unroll 1
        for (int k = 0; k < held.start_of(0); k++) held.eliminate(-1, k, steps[k]);
#pragma unroll
        for (int c = 0; c < Held::COLS; c++) {
            if (held.is_diagonal_apart) held.rejoin_diagonal(c, c + 1);
#pragma unroll 1
            for (int k = max(held.start_of(c), 0); k < min(held.start_of(c + 1), n); k++) {
                auto &step = steps[HAS_PANELS && k < kept ? k : kept + k % 2];
                if (held.column(c) == k) held.take_pivot(c, k, pivots, step);
                __syncthreads();
                held.eliminate(c, k, step);
            }
        }
        if (!HAS_PANELS || held.start_of(0) == kept) break;
    }
    for_each_entry([](T value, T *to, bool present) {
        if (present) store(to, value);
    });
    // A step's multipliers are its whole column, negated.
    for (int k = threadIdx.x / WARP; k < kept; k += Held::WARPS)
#pragma unroll
        for (int r = 0; r < Held::ROWS; r++)
            if (held.place[r] >= 0)
                store(a + k * op.a.col_stride + held.place[r], -steps[k].multipliers[held.home(r)]);
    uint32_t own_col = held.column(threadIdx.x % WARP - held.passed);
    if (pivots && own_col < n) store(pivots + own_col, held.own_choice + 1);
    claim<f32> zero = {0, held.own_is_zero ? own_col : ~0u};
    __syncthreads();
    // With no zero, the tag of all ones wraps round to 0.
    uint32_t number =
        winning_tag_in_block(zero, winning_tag(zero), shared_memory<claim<f32>>()) + 1;
    if (threadIdx.x == 0) store(op.info + entry, int32_t(number));
}

template <class T> DEVICE void whole_lu_64(const factor_op &op, slice work) {
    whole_lu<T, 64>(op, work);
}
template <class T> DEVICE void whole_lu_96(const factor_op &op, slice work) {
    whole_lu<T, 96>(op, work);
}
template <class T> DEVICE void whole_lu_128(const factor_op &op, slice work) {
    whole_lu<T, 128>(op, work);
}

WHOLE_KERNELS(DEFINE_KERNEL, sizeof(ELEMENT))
