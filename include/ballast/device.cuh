// BLAS for a program's own kernels, on small matrices in shared or global memory. It needs no
// library.
//
// Every thread of a block calls a routine together, with the same arguments. Each routine waits for
// the block as it starts and as it ends. T is float, double, cuComplex or cuDoubleComplex.
#ifndef BALLAST_DEVICE_CUH
#define BALLAST_DEVICE_CUH

#include "device_steps.cuh"

#include <math.h>

namespace ballast {

template <class T> struct matrix {
    T *entries;
    int rows, cols, row_stride, col_stride;
    bool conjugated; // only for inputs

    BALLAST_DEVICE T &operator()(int i, int j) const {
        return entries[(long long)i * row_stride + (long long)j * col_stride];
    }
};

template <class T>
BALLAST_DEVICE matrix<T> by_columns(T *entries, int rows, int cols, int leading) {
    return {entries, rows, cols, 1, leading, false};
}
template <class T> BALLAST_DEVICE matrix<T> column(T *entries, int length, int increment = 1) {
    return {entries, length, 1, increment, 0, false};
}
template <class T> BALLAST_DEVICE matrix<T> transposed(matrix<T> m) {
    return {m.entries, m.cols, m.rows, m.col_stride, m.row_stride, m.conjugated};
}
template <class T> BALLAST_DEVICE matrix<T> adjoint(matrix<T> m) {
    return {m.entries, m.cols, m.rows, m.col_stride, m.row_stride, !m.conjugated};
}

// The half of a matrix as it is passed, after any transposition.
enum class triangle { lower, upper, unit_lower, unit_upper };

namespace steps {

// A complex number is any type with members x and y.
template <class T, class = void> struct arithmetic {
    using real = T;
    static BALLAST_DEVICE T re(T a) { return a; }
    static BALLAST_DEVICE T im(T) { return 0; }
    static BALLAST_DEVICE T of_parts(T re, T) { return re; }
    static BALLAST_DEVICE T multiply_add(T a, T b, T c) { return fma(a, b, c); }
    static BALLAST_DEVICE T one() { return 1; }
    static BALLAST_DEVICE T negated(T a) { return -a; }
    static BALLAST_DEVICE T conjugate(T a) { return a; }
    static BALLAST_DEVICE T quotient(T a, T b) { return a / b; }
    static BALLAST_DEVICE T size(T a) { return fabs(a); }
    static BALLAST_DEVICE bool is_zero(T a) { return a == 0; }
};

template <class T> struct arithmetic<T, decltype(void(T::x))> {
    using real = decltype(T::x);
    static BALLAST_DEVICE real re(T a) { return a.x; }
    static BALLAST_DEVICE real im(T a) { return a.y; }
    static BALLAST_DEVICE T of_parts(real re, real im) { return {re, im}; }
    static BALLAST_DEVICE T multiply_add(T a, T b, T c) {
        return {fma(-a.y, b.y, fma(a.x, b.x, c.x)), fma(a.y, b.x, fma(a.x, b.y, c.y))};
    }
    static BALLAST_DEVICE T one() { return {1, 0}; }
    static BALLAST_DEVICE T negated(T a) { return {-a.x, -a.y}; }
    static BALLAST_DEVICE T conjugate(T a) { return {a.x, -a.y}; }
    // Smith's method, which keeps the whole exponent range.
    static BALLAST_DEVICE T quotient(T a, T b) {
        if (fabs(b.x) < fabs(b.y)) {
            a = {a.y, -a.x};
            b = {b.y, -b.x};
        }
        auto ratio = b.y / b.x, scale = fma(b.y, ratio, b.x);
        return {fma(a.y, ratio, a.x) / scale, fma(-a.x, ratio, a.y) / scale};
    }
    static BALLAST_DEVICE auto size(T a) -> decltype(T::x) { return fabs(a.x) + fabs(a.y); }
    static BALLAST_DEVICE bool is_zero(T a) { return a.x == 0 && a.y == 0; }
};

template <class T> struct block : arithmetic<T> {
    int lane = int((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
    int lanes = int(blockDim.x * blockDim.y * blockDim.z);

    static BALLAST_DEVICE void sync() { __syncthreads(); }
    static BALLAST_DEVICE T times(T a, T b) { return block::multiply_add(a, b, T{}); }

    // Every thread reads the column, which takes no memory from the caller.
    struct claim {};
    static BALLAST_DEVICE claim claim_for(T, bool) { return {}; }
    static BALLAST_DEVICE int winner(claim, const matrix<T> &a, int k, bool pivoting) {
        sync();
        int best = k;
        for (int i = k + 1; i < a.rows && pivoting; i++)
            if (block::size(a(i, k)) > block::size(a(best, k))) best = i;
        return best;
    }
};

template <class T, class Stored> struct input {
    matrix<Stored> m;
    BALLAST_DEVICE T operator()(int i, int j) const {
        return m.conjugated ? arithmetic<T>::conjugate(m(i, j)) : m(i, j);
    }
};

template <class T> struct one_column {
    matrix<T> m;
    int j;
    BALLAST_DEVICE T &operator()(int i) const { return m(i, j); }
};

// Factors A and reflects B, with a thread for each column of both. Returns this thread's tau.
template <class T> BALLAST_DEVICE T factor_and_reflect(matrix<T> a, matrix<T> b) {
    block<T> all;
    int j = all.lane < a.cols + b.cols ? all.lane : -1;
    one_column<T> own = {j < a.cols ? a : b, j < a.cols ? j : j - a.cols};
    all.sync();
    return reflect_columns<block<T>, T>(a, own, j, a.rows, a.rows < a.cols ? a.rows : a.cols);
}

// Lets an output alone decide T, so that alpha may be written as 1.
template <class T> struct same {
    using type = T;
};

} // namespace steps

template <class T> using scalar = typename steps::same<T>::type;

// C = alpha A B + beta C. With beta = 0, C is not read; with alpha = 0, neither are A and B.
template <class A, class B, class T>
BALLAST_DEVICE void gemm(scalar<T> alpha, matrix<A> a, matrix<B> b, scalar<T> beta, matrix<T> c) {
    using team = steps::block<T>;
    team all;
    int depth = team::is_zero(alpha) ? 0 : a.cols;
    all.sync();
    for (int index = all.lane; index < c.rows * c.cols; index += all.lanes) {
        int i = index % c.rows, j = index / c.rows;
        T lack = steps::less_products<team>(T{}, steps::input<T, A>{a}, i, steps::input<T, B>{b}, j,
                                            0, depth);
        T kept = team::is_zero(beta) ? T{} : team::times(beta, c(i, j));
        c(i, j) = team::multiply_add(team::negated(alpha), lack, kept);
    }
    all.sync();
}

// y = alpha A x + beta y, for vectors of adjacent entries.
template <class A, class T>
BALLAST_DEVICE void gemv(scalar<T> alpha, matrix<A> a, const scalar<T> *x, scalar<T> beta, T *y) {
    gemm(alpha, a, column(x, a.cols), beta, column(y, a.rows));
}

// B = alpha inv(A) B, with a thread for each column. To solve from the right, transpose both.
template <class A, class T>
BALLAST_DEVICE void trsm(triangle half, scalar<T> alpha, matrix<A> a, matrix<T> b) {
    using team = steps::block<T>;
    team all;
    steps::input<T, A> in{a};
    bool lower = half == triangle::lower || half == triangle::unit_lower;
    bool unit = half == triangle::unit_lower || half == triangle::unit_upper;
    all.sync();
    for (int j = all.lane; j < b.cols; j += all.lanes) {
        for (int i = 0; i < b.rows; i++)
            b(i, j) = team::is_zero(alpha) ? T{} : team::times(alpha, b(i, j));
        if (!team::is_zero(alpha))
            steps::substitute_column<team, T>(in, b, j, b.rows, lower, [&](T x, int i) {
                return unit ? x : team::quotient(x, in(i, i));
            });
    }
    all.sync();
}

// P A = L U in place, as LAPACK has it; with no `pivots`, no rows are exchanged. Returns 0, or the
// first zero pivot's number from 1, or -1 if A is not square or has more rows than the block
// threads.
template <class T> BALLAST_DEVICE int getrf(matrix<T> a, int *pivots) {
    steps::block<T> all;
    if (a.rows != a.cols || a.rows > all.lanes) return -1;
    all.sync();
    int choice = steps::factor<T>(all, a, a.rows, pivots != nullptr);
    if (pivots && all.lane < a.rows) pivots[all.lane] = choice + 1;
    int info = steps::first_zero<steps::block<T>>(a, a.rows);
    all.sync();
    return info;
}

// B = inv(A) B, from getrf's factors and pivots.
template <class A, class T>
BALLAST_DEVICE void getrs(matrix<A> factors, const int *pivots, matrix<T> b) {
    steps::block<T> all;
    all.sync();
    for (int j = all.lane; j < b.cols && pivots; j += all.lanes)
        for (int i = 0; i < b.rows; i++) {
            T displaced = b(i, j);
            b(i, j) = b(pivots[i] - 1, j);
            b(pivots[i] - 1, j) = displaced;
        }
    T one = all.one();
    trsm(triangle::unit_lower, one, factors, b);
    trsm(triangle::upper, one, factors, b);
}

// A = Q R in place, as LAPACK has it, with a tau for each of the first min(rows, cols) columns.
// Returns 0, or -1 if A has more columns than the block threads.
template <class T> BALLAST_DEVICE int geqrf(matrix<T> a, T *tau) {
    steps::block<T> all;
    if (a.cols > all.lanes) return -1;
    T own = steps::factor_and_reflect(a, matrix<T>{});
    if (all.lane < a.rows && all.lane < a.cols) tau[all.lane] = own;
    all.sync();
    return 0;
}

// Puts the X that minimises |A X - B| in B's first rows, and A's factors in A. Returns 0, or the
// number from 1 of R's first zero on the diagonal; or -1 if A is wider than tall, or if A and B
// have more columns than the block threads.
template <class T> BALLAST_DEVICE int gels(matrix<T> a, matrix<T> b) {
    steps::block<T> all;
    if (a.rows < a.cols || a.cols + b.cols > all.lanes) return -1;
    steps::factor_and_reflect(a, b);
    all.sync();
    int info = steps::first_zero<steps::block<T>>(a, a.cols);
    b.rows = a.cols;
    trsm(triangle::upper, all.one(), a, b);
    return info;
}

} // namespace ballast

#endif
