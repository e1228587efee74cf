// Irregular products on the FP64 tensor cores, which round as ordinary multiply-adds do. FP32 is
// widened on its way in, so its products are exact.
#include "gemm/irregular/irregular.cuh"
#include "ptx/mma.cuh"

// A lane's row r is 8 r from its first, and its column s is 8 (s / 2) + s % 2.
template <class Format, int ROWS, int COLS> struct real_subtile {
    static constexpr int DOWN = ROWS, ACROSS = COLS, NEIGHBOURS = 1;
    double at[DOWN][ACROSS][4];

    template <class A, class B> DEVICE void add_step(const A &a, const B &b, int k_size) {
        double rows[DOWN][4];
#pragma unroll
        for (int e = 0; e < 4 * DOWN; e++) {
            int k = e / 2 % 2 * 4;
            rows[e / 4][e % 4] = a.at(e / 4 * 2 + e % 2, k, k < k_size);
        }
#pragma unroll
        for (int s = 0; s < ACROSS; s++) {
            double col[2] = {b.at(s, 0, 0 < k_size), b.at(s, 4, 4 < k_size)};
#pragma unroll
            for (int r = 0; r < DOWN; r++) mma_f64(at[r][s], rows[r], col);
        }
    }

    DEVICE typename Format::element sum_at(int r, int s) const {
        return at[r / 2][s / 2][r % 2 * 2 + s % 2];
    }
};

// An entry of A stands as the real matrix (re, -im; im, re), and one of B as the column (re; im).
template <class Format, int ROWS, int COLS> struct complex_subtile {
    using T = typename Format::element;
    static constexpr int DOWN = ROWS, ACROSS = COLS, NEIGHBOURS = 1;
    double at[2 * DOWN][ACROSS][4];

    template <class A, class B> DEVICE void add_step(const A &a, const B &b, int k_size) {
        double cols[ACROSS][2];
#pragma unroll
        for (int s = 0; s < ACROSS; s++) {
            T value = b.at(s, 0, 0 < k_size);
            cols[s][0] = value.re;
            cols[s][1] = negated_if(b.layout.global.conjugated, value.im);
        }
#pragma unroll
        for (int r = 0; r < 2 * DOWN; r++) {
            T value = a.at(r, 0, 0 < k_size);
            double re = value.re, im = negated_if(a.layout.global.conjugated, value.im);
            double row[4] = {re, im, negated_if(true, im), re};
#pragma unroll
            for (int s = 0; s < ACROSS; s++) mma_f64(at[r][s], row, cols[s]);
        }
    }

    DEVICE T sum_at(int r, int s) const {
        return from_parts<T>(at[r][s / 2][s % 2], at[r][s / 2][2 + s % 2]);
    }
};

template <class T, bool LIGHT = false>
DEVICE void irregular(const irregular_params &p, slice work) {
    if constexpr (traits<T>::complex)
        irregular_product<T, plain_format<T>, complex_subtile, LIGHT>(p, work);
    else
        irregular_product<T, plain_format<T>, real_subtile, LIGHT>(p, work);
}

template <class T> DEVICE void irregular_light(const irregular_params &p, slice work) {
    irregular<T, true>(p, work);
}

IRREGULAR_KERNELS(DEFINE_KERNEL)
