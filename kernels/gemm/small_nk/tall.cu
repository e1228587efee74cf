// A tall A times a small B, at memory speed. B sits in shared memory; each thread keeps a few whole
// rows of C in registers and reads their rows of A once.
#include "gemm/common/output.cuh"
#include "gemm/small_nk/tall.h"
#include "kernel.cuh"

template <int WIDTH, class T> DEVICE void tall(const tall_params &p, slice work) {
    constexpr int ROWS = TALL_ROWS(WIDTH, sizeof(T)), AHEAD = TALL_AHEAD(WIDTH, sizeof(T));
    const product_op &op = p.op;
    int64_t entry = block_item(work);
    int64_t i = divmod(entry, p.row_blocks) * ROWS * TALL_THREADS + threadIdx.x;
    int k_size = k_size_from<T>(op, 0, op.a.cols);

    T acc[ROWS][WIDTH] = {};
    for (int first_k = 0; first_k < k_size; first_k += AHEAD) {
        T a[AHEAD][ROWS];
        const T *rows = corner<T>(op.a, entry) + i * op.a.row_stride + first_k * op.a.col_stride;
#pragma unroll
        for (int k = 0; k < AHEAD; k++)
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                a[k][r] =
                    first_k + k < k_size && i + r * TALL_THREADS < op.a.rows
                        ? load(rows + r * TALL_THREADS * op.a.row_stride + k * op.a.col_stride)
                        : T{};
        T *b = static_cast<T *>(__builtin_assume_aligned(shared_memory<T>(), 16));
        if (first_k == 0) { // while the first of A is on its way
            for (int e = threadIdx.x; e < k_size * WIDTH; e += TALL_THREADS)
                b[e] = e % WIDTH < op.b.cols
                           ? entry_of<T>(op.b, batch_address(&op.b, entry), e / WIDTH, e % WIDTH)
                           : T{};
            __syncthreads();
        }
#pragma unroll
        for (int k = 0; k < AHEAD; k++) {
            if (first_k + k >= k_size) break;
#pragma unroll
            for (int s = 0; s < WIDTH; s++)
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    acc[r][s] = multiply_add(conjugate_if(op.a.conjugated, a[k][r]),
                                             b[(first_k + k) * WIDTH + s], acc[r][s]);
        }
    }
    write_block<ROWS, WIDTH, WIDTH == 1 ? 1 : 4>(
        output_of<T>(op, entry), i, 0, [](int r) { return r * TALL_THREADS; },
        [](int s) { return s; }, [&](int r, int s) { return acc[r][s]; });
}

template <class T> DEVICE void tall_column(const tall_params &p, slice work) {
    tall<1, T>(p, work);
}
template <class T> DEVICE void tall_narrow(const tall_params &p, slice work) {
    tall<TALL_NARROW, T>(p, work);
}
template <class T> DEVICE void tall_wide(const tall_params &p, slice work) {
    tall<TALL_WIDE, T>(p, work);
}

TALL_KERNELS(DEFINE_KERNEL)
