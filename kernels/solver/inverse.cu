// The inverse from the factors of a matrix that fits one block's registers; issuing instructions
// bounds a batch. With P A = L V D, where V is U with ones on its diagonal, it is
// inv(D) inv(V) inv(L) P. A warp solves for its own columns, so the steps take no barrier. That
// keeps divisions out of the steps; a matrix whose V or inv(V) leaves the range is done again
// with U itself.
#include "solver/divisor.cuh"
#include "solver/held.cuh"
#include "solver/pivot.cuh"
#include "solver/quotient.cuh"

template <class T, int ORDER> struct staged_factors {
    T columns[ORDER][ORDER]; // of L and V, negated
    T diagonal[ORDER];
    uint8_t exchanges[ORDER], targets[ORDER]; // the pivots, and where P takes each column
};

template <class T, int ORDER> struct held_inverse : held_matrix<T, ORDER> {
    using Held = held_matrix<T, ORDER>;
    using Held::at, Held::home, Held::ROWS, Held::COLS;

    // Subtracts multiples of row k, which is in group `own`, from the rows below or above it.
    template <bool DOWN> DEVICE void eliminate(int own, int k, int cols, const T *factors) {
        bool beyond = DOWN ? home(own) > k : home(own) < k;
        T multipliers[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (DOWN ? r >= own : r <= own) multipliers[r] = factors[home(r)];
#pragma unroll
        for (int c = 0; c < COLS; c++) {
            if (c >= cols) break;
            T solved = from_lane(at[c][own], k % WARP);
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                if (r == own ? beyond : DOWN == (r > own))
                    at[c][r] = multiply_add(multipliers[r], solved, at[c][r]);
        }
    }

    DEVICE void add_to_diagonal(int own, int amount, bool is_wanted) {
        constexpr int GROUP_COLS = WARP / Held::WARPS;
#pragma unroll
        for (int c = own * GROUP_COLS; c < (own + 1) * GROUP_COLS; c++)
            if (is_wanted && home(own) == Held::column(c))
                at[c][own] = at[c][own] + convert<T>(amount);
    }

    // On the way up, the diagonal's ones stay away until their turn nears, or all their updates
    // would round at that size.
    DEVICE void solve(const staged_factors<T, ORDER> &factors, int n) {
        constexpr int NEAR = 8;
#pragma unroll
        for (int own = 0; own < ROWS; own++)
#pragma unroll 1
            for (int k = own * WARP; k < min((own + 1) * WARP, n); k++)
                eliminate<true>(own, k, (own + 1) * WARP / Held::WARPS, factors.columns[k]);
#pragma unroll
        for (int own = 0; own < ROWS; own++) add_to_diagonal(own, -1, true);
#pragma unroll
        for (int own = ROWS - 1; own >= 0; own--)
#pragma unroll 1
            for (int top = (own + 1) * WARP - NEAR; top >= own * WARP; top -= NEAR) {
                add_to_diagonal(own, 1, uint32_t(home(own) - top) < NEAR);
#pragma unroll 1
                for (int k = min(top + NEAR, n) - 1; k >= top; k--)
                    eliminate<false>(own, k, COLS, factors.columns[k]);
            }
    }
};

// False if one of the thread's quotients has left the type's range.
template <class T, int ORDER>
DEVICE bool stage_factors(staged_factors<T, ORDER> &factors, const invert_op &op, int64_t entry) {
    using Held = held_matrix<T, ORDER>;
    int n = int(op.a.rows), own = threadIdx.x;
    const T *a = corner<T>(op.a, entry);
    const int32_t *pivots = pivots_of(op.pivots, entry);
    for (int j = threadIdx.x / WARP; j < n; j += Held::WARPS)
#pragma unroll
        for (int r = 0, i = Held::home(0); r < Held::ROWS; r++, i += WARP)
            copy_async(&factors.columns[j][i], a + j * op.a.col_stride + min(i, n - 1), true);
    if (own < n) factors.exchanges[own] = pivots ? pivot_row(load(pivots + own), own, n) : own;
    commit_copies();
    wait_for_copies<0>();
    __syncthreads();

    if (own < n) {
        int target = own;
        for (int k = n - 1; k >= 0; k--) {
            int other = factors.exchanges[k];
            target = exchanged(target, k, other);
        }
        factors.targets[own] = target;
        factors.diagonal[own] = factors.columns[own][own];
    }
    __syncthreads();
    bool fits = true;
#pragma unroll 1
    for (int j = threadIdx.x / WARP; j < n; j += Held::WARPS)
#pragma unroll
        for (int r = 0, i = Held::home(0); r < Held::ROWS; r++, i += WARP) {
            T value = factors.columns[j][i];
            T ratio = i < j ? quotient(value, factors.diagonal[j]) : value;
            fits &= i >= j || is_in_range(value, ratio);
            factors.columns[j][i] = -ratio;
        }
    __syncthreads();
    return fits;
}

// Substitution whose terms are on the scale of the result, a column at a time for each warp. The
// whole block calls this.
template <class T, int ORDER>
DEVICE_OUTLINED void invert_carefully(const invert_op &op, int64_t entry) {
    using Held = held_matrix<T, ORDER>;
    auto &factors = *shared_memory<staged_factors<T, ORDER>>();
    int n = int(op.a.rows);
    for (int j = threadIdx.x / WARP; j < n; j += Held::WARPS)
        for (int i = Held::home(0); i < j; i += WARP)
            factors.columns[j][i] = -load(corner<T>(op.a, entry) + i + j * op.a.col_stride);
    __syncthreads();
#pragma unroll 1
    for (int j = threadIdx.x / WARP; j < n; j += Held::WARPS) {
        T x[Held::ROWS];
        for (int r = 0; r < Held::ROWS; r++) x[r] = convert<T>(int(Held::home(r) == j));
#pragma unroll 1
        for (int k = j; k < n; k++) {
            T solved = from_lane(x[k / WARP], k % WARP);
            for (int r = 0, i = Held::home(0); i < n; r++, i += WARP)
                if (i > k) x[r] = multiply_add(factors.columns[k][i], solved, x[r]);
        }
        for (int r = 0, i = Held::home(0); i < n; r++, i += WARP)
            x[r] = rare_quotient(x[r], factors.diagonal[i]);
#pragma unroll 1
        for (int k = n - 1; k > 0; k--) {
            T solved = from_lane(x[k / WARP], k % WARP);
            for (int r = 0, i = Held::home(0); i < k; r++, i += WARP)
                x[r] = x[r] + product_over(factors.columns[k][i], solved, factors.diagonal[i]);
        }
        T *column = corner<T>(op.inverse, entry) + factors.targets[j] * op.inverse.col_stride;
        for (int r = 0, i = Held::home(0); i < n; r++, i += WARP) store(column + i, x[r]);
    }
}

template <class T, int ORDER> DEVICE void whole_inverse(const invert_op &op, slice work) {
    using Held = held_inverse<T, ORDER>;
    static_assert(sizeof(staged_factors<T, ORDER>) == INVERSE_SHARED_BYTES(ORDER, sizeof(T)));
    auto &factors = *shared_memory<staged_factors<T, ORDER>>();
    int64_t entry = block_item(work);
    int n = int(op.a.rows);
    bool fits = stage_factors(factors, op, entry);
    Held held;
#pragma unroll
    for (int c = 0; c < Held::COLS; c++)
#pragma unroll
        for (int r = 0; r < Held::ROWS; r++)
            held.at[c][r] = convert<T>(int(held.home(r) == held.column(c)));
    held.solve(factors, n);

    T *inverse = corner<T>(op.inverse, entry);
    uint32_t first_zero = 0; // complemented, so that the first is the largest
#pragma unroll
    for (int r = Held::ROWS - 1, i = held.home(r); r >= 0; r--, i -= WARP) {
        if (i >= n) continue;
        prepared_divisor<T> divisor(factors.diagonal[i]);
        if (is_zero(factors.diagonal[i])) first_zero = ~i;
#pragma unroll
        for (int c = 0; c < Held::COLS; c++) {
            if (held.column(c) >= n) continue;
            fits &= is_finite(held.at[c][r]);
            store(inverse + i + factors.targets[held.column(c)] * op.inverse.col_stride,
                  divisor.divide(held.at[c][r]));
        }
    }
    first_zero = largest_among(first_zero, WARP);
    if (threadIdx.x == 0) store(op.info + entry, int32_t(~first_zero + 1));
    if (!__syncthreads_and(fits) && first_zero == 0) invert_carefully<T, ORDER>(op, entry);
}

template <class T> DEVICE void inverse_64(const invert_op &op, slice work) {
    whole_inverse<T, 64>(op, work);
}
template <class T> DEVICE void inverse_128(const invert_op &op, slice work) {
    if constexpr (WHOLE_FITS(128, sizeof(T))) whole_inverse<T, 128>(op, work);
}

// Floats need only 64 registers, and the careful path must not cost an SM one of its blocks.
INVERSE_KERNELS(DEFINE_KERNEL, sizeof(ELEMENT) == 4 ? 2 : 1)
