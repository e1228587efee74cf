// Products with a long k and a C of at most 8 x 8 or 16 x 1, at memory speed. Each thread keeps all
// of C in registers and reads its own values of k straight from global memory, several at a time.
// When B mirrors A, only A is read and only half of C is summed.
#include "kernel.cuh"
#include "product/lines.cuh"
#include "product/narrow.h"
#include "product/output.cuh"

template <int AHEAD, int WIDTH, class T>
DEVICE void read_ahead(T (&values)[AHEAD][WIDTH], const lines_of<T> &from, int k, int depth) {
    const T *first = from.first + k * from.k_stride;
#pragma unroll
    for (int line = 0; line < WIDTH; line++)
#pragma unroll
        for (int e = 0; e < AHEAD; e++)
            values[e][line] =
                line < from.count && k + e * NARROW_THREADS < depth
                    ? load(first + line * from.line_stride + e * NARROW_THREADS * from.k_stride)
                    : T{};
}

template <bool MIRROR, int WIDTH, int COLS, class T>
DEVICE void sum_part(T (&sums)[WIDTH][COLS], const product_op &op, int64_t entry, int64_t first_k,
                     int depth) {
    // Bytes of each line that a thread has in flight: enough to cover the memory's latency.
    constexpr int AHEAD = (WIDTH <= 2 ? 32 : 16) * (MIRROR ? 2 : 1) / sizeof(T);
    lines_of<T> rows = rows_from<T>(op.a, entry, first_k),
                cols = cols_from<T>(op.b, entry, first_k);
#pragma unroll 1
    for (int k = threadIdx.x; k < depth; k += AHEAD * NARROW_THREADS) {
        T a[AHEAD][WIDTH], b[AHEAD][COLS];
        read_ahead(a, rows, k, depth);
        if (!MIRROR) read_ahead(b, cols, k, depth);
#pragma unroll
        for (int e = 0; e < AHEAD; e++)
#pragma unroll
            for (int i = 0; i < WIDTH; i++)
#pragma unroll
                for (int j = 0; j < (MIRROR ? i + 1 : COLS); j++)
                    sums[i][j] = multiply_add(
                        conjugate_if(op.a.conjugated, a[e][i]),
                        conjugate_if(op.b.conjugated, MIRROR ? a[e][j] : b[e][j]), sums[i][j]);
    }
}

template <int WIDTH, int COLS, class T> DEVICE void narrow(const shared_sum &p, slice work) {
    constexpr int WARPS = NARROW_THREADS / WARP;
    int64_t entry = block_item(work), part = take_digit(entry, p.parts);
    int depth = depth_from<T>(p.op, part * p.depth, p.depth);
    bool mirror = WIDTH == COLS && p.partials.structure != GENERAL;
    T sums[WIDTH][COLS] = {};
    if (depth > 0 && mirror)
        sum_part<WIDTH == COLS>(sums, p.op, entry, part * p.depth, depth);
    else if (depth > 0)
        sum_part<false>(sums, p.op, entry, part * p.depth, depth);

    T *warp_sums = shared_memory<T>();
#pragma unroll
    for (int e = 0; e < WIDTH * COLS; e++) {
        int i = e % WIDTH, j = e / WIDTH;
        if (i >= p.op.c.rows || j >= p.op.c.cols || (mirror && i < j)) continue;
        T sum = warp_sum(sums[i][j]);
        if (threadIdx.x % WARP == 0) warp_sums[e * WARPS + threadIdx.x / WARP] = sum;
    }
    __syncthreads();
    if (threadIdx.x >= WIDTH * COLS) return;
    T total{};
    for (int warp = 0; warp < WARPS; warp++) total = total + warp_sums[threadIdx.x * WARPS + warp];
    write_entry(output_of<T>(p, entry, part), threadIdx.x % WIDTH, threadIdx.x / WIDTH, total);
}

template <int WANTED_WIDTH, class T> DEVICE void square(const shared_sum &p, slice work) {
    constexpr int MOST = NARROW_MOST_WIDTH(sizeof(T));
    constexpr int WIDTH = WANTED_WIDTH < MOST ? WANTED_WIDTH : MOST;
    narrow<WIDTH, WIDTH, T>(p, work);
}

template <class T> DEVICE void narrow_2(const shared_sum &p, slice work) { square<2, T>(p, work); }
template <class T> DEVICE void narrow_4(const shared_sum &p, slice work) { square<4, T>(p, work); }
template <class T> DEVICE void narrow_6(const shared_sum &p, slice work) { square<6, T>(p, work); }
template <class T> DEVICE void narrow_8(const shared_sum &p, slice work) { square<8, T>(p, work); }
template <class T> DEVICE void column_8(const shared_sum &p, slice work) {
    narrow<8, 1, T>(p, work);
}
template <class T> DEVICE void column_16(const shared_sum &p, slice work) {
    narrow<16, 1, T>(p, work);
}

NARROW_KERNELS(DEFINE_KERNEL)
