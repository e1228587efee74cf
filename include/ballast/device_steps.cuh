// The steps that device.cuh shares with Ballast's batched kernels. Programs include device.cuh.
//
// A matrix is anything that gives an entry for (i, j). A team is the threads that share one, with
// their arithmetic: multiply_add, negated, quotient and is_zero; and for LU, lane, sync(), and a
// contest for the pivot: claim, claim_for(value, pivoting) and winner(claim, matrix, k, pivoting).
#ifndef BALLAST_DEVICE_STEPS_CUH
#define BALLAST_DEVICE_STEPS_CUH

#define BALLAST_DEVICE __device__ __forceinline__

namespace ballast {
namespace steps {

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
