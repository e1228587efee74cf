// A triangular, banded or symmetric matrix times a vector, where the matrix is read once and at
// memory speed. A warp takes a tile's rows of a few columns at a time. Entries that are not stored
// join no sum, so a NaN in the vector spreads no further than BLAS lets it.
#include "gemm/common/last_split.cuh"
#include "gemm/common/tile_scheduler.cuh"
#include "gemv/gemv.h"
#include "kernel.cuh"
#include "vector/window.cuh"

constexpr int OWN = GEMV_TILE / WARP;
template <class T> constexpr int COLS = GEMV_COLS(sizeof(T));

DEVICE int warp_number() { return threadIdx.x / WARP; }
DEVICE int own_row(int e) { return e * WARP + threadIdx.x % WARP; }

template <class T, int ROWS, bool WHOLE, int COUNT>
DEVICE void fetch_pieces(piece<T, ROWS, WHOLE> (&pieces)[COUNT], const window<T> &w, int row,
                         int col) {
#pragma unroll
    for (int s = 0; s < COUNT; s++) {
        pieces[s] = {w, row, col + s};
        pieces[s].fetch(w);
    }
}

// Thread r gets the total, over the warps, of row r.
template <int ROWS, class T> DEVICE T sum_over_warps(const T (&acc)[ROWS]) {
    constexpr int SIDE = ROWS * WARP;
    T *rows = shared_memory<T>(), total{};
#pragma unroll
    for (int e = 0; e < ROWS; e++) rows[warp_number() * SIDE + own_row(e)] = acc[e];
    __syncthreads();
    if (threadIdx.x < SIDE)
        for (int warp = 0; warp < GEMV_WARPS; warp++)
            total = total + rows[warp * SIDE + threadIdx.x];
    return total;
}

// The first k that any of the rows from `i` has an entry for.
DEVICE int64_t band_start(const matrix &a, int64_t i) {
    return larger(0, a.first_row + i - a.below - a.first_col);
}

// A block's LENGTH entries of y, from `first`, and its split of their sums.
template <int LENGTH> struct block_share {
    int64_t entry, first, split;

    // Pinned, so that it can be worked out again after a loop, and not be held through it.
    DEVICE block_share(const gemv_params &p, slice work) : entry(pinned(block_item(work))) {
        first = divmod(entry, p.blocks) * LENGTH;
        split = divmod(entry, p.sum.splits);
    }

    // `sum` is for entry `own` of the block's, unless that is negative.
    template <class T> DEVICE void write(const gemv_params &p, int own, T sum) const {
        if (own >= 0) write_entry(output_of<T>(p.sum, entry, split), first + own, 0, sum);
        finish_splits<T>(p.sum, p.counted, entry * p.blocks + first / LENGTH, p.blocks, LENGTH);
    }
};

// y = S x.
template <class T> DEVICE void gemv_n_structured(const gemv_params &p, slice work) {
    using share = block_share<GEMV_TILE>;
    const product_op &op = p.sum.op;
    auto [entry, i, split] = share(p, work);
    int64_t k = band_start(op.a, i) + split * p.sum.k_size;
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
    share(p, work).write(p, threadIdx.x < GEMV_TILE ? int(threadIdx.x) : -1, total);
}

