// Irregular products of half and bfloat16, with sums in FP32.
#include "gemm/common/formats.cuh"
#include "gemm/irregular/irregular.cuh"
#include "ptx/mma.cuh"

template <class Format, int ROWS, int COLS> struct half_subtile {
    static constexpr int DOWN = ROWS, ACROSS = COLS, NEIGHBOURS = 2;
    float at[DOWN][ACROSS][4];

    template <class A, class B> DEVICE void add_step(const A &a, const B &b, int k_size) {
        add_pairs(a, b, [&](const auto &lines, int line, int half) -> uint32_t {
            int k = 8 * half;
            uint32_t present = k + 1 < k_size ? ~0u : k < k_size ? 0xffff : 0;
            return present & __byte_perm(lines.at(line, min(k, k_size - 1), true),
                                         lines.at(line, min(k + 1, k_size - 1), true), 0x5410);
        });
    }

    // For a whole step of lines that has_words().
    template <class A, class B> DEVICE void add_words(const A &a, const B &b) {
        add_pairs(a, b, [](const auto &lines, int line, int half) {
            return shared_at<uint32_t>(lines.next + lines.places[line] + 16 * half);
        });
    }

    template <class A, class B, class Pair>
    DEVICE void add_pairs(const A &a, const B &b, Pair pair) {
        uint32_t rows[DOWN][4];
#pragma unroll
        for (int e = 0; e < 4 * DOWN; e++)
            rows[e / 4][e % 4] = pair(a, e / 4 * 2 + e % 2, e / 2 % 2);
#pragma unroll
        for (int s = 0; s < ACROSS; s++) {
            uint32_t early = pair(b, s, 0), late = pair(b, s, 1);
#pragma unroll
            for (int r = 0; r < DOWN; r++)
                mma<Format::BFLOAT ? mma_type::bf16 : mma_type::f16>(at[r][s], rows[r], early,
                                                                     late);
        }
    }

    DEVICE float sum_at(int r, int s) const { return at[r / 2][s / 2][r % 2 * 2 + s % 2]; }
};

template <class T> DEVICE void irregular_f16(const irregular_params &p, slice work) {
    irregular_product<T, half_format<false>, half_subtile, false>(p, work);
}
template <class T> DEVICE void irregular_bf16(const irregular_params &p, slice work) {
    irregular_product<T, half_format<true>, half_subtile, false>(p, work);
}
template <class T> DEVICE void irregular_light_f16(const irregular_params &p, slice work) {
    irregular_product<T, half_format<false>, half_subtile, true>(p, work);
}
template <class T> DEVICE void irregular_light_bf16(const irregular_params &p, slice work) {
    irregular_product<T, half_format<true>, half_subtile, true>(p, work);
}

IRREGULAR_HALF_KERNELS(DEFINE_KERNEL)
