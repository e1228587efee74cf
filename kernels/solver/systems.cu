// Batches of small triangular, LU and least-squares systems, and of QR factors, in one pass through
// memory. A block stages as many as it has threads for. Up to a warp takes one column of one,
// or a thread all of a tiny one. Memory bounds low orders, and shared memory high ones.
#include "operands.cuh"
#include "solver/system_solves.cuh"

using namespace ballast::steps;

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
template <int LANES, class T> DEVICE void solve_with_lanes(const system_params &p, slice work) {
    solve_staged<T>(p, work,
                    [](const auto &block, T alpha) { solve_by_lanes<LANES>(block, alpha); });
}
template <class T> DEVICE void warp_solve(const system_params &p, slice work) {
    solve_with_lanes<WARP, T>(p, work);
}
template <class T> DEVICE void half_warp_solve(const system_params &p, slice work) {
    solve_with_lanes<WARP / 2, T>(p, work);
}
template <class T> DEVICE void quarter_warp_solve(const system_params &p, slice work) {
    solve_with_lanes<WARP / 4, T>(p, work);
}

// R's diagonal is real.
template <class T> DEVICE auto over_diagonal_of(staged_matrix<T> r) {
    return [=](T value, int i) {
        real_of<T> divisor = real_part(r(i, i));
        return from_parts<T>(real_part(value) / divisor, imaginary_part(value) / divisor);
    };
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
