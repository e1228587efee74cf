// Kernels that give each entry of C a thread, or a few, and read straight from global memory.
// direct_any is for the small products whose types or structure direct_dense.cu does not take, and
// direct_in_place for a small triangle times a B that it overwrites. Latency bounds them.
// reduce_splits and reduce_split_columns finish a split_product.
#define AWAITS_BY_ITSELF
#include "gemm/common/last_split.cuh"
#include "gemm/small_mnk/direct.h"
#include "kernel.cuh"

struct direct_place {
    int64_t entry, i, j;
    int lane;
};

// The entries of the whole batch are numbered together, so small matrices share a block.
DEVICE direct_place place_of_thread(const direct_params &p, slice work) {
    int64_t index = block_item(work) * (DIRECT_THREADS / p.lanes) + threadIdx.x / p.lanes;
    int64_t i = divmod(index, p.sum.op.c.rows), j = divmod(index, p.sum.op.c.cols);
    return {index, i, j, int(threadIdx.x % p.lanes)};
}

DEVICE bool is_wanted(const product_op &op, direct_place at) {
    return at.entry < op.batch && touches(op.c, at.i, at.j, 1, 1);
}

// A lane's share of a row of A, in any storage, times a plain column. It skips a triangle's or a
// band's zeros, and keeps a few loads in flight.
template <class T>
DEVICE T sum_stored(const matrix &a, direct_place at, int lanes, const T *b, const matrix &of_b) {
    int64_t row = a.first_row + at.i, diagonal = row - a.first_col, sides = a.below + a.above;
    bool has_mirror = a.structure != GENERAL, is_hermitian = a.structure == HERMITIAN;
    int first = clamp(diagonal - (has_mirror ? sides : a.below), 0, a.cols);
    int end = clamp(diagonal + (has_mirror ? sides : a.above) + 1, 0, a.cols);
    const T *base = reinterpret_cast<const T *>(batch_address(&a, at.entry));
    T sum{};
#pragma unroll 1
    for (int k = first + at.lane; k < end; k += DIRECT_TERMS_IN_FLIGHT * lanes) {
        T x[DIRECT_TERMS_IN_FLIGHT], y[DIRECT_TERMS_IN_FLIGHT];
        auto k_of = [&](int e) { return min(k + e * lanes, end - 1); };
        auto is_mirrored = [&](int e) { return !is_stored(&a, row, a.first_col + k_of(e)); };
        for_each<DIRECT_TERMS_IN_FLIGHT>([&](int e) {
            int64_t col = a.first_col + k_of(e);
            bool mirrored = is_mirrored(e);
            x[e] = load(base + stored_index(&a, mirrored ? col : row, mirrored ? row : col));
            y[e] = load(b + k_of(e) * of_b.row_stride);
        });
        for_each<DIRECT_TERMS_IN_FLIGHT>([&](int e) {
            T entry = conjugate_if(a.conjugated != (is_hermitian && is_mirrored(e)), x[e]);
            if (k_of(e) == diagonal && is_hermitian) entry = convert<T>(real_part(entry));
            if (k_of(e) == diagonal && a.unit_diagonal) entry = convert<T>(1);
            if (k + e * lanes < end)
                sum = multiply_add(entry, conjugate_if(of_b.conjugated, y[e]), sum);
        });
    }
    return sum;
}

template <class T> DEVICE void direct_any(const direct_params &p, slice work) {
    const product_op &op = p.sum.op;
    direct_place at = place_of_thread(p, work);
    overlap_launches();
    int k_size = is_wanted(op, at) ? k_size_from<T>(op, 0, p.sum.k_size) : 0;
    T sum{};
    if (k_size > 0 && op.a.type == traits<T>::type && is_plain<T>(op.b)) {
        const T *b = corner<T>(op.b, at.entry) + at.j * op.b.col_stride;
        sum = sum_stored(op.a, at, p.lanes, b, op.b);
    } else if (k_size > 0) {
        const char *a = batch_address(&op.a, at.entry), *b = batch_address(&op.b, at.entry);
#pragma unroll 1
        for (int k = at.lane; k < k_size; k += p.lanes)
            sum = multiply_add(entry_of<T>(op.a, a, at.i, k), entry_of<T>(op.b, b, k, at.j), sum);
    }
    sum = warp_sum(sum, p.lanes);
    if (at.lane == 0 && is_wanted(op, at)) write_entry(output_of<T>(op, at.entry), at.i, at.j, sum);
}

