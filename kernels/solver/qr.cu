// Householder QR. qr_panel gives a block to each matrix and works in the caches, bound by their
// latency. A column too long for that is shared out, in two launches at memory speed. qr_reflect
// holds other columns in registers while the reflectors pass, so the first cache bounds it.
#include "kernel.cuh"
#include "operands.cuh"
#include "solver/qr.h"
#include "solver/quotient.cuh"

// Every thread gets the combination of all their values, which a zero does not change.
template <class R, class Combine> DEVICE R over_block(R value, Combine combine) {
    auto over_warp = [&](R x) {
        for (int mask = WARP / 2; mask > 0; mask /= 2) x = combine(x, from_lane_xor(x, mask));
        return x;
    };
    R *of_warp = shared_memory<R>();
    unsigned lane = threadIdx.x % WARP;
    value = over_warp(value);
    __syncthreads();
    if (lane == 0) of_warp[threadIdx.x / WARP] = value;
    __syncthreads();
    return over_warp(lane < blockDim.x / WARP ? of_warp[lane] : R{});
}

// Scaled by the largest part, so that no square overflows or vanishes.
template <class T> DEVICE real_of<T> norm_of(const T *x, int64_t length) {
    using R = real_of<T>;
    R largest = 0, squares = 0;
#pragma unroll 4
    for (int64_t i = threadIdx.x; i < length; i += blockDim.x) {
        T value = load(x + i);
        largest = fmax(largest, fmax(fabs(real_part(value)), fabs(imaginary_part(value))));
    }
    largest = over_block(largest, [](R a, R b) { return fmax(a, b); });
    R unit = largest > 0 ? largest : 1;
#pragma unroll 4
    for (int64_t i = threadIdx.x; i < length; i += blockDim.x) {
        T value = load(x + i);
        R re = real_part(value) / unit, im = traits<T>::complex ? imaginary_part(value) / unit : 0;
        squares = multiply_add(re, re, multiply_add(im, im, squares));
    }
    return unit * sqrt(over_block(squares, [](R a, R b) { return a + b; }));
}

// I - tau v v^H, whose adjoint takes a column to (beta, 0, ...). v is 1, and then the rest of the
// column over `divisor`.
template <class T> struct reflector {
    T beta, tau, divisor;

    DEVICE reflector(T alpha, real_of<T> norm_below) : beta(alpha), tau{}, divisor(convert<T>(1)) {
        if (norm_below == 0 && imaginary_part(alpha) == 0) return;
        real_of<T> norm = hypot(hypot(real_part(alpha), imaginary_part(alpha)), norm_below);
        beta = convert<T>(-copysign(norm, real_part(alpha)));
        divisor = alpha - beta;
        tau = quotient(-divisor, beta);
    }

    DEVICE void store_vector(T *x, int64_t length) const {
#pragma unroll 4
        for (int64_t i = threadIdx.x; i < length; i += blockDim.x)
            store(x + i, quotient(load(x + i), divisor));
    }

    DEVICE void store_scalars(const factor_op &op, int64_t entry, int64_t k) const {
        if (threadIdx.x != 0) return;
        store(corner<T>(op.a, entry) + k * (op.a.col_stride + 1), beta);
        store(corner<T>(op.tau, entry) + k, tau);
    }
};

// `lanes` threads reflect a column. Those without one pass a length of 0.
template <class T> DEVICE void reflect(const T *v, T tau, T *column, int length, int lanes) {
    auto v_at = [&](int i) { return i == 0 ? convert<T>(1) : load(v + i); };
    T dot{};
#pragma unroll 4
    for (int i = threadIdx.x % lanes; i < length; i += lanes)
        dot = multiply_add(conjugate_if(true, v_at(i)), load(column + i), dot);
    T weight = -(conjugate_if(true, tau) * warp_sum(dot, lanes));
#pragma unroll 4
    for (int i = threadIdx.x % lanes; i < length; i += lanes)
        store(column + i, multiply_add(v_at(i), weight, load(column + i)));
}

template <class T> DEVICE void qr_panel(const qr_params &p, slice work) {
    const factor_op &op = p.op;
    int64_t entry = block_item(work), end = op.first + op.count;
    T *rhs = is_empty(&op.rhs) ? nullptr : corner<T>(op.rhs, entry);
    for (int64_t k = op.first; k < end; k++) {
        T *v = corner<T>(op.a, entry) + k * (op.a.col_stride + 1), alpha = load(v);
        int length = int(op.a.rows - k), later = int(end - k - 1), cols = later + int(op.rhs.cols);
        reflector<T> h(alpha, norm_of(v + 1, length - 1));
        h.store_vector(v + 1, length - 1);
        h.store_scalars(op, entry, k);
        __syncthreads();
        if (is_zero(h.tau)) continue;
        for (int first = 0; first < cols; first += blockDim.x / p.lanes) {
            int j = first + threadIdx.x / p.lanes;
            T *column = j < later  ? v + (j + 1) * op.a.col_stride
                        : j < cols ? rhs + k + (j - later) * op.rhs.col_stride
                                   : nullptr;
            reflect(v, h.tau, column, column ? length : 0, p.lanes);
        }
        __syncthreads();
    }
}

