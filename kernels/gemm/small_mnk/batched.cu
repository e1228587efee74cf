// Large batches of tiny products. A block moves many whole matrices in chunks, which bounds it.
#include "gemm/common/chunk_loader.cuh"
#include "gemm/small_mnk/batched.h"

template <class T>
DEVICE void multiply_staged(const batched_params &p, int k_size, int a, int b, int c, int i,
                            int j) {
    T acc[BATCHED_COLS][BATCHED_ROWS] = {};
    int rows[BATCHED_ROWS], cols[BATCHED_COLS];
    // A thread's lines are spread out, which keeps its neighbours in other banks.
    auto row = [&](int r) { return i + r * int(p.down.value); };
    auto col = [&](int s) { return j + s * int(p.across.value); };
#pragma unroll
    for (int r = 0; r < BATCHED_ROWS; r++) rows[r] = a + min(row(r), p.m - 1) * p.in_a.row;
#pragma unroll
    for (int s = 0; s < BATCHED_COLS; s++) cols[s] = b + min(col(s), p.n - 1) * p.in_b.col;
#pragma unroll 1
    for (int k = 0; k < k_size; k++) {
        T x[BATCHED_ROWS];
#pragma unroll
        for (int r = 0; r < BATCHED_ROWS; r++)
            x[r] = conjugate_if(p.a.global.conjugated, shared_at<T>(rows[r] + k * p.in_a.col));
#pragma unroll
        for (int s = 0; s < BATCHED_COLS; s++) {
            T y = conjugate_if(p.b.global.conjugated, shared_at<T>(cols[s] + k * p.in_b.row));
#pragma unroll
            for (int r = 0; r < BATCHED_ROWS; r++) acc[s][r] = multiply_add(x[r], y, acc[s][r]);
        }
    }
#pragma unroll
    for (int s = 0; s < BATCHED_COLS; s++)
#pragma unroll
        for (int r = 0; r < BATCHED_ROWS; r++)
            if (row(r) < p.m && col(s) < p.n)
                shared_at<T>(c + row(r) * p.in_c.row + col(s) * p.in_c.col) = acc[s][r];
}

// Waits for A and B, and leaves all the sums in shared memory.
template <class T>
DEVICE void multiply_entries(const batched_params &p, int entries, int k_size, int a, int b,
                             int c) {
    commit_copies();
    wait_for_copies<0>();
    __syncthreads();
    int a_pitch = p.a.stride ? p.a.col_pitch : 0;
#pragma unroll 1
    for (uint32_t task = threadIdx.x; task < entries * p.down.value * p.across.value;
         task += blockDim.x) {
        uint32_t entry = task;
        int i = divmod(entry, p.down), j = divmod(entry, p.across);
        multiply_staged<T>(p, k_size, a + entry * a_pitch, b + entry * p.b.col_pitch,
                           c + entry * p.acc.col_pitch, i, j);
    }
    __syncthreads();
}

template <class T> DEVICE void batched(const batched_params &p, slice work) {
    int64_t first = block_item(work) * p.entries;
    int entries = smaller(p.batch - first, p.entries), start = shared_start();
    output<T> out = {nullptr, nullptr, value_of<T>(p.alpha), value_of<T>(p.beta)};
    if (is_zero(out.alpha) && is_one(out.beta)) return;
    int k_size = is_zero(out.alpha) ? 0 : p.k;
    bool near_end = p.batch - first < p.entries + CHUNK<T>;
    auto stage = [&](const shared_tile &s, int place, int elements) {
        char *corner = address_in(s.global, 0, 0, first);
        place += past_chunk<T>(corner);
        if (k_size > 0)
            chunk_loader<T>(s, corner, place)
                .copy(s, 0, elements, s.stride ? entries : 1, near_end || !s.stride);
        return place;
    };
    int a = stage(p.a, start, p.m * p.k), b = stage(p.b, start + p.a.bytes, p.k * p.n);
    char *c_first = address_in(p.acc.global, 0, 0, first);
    int c = start + p.a.bytes + p.b.bytes + past_chunk<T>(c_first);
    multiply_entries<T>(p, entries, k_size, a, b, c);
    staged_accumulators<T>{p.acc, c, p.m * p.n, entries, 1}.template write_chunks<plain_format<T>>(
        out, c_first);
}

// Matrices that each have an address and an alignment of their own, and so move by the element.
template <class T> struct gathered_runs {
    const shared_tile &s;
    int place, addresses;

    DEVICE gathered_runs(const shared_tile &s, int place, int most_entries)
        : s(s), place(place), addresses(place + s.bytes - most_entries * int(sizeof(T *))) {}
    DEVICE T *&address(int entry) const { return shared_at<T *>(addresses + entry * sizeof(T *)); }
    DEVICE int elements(int entries) const { return entries * s.lanes.value; }

    // Calls `use(shared, global)` for an element, numbered through the runs.
    template <class Use> DEVICE void visit(uint32_t number, Use use) const {
        int within = divmod(number, s.lanes);
        use(&shared_at<T>(place + number * s.col_pitch) + within, address(number) + within);
    }
    DEVICE void fetch(int entries) const {
#pragma unroll 4
        for (int e = threadIdx.x; e < elements(entries); e += BATCHED_THREADS)
            visit(e, [](T *to, const T *from) { copy_async(to, from, true); });
    }
};

template <class T> DEVICE void batched_indirect(const batched_params &p, slice work) {
    constexpr int AHEAD = sizeof(T) == 16 ? 4 : 8;
    int64_t first = block_item(work) * p.entries;
    int entries = smaller(p.batch - first, p.entries);
    T alpha = value_of<T>(p.alpha), beta = value_of<T>(p.beta);
    if (is_zero(alpha) && is_one(beta)) return;
    int k_size = is_zero(alpha) ? 0 : p.k;
    gathered_runs<T> a(p.a, shared_start(), p.entries), b(p.b, a.place + p.a.bytes, p.entries),
        c(p.acc, b.place + p.b.bytes, p.entries);
    for (int entry = threadIdx.x; entry < entries; entry += BATCHED_THREADS) {
        auto find = [&](const shared_tile &s, bool is_used) {
            return is_used ? reinterpret_cast<T *>(address_in(s.global, first + entry, 0, 0))
                           : nullptr;
        };
        T *of_a = find(p.a, k_size), *of_b = find(p.b, k_size), *of_c = find(p.acc, true);
        a.address(entry) = of_a;
        b.address(entry) = of_b;
        c.address(entry) = of_c;
    }
    __syncthreads();
    if (k_size > 0) {
        a.fetch(entries);
        b.fetch(entries);
    }
    multiply_entries<T>(p, entries, k_size, a.place, b.place, c.place);
#pragma unroll 1
    for (int start = threadIdx.x; start < c.elements(entries); start += AHEAD * BATCHED_THREADS) {
        T old[AHEAD] = {};
        auto for_own = [&](auto use) {
            for_each<AHEAD>([&](int e) {
                if (start + e * BATCHED_THREADS < c.elements(entries))
                    c.visit(start + e * BATCHED_THREADS,
                            [&](T *sum, T *global) { use(old[e], sum, global); });
            });
        };
        if (!is_zero(beta)) for_own([](T &old, T *, T *from) { old = load(from); });
        for_own([&](T old, T *sum, T *to) {
            store(to, is_zero(beta) ? scaled(alpha, *sum) : combined(alpha, *sum, beta, old));
        });
    }
}

BATCHED_KERNELS(DEFINE_KERNEL)
