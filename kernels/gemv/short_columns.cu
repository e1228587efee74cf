// A matrix of many short columns times a vector, at memory speed. Such columns would leave much of
// a warp idle, so each gets a team of only as many lanes as it needs, which keep their rows.
#include "gemm/common/last_split.cuh"
#include "gemv/short_columns.h"
#include "kernel.cuh"
#include "vector/window.cuh"

template <class T, int LANES> struct team {
    static constexpr int AHEAD = SHORT_COLUMNS_AHEAD(sizeof(T)),
                         TURN = SHORT_COLUMNS_THREADS / LANES * AHEAD;
    static DEVICE int lane() { return threadIdx.x % LANES; }
    static DEVICE int first_col() { return threadIdx.x / LANES * AHEAD; }

    // From column j of the matrix, with zeros from the `cols`th column on and past the `rows`.
    static DEVICE void fetch(T (&at)[AHEAD][SHORT_COLUMNS_OWN_ROWS], const matrix &m,
                             const T *first, int64_t j, int rows, int cols) {
        const T *next = first + lane() + j * m.col_stride;
#pragma unroll
        for (int e = 0; e < AHEAD; e++, next += m.col_stride)
#pragma unroll
            for (int r = 0; r < SHORT_COLUMNS_OWN_ROWS; r++)
                at[e][r] =
                    r * LANES < (e < cols ? rows - lane() : 0) ? load(next + r * LANES) : T{};
    }

    // y = S x. A conjugated S is applied to the total: conj(S) x = conj(S conj(x)).
    static DEVICE void combine(const short_columns_params &p, slice work) {
        const product_op &op = p.sum.op;
        int64_t entry = block_item(work), split = divmod(entry, p.blocks), k = split * p.sum.k_size;
        int rows = p.stored.rows;
        T acc[SHORT_COLUMNS_OWN_ROWS] = {}, *shared = shared_memory<T>();
        if (int k_size = k_size_from<T>(op, k, p.sum.k_size)) {
            const T *first = corner<T>(p.stored, entry);
            vector_reader<T> x(op.b, entry, k, k_size);
#pragma unroll 1
            for (int done = 0; done < k_size; done += TURN) {
                int col = done + first_col();
                T at[AHEAD][SHORT_COLUMNS_OWN_ROWS], own = x[col + lane() % AHEAD];
                fetch(at, p.stored, first, k + col, rows, k_size - col);
                own = conjugate_if(op.a.conjugated, own);
#pragma unroll
                for (int e = 0; e < AHEAD; e++) {
                    T weight = from_lane(own, threadIdx.x % WARP - lane() + e);
#pragma unroll
                    for (int r = 0; r < SHORT_COLUMNS_OWN_ROWS; r++)
                        acc[r] = multiply_add(at[e][r], weight, acc[r]);
                }
            }
        }
        constexpr int PITCH = LANES * SHORT_COLUMNS_OWN_ROWS;
#pragma unroll
        for (int r = 0; r < SHORT_COLUMNS_OWN_ROWS; r++)
            shared[threadIdx.x / LANES * PITCH + r * LANES + lane()] = acc[r];
        __syncthreads();
        if (threadIdx.x < rows) {
            T sum{};
            for (int other = 0; other < SHORT_COLUMNS_THREADS / LANES; other++)
                sum = sum + shared[other * PITCH + threadIdx.x];
            write_entry(output_of<T>(p.sum, entry, split), threadIdx.x, 0,
                        conjugate_if(op.a.conjugated, sum));
        }
        finish_splits<T>(p.sum, p.counted, entry, 1, rows);
    }

    // y = S^T x.
    static DEVICE void dot(const short_columns_params &p, slice work) {
        const product_op &op = p.sum.op;
        int64_t entry = block_item(work),
                j = divmod(entry, p.blocks) * SHORT_COLUMNS_DOT_TURNS * TURN;
        int rows = k_size_from<T>(op, 0, p.stored.rows),
            cols = smaller(op.c.rows - j, SHORT_COLUMNS_DOT_TURNS * TURN);
        const T *first = rows ? corner<T>(p.stored, entry) : nullptr;
        T weights[SHORT_COLUMNS_OWN_ROWS] = {};
        if (rows) {
            vector_reader<T> x(op.b, entry, 0, rows);
#pragma unroll
            for (int r = 0; r < SHORT_COLUMNS_OWN_ROWS; r++)
                weights[r] = conjugate_if(op.a.conjugated, x[lane() + r * LANES]);
        }
#pragma unroll 1
        for (int turn = 0; turn * TURN < cols; turn++) {
            int col = turn * TURN + first_col();
            T at[AHEAD][SHORT_COLUMNS_OWN_ROWS], acc[AHEAD] = {};
            fetch(at, p.stored, first, j + col, rows, cols - col);
#pragma unroll
            for (int e = 0; e < AHEAD; e++)
#pragma unroll
                for (int r = 0; r < SHORT_COLUMNS_OWN_ROWS; r++)
                    acc[e] = multiply_add(at[e][r], weights[r], acc[e]);
            sum_by_lanes<AHEAD, LANES>(acc);
            T sum = conjugate_if(op.a.conjugated, acc[0]);
            if (lane() < AHEAD) write_entry(output_of<T>(op, entry), j + col + lane(), 0, sum);
        }
    }
};

template <class T> DEVICE void short_columns_n(const short_columns_params &p, slice work) {
    switch (short_columns_lanes(p.stored.rows)) {
    case 8: return team<T, 8>::combine(p, work);
    case 16: return team<T, 16>::combine(p, work);
    default: return team<T, WARP>::combine(p, work);
    }
}

template <class T> DEVICE void short_columns_t(const short_columns_params &p, slice work) {
    switch (short_columns_lanes(p.stored.rows)) {
    case 8: return team<T, 8>::dot(p, work);
    case 16: return team<T, 16>::dot(p, work);
    default: return team<T, WARP>::dot(p, work);
    }
}

SHORT_COLUMNS_KERNELS(DEFINE_KERNEL)
