// Two ways through a block's staged triangles. A thread for each right-hand side issues the fewest
// instructions, and a warp, or a part of one, for each has a shorter chain.
#pragma once

#include "solver/divisor.cuh"
#include "solver/pivot.cuh"
#include "solver/system_block.cuh"
#include "solver/team_arithmetic.cuh"

#include <device_steps.cuh>

template <class T>
DEVICE void exchange_rows(staged_column<T> x, const int32_t *pivots, int order, bool undo) {
    for (int step = 0; step < order; step++) {
        int i = undo ? order - 1 - step : step, other = int(pivot_row(pivots[i], i, order));
        T displaced = x(i);
        x(i) = x(other);
        x(other) = displaced;
    }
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
    constexpr int GROUP = sizeof(T) < 16 ? 8 : 6; // the most rows that do not spill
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
                ballast::steps::substitute_column<team_arithmetic<T>, T, GROUP>(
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
        for (int &row : from) row = exchanged(row, i, other);
    }
    T moved[OWN];
    for_each<OWN>([&](int r) { moved[r] = x(from[r]); });
    __syncwarp();
    for_each<OWN>([&](int r) {
        if (int i = r * WARP + threadIdx.x % WARP; i < order) x(i) = moved[r];
    });
    __syncwarp();
}

// A whole warp calls this. A column has LANES of it, which each take a row of every so many. A
// right-hand side joins its terms only as its turn nears, or they would all round at its size.
template <int LANES, class T>
DEVICE void substitute_by_lanes(staged_matrix<T> a, staged_column<T> x, bool is_own, int order,
                                bool is_lower, bool is_unit, T alpha) {
    constexpr int CHAIN = 8;
    static_assert(LANES % CHAIN == 0);
    int first = is_lower ? 0 : order - 1, down = is_lower ? 1 : -1;
    int lane = threadIdx.x % LANES, first_lane = threadIdx.x % WARP - lane;
#pragma unroll 1
    for (int done = 0; done < order; done += LANES) {
        int rows = min(order - done, LANES), i = first + down * (done + min(lane, rows - 1));
        int joining_step = lane & ~3;
        T rest{}, side = scaled(alpha, x(i)), earlier = -T{}; // which keeps the sign of a zero
        prepared_divisor<T> divisor(a(i, i));
#pragma unroll 1
        for (int step = 0; step < done; step += CHAIN) {
            T terms{};
            for_each<CHAIN>([&](int e) {
                int t = first + down * (step + e);
                terms = multiply_add(-a(i, t), x(t), terms);
            });
            earlier = earlier + terms;
        }
        side = side + earlier;
        auto eliminate = [&](auto solution) {
#pragma unroll 4
            for (int step = 0, t = first + down * done; step < rows - 1; step++, t += down) {
                if (step % 4 == 0 && step == joining_step) rest = rest + side;
                T lessened = multiply_add(-a(i, t), from_lane(solution(), first_lane + step), rest);
                if (lane > step) rest = lessened;
            }
            if (joining_step >= rows - 1) rest = rest + side;
            rest = solution();
        };
        is_unit ? eliminate([&] { return rest; }) : eliminate([&] { return divisor.divide(rest); });
        __syncwarp();
        if (lane < rows && is_own) x(i) = rest;
        __syncwarp();
    }
}

template <int LANES, class T> DEVICE void solve_by_lanes(const system_block<T> &block, T alpha) {
    const system_params &p = block.p;
    uint32_t columns = block.count * p.team.value;
#pragma unroll 1
    for (uint32_t thread = threadIdx.x; thread / WARP * (WARP / LANES) < columns;
         thread += blockDim.x) {
        // Spare lanes repeat the last column, and write nothing.
        bool is_own = LANES == WARP || thread / LANES < columns;
        uint32_t system = is_own ? thread / LANES : columns - 1;
        int column = divmod(system, p.team);
        T *entries = block.entries_of(system), scale = alpha;
        staged_column<T> x = {entries + p.b.place + column * p.pitch};
        auto exchange = [&](bool undo) {
            const auto *pivots = reinterpret_cast<const int32_t *>(entries + p.vector.place);
            if (LANES == WARP) return gather_rows(x, pivots, p.order, undo);
            if (is_own && thread % LANES == 0) exchange_rows(x, pivots, p.order, undo);
            __syncwarp();
        };
        if (p.vector.elements && !p.undoes_pivots) exchange(false);
#pragma unroll 1
        for (int is_lower = 1; is_lower >= 0; is_lower--)
            if (triangle_use use = is_lower ? p.lower : p.upper) {
                substitute_by_lanes<LANES, T>({entries, p.pitch, p.a.global.conjugated}, x, is_own,
                                              p.order, is_lower, use == UNIT_TRIANGLE, scale);
                scale = convert<T>(1);
            }
        if (p.vector.elements && p.undoes_pivots) exchange(true);
    }
}
