// FP64 products on the tensor cores of GPUs that have fast ones, which bound it.
#include "product/mma.cuh"
#include "product/wide_sums.cuh"

template <class T> struct double_sums {
    using Warp = warp_tile<T>;
    static constexpr int DOWN = Warp::ROWS / 16, ACROSS = Warp::COLS / 8, STEP = 8;
    wide_sums<T, DOWN, ACROSS> sums;

    struct fragments {
        T rows[DOWN][4], cols[ACROSS][2];

        template <class A, class B>
        DEVICE void read(const T *a, const T *b, int k, const product_op &op) {
            int g = threadIdx.x % WARP / 4, t = threadIdx.x % 4;
            a += A::place(Warp::first_row() + g, t), b += B::place(Warp::first_col() + g, t);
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

    DEVICE void add(const fragments &f) { sums.add(f.rows, f.cols); }

    DEVICE void write(output<T> out, int64_t i, int64_t j) const {
        write_block<2 * DOWN, 2 * ACROSS, 1>(
            out, i, j, [](int r) { return Warp::row_of(r); }, [](int s) { return Warp::col_of(s); },
            [&](int r, int s) { return sums.sum_at(r, s); });
    }
};

template <class T> DEVICE void mma_double(const mma_params &p, slice work) {
    mma_tile<T, T, double_sums<T>>(p, work);
}

MMA_DOUBLE_KERNELS(DEFINE_KERNEL)
