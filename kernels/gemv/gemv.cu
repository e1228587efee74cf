// Products with one large operand, which is read once and at memory speed: matrix times vector, and
// updates of rank one or two. A warp takes GEMV_TILE rows of a few columns at a time. Entries that
// are not stored join no sum, so a NaN in the vector spreads no further than BLAS lets it.
#include "gemm/common/output.cuh"
#include "gemm/common/tile_scheduler.cuh"
#include "gemv/gemv.h"
#include "kernel.cuh"
#include "vector/window.cuh"

constexpr int OWN = GEMV_TILE / WARP;
template <class T> constexpr int COLS = GEMV_COLS(sizeof(T));

DEVICE int warp_number() { return threadIdx.x / WARP; }
DEVICE int own_row(int e) { return e * WARP + threadIdx.x % WARP; }

template <class T, bool WHOLE>
DEVICE void fetch_pieces(piece<T, OWN, WHOLE> (&pieces)[COLS<T>], const window<T> &w, int row,
                         int col) {
#pragma unroll
    for (int s = 0; s < COLS<T>; s++) {
        pieces[s] = {w, row, col + s};
        pieces[s].fetch(w);
    }
}

// Thread r gets the total, over the warps, of row r.
template <class T> DEVICE T sum_over_warps(const T (&acc)[OWN]) {
    T *rows = shared_memory<T>(), total{};
#pragma unroll
    for (int e = 0; e < OWN; e++) rows[warp_number() * GEMV_TILE + own_row(e)] = acc[e];
    __syncthreads();
    if (threadIdx.x < GEMV_TILE)
        for (int warp = 0; warp < GEMV_WARPS; warp++)
            total = total + rows[warp * GEMV_TILE + threadIdx.x];
    return total;
}

// The first k that any of the rows from `i` has an entry for.
DEVICE int64_t band_start(const matrix &a, int64_t i) {
    return larger(0, a.first_row + i - a.below - a.first_col);
}

// y = S x.
template <class T> DEVICE void gemv_n(const gemv_params &p, slice work) {
    const product_op &op = p.sum.op;
    int64_t entry = block_item(work), i = divmod(entry, p.blocks) * GEMV_TILE;
    int64_t split = divmod(entry, p.sum.splits), k = band_start(op.a, i) + split * p.sum.k_size;
    T acc[OWN] = {};
    if (int k_size = k_size_from<T>(op, k, p.sum.k_size)) {
        window<T> w(p.stored, entry, i, k, GEMV_TILE, k_size);
        int end = min(w.cols, GEMV_TILE - w.highest);
        vector_reader<T> x(op.b, entry, k, end);
        for (int c = warp_number() * COLS<T>; c < end; c += GEMV_WARPS * COLS<T>) {
            piece<T, OWN> a[COLS<T>];
            fetch_pieces(a, w, 0, c);
#pragma unroll
            for (int s = 0; s < COLS<T>; s++) {
                T weight = x[c + s];
#pragma unroll
                for (int e = 0; e < OWN; e++)
                    if (a[s].has(e))
                        acc[e] = multiply_add(a[s].value(w, e, op.a.conjugated), weight, acc[e]);
            }
        }
    }
    T total = sum_over_warps(acc);
    if (threadIdx.x < GEMV_TILE)
        write_entry(output_of<T>(p.sum, entry, split), i + threadIdx.x, 0, total);
}

// y = S^T x.
template <class T> DEVICE void gemv_t_structured(const gemv_params &p, slice work) {
    const product_op &op = p.sum.op;
    int64_t entry = block_item(work);
    int64_t j = (divmod(entry, p.blocks) * GEMV_WARPS + warp_number()) * COLS<T>;
    int64_t split = divmod(entry, p.sum.splits), k = band_start(op.a, j) + split * p.sum.k_size;
    if (j >= op.c.rows) return;
    T acc[COLS<T>] = {}, own{};
    if (int k_size = k_size_from<T>(op, k, p.sum.k_size)) {
        window<T> w(p.stored, entry, k, j, k_size, COLS<T>);
        int end = min(w.rows, COLS<T> + w.lowest);
        vector_reader<T> x(op.b, entry, k, end);
        for (int r = 0; r < end; r += GEMV_TILE) {
            piece<T, OWN> a[COLS<T>];
            fetch_pieces(a, w, r, 0);
#pragma unroll
            for (int e = 0; e < OWN; e++) {
                T weight = x[r + own_row(e)];
#pragma unroll
                for (int s = 0; s < COLS<T>; s++)
                    if (a[s].has(e))
                        acc[s] = multiply_add(a[s].value(w, e, op.a.conjugated), weight, acc[s]);
            }
        }
    }
    int lane = threadIdx.x % WARP;
#pragma unroll
    for (int s = 0; s < COLS<T>; s++) {
        T total = warp_sum(acc[s]);
        if (lane == s) own = total;
    }
    if (lane < COLS<T>) write_entry(output_of<T>(p.sum, entry, split), j + lane, 0, own);
}

// The tiles of a band include some past the matrix's edges, which write their parts' zeros.
DEVICE work_tile symmetric_tile(const gemv_params &p, uint32_t item) {
    work_tile t = tile_of(p.schedule, item);
    if (!p.band_tiles) return t;
    int near = t.col - p.band_tiles, far = near + t.row;
    return p.stored.above == 0 ? work_tile{far, near, 0, t.entry}
                               : work_tile{near, far, 0, t.entry};
}

