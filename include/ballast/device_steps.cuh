// The steps that device.cuh shares with Ballast's batched kernels. Programs include device.cuh.
//
// A matrix is anything that gives an entry for (i, j). A team is the threads that share one, with
// their arithmetic: multiply_add, negated, quotient, is_zero, re, im and of_parts; for QR, the type
// `real` and sync(); and for LU, lane, sync(), and a contest for the pivot: claim,
// claim_for(value, pivoting) and winner(claim, matrix, k, pivoting).
#ifndef BALLAST_DEVICE_STEPS_CUH
#define BALLAST_DEVICE_STEPS_CUH

#include <math.h>

#define BALLAST_DEVICE __device__ __forceinline__

namespace ballast {
namespace steps {

template <class Team, class T> BALLAST_DEVICE T sum_of(T a, T b) {
    return Team::of_parts(Team::re(a) + Team::re(b), Team::im(a) + Team::im(b));
}

// start - the sum over `from` <= t < `to` of left(i, t) right(t, j).
template <class Team, class T, class Left, class Right>
BALLAST_DEVICE T less_products(T start, const Left &left, int i, const Right &right, int j,
                               int from, int to) {
#pragma unroll 4
    for (int t = from; t < to; t++)
        start = Team::multiply_add(Team::negated(left(i, t)), right(t, j), start);
    return start;
}

// Entry (i, j) of a solution, from its right-hand side and the entries from `from` to `to`.
template <class Team, class T, class Triangle, class Solution>
BALLAST_DEVICE T substituted(T rhs, const Triangle &a, int i, const Solution &x, int j, int from,
                             int to) {
    return Team::quotient(less_products<Team>(rhs, a, i, x, j, from, to), a(i, i));
}

// Solves for `rows` entries of column j, from `top` in the direction `down`. `rest(r)` is what the
// earlier rows have left of a right-hand side, and `divide(value, i)` divides by the diagonal.
template <class Team, class T, int MOST_ROWS, class Triangle, class Solution, class Rest,
          class Divide>
BALLAST_DEVICE void substitute_group(const Triangle &a, const Solution &x, int j, int top, int down,
                                     int rows, const Rest &rest, const Divide &divide) {
    T solved[MOST_ROWS];
#pragma unroll
    for (int r = 0; r < MOST_ROWS; r++) {
        if (r >= rows) break;
        int i = top + down * r;
        T value = rest(r);
#pragma unroll
        for (int t = 0; t < r; t++)
            value = Team::multiply_add(Team::negated(a(i, top + down * t)), solved[t], value);
        x(i, j) = solved[r] = divide(value, i);
    }
}

// Turns column j of X from a right-hand side into the solution. Rows go in groups, whose sums share
// each read of X and do not wait for one another. The first group is the short one, since it has no
// earlier terms. Sums start from zero, or each term would round at the right-hand side's size.
template <class Team, class T, int GROUP = 8, class Triangle, class Solution, class Divide>
BALLAST_DEVICE void substitute_column(const Triangle &a, const Solution &x, int j, int order,
                                      bool lower, const Divide &divide) {
    int first = lower ? 0 : order - 1, down = lower ? 1 : -1, done = (order - 1) % GROUP + 1;
    substitute_group<Team, T, GROUP>(
        a, x, j, first, down, done, [&](int r) { return T(x(first + down * r, j)); }, divide);
#pragma unroll 1
    for (; done < order; done += GROUP) {
        int top = first + down * done;
        T rest[GROUP] = {};
#pragma unroll(sizeof(T) < 16 ? 2 : 1)
        for (int step = 0; step < done; step++) {
            int t = first + down * step;
            T solved = Team::negated(x(t, j));
#pragma unroll
            for (int r = 0; r < GROUP; r++)
                rest[r] = Team::multiply_add(a(top + down * r, t), solved, rest[r]);
        }
#pragma unroll
        for (int r = 0; r < GROUP; r++) rest[r] = sum_of<Team, T>(rest[r], x(top + down * r, j));
        substitute_group<Team, T, GROUP>(
            a, x, j, top, down, GROUP, [&](int r) { return rest[r]; }, divide);
    }
}

// The number, from 1, of the first zero on the diagonal; or else 0.
template <class Team, class Matrix> BALLAST_DEVICE int first_zero(const Matrix &a, int order) {
    int number = 0;
    for (int k = order; k > 0; k--)
        if (Team::is_zero(a(k - 1, k - 1))) number = k;
    return number;
}

// I - tau v v^H, whose adjoint takes column k, from its diagonal down, to (beta, 0, ...). The
// column is read times a power of two, so that no square overflows or vanishes. v is 1, and then
// the rest of that times `reciprocal`.
template <class Team, class T> struct reflector {
    using real = typename Team::real;
    static constexpr bool IS_COMPLEX = sizeof(T) > sizeof(real);
    static constexpr int LONGEST_CHAIN = 32; // of additions, whose error grows with its length
    real scale = 1;
    T beta{}, tau{}, reciprocal{};

    static BALLAST_DEVICE T times(real s, T x) {
        return Team::of_parts(s * Team::re(x), s * Team::im(x));
    }
    static BALLAST_DEVICE T product(T a, T b) { return Team::multiply_add(a, b, T{}); }
    static BALLAST_DEVICE T conjugate(T x) { return Team::of_parts(Team::re(x), -Team::im(x)); }
    static BALLAST_DEVICE real larger(real most, T x) {
        most = fmax(most, fabs(Team::re(x)));
        return IS_COMPLEX ? fmax(most, fabs(Team::im(x))) : most;
    }
    static BALLAST_DEVICE real add_square(real sum, T x) {
        sum = fma(Team::re(x), Team::re(x), sum);
        return IS_COMPLEX ? fma(Team::im(x), Team::im(x), sum) : sum;
    }

    // Finds it, and returns conj(tau) v^H times the column `own`.
    template <int UNROLLED = 4, class Matrix, class Column>
    BALLAST_DEVICE T find(const Matrix &a, int k, const Column &own, int rows) {
        const int most = sizeof(real) == 4 ? 126 : 1022;
        real below = 0, squares = 0;
#pragma unroll UNROLLED
        for (int i = k + 1; i < rows; i++) below = larger(below, a(i, k));
        int exponent = ilogb(larger(below, a(k, k)));
        exponent = exponent < -most ? -most : exponent > most ? most : exponent;
        scale = scalbn(real(1), -exponent);
        T dot{}, alpha = times(scale, a(k, k));
#pragma unroll 1
        for (int first = k + 1; first < rows; first += LONGEST_CHAIN) {
            real own_squares = 0;
            T own_dot{};
#pragma unroll UNROLLED
            for (int i = first; i < min(first + LONGEST_CHAIN, rows); i++) {
                T x = times(scale, a(i, k));
                own_squares = add_square(own_squares, x);
                own_dot = Team::multiply_add(conjugate(x), own(i), own_dot);
            }
            squares += own_squares;
            dot = sum_of<Team>(dot, own_dot);
        }
        beta = a(k, k);
        tau = reciprocal = T{};
        if (below == 0 && squares == 0 && Team::im(beta) == 0) return T{};
        real norm = copysign(sqrt(add_square(squares, alpha)), Team::re(alpha));
        T divisor = Team::of_parts(Team::re(alpha) + norm, Team::im(alpha));
        beta = Team::of_parts(scalbn(-norm, exponent), 0);
        tau = Team::of_parts(Team::re(divisor) / norm, IS_COMPLEX ? Team::im(divisor) / norm : 0);
        reciprocal = IS_COMPLEX ? times(1 / add_square(0, divisor), conjugate(divisor))
                                : Team::of_parts(1 / Team::re(divisor), 0);
        return product(conjugate(tau), Team::multiply_add(conjugate(reciprocal), dot, own(k)));
    }
};

// Householder QR of A's first `count` columns, in LAPACK's form. A thread has column j of A, or a
// later one to reflect, as `own`; or no column, and a j of -1. Each finds every reflector for
// itself, which spares a barrier. Returns the tau of column j.
template <class Team, class T, class Matrix, class Column>
BALLAST_DEVICE T reflect_columns(const Matrix &a, const Column &own, int j, int rows, int count) {
    using reflection = reflector<Team, T>;
    reflection h;
    for (int k = 0; k < count; k++) {
        T weight = j >= k ? Team::negated(h.find(a, k, own, rows)) : T{};
        if (j > k && !Team::is_zero(h.tau)) {
            own(k) = Team::multiply_add(Team::of_parts(1, 0), weight, own(k));
            weight = reflection::product(weight, h.reciprocal);
#pragma unroll 4
            for (int i = k + 1; i < rows; i++)
                own(i) = Team::multiply_add(reflection::times(h.scale, a(i, k)), weight, own(i));
        }
        Team::sync();
    }
    if (j < 0 || j >= count) return T{};
    own(j) = h.beta;
    for (int i = j + 1; i < rows; i++)
        own(i) = reflection::product(reflection::times(h.scale, own(i)), h.reciprocal);
    return h.tau;
}

// LU in Crout's order, which writes each entry once, with a lane for each row. Returns the row that
// this lane's step chose.
template <class T, class Team, class Matrix>
BALLAST_DEVICE int factor(const Team &team, const Matrix &a, int order, bool pivoting) {
    int lane = team.lane, own_choice = lane;
    for (int k = 0; k < order; k++) {
        typename Team::claim mine;
        if (lane >= k && lane < order) {
            a(lane, k) = less_products<Team>(T(a(lane, k)), a, lane, a, k, 0, k);
            mine = team.claim_for(a(lane, k), pivoting);
        }
        int chosen = team.winner(mine, a, k, pivoting);
        if (lane == k) own_choice = chosen;
        team.sync();
        if (lane < order) {
            T displaced = a(k, lane);
            a(k, lane) = a(chosen, lane);
            a(chosen, lane) = displaced;
        }
        team.sync();
        if (lane > k && lane < order) {
            a(k, lane) = less_products<Team>(T(a(k, lane)), a, k, a, lane, 0, k);
            if (!Team::is_zero(a(k, k))) a(lane, k) = Team::quotient(a(lane, k), a(k, k));
        }
        team.sync();
    }
    return own_choice;
}

} // namespace steps
} // namespace ballast

#endif
