// A narrow band matrix times a vector, at memory speed. Band storage is contiguous across the
// diagonals, so it is copied to shared memory in that order, and there each thread sums whole rows.
#include "gemm/common/output.cuh"
#include "gemv/gbmv.h"
#include "kernel.cuh"

// The band that a block's rows meet, or its mirror image. Entry (r, d) of a stage is in row r, and
// column r + d counted from the stage's first.
template <class T> struct band_side {
    const T *first;
    int64_t row_stride, col_stride;
    bool conjugated;
};

template <class T>
DEVICE void add_stage(T (&acc)[GBMV_MOST_OWN], const gbmv_params &p, band_side<T> side,
                      int64_t entry, int64_t i, int64_t offset, int diagonals) {
    const matrix &a = p.op.a, &x = p.op.b;
    constexpr int64_t FAR = 1 << 20;
    int64_t j = i + offset;
    int rows = smaller(a.rows - i, p.own * GBMV_THREADS), pitch = diagonals | 1;
    int first_col = clamp(-j, 0, FAR), end_col = clamp(a.cols - j, 0, FAR);
    int main = clamp(a.first_row - a.first_col - offset, -1, FAR);
    int unread = a.unit_diagonal ? main : -1;

    // A line is a row or a column of the stage, whichever is contiguous.
    bool by_rows = side.col_stride == 1;
    int lines_at_once = GBMV_THREADS / diagonals, line = threadIdx.x / diagonals;
    int d = threadIdx.x % diagonals, row_lag = by_rows ? 0 : d;
    int r = line - row_lag, end = line < lines_at_once && d != unread ? min(rows, end_col - d) : 0;
    int first_row = max(0, first_col - d);
    const T *from = side.first + (i + r) * side.row_stride + (j + r + d) * side.col_stride;
    T *stage = shared_memory<T>(), *to = stage + line * pitch + d;
    T *weights = stage + (p.own * GBMV_THREADS + diagonals) * pitch;
    int64_t step = lines_at_once * (side.row_stride + side.col_stride);
    __syncthreads();
#pragma unroll 4
    for (; r < end; r += lines_at_once, from += step, to += lines_at_once * pitch)
        if (r >= first_row) copy_async(to, from, true);
    for (int col = first_col + threadIdx.x; col < min(end_col, rows + diagonals);
         col += GBMV_THREADS)
        copy_async(weights + col, corner<T>(x, entry) + (j + col) * x.row_stride, true);
    commit_copies();
    wait_for_copies<0>();
    __syncthreads();

    int along = by_rows ? 1 : pitch + 1;
#pragma unroll
    for (int e = 0; e < GBMV_MOST_OWN; e++) {
        if (e >= p.own) break;
        int r = e * GBMV_THREADS + threadIdx.x, end = r < rows ? min(diagonals, end_col - r) : 0;
        T *row = stage + r * pitch;
        if (main >= 0 && main < end && (a.unit_diagonal || a.structure == HERMITIAN))
            row[main * along] = convert<T>(a.unit_diagonal ? 1 : real_part(row[main * along]));
#pragma unroll 8
        for (int d = max(0, first_col - r); d < end; d++)
            acc[e] = multiply_add(conjugate_if(side.conjugated, row[d * along]),
                                  conjugate_if(x.conjugated, weights[r + d]), acc[e]);
    }
}

template <class T> DEVICE void gbmv(const gbmv_params &p, slice work) {
    const matrix &a = p.op.a;
    int64_t entry = block_item(work), i = divmod(entry, p.row_blocks) * p.own * GBMV_THREADS;
    output<T> out = output_of<T>(p.op, entry);
    T acc[GBMV_MOST_OWN] = {};
    int sides = is_zero(out.alpha) ? 0 : a.structure == GENERAL ? 1 : 2;
    for (int mirror = 0; mirror < sides; mirror++) {
        band_side<T> side = {nullptr, mirror ? a.col_stride : a.row_stride,
                             mirror ? a.row_stride : a.col_stride,
                             a.conjugated != (mirror && a.structure == HERMITIAN)};
        side.first = reinterpret_cast<const T *>(batch_address(&a, entry)) + a.offset +
                     a.first_row * side.row_stride + a.first_col * side.col_stride;
        // As column minus row. The mirror image leaves out the main diagonal.
        int64_t first = !mirror ? -a.below : a.above ? -a.above : 1;
        int64_t last = !mirror ? a.above : a.above ? -1 : a.below;
        for (; first <= last; first += p.diagonals)
            add_stage(acc, p, side, entry, i, first + a.first_row - a.first_col,
                      smaller(p.diagonals, last + 1 - first));
    }
    if (p.own == GBMV_MOST_OWN) // The band is so narrow that writing is much of the work.
        return write_block<GBMV_MOST_OWN, 1, 1>(
            out, i + threadIdx.x, 0, [](int e) { return e * GBMV_THREADS; }, [](int) { return 0; },
            [&](int e, int) { return acc[e]; });
#pragma unroll
    for (int e = 0; e < GBMV_MOST_OWN; e++)
        if (e < p.own) write_entry(out, i + e * GBMV_THREADS + threadIdx.x, 0, acc[e]);
}

