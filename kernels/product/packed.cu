// Large batches of tiny products. A block moves many whole matrices in chunks, which bounds it.
#include "product/packed.h"
#include "product/staged.cuh"

template <class T>
DEVICE void multiply_staged(const packed_params &p, int depth, int a, int b, int c, int i, int j) {
    T sums[PACKED_COLS][PACKED_ROWS] = {};
    int rows[PACKED_ROWS], cols[PACKED_COLS];
    // A thread's lines are spread out, which keeps its neighbours in other banks.
    auto row = [&](int r) { return i + r * int(p.down.value); };
    auto col = [&](int s) { return j + s * int(p.across.value); };
#pragma unroll
    for (int r = 0; r < PACKED_ROWS; r++) rows[r] = a + min(row(r), p.m - 1) * p.in_a.row;
#pragma unroll
    for (int s = 0; s < PACKED_COLS; s++) cols[s] = b + min(col(s), p.n - 1) * p.in_b.col;
#pragma unroll 1
    for (int k = 0; k < depth; k++) {
        T x[PACKED_ROWS];
#pragma unroll
        for (int r = 0; r < PACKED_ROWS; r++)
            x[r] = conjugate_if(p.a.conjugated, shared_at<T>(rows[r] + k * p.in_a.col));
#pragma unroll
        for (int s = 0; s < PACKED_COLS; s++) {
            T y = conjugate_if(p.b.conjugated, shared_at<T>(cols[s] + k * p.in_b.row));
#pragma unroll
            for (int r = 0; r < PACKED_ROWS; r++) sums[s][r] = multiply_add(x[r], y, sums[s][r]);
        }
    }
#pragma unroll
    for (int s = 0; s < PACKED_COLS; s++)
#pragma unroll
        for (int r = 0; r < PACKED_ROWS; r++)
            if (row(r) < p.m && col(s) < p.n)
                shared_at<T>(c + row(r) * p.in_c.row + col(s) * p.in_c.col) = sums[s][r];
}

template <class T> DEVICE void packed_batch(const packed_params &p, slice work) {
    int64_t first = block_item(work) * p.entries;
    int entries = smaller(p.batch - first, p.entries), start = shared_start();
    output<T> out = {nullptr, nullptr, value_of<T>(p.alpha), value_of<T>(p.beta)};
    if (is_zero(out.alpha) && is_one(out.beta)) return;
    int depth = is_zero(out.alpha) ? 0 : p.k;
    bool near_end = p.batch - first < p.entries + CHUNK<T>;
    auto stage = [&](const staged_matrix &s, int place, int elements) {
        char *corner = address_in(s, 0, 0, first);
        place += past_chunk<T>(corner);
        if (depth > 0)
            chunk_walk<T>(s, corner, place)
                .copy(s, 0, elements, s.stride ? entries : 1, near_end || !s.stride);
        return place;
    };
    int a = stage(p.a, start, p.m * p.k), b = stage(p.b, start + p.a.bytes, p.k * p.n);
    char *c_first = address_in(p.sums, 0, 0, first);
    int c = start + p.a.bytes + p.b.bytes + past_chunk<T>(c_first);
    commit_copies(), wait_for_copies<0>();
    __syncthreads();

    int a_pitch = p.a.stride ? p.a.col_pitch : 0;
#pragma unroll 1
    for (uint32_t task = threadIdx.x; task < entries * p.down.value * p.across.value;
         task += blockDim.x) {
        uint32_t entry = task;
        int i = take_digit(entry, p.down), j = take_digit(entry, p.across);
        multiply_staged<T>(p, depth, a + entry * a_pitch, b + entry * p.b.col_pitch,
                           c + entry * p.sums.col_pitch, i, j);
    }
    __syncthreads();
    staged_sums<T>{p.sums, c, p.m * p.n, entries, 1}.template write_chunks<plain_format<T>>(
        out, c_first);
}

PACKED_KERNELS(DEFINE_KERNEL)
