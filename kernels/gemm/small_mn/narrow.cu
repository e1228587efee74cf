// Products with a long k and a C of at most 8 x 8 or 16 x 1, at memory speed. Each thread keeps all
// of C in registers and reads its own values of k straight from global memory, several at a time.
// When B mirrors A, only A is read and only half of C is summed.
#include "gemm/common/output.cuh"
#include "gemm/small_mn/lines.cuh"
#include "gemm/small_mn/narrow.h"
#include "kernel.cuh"

template <int AHEAD, int WIDTH, class T>
DEVICE void read_ahead(T (&values)[AHEAD][WIDTH], const lines_of<T> &from, int k, int k_size) {
    const T *first = from.first + k * from.k_stride;
#pragma unroll
    for (int line = 0; line < WIDTH; line++)
#pragma unroll
        for (int e = 0; e < AHEAD; e++)
            values[e][line] =
                line < from.count && k + e * NARROW_THREADS < k_size
                    ? load(first + line * from.line_stride + e * NARROW_THREADS * from.k_stride)
                    : T{};
}

template <bool MIRROR, int WIDTH, int COLS, class T>
DEVICE void sum_split(T (&acc)[WIDTH][COLS], const product_op &op, int64_t entry, int64_t first_k,
                      int k_size) {
    // Bytes of each line that a thread has in flight: enough to cover the memory's latency.
    constexpr int AHEAD = (WIDTH <= 2 ? 32 : 16) * (MIRROR ? 2 : 1) / sizeof(T);
    lines_of<T> rows = rows_from<T>(op.a, entry, first_k),
                cols = cols_from<T>(op.b, entry, first_k);
#pragma unroll 1
    for (int k = threadIdx.x; k < k_size; k += AHEAD * NARROW_THREADS) {
        T a[AHEAD][WIDTH], b[AHEAD][COLS];
        read_ahead(a, rows, k, k_size);
        if (!MIRROR) read_ahead(b, cols, k, k_size);
#pragma unroll
        for (int e = 0; e < AHEAD; e++)
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
#pragma unroll
                for (int j = 0; j < (MIRROR ? i + 1 : COLS); j++)
                    acc[i][j] = multiply_add(
                        conjugate_if(op.a.conjugated, a[e][i]),
                        conjugate_if(op.b.conjugated, MIRROR ? a[e][j] : b[e][j]), acc[i][j]);
    }
}

template <int WIDTH, int COLS, class T> DEVICE void narrow(const split_product &p, slice work) {
    constexpr int WARPS = NARROW_THREADS / WARP;
    int64_t entry = block_item(work), split = divmod(entry, p.splits);
    int k_size = k_size_from<T>(p.op, split * p.k_size, p.k_size);
    bool mirror = WIDTH == COLS && p.partials.structure != GENERAL;
    T acc[WIDTH][COLS] = {};
    if (k_size > 0 && mirror)
        sum_split<WIDTH == COLS>(acc, p.op, entry, split * p.k_size, k_size);
    else if (k_size > 0)
        sum_split<false>(acc, p.op, entry, split * p.k_size, k_size);

    T *warp_sums = shared_memory<T>();
#pragma unroll
    for (int e = 0; e < WIDTH * COLS; e++) {
        int i = e % WIDTH, j = e / WIDTH;
        if (i >= p.op.c.rows || j >= p.op.c.cols || (mirror && i < j)) continue;
        T sum = warp_sum(acc[i][j]);
        if (threadIdx.x % WARP == 0) warp_sums[e * WARPS + threadIdx.x / WARP] = sum;
    }
    __syncthreads();
    if (threadIdx.x >= WIDTH * COLS) return;
    T total{};
    for (int warp = 0; warp < WARPS; warp++) total = total + warp_sums[threadIdx.x * WARPS + warp];
    write_entry(output_of<T>(p, entry, split), threadIdx.x % WIDTH, threadIdx.x / WIDTH, total);
}

template <int WANTED_WIDTH, class T> DEVICE void square(const split_product &p, slice work) {
    constexpr int MOST = NARROW_MOST_WIDTH(sizeof(T));
    constexpr int WIDTH = WANTED_WIDTH < MOST ? WANTED_WIDTH : MOST;
    narrow<WIDTH, WIDTH, T>(p, work);
}

template <class T> DEVICE void narrow_2(const split_product &p, slice work) {
    square<2, T>(p, work);
}
template <class T> DEVICE void narrow_4(const split_product &p, slice work) {
    square<4, T>(p, work);
}
template <class T> DEVICE void narrow_6(const split_product &p, slice work) {
    square<6, T>(p, work);
}
template <class T> DEVICE void narrow_8(const split_product &p, slice work) {
    square<8, T>(p, work);
}
template <class T> DEVICE void column_8(const split_product &p, slice work) {
    narrow<8, 1, T>(p, work);
}
template <class T> DEVICE void column_16(const split_product &p, slice work) {
    narrow<16, 1, T>(p, work);
}

NARROW_KERNELS(DEFINE_KERNEL)
