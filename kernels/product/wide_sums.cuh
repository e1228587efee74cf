// A warp's sums on the FP64 tensor cores, which round as ordinary multiply-adds do. FP32 is widened
// on its way in. A complex product is four real ones on the same fragments.
#pragma once

#include "numbers.cuh"
#include "ptx/mma.cuh"

// conjugate_if() in one integer instruction, since FP64 ones would queue behind the tensor cores.
template <class T> DEVICE T flipped(bool wanted, T x) {
    if constexpr (traits<T>::type == C64)
        x.im = __longlong_as_double(__double_as_longlong(x.im) ^ uint64_t(wanted) << 63);
    return conjugate_if(wanted && traits<T>::type == C32, x);
}

// DOWN x ACROSS blocks of 16 x 8.
template <class T, int DOWN, int ACROSS> struct wide_sums {
    static constexpr bool COMPLEX = traits<T>::complex;
    double at[DOWN][ACROSS][1 + COMPLEX][4];

    DEVICE void add(const T (&rows)[DOWN][4], const T (&cols)[ACROSS][2]) {
        double b_re[ACROSS][2], b_im[ACROSS][2];
#pragma unroll
        for (int e = 0; e < 2 * ACROSS; e++) {
            T value = cols[e / 2][e % 2];
            b_re[e / 2][e % 2] = real_part(value), b_im[e / 2][e % 2] = imaginary_part(value);
        }
#pragma unroll
        for (int r = 0; r < DOWN; r++) {
            double re[4], im[4], minus_im[4];
#pragma unroll
            for (int e = 0; e < 4; e++)
                re[e] = real_part(rows[r][e]), im[e] = imaginary_part(rows[r][e]),
                minus_im[e] = -im[e];
#pragma unroll
            for (int s = 0; s < ACROSS; s++) {
                multiply_doubles(at[r][s][0], re, b_re[s]);
                if (COMPLEX) multiply_doubles(at[r][s][COMPLEX], re, b_im[s]);
            }
#pragma unroll
            for (int s = 0; s < (COMPLEX ? ACROSS : 0); s++) {
                multiply_doubles(at[r][s][0], minus_im, b_im[s]);
                multiply_doubles(at[r][s][COMPLEX], im, b_re[s]);
            }
        }
    }

    // A lane's row r is 8 r from its first, and its column s is 8 (s / 2) + s % 2.
    DEVICE T sum_at(int r, int s) const {
        int e = r % 2 * 2 + s % 2;
        return from_parts<T>(at[r / 2][s / 2][0][e], at[r / 2][s / 2][COMPLEX][e]);
    }
};
