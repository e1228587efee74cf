// LU with partial pivoting, in two launches for each panel. Latency bounds both.
// lu_panel_<rows per thread> factors a panel in one block's registers, so a taller one is narrower;
// lu_panel_streamed takes what one block can read in time, and a still longer column goes through
// lu_take_pivot and lu_divide. lu_update then exchanges rows in all other columns, and solves and
// eliminates in the next ones.
#include "kernel.cuh"
#include "solver/lu.h"
#include "solver/pivot.cuh"
#include "solver/quotient.cuh"

static_assert(sizeof(claim<f64>) + sizeof(int) <= CANDIDATE_BYTES, "the plan allows no more");

// The panel of one matrix, with rows and columns counted from its corner.
template <class T> struct panel {
    const lu_params &p;
    int64_t entry;
    T *origin;
    int32_t *pivots;
    int rows, first_zero = 0;

    DEVICE panel(const lu_params &params, int64_t batch_entry)
        : p(params), entry(batch_entry),
          origin(corner<T>(p.a, entry) + p.first * (p.a.col_stride + 1)),
          pivots(pivots_of(p.pivots, entry)), rows(int(p.a.rows) - p.first) {}

    DEVICE T *at(int i, int64_t j) const { return origin + i + j * p.a.col_stride; }

    DEVICE void record_pivot(int k, int row, T value) {
        if (threadIdx.x == 0 && pivots) store(pivots + p.first + k, p.first + row + 1);
        if (first_zero == 0 && is_zero(value)) first_zero = p.first + k + 1;
    }

    DEVICE void record_info() const {
        if (threadIdx.x == 0 && (p.first == 0 || (first_zero && load(p.info + entry) == 0)))
            store(p.info + entry, first_zero);
    }
};

// Each warp puts forward its best row along with its claim, so a column takes a single barrier.
// Columns alternate between two of these, since a fast warp may be a column ahead.
template <class T, int WIDTH> struct alignas(16) election {
    T rows[LU_WARPS][WIDTH];
    claim<real_of<T>> claims[LU_WARPS];
    int homes[LU_WARPS];
};

// A thread's rows. Each stays at its home until the end: an exchange only changes its `place`.
// Finished entries leave for global memory and the rest shift down, so that the current column is
// always register 0 and the loop over columns stays small enough for the instruction cache.
template <class T, int ROWS> struct held_rows {
    static constexpr int WIDTH = PANEL_WIDTH(ROWS, sizeof(T));
    T row[ROWS][WIDTH];
    int place[ROWS];

    static DEVICE int home(int r) { return r * blockDim.x + threadIdx.x; }

    template <class Wanted> DEVICE void fetch(const panel<T> &a, Wanted wanted) {
#pragma unroll
        for (int j = 0; j < WIDTH; j++)
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                row[r][j] = wanted(r) && j < a.p.width ? load(a.at(home(r), j)) : T{};
    }

    // Returns the winner's place times LU_WARPS, plus its warp.
    DEVICE uint32_t elect(int k, bool pivoting, election<T, WIDTH> &vote) const {
        int warp = threadIdx.x / WARP;
        claim<real_of<T>> mine;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            if (place[r] >= k)
                mine = stronger(mine, claim_of(row[r][0], place[r] * LU_WARPS + warp, pivoting));
        uint32_t tag = winning_tag(mine);
        if (mine.tag == tag) {
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                if (place[r] != int(tag / LU_WARPS)) continue;
                vote.homes[warp] = home(r);
#pragma unroll
                for (int j = 0; j < WIDTH; j++) vote.rows[warp][j] = row[r][j];
            }
        }
        return winning_tag_in_block(mine, tag, vote.claims);
    }

    // Rows that have been pivots compute on, but nothing reads them again.
    DEVICE void eliminate(const panel<T> &a, int k, int chosen, const T *pivot) {
        T divisor = is_zero(pivot[0]) ? convert<T>(1) : pivot[0], multiplier[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            place[r] = exchanged(place[r], chosen, k);
            multiplier[r] = quotient(place[r] > k ? row[r][0] : divisor, divisor);
            if (place[r] > k) store(a.at(home(r), k), multiplier[r]);
        }
#pragma unroll
        for (int j = 1; j < WIDTH; j++)
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                row[r][j - 1] = multiply_add(-multiplier[r], pivot[j], row[r][j]);
    }

    DEVICE void move_to_places(const panel<T> &a) {
        auto moved = [&](int r) { return place[r] >= 0 && place[r] != home(r); };
        __syncthreads();
        fetch(a, moved);
        __syncthreads();
#pragma unroll
        for (int r = 0; r < ROWS; r++)
#pragma unroll
            for (int j = 0; j < WIDTH; j++)
                if (moved(r) && j < a.p.width) store(a.at(place[r], j), row[r][j]);
    }
};

