// FP64 products on the tensor cores of GPUs that have fast ones, which bound it. They round as
// ordinary multiply-adds do. A complex product is four real ones on the same fragments.
#include "gemm/large/mma.cuh"

// conjugate_if() in one integer instruction, since FP64 ones would queue behind the tensor cores.
template <class T> DEVICE T flipped(bool wanted, T x) {
    if constexpr (traits<T>::complex)
        x.im = __longlong_as_double(__double_as_longlong(x.im) ^ uint64_t(wanted) << 63);
    return x;
}

template <class T> struct double_sums {
    using Warp = warp_tile<T>;
    static constexpr int DOWN = Warp::ROWS / 16, ACROSS = Warp::COLS / 8, STEP = 8;
    static constexpr bool COMPLEX = traits<T>::complex;
    double at[DOWN][ACROSS][1 + COMPLEX][4];

    struct fragments {
        T rows[DOWN][4], cols[ACROSS][2];

        template <class A, class B>
        DEVICE void read(const T *a, const T *b, int k, const product_op &op) {
            int g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
            a += A::place(Warp::first_row() + g, t);
            b += B::place(Warp::first_col() + g, t);
#pragma unroll
            for (int e = 0; e < 4 * DOWN; e++)
                rows[e / 4][e % 4] = flipped(
                    op.a.conjugated, a[A::place(e / 4 * 16 + e % 2 * 8, k + e / 2 % 2 * 4)]);
#pragma unroll
            for (int e = 0; e < 2 * ACROSS; e++)
                cols[e / 2][e % 2] =
                    flipped(op.b.conjugated, b[B::place(e / 2 * 8, k + e % 2 * 4)]);
        }
    };

    DEVICE void add(const fragments &f) {
        double b_re[ACROSS][2], b_im[ACROSS][2];
#pragma unroll
        for (int e = 0; e < 2 * ACROSS; e++) {
            T value = f.cols[e / 2][e % 2];
            b_re[e / 2][e % 2] = real_part(value);
            b_im[e / 2][e % 2] = imaginary_part(value);
        }
#pragma unroll
        for (int r = 0; r < DOWN; r++) {
            double re[4], im[4], minus_im[4];
#pragma unroll
            for (int e = 0; e < 4; e++) {
                re[e] = real_part(f.rows[r][e]);
                im[e] = imaginary_part(f.rows[r][e]);
                minus_im[e] = -im[e];
            }
#pragma unroll
            for (int s = 0; s < ACROSS; s++) {
                mma_f64(at[r][s][0], re, b_re[s]);
                if (COMPLEX) mma_f64(at[r][s][COMPLEX], re, b_im[s]);
            }
#pragma unroll
            for (int s = 0; s < (COMPLEX ? ACROSS : 0); s++) {
                mma_f64(at[r][s][0], minus_im, b_im[s]);
                mma_f64(at[r][s][COMPLEX], im, b_re[s]);
            }
        }
    }

    DEVICE void write(output<T> out, int64_t i, int64_t j) const {
        write_block<2 * DOWN, 2 * ACROSS, 1>(
            out, i, j, [](int r) { return Warp::row_of(r); }, [](int s) { return Warp::col_of(s); },
            [&](int r, int s) {
                int e = r % 2 * 2 + s % 2;
                return from_parts<T>(at[r / 2][s / 2][0][e], at[r / 2][s / 2][COMPLEX][e]);
            });
    }
};

template <class T> DEVICE void mma_double(const mma_params &p, slice work) {
    mma_tile<T, T, double_sums<T>>(p, work);
}

MMA_DOUBLE_KERNELS(DEFINE_KERNEL)
