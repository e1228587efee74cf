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

// R's diagonal is real.
template <class T> DEVICE auto over_diagonal_of(staged_matrix<T> r) {
    return [=](T value, int i) {
        real_of<T> divisor = real_part(r(i, i));
        return from_parts<T>(real_part(value) / divisor, imaginary_part(value) / divisor);
    };
}

// A team shares the slow part of its complex divisions. Each factor takes its divisor's place.
template <class T> struct staged_diagonal {
    staged_matrix<T> a;
    middling_divisor<T> *reals;

    DEVICE T &factor(int i) const { return a.entries[i * (a.pitch + 1)]; }

    DEVICE void prepare(int i) const {
        prepared_divisor<T> divisor(a(i, i));
        factor(i) = divisor.factor;
        reals[i] = divisor.real;
    }

    DEVICE T divide(T x, int i) const {
        if constexpr (traits<T>::complex)
            return prepared_divisor<T>(factor(i), reals[i]).divide(x);
        else
            return x / a(i, i);
    }
};

template <class T> DEVICE void solve_by_threads(const system_block<T> &block, T alpha) {
    const system_params &p = block.p;
    T *entries = block.entries_of(block.system);
    staged_matrix<T> a = {entries, p.pitch, p.a.global.conjugated};
    staged_diagonal<T> diagonal = {
        a, reinterpret_cast<middling_divisor<T> *>(entries + p.divisors_place)};
    if (traits<T>::complex && p.divisors_place) {
#pragma unroll 1
        for (int i = block.column; i < p.order && block.has_column(); i += p.team.value)
            diagonal.prepare(i);
        __syncthreads();
    }
    if (block.has_column()) {
        staged_column<T> x = {entries + p.b.place + block.column * p.pitch};
        const auto *pivots = reinterpret_cast<const int32_t *>(entries + p.vector.place);
        bool has_pivots = p.vector.elements;
        if (!is_one(alpha))
            for (int i = 0; i < p.order; i++) x(i) = scaled(alpha, x(i));
        if (has_pivots && !p.undoes_pivots) exchange_rows(x, pivots, p.order, false);
        for_each<2>([&](int is_upper) {
            if (triangle_use use = is_upper ? p.upper : p.lower)
                substitute_column<team_arithmetic<T>, T, sizeof(T) < 16 ? 8 : 6>(
                    a, x, 0, p.order, !is_upper, [&](T value, int i) {
                        return use == UNIT_TRIANGLE ? value : diagonal.divide(value, i);
                    });
        });
        if (has_pivots && p.undoes_pivots) exchange_rows(x, pivots, p.order, true);
    }
}

// A whole warp calls this. Each lane traces its rows back through the exchanges.
template <class T>
DEVICE void gather_rows(staged_column<T> x, const int32_t *pivots, int order, bool undo) {
    constexpr int OWN = HIGHEST_SYSTEM_ORDER / WARP;
    int from[OWN];
    for_each<OWN>([&](int r) { from[r] = min(r * WARP + int(threadIdx.x % WARP), order - 1); });
#pragma unroll 4
    for (int step = 0; step < order; step++) {
        int i = undo ? step : order - 1 - step, other = int(pivot_row(pivots[i], i, order));
        for (int &row : from) row = row == i ? other : row == other ? i : row;
    }
    T moved[OWN];
    for_each<OWN>([&](int r) { moved[r] = x(from[r]); });
    __syncwarp();
    for_each<OWN>([&](int r) {
        if (int i = r * WARP + threadIdx.x % WARP; i < order) x(i) = moved[r];
    });
    __syncwarp();
}