// A block has a whole column, and reads all of it before it writes any.
template <class T> DEVICE void direct_in_place(const direct_params &p, slice work) {
    const product_op &op = p.sum.op;
    direct_place at = {0, threadIdx.x / p.lanes, block_item(work), int(threadIdx.x % p.lanes)};
    T *column = pinned(static_cast<T *>(op.b.address) +
                       stored_index(&op.b, op.b.first_row, op.b.first_col + at.j));
    bool has_row = at.i < op.a.rows;
    overlap_launches();
    T alpha = value_of<T>(op.alpha), sum{};
    if (has_row && !is_zero(alpha)) sum = sum_stored(op.a, at, p.lanes, column, op.b);
    sum = warp_sum(sum, p.lanes);
    __syncthreads();
    if (has_row && at.lane == 0) store(column + at.i * op.b.row_stride, scaled(alpha, sum));
}

// Adds the parts in a fixed order and in a wider type. Symmetric partials hold their lower half.
template <class T> DEVICE void reduce_splits(const direct_params &p, slice work) {
    const product_op &op = p.sum.op;
    const matrix &partials = p.sum.partials;
    direct_place at = place_of_thread(p, work);
    bool mirror = partials.structure != GENERAL && at.i < at.j;
    wide_of<T> sum{};
    overlap_launches();
    if (is_wanted(op, at)) {
        const T *first =
            corner<T>(partials, at.entry * p.sum.splits) +
            (mirror ? at.j + at.i * partials.col_stride : at.i + at.j * partials.col_stride);
        sum = sum_of_splits<SPLITS_IN_FLIGHT(sizeof(T)) / 2>(first, partials.batch_stride,
                                                             p.sum.splits, at.lane, p.lanes);
    }
    sum = warp_sum(sum, min(p.lanes, int(WARP)));
    if (p.lanes > WARP) {
        constexpr int WARPS = DIRECT_THREADS / WARP;
        auto *warp_sums = shared_memory<wide_of<T>>();
        if (threadIdx.x % WARP == 0) warp_sums[threadIdx.x / WARP] = sum;
        __syncthreads();
        sum = warp_sum(warp_sums[threadIdx.x % WARPS], WARPS);
    }
    T total = convert<T>(sum);
    if (partials.structure == HERMITIAN)
        total = at.i == at.j ? convert<T>(real_part(total)) : conjugate_if(mirror, total);
    if (at.lane == 0 && is_wanted(op, at))
        write_entry(output_of<T>(op, at.entry), at.i, at.j, total);
}

// The same where the entries are many and the partials whole: a thread takes a few of one row.
template <class T> DEVICE void reduce_split_columns(const direct_params &p, slice work) {
    constexpr int COLS = SUMMED_COLS(sizeof(T));
    const product_op &op = p.sum.op;
    const matrix &partials = p.sum.partials;
    int64_t entry = block_item(work) * DIRECT_THREADS + threadIdx.x;
    int64_t i = divmod(entry, op.c.rows);
    int64_t j = divmod(entry, divide_up(op.c.cols, COLS)) * COLS;
    overlap_launches();
    if (entry >= op.batch) return;
    int cols = smaller(op.c.cols - j, COLS);
    const T *next = corner<T>(partials, entry * p.sum.splits) + i + j * partials.col_stride;
    wide_of<T> acc[COLS] = {};
#pragma unroll(sizeof(T) < 16 ? 2 : 1)
    for (int left = p.sum.splits; left > 0; left--, next += partials.batch_stride) {
        T terms[COLS];
#pragma unroll
        for (int s = 0; s < COLS; s++)
            terms[s] = s < cols ? load(next + s * partials.col_stride) : T{};
#pragma unroll
        for (int s = 0; s < COLS; s++) acc[s] = acc[s] + convert<wide_of<T>>(terms[s]);
    }
    write_block<1, COLS, COLS>(
        output_of<T>(op, entry), i, j, [](int) { return 0; }, [](int s) { return s; },
        [&](int, int s) { return convert<T>(acc[s]); });
}

DIRECT_KERNELS(DEFINE_KERNEL)
