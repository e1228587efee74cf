// The end of every product: C = alpha sum + beta C. beta = 0 never reads C.
#pragma once

#include "gemm/common/split_product.h"
#include "gemm/common/tile_flags.h"
#include "operands.cuh"

template <class T> struct output {
    const matrix *c;
    char *base;
    T alpha, beta;
};

template <class T> DEVICE output<T> output_of(const product_op &op, int64_t entry) {
    return {&op.c, batch_address(&op.c, entry), value_of<T>(op.alpha), value_of<T>(op.beta)};
}

template <class T>
DEVICE output<T> output_of(const split_product &sum, int64_t entry, int64_t split) {
    if (!sum.partials.address) return output_of<T>(sum.op, entry);
    return {&sum.partials, batch_address(&sum.partials, entry * sum.splits + split), convert<T>(1),
            convert<T>(int(sum.accumulate))};
}

// How much of k to sum from `first`: nothing if alpha turns out to be zero.
template <class T> DEVICE int64_t k_size_from(const product_op &op, int64_t first, int64_t most) {
    return is_zero(value_of<T>(op.alpha)) ? 0 : clamp(op.a.cols - first, 0, most);
}

// Serves any C, and ignores entries that it lacks.
template <class T> DEVICE void write_entry(output<T> out, int64_t i, int64_t j, T sum) {
    const matrix &c = *out.c;
    int64_t row = c.first_row + i, col = c.first_col + j;
    if (i >= c.rows || j >= c.cols || !is_stored(&c, row, col)) return;
    if (is_zero(out.alpha) && is_one(out.beta)) return;
    // Tensor cores' partial sums are made without a look at an alpha on the device.
    if (is_zero(out.alpha)) sum = T{};
    bool real = c.structure == HERMITIAN && row == col;
    int64_t index = stored_index(&c, row, col);
    T value = scaled(out.alpha, sum);
    if (!is_zero(out.beta)) {
        T old = load_as<T>(c.type, out.base, index);
        value = combined(out.alpha, sum, out.beta, real ? convert<T>(real_part(old)) : old);
    }
    store_as(c.type, out.base, index, real ? convert<T>(real_part(value)) : value);
}

template <class T> DEVICE_OUTLINED void write_rare(output<T> out, int64_t i, int64_t j, T sum) {
    write_entry(out, i, j, sum);
}

// Whether C stores any entry of the block at (i, j).
DEVICE bool touches(const matrix &c, int64_t i, int64_t j, int rows, int cols) {
    int64_t diagonal = c.first_row + i - c.first_col - j;
    return i < c.rows && j < c.cols && diagonal - (cols - 1) <= c.below &&
           -diagonal - (rows - 1) <= c.above;
}

DEVICE bool is_flagged(const tile_flags &only, int64_t sum, int64_t i, int64_t j) {
    return !only.flags || load(flag_at(&only, sum, i, j));
}

// Has C's block on its way to L2 while its sums are made. All blocks reach their ends together, and
// would otherwise all wait for it together.
template <int THREADS, class T>
DEVICE void prefetch_output(output<T> out, int64_t i, int64_t j, int rows, int cols) {
    constexpr int LINE = 128 / sizeof(T);
    const matrix &c = *out.c;
    if (is_zero(out.beta) || c.row_stride != 1 || c.type != traits<T>::type) return;
#pragma unroll 1
    for (int line = threadIdx.x % THREADS; line < rows / LINE * cols; line += THREADS) {
        int64_t row = i + line % (rows / LINE) * LINE, col = j + line / (rows / LINE);
        if (touches(c, row, col, 1, 1))
            prefetch_to_l2(reinterpret_cast<T *>(out.base) +
                           stored_index(&c, c.first_row + row, c.first_col + col));
    }
}

// An FP64 instruction waits some 400 cycles behind another block's tensor-core ones. So these give
// the results of scaled() and combined() with the fewest, which for a factor of 1 or -1 is none.
template <class T, int COUNT> DEVICE void scale_doubles(T factor, T (&x)[COUNT]) {
    double re = real_part(factor);
    if (!is_real(factor))
        for_each<COUNT>([&](int e) { x[e] = factor * x[e]; });
    else if (!has_magnitude(re, 1))
        for_each<COUNT>(
            [&](int e) { x[e] = from_parts<T>(re * real_part(x[e]), re * imaginary_part(x[e])); });
    else
        for_each<COUNT>([&](int e) {
            x[e] = from_parts<T>(negated_if(signbit(re), real_part(x[e])),
                                 negated_if(signbit(re), imaginary_part(x[e])));
        });
}

