// Fitted products of FP32 and FP64, real and complex, on the FP64 tensor cores.
#include "product/fitted.cuh"
#include "product/wide_sums.cuh"

template <class Format, int ROWS, int COLS>
struct wide_patch : wide_sums<typename Format::element, ROWS, COLS> {
    using T = typename Format::element;
    static constexpr int DOWN = ROWS, ACROSS = COLS, NEIGHBOURS = 1;

    template <class A, class B>
    DEVICE void add_step(const product_op &op, const A &a, const B &b, int depth) {
        T rows[DOWN][4], cols[ACROSS][2];
#pragma unroll
        for (int half = 0; half < 2; half++) {
            int k = 4 * half;
#pragma unroll
            for (int r = 0; r < 2 * DOWN; r++)
                rows[r / 2][r % 2 + 2 * half] = flipped(op.a.conjugated, a.at(r, k, k < depth));
#pragma unroll
            for (int s = 0; s < ACROSS; s++)
                cols[s][half] = flipped(op.b.conjugated, b.at(s, k, k < depth));
        }
        this->add(rows, cols);
    }
};

template <class T> DEVICE void fitted(const fitted_params &p, slice work) {
    fitted_product<T, plain_format<T>, wide_patch>(p, work);
}

FITTED_KERNELS(DEFINE_KERNEL)
