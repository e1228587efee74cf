// Batches of small triangular, LU and least-squares systems, and of QR factors, in one pass through
// memory. A block stages as many as it has threads for, and a thread takes one column of one.
// Memory bounds low orders, and shared memory high ones.
#include "core/ops/solvers.h"
#include "gemm/common/dense_matrix.cuh"
#include "kernel.cuh"
#include "operands.cuh"
#include "solver/systems.h"
#include "solver/team_arithmetic.cuh"

#include <device_steps.cuh>

using namespace ballast::steps;

template <class T> struct staged_matrix {
    T *entries;
    int pitch;
    bool conjugated;

    DEVICE T operator()(int i, int j) const {
        return conjugate_if(conjugated, entries[i + j * pitch]);
    }
};

template <class T> struct staged_column {
    T *entries;
    DEVICE T &operator()(int i, int = 0) const { return entries[i]; }
};

template <class T> struct system_block {
    enum { A, B, VECTOR };
    const system_params &p;
    int64_t first;
    int count;
    uint32_t system = threadIdx.x;
    int column = divmod(system, p.team);

    DEVICE system_block(const system_params &p, slice work)
        : p(p), first(block_item(work) * p.systems), count(smaller(p.batch - first, p.systems)) {
        for_each<SYSTEM_OPERANDS>([&](int which) {
            if (threadIdx.x < count && operand(which).cols.value)
                address(which, threadIdx.x) =
                    address_in(operand(which).global, first + threadIdx.x, 0, 0);
        });
        __syncthreads();
    }

    DEVICE const staged_batch &operand(int which) const {
        return which == A ? p.a : which == B ? p.b : p.vector;
    }
    DEVICE char *&address(int which, int s) const {
        return shared_memory<char *>()[which * p.systems + s];
    }
    DEVICE T *entries_of(int s) const {
        char *start = shared_memory<char>() + address_bytes(p.systems);
        return reinterpret_cast<T *>(start) + s * p.system_elements;
    }
    DEVICE bool has_column() const { return system < count; }

    // Calls `visit(shared, global)` for this thread's share of an operand's elements.
    template <class E, class Visit> DEVICE void for_each_element(int which, Visit visit) const {
        const staged_batch &x = operand(which);
        uint32_t total = count * x.rows.value * x.cols.value;
#pragma unroll 2
        for (uint32_t n = threadIdx.x; n < total; n += blockDim.x) {
            uint32_t s = n;
            int row = divmod(s, x.rows);
            int col = divmod(s, x.cols);
            char *global =
                address(which, s) + row * x.global.row_stride + col * x.global.col_stride;
            visit(reinterpret_cast<E *>(entries_of(s) + x.place) + row * x.row_step +
                      col * x.col_step,
                  reinterpret_cast<E *>(global));
        }
    }

    template <class E = T> DEVICE void fetch(int which) const {
        for_each_element<E>(which, [](E *to, const E *from) { copy_async(to, from, true); });
    }
    DEVICE void await_fetched() const {
        commit_copies();
        wait_for_copies<0>();
        __syncthreads();
    }
    DEVICE void put(int which) const {
        for_each_element<T>(which, [](const T *from, T *to) { store(to, *from); });
    }
};

template <class T>
DEVICE void exchange_rows(staged_column<T> x, const int32_t *pivots, int order, bool undo) {
    for (int step = 0; step < order; step++) {
        int i = undo ? order - 1 - step : step, other = int(pivot_row(pivots[i], i, order));
        T displaced = x(i);
        x(i) = x(other);
        x(other) = displaced;
    }
}

template <class T>
DEVICE void solve_column(const system_params &p, staged_matrix<T> a, staged_column<T> x) {
#pragma unroll 1
    for (int is_lower = 1; is_lower >= 0; is_lower--)
        if (triangle_use use = is_lower ? p.lower : p.upper)
            substitute_column<team_arithmetic<T>>(a, x, 0, p.order, is_lower, use == UNIT_TRIANGLE);
}

template <class T> DEVICE void small_solve(const system_params &p, slice work) {
    system_block<T> block(p, work);
    T alpha = value_of<T>(p.alpha);
    if (is_zero(alpha))
        return block.template for_each_element<T>(block.B, [](T *, T *to) { store(to, T{}); });
    block.fetch(block.A);
    block.fetch(block.B);
    block.template fetch<int32_t>(block.VECTOR);
    block.await_fetched();
    if (block.has_column()) {
        T *entries = block.entries_of(block.system);
        staged_column<T> x = {entries + p.b.place + block.column * p.pitch};
        const auto *pivots = reinterpret_cast<const int32_t *>(entries + p.vector.place);
        bool has_pivots = p.vector.cols.value;
        if (!is_one(alpha))
            for (int i = 0; i < p.order; i++) x(i) = scaled(alpha, x(i));
        if (has_pivots && !p.undoes_pivots) exchange_rows(x, pivots, p.order, false);
        solve_column<T>(p, {entries, p.pitch, p.a.global.conjugated}, x);
        if (has_pivots && p.undoes_pivots) exchange_rows(x, pivots, p.order, true);
    }
    __syncthreads();
    block.put(block.B);
}

template <class T> struct block_team : team_arithmetic<T> {
    static DEVICE void sync() { __syncthreads(); }
};

template <class T> DEVICE void small_qr(const system_params &p, slice work) {
    system_block<T> block(p, work);
    block.fetch(block.A);
    block.fetch(block.B);
    block.await_fetched();
    int j = block.has_column() ? block.column : -1;
    T *entries = block.entries_of(block.system);
    staged_matrix<T> a = {entries, p.pitch, false};
    staged_column<T> own = {entries + j * p.pitch};
    T tau = reflect_columns<block_team<T>, T>(a, own, j, p.rows, p.order);
    if (p.vector.cols.value && j >= 0 && j < p.order) entries[p.vector.place + j] = tau;
    __syncthreads();
    if (j >= p.order) solve_column(p, a, own);
    if (j == 0 && p.info)
        store(p.info + block.first + block.system, first_zero<block_team<T>>(a, p.order));
    __syncthreads();
    block.put(block.A);
    block.put(block.B);
    block.put(block.VECTOR);
}

SYSTEM_KERNELS(DEFINE_KERNEL)