template <class T, int COUNT>
DEVICE void combine(output<T> out, T (&x)[COUNT], const T (&old)[COUNT]) {
    if constexpr (sizeof(real_of<T>) == sizeof(double)) {
        scale_doubles(out.alpha, x);
        if (is_zero(out.beta)) return;
        T real_beta = convert<T>(real_part(out.beta));
        if (is_real(out.beta))
            for_each<COUNT>([&](int e) { x[e] = add_scaled(x[e], real_beta, old[e]); });
        else
            for_each<COUNT>([&](int e) { x[e] = multiply_add(out.beta, old[e], x[e]); });
    } else {
        for_each<COUNT>([&](int e) { x[e] = combined(out.alpha, x[e], out.beta, old[e]); });
    }
}

// Updates ROWS x COLS entries from `first`, fetching LOADS columns at a time. `present(r, s)` tells
// which entries exist, and `kept(r, s, x)` what they keep of a value.
template <int ROWS, int COLS, int LOADS, class T, class Offset, class Sum, class Present,
          class Kept>
DEVICE void update_entries(output<T> out, T *first, Offset offset, Sum sum_at, Present present,
                           Kept kept) {
    bool adds = !is_zero(out.beta);
#pragma unroll
    for (int group = 0; group < COLS; group += LOADS) {
        T values[ROWS * LOADS], old[ROWS * LOADS];
#pragma unroll
        for (int e = 0; e < ROWS * LOADS; e++) {
            int r = e % ROWS, s = group + e / ROWS;
            old[e] = adds && present(r, s) ? kept(r, s, load(first + offset(r, s))) : T{};
            values[e] = sum_at(r, s);
        }
        combine(out, values, old);
#pragma unroll
        for (int e = 0; e < ROWS * LOADS; e++) {
            int r = e % ROWS, s = group + e / ROWS;
            if (present(r, s)) store(first + offset(r, s), kept(r, s, values[e]));
        }
    }
}

// Writes a thread's ROWS x COLS sums, which lie at (i + row_of(r), j + col_of(s)), both increasing
// from 0. `sum_at(r, s)` reads them. With a short k this is most of a kernel's work, so blocks away
// from C's edges and diagonal have a path with no tests.
template <int ROWS, int COLS, int LOADS, class T, class Row, class Col, class Sum>
DEVICE void write_block(output<T> out, int64_t i, int64_t j, Row row_of, Col col_of, Sum sum_at) {
    const matrix &c = *out.c;
    if (c.type != traits<T>::type || c.row_growth || c.col_growth || is_zero(out.alpha)) {
        T acc[ROWS * COLS]; // in local memory, which keeps this path's code small
#pragma unroll
        for (int e = 0; e < ROWS * COLS; e++) acc[e] = sum_at(e % ROWS, e / ROWS);
#pragma unroll 1
        for (int e = 0; e < ROWS * COLS; e++)
            write_rare(out, i + row_of(e % ROWS), j + col_of(e / ROWS), acc[e]);
        return;
    }
    constexpr int64_t FAR = 1 << 20; // past any tile, so that the tests below take 32 bits
    int64_t row = c.first_row + i, col = c.first_col + j;
    int rows = clamp(c.rows - i, 0, FAR), cols = clamp(c.cols - j, 0, FAR);
    int lowest = clamp(c.below - row + col, -FAR, FAR);
    int highest = clamp(c.above + row - col, -FAR, FAR);
    int64_t row_stride = c.row_stride, col_stride = c.col_stride;
    T *first = reinterpret_cast<T *>(out.base) + c.offset + row * row_stride + col * col_stride;

    if (row_stride == 1 && row_of(ROWS - 1) < min(rows, lowest) &&
        col_of(COLS - 1) < min(cols, highest))
        return update_entries<ROWS, COLS, LOADS>(
            out, first, [&](int r, int s) { return row_of(r) + col_of(s) * col_stride; }, sum_at,
            [](int, int) { return true; }, [](int, int, T x) { return x; });

    int real_diagonal = c.structure == HERMITIAN ? clamp(col - row, -FAR, FAR) : FAR;
    update_entries<ROWS, COLS, LOADS>(
        out, first, [&](int r, int s) { return row_of(r) * row_stride + col_of(s) * col_stride; },
        sum_at,
        [&](int r, int s) {
            int down = row_of(r) - col_of(s);
            return row_of(r) < rows && col_of(s) < cols && down <= lowest && -down <= highest;
        },
        [&](int r, int s, T x) {
            return row_of(r) - col_of(s) == real_diagonal ? convert<T>(real_part(x)) : x;
        });
}
