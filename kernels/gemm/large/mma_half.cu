// Half and bfloat16 products on tensor cores, with sums in FP32. The tensor cores, and the reads of
// shared memory that feed them, bound it.
#include "gemm/large/mma.cuh"

template <bool BFLOAT> struct half_sums {
    using Warp = warp_tile<uint16_t>;
    static constexpr int DOWN = Warp::ROWS / 16, ACROSS = Warp::COLS / 8, STEP = 16;
    float at[DOWN][ACROSS][4];

    // Sixteen lines by sixteen values of k, in the order of A's fragment or of two of B's.
    template <class Slab, bool IS_B>
    static DEVICE void read_square(uint32_t (&words)[4], const uint16_t *slab, int line, int k) {
        int row = threadIdx.x % 8;
        line += threadIdx.x / (IS_B ? 16 : 8) % 2 * 8;
        k += threadIdx.x / (IS_B ? 8 : 16) % 2 * 8;
        ldmatrix<!Slab::k_major>(
            words, slab + (Slab::k_major ? Slab::place(line + row, Slab::swizzled(k, row))
                                         : Slab::place(Slab::swizzled(line, row), k + row)));
    }

    struct fragments {
        uint32_t rows[DOWN][4], cols[ACROSS / 2][4];

        template <class A, class B>
        DEVICE void read(const uint16_t *a, const uint16_t *b, int k, const product_op &) {
            static_assert(DOWN == ACROSS / 2);
#pragma unroll
            for (int r = 0; r < DOWN; r++) {
                read_square<A, false>(rows[r], a, Warp::first_row() + 16 * r, k);
                read_square<B, true>(cols[r], b, Warp::first_col() + 16 * r, k);
            }
        }
    };

    DEVICE void add(const fragments &f) {
#pragma unroll
        for (int r = 0; r < DOWN; r++)
#pragma unroll
            for (int s = 0; s < ACROSS; s++)
                mma_16bit<BFLOAT>(at[r][s], f.rows[r], f.cols[s / 2][s % 2 * 2],
                                  f.cols[s / 2][s % 2 * 2 + 1]);
    }

    DEVICE float sum_at(int r, int s) const { return at[r / 2][s / 2][r % 2 * 2 + s % 2]; }

    DEVICE void write(output<f32> out, int64_t i, int64_t j) const {
        const matrix &c = *out.c;
        if (c.type == F32 || !is_dense(&c) || is_zero(out.alpha))
            return write_block<2 * DOWN, 2 * ACROSS, 1>(
                out, i, j, [](int r) { return Warp::row_of(r); },
                [](int s) { return Warp::col_of(s); }, [&](int r, int s) { return sum_at(r, s); });

        auto *first = reinterpret_cast<uint16_t *>(out.base) +
                      stored_index(&c, c.first_row + i, c.first_col + j);
        int rows = smaller(c.rows - i, Warp::ROWS), cols = smaller(c.cols - j, Warp::COLS);
#pragma unroll
        for (int s = 0; s < 2 * ACROSS; s++) {
            uint16_t *column = first + Warp::col_of(s) * c.col_stride, old[2 * DOWN];
            int present = Warp::col_of(s) < cols ? rows : 0;
#pragma unroll
            for (int r = 0; r < 2 * DOWN; r++)
                old[r] = Warp::row_of(r) < present && !is_zero(out.beta)
                             ? load(column + Warp::row_of(r))
                             : 0;
#pragma unroll
            for (int r = 0; r < 2 * DOWN; r++) {
                float value = combined(out.alpha, sum_at(r, s), out.beta,
                                       BFLOAT ? bf16_to_float(old[r]) : f16_to_float(old[r]));
                if (Warp::row_of(r) < present)
                    store(column + Warp::row_of(r),
                          BFLOAT ? narrowed_to_bf16(value) : float_to_f16(value));
            }
        }
    }
};

template <class T> DEVICE void mma_f16(const mma_params &p, slice work) {
    mma_tile<T, uint16_t, half_sums<false>>(p, work);
}
template <class T> DEVICE void mma_bf16(const mma_params &p, slice work) {
    mma_tile<T, uint16_t, half_sums<true>>(p, work);
}

MMA_HALF_KERNELS(DEFINE_KERNEL)