template <class T> DEVICE void qr_reflect(const qr_params &p, slice work) {
    const factor_op &op = p.op;
    int lanes = p.lanes, lane = threadIdx.x % lanes, at_once = blockDim.x / lanes;
    int64_t entry = block_item(work);
    int64_t col = divmod(entry, divide_up(op.rhs.cols, at_once)) * at_once + threadIdx.x / lanes;
    int rows = col < op.rhs.cols ? int(op.a.rows - op.first) - lane : 0;
    T *column = corner<T>(op.rhs, entry) + col * op.rhs.col_stride + op.first + lane;
    const T *vector = corner<T>(op.a, entry) + op.first * (op.a.col_stride + 1) + lane;
    const T *taus = corner<T>(op.tau, entry) + op.first;
    T x[REFLECTED_ROWS], v[REFLECTED_ROWS], next[REFLECTED_ROWS] = {}, next_tau;
    for_each<REFLECTED_ROWS>(
        [&](int r) { x[r] = r * lanes < rows ? load(column + r * lanes) : T{}; });
    auto for_each_reflected = [&](int k, auto visit) {
        for_each<REFLECTED_ROWS>([&](int r) {
            if (r * lanes >= k - lane && r * lanes < rows) visit(r);
        });
    };
    auto fetch = [&](T(&into)[REFLECTED_ROWS], int k) {
        next_tau = load(taus + k);
        for_each_reflected(k, [&](int r) { into[r] = load(vector + r * lanes); });
        vector += op.a.col_stride;
    };
    // The widest type lacks the registers.
    constexpr bool FETCHES_AHEAD = sizeof(T) < 16;
    fetch(FETCHES_AHEAD ? next : v, 0);
#pragma unroll 1
    for (int k = 0; k < int(op.count); k++) {
        T tau = next_tau, dot{};
        bool has_next = k + 1 < int(op.count);
        if (FETCHES_AHEAD) {
            for_each<REFLECTED_ROWS>([&](int r) { v[r] = next[r]; });
            if (has_next) fetch(next, k + 1);
        }
        for_each_reflected(k, [&](int r) {
            if (r * lanes == k - lane) v[r] = convert<T>(1);
            dot = multiply_add(conjugate_if(true, v[r]), x[r], dot);
        });
        dot = lanes > WARP ? over_block(dot, [](T a, T b) { return a + b; }) : warp_sum(dot, lanes);
        T weight = -(conjugate_if(true, tau) * dot);
        if (!is_zero(tau))
            for_each_reflected(k, [&](int r) { x[r] = multiply_add(v[r], weight, x[r]); });
        if (!FETCHES_AHEAD && has_next) fetch(v, k + 1);
    }
    for_each<REFLECTED_ROWS>([&](int r) {
        if (r * lanes < rows) store(column + r * lanes, x[r]);
    });
}

// This block's rows of a long column, below the diagonal.
template <class T> struct column_part {
    int64_t entry, parts, index, length;
    T *diagonal, *rows, *notes;

    DEVICE column_part(const qr_params &p, slice work)
        : entry(block_item(work)), parts(p.notes.rows - 1) {
        index = divmod(entry, parts);
        length = smaller(p.part_rows, p.op.a.rows - p.op.first - 1 - index * p.part_rows);
        diagonal = corner<T>(p.op.a, entry) + p.op.first * (p.op.a.col_stride + 1);
        rows = diagonal + 1 + index * p.part_rows;
        notes = corner<T>(p.notes, entry);
    }
};

template <class T> DEVICE void qr_part_norms(const qr_params &p, slice work) {
    column_part<T> part(p, work);
    T norm = convert<T>(norm_of(part.rows, part.length));
    if (threadIdx.x != 0) return;
    store(part.notes + part.index, norm);
    if (part.index == 0) store(part.notes + part.parts, load(part.diagonal));
}

template <class T> DEVICE void qr_part_reflector(const qr_params &p, slice work) {
    column_part<T> part(p, work);
    reflector<T> h(load(part.notes + part.parts), norm_of(part.notes, part.parts));
    h.store_vector(part.rows, part.length);
    if (part.index == 0) h.store_scalars(p.op, part.entry, p.op.first);
}

QR_KERNELS(DEFINE_KERNEL)
