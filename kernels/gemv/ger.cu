// Updates of rank one or two, at memory speed. A warp takes GER_TILE rows of a few columns at a
// time, and fetches all that they need together.
#include "gemm/common/dense_matrix.cuh"
#include "gemm/common/tile_scheduler.cuh"
#include "gemv/ger.h"
#include "vector/window.cuh"

template <class T> DEVICE T entry_if(bool wanted, const char *address) {
    return wanted ? load(reinterpret_cast<const T *>(address)) : T{};
}

template <class T, int TERMS>
DEVICE void update_strip(const ger_params &p, slice work, T alpha, T beta) {
    constexpr int OWN = GER_TILE / WARP, COLS = GER_COLS(sizeof(T));
    work_tile tile = tile_of(p.schedule, block_item(work));
    int64_t i = int64_t(tile.row) * GER_TILE,
            j = int64_t(tile.col) * GER_TILE + tile.split * p.strip_cols;
    window<T> w(p.c, tile.entry, i, j, GER_TILE, p.strip_cols);
    int lane = threadIdx.x % WARP;
    bool has_terms = !is_zero(alpha);
    const char *rows[TERMS] = {};
    T u[TERMS][OWN] = {};
    if (has_terms)
        for_each<TERMS>([&](int t) {
            const dense_matrix &column = p.term[t].column;
            const char *first = address_in(column, tile.entry, i + lane, 0);
            rows[t] = address_in(p.term[t].row, tile.entry, 0, j);
            for_each<OWN>([&](int e) {
                u[t][e] =
                    entry_if<T>(e * WARP + lane < w.rows, first + e * WARP * column.row_stride);
            });
        });

#pragma unroll 1
    for (int c = threadIdx.x / WARP * COLS; c < w.cols; c += GER_WARPS * COLS) {
        piece<T, OWN> old[COLS];
        T v[TERMS][COLS];
        for_each<COLS>([&](int s) {
            old[s] = {w, 0, c + s};
            if (!is_zero(beta)) old[s].fetch(w);
            for_each<TERMS>([&](int t) {
                v[t][s] = entry_if<T>(has_terms && c + s < w.cols,
                                      rows[t] + (c + s) * p.term[t].row.col_stride);
            });
        });
        for_each<COLS>([&](int s) {
            for_each<TERMS>([&](int t) {
                v[t][s] = scaled(conjugate_if(t && p.conjugates_second_alpha, alpha),
                                 conjugate_if(p.term[t].row.conjugated, v[t][s]));
            });
            for_each<OWN>([&](int e) {
                T value = is_zero(beta) ? T{} : scaled(beta, old[s].value(w, e, false));
                for_each<TERMS>([&](int t) {
                    value = multiply_add(conjugate_if(p.term[t].column.conjugated, u[t][e]),
                                         v[t][s], value);
                });
                old[s].at[e] = value;
                if (old[s].has(e)) store(old[s].address + e * WARP, old[s].value(w, e, false));
            });
        });
    }
}

template <class T> DEVICE void ger(const ger_params &p, slice work) {
    T alpha = value_of<T>(p.alpha), beta = value_of<T>(p.beta);
    if (is_zero(alpha) && is_one(beta)) return;
    p.terms == 1 ? update_strip<T, 1>(p, work, alpha, beta)
                 : update_strip<T, 2>(p, work, alpha, beta);
}

GER_KERNELS(DEFINE_KERNEL)