template <class T, int ROWS> DEVICE void factor_in_registers(const lu_params &p, slice work) {
    panel<T> a(p, block_item(work));
    held_rows<T, ROWS> held;
#pragma unroll
    for (int r = 0; r < ROWS; r++) held.place[r] = held.home(r) < a.rows ? held.home(r) : -1;
    held.fetch(a, [&](int r) { return held.place[r] >= 0; });

#pragma unroll 1
    for (int k = 0; k < p.width; k++) {
        auto &vote = shared_memory<election<T, held_rows<T, ROWS>::WIDTH>>()[k % 2];
        uint32_t tag = held.elect(k, a.pivots, vote), warp = tag % LU_WARPS;
        const T *pivot = vote.rows[warp];
        if (int j = threadIdx.x; k + j < p.width) store(a.at(vote.homes[warp], k + j), pivot[j]);
        a.record_pivot(k, int(tag / LU_WARPS), pivot[0]);
        held.eliminate(a, k, int(tag / LU_WARPS), pivot);
    }
    held.move_to_places(a);
    a.record_info();
}

template <class T> DEVICE void lu_panel_2(const lu_params &p, slice work) {
    factor_in_registers<T, 2>(p, work);
}
template <class T> DEVICE void lu_panel_4(const lu_params &p, slice work) {
    factor_in_registers<T, 4>(p, work);
}
template <class T> DEVICE void lu_panel_8(const lu_params &p, slice work) {
    factor_in_registers<T, 8>(p, work);
}
template <class T> DEVICE void lu_panel_16(const lu_params &p, slice work) {
    factor_in_registers<T, 16>(p, work);
}

template <class T> DEVICE void lu_panel_streamed(const lu_params &p, slice work) {
    constexpr int WIDTH = STREAMED_PANEL_WIDTH;
    panel<T> a(p, block_item(work));
    election<T, WIDTH> &vote = *shared_memory<election<T, WIDTH>>();
    T *pivot = vote.rows[0];
    for (int k = 0; k < p.width; k++) {
        claim<real_of<T>> mine;
#pragma unroll 8
        for (int i = k + threadIdx.x; i < a.rows; i += blockDim.x)
            mine = stronger(mine, claim_of(load(a.at(i, k)), i, a.pivots));
        int chosen = int(winning_tag_in_block(mine, winning_tag(mine), vote.claims));
        if (int j = threadIdx.x; j < p.width) {
            pivot[j] = load(a.at(chosen, j));
            store(a.at(chosen, j), load(a.at(k, j)));
            store(a.at(k, j), pivot[j]);
        }
        __syncthreads();

        a.record_pivot(k, chosen, pivot[k]);
        T divisor = is_zero(pivot[k]) ? convert<T>(1) : pivot[k];
        for (int i = k + 1 + threadIdx.x; i < a.rows; i += blockDim.x) {
            T row[WIDTH];
#pragma unroll
            for (int j = 0; j < WIDTH; j++) row[j] = k + j < p.width ? load(a.at(i, k + j)) : T{};
            T multiplier = quotient(row[0], divisor);
            store(a.at(i, k), multiplier);
#pragma unroll
            for (int j = 1; j < WIDTH; j++)
                if (k + j < p.width)
                    store(a.at(i, k + j), multiply_add(-multiplier, pivot[k + j], row[j]));
        }
        __syncthreads();
    }
    a.record_info();
}

template <class T> DEVICE void lu_take_pivot(const lu_params &p, slice) {
    if (threadIdx.x > 0) return;
    panel<T> a(p, 0);
    int chosen = a.pivots ? load(p.largest) - 1 : 0;
    T pivot = load(a.at(chosen, 0));
    store(a.at(chosen, 0), load(a.at(0, 0)));
    store(a.at(0, 0), pivot);
    a.record_pivot(0, chosen, pivot);
    a.record_info();
}

template <class T> DEVICE void lu_divide(const lu_params &p, slice work) {
    panel<T> a(p, 0);
    T pivot = load(a.at(0, 0));
    int64_t first = 1 + block_item(work) * DIVIDED_ROWS,
            end = smaller(first + DIVIDED_ROWS, a.rows);
    for (int64_t i = first + threadIdx.x; i < end && !is_zero(pivot); i += blockDim.x)
        store(a.at(int(i), 0), quotient(load(a.at(int(i), 0)), pivot));
}

