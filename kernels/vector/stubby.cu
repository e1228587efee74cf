// A matrix of many short columns times a vector, at memory speed. Such columns would leave much of
// a warp idle, so the threads are laid end to end over several of them, and each keeps its row.
#include "kernel.cuh"
#include "product/output.cuh"
#include "vector/stubby.h"
#include "vector/window.cuh"

template <class T> struct row_reader {
    static constexpr int AHEAD = STUBBY_AHEAD(sizeof(T));
    int rows, row, step, first_col, cols;
    const T *next;
    int64_t stride;
    T at[AHEAD];

    // Threads beyond the last whole column get no columns.
    DEVICE row_reader(const matrix &m, int64_t entry, int64_t j, int most_cols)
        : rows(m.rows), row(threadIdx.x % rows), step(STUBBY_THREADS / rows),
          first_col(threadIdx.x / rows),
          cols(first_col < step ? clamp(m.cols - j, 0, most_cols) : 0),
          next(corner<T>(m, entry) + row + (j + first_col) * m.col_stride),
          stride(step * m.col_stride) {}

    DEVICE void fetch(int col) {
#pragma unroll
        for (int e = 0; e < AHEAD; e++, next += stride)
            at[e] = col + e * step < cols ? load(next) : T{};
    }
};

// y = S x.
template <class T> DEVICE void combine_stubby(const stubby_params &p, slice work) {
    const product_op &op = p.sum.op;
    int64_t entry = block_item(work), part = take_digit(entry, p.blocks), k = part * p.sum.depth;
    int rows = p.stored.rows;
    T sum{}, *sums = shared_memory<T>();
    if (int depth = depth_from<T>(op, k, p.sum.depth)) {
        row_reader<T> a(p.stored, entry, k, depth);
        vector_reader<T> x(op.b, entry, k, a.cols);
        for (int col = a.first_col; col < a.cols; col += a.AHEAD * a.step) {
            T weights[row_reader<T>::AHEAD];
            a.fetch(col);
#pragma unroll
            for (int e = 0; e < a.AHEAD; e++) weights[e] = x[col + e * a.step];
#pragma unroll
            for (int e = 0; e < a.AHEAD; e++)
                sum = multiply_add(conjugate_if(op.a.conjugated, a.at[e]), weights[e], sum);
        }
    }
    sums[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x >= rows) return;
    for (int other = threadIdx.x + rows; other < STUBBY_THREADS; other += rows)
        sum = sum + sums[other];
    write_entry(output_of<T>(p.sum, entry, part), threadIdx.x, 0, sum);
}

// y = S^T x. The terms meet in shared memory, where a thread adds up each column.
template <class T> DEVICE void dot_stubby(const stubby_params &p, slice work) {
    const product_op &op = p.sum.op;
    int rows = depth_from<T>(op, 0, p.stored.rows), pitch = rows | 1;
    int cols = STUBBY_DOT_TURNS * stubby_turn(p.stored.rows, sizeof(T));
    int64_t entry = block_item(work), j = take_digit(entry, p.blocks) * cols;
    T *terms = shared_memory<T>();
    if (rows > 0) {
        row_reader<T> a(p.stored, entry, j, cols);
        T weight = vector_reader<T>(op.b, entry, 0, rows)[a.row];
#pragma unroll
        for (int turn = 0; turn < STUBBY_DOT_TURNS; turn++) {
            int col = a.first_col + turn * a.AHEAD * a.step;
            a.fetch(col);
#pragma unroll
            for (int e = 0; e < a.AHEAD; e++, col += a.step)
                if (col < a.cols)
                    terms[col * pitch + a.row] = conjugate_if(op.a.conjugated, a.at[e]) * weight;
        }
    }
    __syncthreads();
    for (int col = threadIdx.x; col < smaller(cols, op.c.rows - j); col += STUBBY_THREADS) {
        T sum{};
#pragma unroll 8
        for (int row = 0; row < rows; row++) sum = sum + terms[col * pitch + row];
        write_entry(output_of<T>(op, entry), j + col, 0, sum);
    }
}

STUBBY_KERNELS(DEFINE_KERNEL)