// y = S^T x.
template <class T> DEVICE void gemv_t_structured(const gemv_params &p, slice work) {
    const product_op &op = p.sum.op;
    using share = block_share<GEMV_WARPS * COLS<T>>;
    auto [entry, first, split] = share(p, work);
    int64_t j = first + warp_number() * COLS<T>, k = band_start(op.a, j) + split * p.sum.k_size;
    T acc[COLS<T>] = {}, own{};
    if (int k_size = j < op.c.rows ? k_size_from<T>(op, k, p.sum.k_size) : 0) {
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
    share(p, work).write(p, lane < COLS<T> ? warp_number() * COLS<T> + lane : -1, own);
}

// The tiles of a band include some past the matrix's edges, which write their parts' zeros.
DEVICE work_tile symmetric_tile(const gemv_params &p, uint32_t item) {
    work_tile t = tile_of(p.schedule, item);
    if (!p.band_tiles) return t;
    int near = t.col - p.band_tiles, far = near + t.row;
    return p.stored.above == 0 ? work_tile{far, near, 0, t.entry}
                               : work_tile{near, far, 0, t.entry};
}

template <bool WHOLE, int ROWS, class T>
DEVICE void sum_both_ways(T (&acc)[ROWS], T *col_sums, const window<T> &w, vector_reader<T> by_row,
                          vector_reader<T> by_col, bool conjugated) {
    constexpr int SIDE = ROWS * WARP, FETCHED = COLS<T> * GEMV_TILE / SIDE;
    // Columns that share their shuffles. A large tile of doubles is up to 10% quicker without that.
    constexpr int SUMMED = FETCHED > 2 || SIDE < GEMV_TILE ? FETCHED : 1;
    bool mirror_conjugated = conjugated != w.real_diagonal;
    T x[ROWS];
#pragma unroll
    for (int e = 0; e < ROWS; e++) x[e] = by_row[own_row(e)];
#pragma unroll(WHOLE ? 2 : 1)
    for (int turn = 0; turn < SIDE / (GEMV_WARPS * FETCHED); turn++) {
        int c = (turn * GEMV_WARPS + warp_number()) * FETCHED;
        piece<T, ROWS, WHOLE> a[FETCHED];
        fetch_pieces(a, w, 0, c);
#pragma unroll
        for (int first = 0; first < FETCHED; first += SUMMED) {
            T dots[SUMMED] = {};
#pragma unroll
            for (int s = first; s < first + SUMMED; s++) {
                T weight = by_col[c + s], &dot = dots[s - first];
#pragma unroll
                for (int e = 0; e < ROWS; e++) {
                    if (a[s].has(e))
                        acc[e] = multiply_add(a[s].value(w, e, conjugated), weight, acc[e]);
                    if (a[s].has(e) && !a[s].is_diagonal(e))
                        dot = multiply_add(conjugate_if(mirror_conjugated, a[s].at[e]), x[e], dot);
                }
            }
            sum_by_lanes<SUMMED, WARP>(dots);
            if (int lane = threadIdx.x % WARP; lane < SUMMED) col_sums[c + first + lane] = dots[0];
        }
    }
}

// The tile's two blocks of y are counted at once, by a thread each.
template <class T, int SIDE> DEVICE void finish_both_ways(const gemv_params &p, work_tile tile) {
    auto block_of = [&](bool mirror) { return mirror ? tile.col : tile.row; };
    int own = block_of(threadIdx.x);
    __syncthreads();
    bool is_last = threadIdx.x < (tile.row == tile.col ? 1 : 2) && own >= 0 && own < p.blocks &&
                   arrives_last(p.counted, tile.entry * p.blocks + own);
#pragma unroll 1
    for (int mirror = 0; mirror < 2; mirror++) {
        int64_t first = int64_t(block_of(mirror)) * SIDE;
        if (__syncthreads_or(is_last && threadIdx.x == mirror))
            add_splits<T>(p.sum, tile.entry, first, smaller(p.sum.op.c.rows - first, SIDE));
    }
}

// y = (S + its mirror image) x. Tile (I, J) yields part J of y's block I, and part I of block J.
template <class T, int SIDE = GEMV_TILE> DEVICE void symv(const gemv_params &p, slice work) {
    const product_op &op = p.sum.op;
    work_tile tile = symmetric_tile(p, block_item(work));
    int64_t entry = tile.entry, i = int64_t(tile.row) * SIDE, j = int64_t(tile.col) * SIDE;
    T acc[SIDE / WARP] = {}, *col_sums = shared_memory<T>() + GEMV_WARPS * SIDE;
    bool inside = i >= 0 && j >= 0 && !is_zero(value_of<T>(op.alpha));
    if (inside) {
        window<T> w(p.stored, entry, i, j, SIDE, SIDE);
        vector_reader<T> by_row(op.b, entry, i, w.rows), by_col(op.b, entry, j, w.cols);
        if (w.is_whole(SIDE))
            sum_both_ways<true>(acc, col_sums, w, by_row, by_col, p.stored.conjugated);
        else
            sum_both_ways<false>(acc, col_sums, w, by_row, by_col, p.stored.conjugated);
    }
    T total = sum_over_warps(acc);
    bool mirror = threadIdx.x >= SIDE;
    int r = threadIdx.x % SIDE;
    if (inside && (mirror || i == j)) total = total + col_sums[r];
    int64_t split = ((mirror ? tile.row : tile.col) + p.sum.splits) % p.sum.splits;
    bool has_entry = GEMV_THREADS == 2 * SIDE || threadIdx.x < 2 * SIDE;
    if (has_entry && !(mirror && i == j) && (mirror ? j : i) >= 0)
        write_entry(output_of<T>(p.sum, entry, split), (mirror ? j : i) + r, 0, total);
    if (p.counted.blocks) finish_both_ways<T, SIDE>(p, tile);
}

// A matrix of few tiles waits on each warp's trips to memory. This has a quarter as many.
template <class T> DEVICE void symv_small(const gemv_params &p, slice work) {
    symv<T, SMALL_SYMV_TILE>(p, work);
}

GEMV_KERNELS(DEFINE_KERNEL)