// One warp exchanges rows in `cols` columns of the matrix, from `col`.
template <class T>
DEVICE void exchange_in(const panel<T> &a, int64_t col, int cols, T (&top)[UPDATE_COLS]) {
    const lu_params &p = a.p;
    move_rows(trace_exchanges(a.pivots, p.first, p.width, p.a.rows, false),
              a.at(-p.first, col - p.first), 1, p.a.col_stride, cols, top);
}

// Subtracts the product of the panel and `solved` from the rows below the panel's triangle. It is
// summed apart, or each term would round at the size of a heavy diagonal.
template <class T>
DEVICE void eliminate_below(const panel<T> &a, int col, int cols,
                            const bundle<T, UPDATE_COLS> *solved) {
    // Loads are issued in groups before any is used, since each one's latency is exposed.
    constexpr int ROWS = sizeof(T) == 4 ? 4 : 2, DEPTH = sizeof(T) == 16 ? 4 : 8;
    int width = a.p.width, threads = blockDim.x;
    for (int i = width + threadIdx.x; i < a.rows; i += ROWS * threads) {
        T given[ROWS][UPDATE_COLS], sum[ROWS][UPDATE_COLS] = {};
#pragma unroll
        for (int r = 0; r < ROWS; r++)
#pragma unroll
            for (int c = 0; c < UPDATE_COLS; c++)
                given[r][c] = i + r * threads < a.rows && c < cols
                                  ? load(a.at(i + r * threads, col + c))
                                  : T{};
        for (int k = 0; k < width; k += DEPTH) {
            T left[DEPTH][ROWS];
#pragma unroll
            for (int d = 0; d < DEPTH; d++)
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    left[d][r] = i + r * threads < a.rows && k + d < width
                                     ? load(a.at(i + r * threads, k + d))
                                     : T{};
#pragma unroll
            for (int d = 0; d < DEPTH; d++) {
                bundle<T, UPDATE_COLS> right = solved[k + d];
#pragma unroll
                for (int r = 0; r < ROWS; r++)
#pragma unroll
                    for (int c = 0; c < UPDATE_COLS; c++)
                        sum[r][c] = multiply_add(-left[d][r], right.at[c], sum[r][c]);
            }
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++)
#pragma unroll
            for (int c = 0; c < UPDATE_COLS; c++)
                if (i + r * threads < a.rows && c < cols)
                    store(a.at(i + r * threads, col + c), given[r][c] + sum[r][c]);
    }
}

// `col` counts from the panel's corner.
template <class T> DEVICE void eliminate_in(const panel<T> &a, int col, int cols) {
    auto *solved = shared_memory<bundle<T, UPDATE_COLS>>();
    T *triangle = reinterpret_cast<T *>(solved + WARP), top[UPDATE_COLS];
    int width = a.p.width, lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    for (int k = warp; k < width; k += blockDim.x / WARP)
        if (lane < width) copy_async(triangle + k * WARP + lane, a.at(lane, k), true);
    commit_copies();
    if (warp == 0) exchange_in(a, a.p.first + col, cols, top);
    wait_for_copies<0>();
    __syncthreads();

    if (warp == 0) {
        for (int k = 0; k < width - 1; k++) {
            bool below = lane > k && lane < width;
            T factor = -triangle[k * WARP + (below ? lane : k)];
#pragma unroll
            for (T &value : top) {
                T above = from_lane(value, k);
                if (below) value = multiply_add(factor, above, value);
            }
        }
#pragma unroll
        for (int c = 0; c < UPDATE_COLS; c++) {
            solved[lane].at[c] = top[c];
            if (lane < width && c < cols) store(a.at(lane, col + c), top[c]);
        }
    }
    __syncthreads();
    eliminate_below(a, col, cols, solved);
}

template <class T> DEVICE void lu_update(const lu_params &p, slice work) {
    update_layout layout = layout_of_update(&p, blockDim.x / WARP);
    int64_t entry = block_item(work), part = divmod(entry, layout.blocks);
    panel<T> a(p, entry);
    if (part < layout.eliminating_blocks) {
        int col = p.width + int(part) * UPDATE_COLS;
        return eliminate_in(a, col, int(smaller(UPDATE_COLS, p.end - p.first - col)));
    }
    int64_t warp = (part - layout.eliminating_blocks) * (blockDim.x / WARP) + threadIdx.x / WARP;
    bool left = warp < layout.left_warps;
    int64_t col = left ? warp * UPDATE_COLS : p.end + (warp - layout.left_warps) * UPDATE_COLS;
    T top[UPDATE_COLS];
    exchange_in(a, col, int(smaller(UPDATE_COLS, (left ? p.first : p.a.cols) - col)), top);
}

LU_KERNELS(DEFINE_KERNEL)