template <bool WHOLE, class T>
DEVICE void sum_both_ways(T (&acc)[OWN], T *col_sums, const window<T> &w, vector_reader<T> by_row,
                          vector_reader<T> by_col, bool conjugated) {
    bool mirror_conjugated = conjugated != w.real_diagonal;
    T x[OWN];
#pragma unroll
    for (int e = 0; e < OWN; e++) x[e] = by_row[own_row(e)];
#pragma unroll(WHOLE ? 2 : 1)
    for (int turn = 0; turn < GEMV_TILE / (GEMV_WARPS * COLS<T>); turn++) {
        int c = (turn * GEMV_WARPS + warp_number()) * COLS<T>;
        piece<T, OWN, WHOLE> a[COLS<T>];
        fetch_pieces(a, w, 0, c);
#pragma unroll
        for (int s = 0; s < COLS<T>; s++) {
            T weight = by_col[c + s], dot{};
#pragma unroll
            for (int e = 0; e < OWN; e++) {
                if (a[s].has(e))
                    acc[e] = multiply_add(a[s].value(w, e, conjugated), weight, acc[e]);
                if (a[s].has(e) && !a[s].is_diagonal(e))
                    dot = multiply_add(conjugate_if(mirror_conjugated, a[s].at[e]), x[e], dot);
            }
            dot = warp_sum(dot);
            if (threadIdx.x % WARP == 0) col_sums[c + s] = dot;
        }
    }
}

// y = (S + its mirror image) x. Tile (I, J) yields part J of y's block I, and part I of block J.
template <class T> DEVICE void symv(const gemv_params &p, slice work) {
    const product_op &op = p.sum.op;
    work_tile tile = symmetric_tile(p, block_item(work));
    int64_t entry = tile.entry, i = int64_t(tile.row) * GEMV_TILE,
            j = int64_t(tile.col) * GEMV_TILE;
    T acc[OWN] = {}, *col_sums = shared_memory<T>() + GEMV_WARPS * GEMV_TILE;
    bool inside = i >= 0 && j >= 0 && !is_zero(value_of<T>(op.alpha));
    if (inside) {
        window<T> w(p.stored, entry, i, j, GEMV_TILE, GEMV_TILE);
        vector_reader<T> by_row(op.b, entry, i, w.rows), by_col(op.b, entry, j, w.cols);
        if (w.is_whole(GEMV_TILE))
            sum_both_ways<true>(acc, col_sums, w, by_row, by_col, p.stored.conjugated);
        else
            sum_both_ways<false>(acc, col_sums, w, by_row, by_col, p.stored.conjugated);
    }
    T total = sum_over_warps(acc);
    bool mirror = threadIdx.x >= GEMV_TILE;
    int r = threadIdx.x % GEMV_TILE;
    if (inside && (mirror || i == j)) total = total + col_sums[r];
    if ((mirror && i == j) || (mirror ? j : i) < 0) return;
    int64_t split = ((mirror ? tile.row : tile.col) + p.sum.splits) % p.sum.splits;
    write_entry(output_of<T>(p.sum, entry, split), (mirror ? j : i) + r, 0, total);
}

// S = alpha A B + beta S, for a k of one or two.
template <class T> DEVICE void ger(const gemv_params &p, slice work) {
    const product_op &op = p.sum.op;
    work_tile tile = tile_of(p.schedule, block_item(work));
    int64_t entry = tile.entry, i = int64_t(tile.row) * GEMV_TILE,
            j = int64_t(tile.col) * GEMV_TILE;
    T alpha = value_of<T>(op.alpha), beta = value_of<T>(op.beta);
    if (is_zero(alpha) && is_one(beta)) return;

    window<T> w(p.stored, entry, i, j, GEMV_TILE, GEMV_TILE);
    T u[2][OWN] = {}, *v = shared_memory<T>(), weight{};
    int rank = k_size_from<T>(op, 0, 2), k = threadIdx.x / GEMV_TILE,
        own_col = threadIdx.x % GEMV_TILE;
#pragma unroll
    for (int term = 0; term < 2; term++)
#pragma unroll
        for (int e = 0; e < OWN; e++)
            if (term < rank)
                u[term][e] = vector_reader<T>(op.a, entry, i, w.rows, term)[own_row(e)];
    if (k < rank && own_col < w.cols)
        weight = scaled(alpha, entry_of<T>(op.b, batch_address(&op.b, entry), k, j + own_col));
    v[threadIdx.x] = weight;
    __syncthreads();

    for (int c = warp_number() * COLS<T>; c < w.cols; c += GEMV_WARPS * COLS<T>) {
        piece<T, OWN> old[COLS<T>];
#pragma unroll
        for (int s = 0; s < COLS<T>; s++) {
            old[s] = {w, 0, c + s};
            if (!is_zero(beta)) old[s].fetch(w);
        }
#pragma unroll
        for (int s = 0; s < COLS<T>; s++)
#pragma unroll
            for (int e = 0; e < OWN; e++) {
                T value = is_zero(beta) ? T{} : scaled(beta, old[s].value(w, e, false));
                value = multiply_add(u[0][e], v[c + s], value);
                if (rank > 1) value = multiply_add(u[1][e], v[GEMV_TILE + c + s], value);
                old[s].at[e] = value;
                if (old[s].has(e)) store(old[s].address + e * WARP, old[s].value(w, e, false));
            }
    }
}

GEMV_KERNELS(DEFINE_KERNEL)