// A whole warp calls this, and a lane takes a row of each group of 32.
template <class T>
DEVICE void substitute_by_lanes(staged_matrix<T> a, staged_column<T> x, int order, bool is_lower,
                                bool is_unit, T alpha) {
    int first = is_lower ? 0 : order - 1, down = is_lower ? 1 : -1, lane = threadIdx.x % WARP;
#pragma unroll 1
    for (int done = 0; done < order; done += WARP) {
        int rows = min(order - done, WARP), i = first + down * (done + min(lane, rows - 1));
        T rest = scaled(alpha, x(i));
        prepared_divisor<T> divisor(a(i, i));
#pragma unroll 4
        for (int step = 0, t = first; step < done; step++, t += down)
            rest = multiply_add(-a(i, t), x(t), rest);
        auto eliminate = [&](auto solution) {
#pragma unroll 4
            for (int step = 0, t = first + down * done; step < rows - 1; step++, t += down) {
                T lessened = multiply_add(-a(i, t), from_lane(solution(), step), rest);
                if (lane > step) rest = lessened;
            }
            rest = solution();
        };
        is_unit ? eliminate([&] { return rest; }) : eliminate([&] { return divisor.divide(rest); });
        __syncwarp();
        if (lane < rows) x(i) = rest;
        __syncwarp();
    }
}

template <class T> DEVICE void solve_by_warps(const system_block<T> &block, T alpha) {
    const system_params &p = block.p;
#pragma unroll 1
    for (uint32_t next = threadIdx.x / WARP; next < block.count * p.team.value;
         next += blockDim.x / WARP) {
        uint32_t system = next;
        int column = divmod(system, p.team);
        T *entries = block.entries_of(system), scale = alpha;
        staged_column<T> x = {entries + p.b.place + column * p.pitch};
        const auto *pivots = reinterpret_cast<const int32_t *>(entries + p.vector.place);
        if (p.vector.elements && !p.undoes_pivots) gather_rows(x, pivots, p.order, false);
#pragma unroll 1
        for (int is_lower = 1; is_lower >= 0; is_lower--)
            if (triangle_use use = is_lower ? p.lower : p.upper) {
                substitute_by_lanes<T>({entries, p.pitch, p.a.global.conjugated}, x, p.order,
                                       is_lower, use == UNIT_TRIANGLE, scale);
                scale = convert<T>(1);
            }
        if (p.vector.elements && p.undoes_pivots) gather_rows(x, pivots, p.order, true);
    }
}

template <class T, class Solve>
DEVICE void solve_staged(const system_params &p, slice work, Solve solve) {
    system_block<T> block(p, work);
    T alpha = value_of<T>(p.alpha);
    if (is_zero(alpha))
        return block.template for_each_element<T>(block.B, [](T *, T *to) { store(to, T{}); });
    block.fetch(block.A);
    block.fetch(block.B);
    block.template fetch<int32_t>(block.VECTOR);
    block.await_fetched();
    solve(block, alpha);
    __syncthreads();
    block.put(block.B);
}

template <class T> DEVICE void small_solve(const system_params &p, slice work) {
    solve_staged<T>(p, work, [](const auto &block, T alpha) { solve_by_threads(block, alpha); });
}
template <class T> DEVICE void warp_solve(const system_params &p, slice work) {
    solve_staged<T>(p, work, [](const auto &block, T alpha) { solve_by_warps(block, alpha); });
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
    // Longer groups would cost the kernel some of its resident blocks.
    if (j >= p.order && p.upper)
        substitute_column<team_arithmetic<T>, T, 4>(a, own, 0, p.order, false, over_diagonal_of(a));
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
        for (int j = p.order, last = p.order - 1; j < p.cols && p.upper; j++) {
            staged_column<T> x = {entries + j * p.pitch};
            substitute_group<team_arithmetic<T>, T, TINY_ROWS>(
                a, x, 0, last, -1, p.order, [&](int r) { return x(last - r); },
                over_diagonal_of(a));
        }
        if (p.info)
            store(p.info + block.first + block.system, first_zero<block_team<T>>(a, p.order));
    }
    __syncthreads();
    block.put(block.A);
    block.put(block.B);
    block.put(block.VECTOR);
}

SYSTEM_KERNELS(DEFINE_KERNEL, sizeof(ELEMENT))
