// Batches of small triangular, LU and least-squares systems, and of QR factors, in one pass through
// memory. A block stages as many as it has threads for, and a thread takes one column of one, or
// all of a tiny one. Memory bounds low orders, and shared memory high ones.
#include "core/ops/solvers.h"
#include "operands.cuh"
#include "solver/divisor.cuh"
#include "solver/system_block.cuh"
#include "solver/team_arithmetic.cuh"

#include <device_steps.cuh>

using namespace ballast::steps;

template <class T> struct staged_matrix {
    T *entries;
    int pitch;
    bool conjugated;

    DEVICE T operator()(int i, int j) const {
        return conjugate_if(conjugated, entries[i + j * pitch]);
    }
};

template <class T> struct staged_column {
    T *entries;
    DEVICE T &operator()(int i, int = 0) const { return entries[i]; }
};

template <class T>
DEVICE void exchange_rows(staged_column<T> x, const int32_t *pivots, int order, bool undo) {
    for (int step = 0; step < order; step++) {
        int i = undo ? order - 1 - step : step, other = int(pivot_row(pivots[i], i, order));
        T displaced = x(i);
        x(i) = x(other);
        x(other) = displaced;
    }
}

// The same as substitute_column(), with the solution in registers and no loop to run.
template <class T, class Divide>
DEVICE void substitute_held(staged_matrix<T> a, T *x, int order, bool is_lower, bool is_unit,
                            Divide divide) {
    int first = is_lower ? 0 : order - 1, down = is_lower ? 1 : -1, across = down * a.pitch;
    const T *row = a.entries + first * (a.pitch + 1);
    x += first;
    T solved[TINY_ROWS];
#pragma unroll
    for (int i = 0; i < TINY_ROWS; i++, row += down, x += down) {
        if (i >= order) break;
        auto entry = [&](int j) { return conjugate_if(a.conjugated, row[j * across]); };
        T rest = *x;
        for_each<TINY_ROWS>([&](int j) {
            if (j < i) rest = multiply_add(-entry(j), solved[j], rest);
        });
        *x = solved[i] = is_unit ? rest : divide(rest, entry(i));
    }
}

// The slow part of a complex division need not wait for the dividend.
template <class T> DEVICE T over_entry(T x, T divisor) {
    if constexpr (traits<T>::complex)
        return prepared_divisor<T>(divisor).divide(x);
    else
        return x / divisor;
}

// R's diagonal is real.
template <class T> DEVICE T over_real_part(T x, T divisor) {
    return from_parts<T>(real_part(x) / real_part(divisor), imaginary_part(x) / real_part(divisor));
}

template <class T, class Divide>
DEVICE void solve_column(staged_matrix<T> a, staged_column<T> x, int order, bool is_lower,
                         bool is_unit, Divide divide) {
    if (order <= TINY_ROWS)
        substitute_held(a, x.entries, order, is_lower, is_unit, divide);
    else
        substitute_column<team_arithmetic<T>>(a, x, 0, order, is_lower, is_unit);
}

template <class T> DEVICE void small_solve(const system_params &p, slice work) {
    system_block<T> block(p, work);
    T alpha = value_of<T>(p.alpha);
    if (is_zero(alpha))
        return block.template for_each_element<T>(block.B, [](T *, T *to) { store(to, T{}); });
    block.fetch(block.A);
    block.fetch(block.B);
    block.template fetch<int32_t>(block.VECTOR);
    block.await_fetched();
    if (block.has_column()) {
        T *entries = block.entries_of(block.system);
        staged_column<T> x = {entries + p.b.place + block.column * p.pitch};
        const auto *pivots = reinterpret_cast<const int32_t *>(entries + p.vector.place);
        bool has_pivots = p.vector.elements;
        if (!is_one(alpha))
            for (int i = 0; i < p.order; i++) x(i) = scaled(alpha, x(i));
        if (has_pivots && !p.undoes_pivots) exchange_rows(x, pivots, p.order, false);
#pragma unroll 1
        for (int is_lower = 1; is_lower >= 0; is_lower--)
            if (triangle_use use = is_lower ? p.lower : p.upper)
                solve_column<T>({entries, p.pitch, p.a.global.conjugated}, x, p.order, is_lower,
                                use == UNIT_TRIANGLE, [](T x, T y) { return over_entry(x, y); });
        if (has_pivots && p.undoes_pivots) exchange_rows(x, pivots, p.order, true);
    }
    __syncthreads();
    block.put(block.B);
}

