// Moves a block's small systems between global and shared memory.
#pragma once

#include "gemm/common/dense_matrix.cuh"
#include "kernel.cuh"
#include "solver/systems.h"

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
        if (threadIdx.x < count) {
            char *found[SYSTEM_OPERANDS];
            for_each<SYSTEM_OPERANDS>([&](int which) {
                found[which] = address_in(operand(which).global, first + threadIdx.x, 0, 0);
            });
            for_each<SYSTEM_OPERANDS>(
                [&](int which) { address(which, threadIdx.x) = found[which]; });
        }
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

    // Calls `visit(shared, global)` for this thread's share of an operand: the same few elements of
    // many matrices, so that it finds each place only once.
    template <class E, class Visit> DEVICE void for_each_element(int which, Visit visit) const {
        constexpr int AHEAD = 4;
        const staged_batch &x = operand(which);
        uint32_t own = threadIdx.x;
        int lane = divmod(own, x.lanes);
        if (own >= x.at_once) return;
        int first_place = shared_start() + address_bytes(p.systems),
            apart = x.at_once * p.system_elements * sizeof(T);
#pragma unroll 1
        for (int e = lane; e < x.elements; e += x.lanes.value) {
            uint32_t col = e;
            int row = divmod(col, x.rows), place = row * x.row_step + col * x.col_step;
            if (which == A && (row - int(col)) * x.skipped_side > 0) continue;
            int64_t offset = row * x.global.row_stride + col * x.global.col_stride;
            int to =
                first_place + (own * p.system_elements + x.place) * sizeof(T) + place * sizeof(E);
            char *const *matrix = &address(which, own);
            auto visit_next = [&](int n) {
                visit(&shared_at<E>(to + n * apart),
                      reinterpret_cast<E *>(matrix[n * x.at_once] + offset));
            };
            int left = count - own;
#pragma unroll 1
            for (; left > (AHEAD - 1) * x.at_once;
                 left -= AHEAD * x.at_once, to += AHEAD * apart, matrix += AHEAD * x.at_once)
                for_each<AHEAD>(visit_next);
#pragma unroll 1
            for (; left > 0; left -= x.at_once, to += apart, matrix += x.at_once) visit_next(0);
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