// A general band whose columns are contiguous, and long enough to fill most of a warp's reads,
// needs no stage. A warp walks the columns that meet its rows.
template <class T> DEVICE void gbmv_n(const gbmv_params &p, slice work) {
    constexpr int OWN = GBMV_DOWN_OWN, AHEAD = 32 / sizeof(T);
    const matrix &a = p.op.a, &x = p.op.b;
    int64_t entry = block_item(work), i = divmod(entry, p.row_blocks) * OWN * GBMV_THREADS;
    i += threadIdx.x / WARP * WARP * OWN;
    output<T> out = output_of<T>(p.op, entry);
    int64_t left = i + a.first_row - a.first_col - a.below, j = larger(left, 0);
    int lane = threadIdx.x % WARP, diagonals = a.below + a.above + 1;
    int cols = k_size_from<T>(p.op, j, larger(left + OWN * WARP - 1 + diagonals - j, 0));
    if (i >= a.rows) return;
    if (cols == 0) {
        for (int e = 0; e < OWN; e++) write_entry(out, i + e * WARP + lane, 0, T{});
        return;
    }

    // Row e of this thread has `counts[e]` entries, from column j + firsts[e].
    int firsts[OWN];
    unsigned counts[OWN];
#pragma unroll
    for (int e = 0; e < OWN; e++) {
        int row = e * WARP + lane;
        firsts[e] = clamp(left + row - j, -diagonals, OWN * WARP);
        counts[e] = i + row < a.rows ? clamp(cols - firsts[e], 0, diagonals) : 0;
    }
    const T *first = corner<T>(a, entry) + i + lane + j * a.col_stride;
    const T *weight = corner<T>(x, entry) + (j + lane) * x.row_stride;
    T acc[OWN] = {}, weights{};
    // Each warp starts partway and goes round, so that neighbours read a column at the same time.
    int round = (OWN * WARP + diagonals + WARP - 2) / WARP * WARP;
    int col = round - threadIdx.x / WARP * WARP * OWN % round;
#pragma unroll 1
    for (int done = 0; done < round; done += AHEAD, col += AHEAD) {
        if (col == round) col = 0;
        if (col % WARP == 0) weights = col + lane < cols ? load(weight + col * x.row_stride) : T{};
        const T *column = first + col * a.col_stride;
        auto is_present = [&](int c, int e) { return unsigned(col + c - firsts[e]) < counts[e]; };
        T values[AHEAD][OWN];
#pragma unroll
        for (int c = 0; c < AHEAD; c++, column += a.col_stride)
#pragma unroll
            for (int e = 0; e < OWN; e++)
                values[c][e] = is_present(c, e) ? load(column + e * WARP) : T{};
#pragma unroll
        for (int c = 0; c < AHEAD; c++) {
            T w = conjugate_if(x.conjugated, from_lane(weights, col % WARP + c));
#pragma unroll
            for (int e = 0; e < OWN; e++)
                if (is_present(c, e)) // Zero times an infinite weight would not be zero.
                    acc[e] = multiply_add(conjugate_if(a.conjugated, values[c][e]), w, acc[e]);
        }
    }
#pragma unroll
    for (int e = 0; e < OWN; e++) write_entry(out, i + e * WARP + lane, 0, acc[e]);
}

// The same where rows are contiguous. A warp reads a few of its rows at a time, whole.
template <class T> DEVICE void gbmv_t(const gbmv_params &p, slice work) {
    constexpr int ROWS = 16 / sizeof(T), PIECES = 4;
    const matrix &a = p.op.a, &x = p.op.b;
    int64_t entry = block_item(work), i = divmod(entry, p.row_blocks) * GBMV_THREADS;
    i += threadIdx.x / WARP * WARP;
    output<T> out = output_of<T>(p.op, entry);
    int64_t j = i + a.first_row - a.first_col - a.below;
    int lane = threadIdx.x % WARP, diagonals = a.below + a.above + 1;
    int rows = is_zero(out.alpha) ? 0 : clamp(a.rows - i, 0, WARP);
    int first_col = clamp(-j, 0, WARP + diagonals),
        end_col = clamp(a.cols - j, 0, WARP + diagonals);
    T own{};
    const T *first = corner<T>(a, entry) + i * a.row_stride + j, *weights = corner<T>(x, entry) + j;
    int64_t pitch = a.row_stride + 1;
#pragma unroll 1
    for (int row = 0; row < rows; row += ROWS, first += ROWS * pitch, weights += ROWS) {
        T acc[ROWS] = {};
        // At the matrix's edges, a row lacks its first or last diagonals.
        int firsts[ROWS];
        unsigned counts[ROWS];
        for_each<ROWS>([&](int r) {
            firsts[r] = max(0, first_col - row - r);
            counts[r] = row + r < rows ? max(0, min(diagonals, end_col - row - r) - firsts[r]) : 0;
        });
#pragma unroll 1
        for (int d = lane; d < diagonals; d += PIECES * WARP) {
            auto has = [&](int piece, int r) {
                return unsigned(d + piece * WARP - firsts[r]) < counts[r];
            };
            T values[PIECES][ROWS];
#pragma unroll
            for (int e = 0; e < PIECES * ROWS; e++) {
                int piece = e % PIECES, r = e / PIECES;
                values[piece][r] = has(piece, r) ? load(first + r * pitch + d + piece * WARP) : T{};
            }
#pragma unroll
            for (int e = 0; e < PIECES * ROWS; e++) {
                int piece = e % PIECES, r = e / PIECES;
                T w = has(piece, r) ? load(weights + r + d + piece * WARP) : T{};
                acc[r] = multiply_add(conjugate_if(a.conjugated, values[piece][r]),
                                      conjugate_if(x.conjugated, w), acc[r]);
            }
        }
        sum_by_lanes<ROWS, WARP>(acc);
        if (lane / ROWS == row / ROWS) own = acc[0];
    }
    write_entry(out, i + lane, 0, own);
}

GBMV_KERNELS(DEFINE_KERNEL)