template <class T> struct block_team : team_arithmetic<T> {
    static DEVICE void sync() { __syncthreads(); }
};

template <class T> DEVICE void small_qr(const system_params &p, slice work) {
    system_block<T> block(p, work);
    block.fetch(block.A);
    block.fetch(block.B);
    block.await_fetched();
    int j = block.has_column() ? block.column : -1;
    T *entries = block.entries_of(block.system);
    staged_matrix<T> a = {entries, p.pitch, false};
    staged_column<T> own = {entries + j * p.pitch};
    T tau = reflect_columns<block_team<T>, T>(a, own, j, p.rows, p.order);
    if (p.vector.elements && j >= 0 && j < p.order) entries[p.vector.place + j] = tau;
    __syncthreads();
    if (j >= p.order && p.upper)
        solve_column(a, own, p.order, false, false, [](T x, T y) { return over_real_part(x, y); });
    if (j == 0 && p.info)
        store(p.info + block.first + block.system, first_zero<block_team<T>>(a, p.order));
    __syncthreads();
    block.put(block.A);
    block.put(block.B);
    block.put(block.VECTOR);
}

// One step of QR, on the `rows` from `diagonal` down, and in `cols` columns from there. Returns
// tau.
template <int MOST_ROWS, class T>
DEVICE T reflect_alone(T *diagonal, int rows, int cols, int pitch) {
    using reflection = reflector<team_arithmetic<T>, T>;
    auto fetch = [&](T(&x)[MOST_ROWS], const T *from) {
        for_each<MOST_ROWS>([&](int i) { x[i] = i == 0 || i < rows ? from[i] : T{}; });
    };
    auto put = [&](const T(&x)[MOST_ROWS], T *to) {
        for_each<MOST_ROWS>([&](int i) {
            if (i == 0 || i < rows) to[i] = x[i];
        });
    };
    T v[MOST_ROWS], x[MOST_ROWS];
    fetch(v, diagonal);
    auto entry = [&](int i, int = 0) { return v[i]; };
    reflection h;
    h.template find<MOST_ROWS>(entry, 0, entry, MOST_ROWS);
    if (is_zero(h.tau)) return h.tau;
    for_each<MOST_ROWS>(
        [&](int i) { v[i] = i == 0 ? h.beta : reflection::times(h.scale, v[i]) * h.reciprocal; });
    put(v, diagonal);
#pragma unroll 1
    for (T *column = diagonal + pitch; --cols > 0; column += pitch) {
        fetch(x, column);
        T dot = x[0];
        for_each<MOST_ROWS - 1>(
            [&](int i) { dot = multiply_add(reflection::conjugate(v[i + 1]), x[i + 1], dot); });
        T weight = -reflection::conjugate(h.tau) * dot;
        for_each<MOST_ROWS>(
            [&](int i) { x[i] = i == 0 ? x[i] + weight : multiply_add(v[i], weight, x[i]); });
        put(x, column);
    }
    return h.tau;
}

// With so few rows, finding the reflectors is most of the work, and a team would repeat it.
template <class T> DEVICE void tiny_qr(const system_params &p, slice work) {
    system_block<T> block(p, work);
    block.fetch(block.A);
    block.fetch(block.B);
    block.await_fetched();
    if (block.has_column()) {
        T *entries = block.entries_of(block.system);
#pragma unroll 1
        for (int k = 0; k < p.order; k++) {
            T *diagonal = entries + k * (p.pitch + 1);
            int rows = p.rows - k, cols = p.cols - k;
            T tau = 2 * rows > TINY_ROWS
                        ? reflect_alone<TINY_ROWS>(diagonal, rows, cols, p.pitch)
                        : reflect_alone<TINY_ROWS / 2>(diagonal, rows, cols, p.pitch);
            if (p.vector.elements) entries[p.vector.place + k] = tau;
        }
        staged_matrix<T> a = {entries, p.pitch, false};
#pragma unroll 1
        for (int j = p.order; j < p.cols && p.upper; j++)
            substitute_held(a, entries + j * p.pitch, p.order, false, false,
                            [](T x, T y) { return over_real_part(x, y); });
        if (p.info)
            store(p.info + block.first + block.system, first_zero<block_team<T>>(a, p.order));
    }
    __syncthreads();
    block.put(block.A);
    block.put(block.B);
    block.put(block.VECTOR);
}

SYSTEM_KERNELS(DEFINE_KERNEL, sizeof(ELEMENT))
