// Reductions of a vector, at memory speed. A thread sums a few entries at a time in their own type,
// and everything after that in FP64 and in a fixed order.
#include "kernel.cuh"
#include "operands.cuh"
#include "vector/reduce.h"

template <class T> constexpr int OWN = REDUCE_BYTES_PER_THREAD / sizeof(T);

// The thread's entries from `i`, REDUCE_THREADS apart; zeros after the first `count`.
template <class T> DEVICE void fetch(T (&own)[OWN<T>], const matrix &v, int64_t i, int count) {
    int64_t index = stored_index(&v, v.first_row + i, v.first_col);
    int64_t step = REDUCE_THREADS * v.row_stride;
    const T *first = static_cast<const T *>(v.address) + index;
    if (v.type == traits<T>::type) {
#pragma unroll
        for (int e = 0; e < OWN<T>; e++) own[e] = e < count ? load(first + e * step) : T{};
    } else {
#pragma unroll
        for (int e = 0; e < OWN<T>; e++)
            own[e] = e < count ? load_converted<T>(v.type, v.address, index + e * step) : T{};
    }
}

// Thread 0 gets the block's tally.
DEVICE tally joined_over_block(reduce_kind kind, tally own) {
    constexpr int WARPS = REDUCE_THREADS / WARP;
    tally *of_warp = shared_memory<tally>();
    for (int mask = WARP / 2; mask > 0; mask /= 2)
        own = joined(kind, own, from_lane_xor(own, mask));
    if (threadIdx.x % WARP == 0) of_warp[threadIdx.x / WARP] = own;
    __syncthreads();
    if (threadIdx.x == 0)
        for (int warp = 1; warp < WARPS; warp++) own = joined(kind, own, of_warp[warp]);
    return own;
}

template <class T> DEVICE void write_result(const reduce_op &op, tally total) {
    number result = result_of_tally(op.kind, real_type(traits<T>::type), total);
    store_as(op.result_type, op.result, 0, c64{result.re, result.im});
}

// `tally_of(x, i, count)` reduces what fetch() brought.
template <class T, class Tally>
DEVICE void reduce_part(const reduce_params &p, slice work, Tally tally_of) {
    const reduce_op &op = p.op;
    int64_t part = block_item(work), first = p.first + part * p.length;
    int64_t end = smaller(first + p.length, op.x.rows);
    tally total = empty_tally(op.kind);
    for (int64_t i = first + threadIdx.x; i < end; i += OWN<T> * REDUCE_THREADS) {
        int count = smaller(divide_up(end - i, REDUCE_THREADS), OWN<T>);
        T x[OWN<T>];
        fetch(x, op.x, i, count);
        total = joined(op.kind, total, tally_of(x, i, count));
    }
    total = joined_over_block(op.kind, total);
    if (threadIdx.x > 0) return;
    if (!p.tallies) return write_result<T>(op, total);
    if (p.first > 0) total = joined(op.kind, load(p.tallies + part), total);
    store(p.tallies + part, total);
}

template <class T> DEVICE void reduce_sum(const reduce_params &p, slice work) {
    reduce_part<T>(p, work, [&](T(&x)[OWN<T>], int64_t i, int count) {
        T sum{}, y[OWN<T>];
        if (p.op.kind == DOT) {
            fetch(y, p.op.y, i, count);
#pragma unroll
            for (int e = 0; e < OWN<T>; e++)
                sum = multiply_add(conjugate_if(p.op.x.conjugated, x[e]), y[e], sum);
        } else {
#pragma unroll
            for (T value : x) sum = sum + convert<T>(magnitude(value));
        }
        return tally{{real_part(sum), imaginary_part(sum), 0}};
    });
}

template <class T> DEVICE void reduce_norm(const reduce_params &p, slice work) {
    using R = real_of<T>;
    const R limit = norm_limit(traits<R>::type), scale = norm_scale(traits<R>::type);
    reduce_part<T>(p, work, [&](T(&x)[OWN<T>], int64_t, int) {
        R ordinary = 0, tiny = 0, huge = 0;
        auto add = [&](R part) {
            bool is_tiny = fabs(part)<1 / limit, is_huge = fabs(part)> limit;
            part *= is_tiny ? scale : is_huge ? 1 / scale : 1;
            if (is_tiny) tiny = multiply_add(part, part, tiny);
            if (is_huge) huge = multiply_add(part, part, huge);
            if (!is_tiny && !is_huge) ordinary = multiply_add(part, part, ordinary);
        };
#pragma unroll
        for (T value : x) {
            add(real_part(value));
            if (traits<T>::complex) add(imaginary_part(value));
        }
        return tally{{ordinary, tiny, huge}};
    });
}

template <class T> DEVICE void reduce_index(const reduce_params &p, slice work) {
    using R = real_of<T>;
    const R sign = p.op.kind == INDEX_OF_MAX ? 1 : -1;
    reduce_part<T>(p, work, [&](T(&x)[OWN<T>], int64_t i, int count) {
        R best = -INFINITY;
        int place = -1;
#pragma unroll
        for (int e = OWN<T> - 1; e >= 0; e--) {
            R key = sign * magnitude(x[e]);
            if (e < count && key >= best) {
                best = key;
                place = e;
            }
        }
        return tally{{best, place < 0 ? NO_PLACE : double(i + place * REDUCE_THREADS), 0}};
    });
}

template <class T> DEVICE void join_tallies(const reduce_params &p, slice) {
    tally total = empty_tally(p.op.kind);
#pragma unroll 4
    for (int part = threadIdx.x; part < p.parts; part += REDUCE_THREADS)
        total = joined(p.op.kind, total, load(p.tallies + part));
    total = joined_over_block(p.op.kind, total);
    if (threadIdx.x == 0) write_result<T>(p.op, total);
}

REDUCE_KERNELS(DEFINE_KERNEL)
