// A large A times a few columns. A goes straight from memory to registers, at any alignment, while
// B waits in shared memory. Memory bounds it. A conjugated A is applied to B and to the total.
#include "gemm/common/output.cuh"
#include "gemm/small_n/small_n.h"
#include "kernel.cuh"

constexpr int IN_FLIGHT_BYTES = 128; // for each thread

// How A and B are stored. A 16-bit value is held in a whole register, which needs no packing.
template <class T> struct as_computed {
    using stored = T;
    using held = T;
    static DEVICE T widened(T x) { return x; }
};
template <element_type TYPE> struct as_half {
    using stored = uint16_t;
    using held = uint32_t;
    static DEVICE f32 widened(uint32_t x) {
        return TYPE == BF16 ? __uint_as_float(x << 16) : f16_to_float(x);
    }
};

template <class T, class Form> struct small_n_block {
    using E = typename Form::held;
    static constexpr int RUN = 16 / sizeof(T);
    using run = bundle<T, RUN>;
    const split_product &sum;
    int64_t entry, split, i, j, k;
    int k_size;

    DEVICE small_n_block(const small_n_params &p, slice work, int rows)
        : sum(p.sum), entry(block_item(work)) {
        j = divmod(entry, p.col_blocks) * SMALL_N_COLS;
        i = divmod(entry, p.row_blocks) * rows;
        split = divmod(entry, sum.splits);
        k = split * sum.k_size;
        k_size = k_size_from<T>(sum.op, k, sum.k_size);
    }

    // Neighbouring values of k are a run apart, so a warp reads them without bank conflicts.
    DEVICE void stage_b(int done) const {
        constexpr int AHEAD = 4;
        const matrix &b = sum.op.b;
        const auto *first =
            corner<typename Form::stored>(b, entry) + (k + done) * b.row_stride + j * b.col_stride;
        int cols = smaller(b.cols - j, SMALL_N_COLS);
        __syncthreads();
        for (int start = threadIdx.x; start < SMALL_N_CHUNK * SMALL_N_COLS;
             start += AHEAD * blockDim.x) {
            E values[AHEAD];
            int places[AHEAD];
#pragma unroll
            for (int e = 0; e < AHEAD; e++) {
                unsigned index = start + e * blockDim.x;
                int row = b.row_stride == 1 ? index % SMALL_N_CHUNK : index / SMALL_N_COLS;
                int col = b.row_stride == 1 ? index / SMALL_N_CHUNK : index % SMALL_N_COLS;
                values[e] = col < cols && row < k_size - done
                                ? load(first + row * b.row_stride + col * b.col_stride)
                                : E{};
                places[e] = (col / RUN * SMALL_N_CHUNK + row) * RUN + col % RUN;
            }
#pragma unroll
            for (int e = 0; e < AHEAD; e++)
                shared_memory<T>()[places[e]] =
                    conjugate_if(b.conjugated != sum.op.a.conjugated, Form::widened(values[e]));
        }
        __syncthreads();
    }

    template <int ROWS>
    DEVICE void add(T (&acc)[ROWS * SMALL_N_COLS], const E (&a)[ROWS], int row_of_b) const {
#pragma unroll
        for (int first = 0; first < SMALL_N_COLS; first += RUN) {
            run b = shared_memory<run>()[first / RUN * SMALL_N_CHUNK + row_of_b];
#pragma unroll
            for (int e = 0; e < ROWS * RUN; e++) {
                T &total = acc[first * ROWS + e];
                total = multiply_add(Form::widened(a[e % ROWS]), b.at[e / ROWS], total);
            }
        }
    }
};

// A's columns are contiguous. Each thread keeps its own rows.
template <class T, class Form> DEVICE void sum_down(const small_n_params &p, slice work) {
    using E = typename Form::held;
    constexpr int ROWS = SMALL_N_M_MAJOR_ROWS(sizeof(T)),
                  AHEAD = IN_FLIGHT_BYTES / sizeof(E) / ROWS;
    const matrix &a = p.sum.op.a;
    small_n_block<T, Form> at(p, work, blockDim.x * ROWS);
    int64_t i = at.i + threadIdx.x / WARP * WARP * ROWS + threadIdx.x % WARP;
    int rows = clamp(a.rows - i, 0, WARP * ROWS);
    T acc[ROWS * SMALL_N_COLS] = {};
    const auto *next =
        at.k_size ? corner<typename Form::stored>(a, at.entry) + i + at.k * a.col_stride : nullptr;
#pragma unroll 1
    for (int done = 0; done < at.k_size; done += AHEAD) {
        if (done % SMALL_N_CHUNK == 0) at.stage_b(done);
        E values[AHEAD][ROWS];
#pragma unroll
        for (int e = 0; e < AHEAD; e++, next += a.col_stride)
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                values[e][r] =
                    r * WARP < (done + e < at.k_size ? rows : 0) ? load(next + r * WARP) : E{};
#pragma unroll
        for (int e = 0; e < AHEAD; e++) at.add(acc, values[e], done % SMALL_N_CHUNK + e);
    }
    if (rows == 0) return;
    write_block<ROWS, SMALL_N_COLS, 2>(
        output_of<T>(p.sum, at.entry, at.split), i, at.j, [](int r) { return r * WARP; },
        [](int s) { return s; },
        [&](int r, int s) { return conjugate_if(a.conjugated, acc[s * ROWS + r]); });
}

// A's rows are contiguous. A warp's lanes take turns along them.
template <class T, class Form> DEVICE void sum_across(const small_n_params &p, slice work) {
    using E = typename Form::held;
    constexpr int ROWS = SMALL_N_K_MAJOR_ROWS(sizeof(T)), AHEAD = SMALL_N_CHUNK / WARP,
                  COUNT = ROWS * SMALL_N_COLS;
    const matrix &a = p.sum.op.a;
    small_n_block<T, Form> at(p, work, SMALL_N_THREADS / WARP * ROWS);
    int64_t i = at.i + threadIdx.x / WARP * ROWS;
    int lane = threadIdx.x % WARP, rows = clamp(a.rows - i, 0, ROWS);
    T acc[COUNT] = {};
    const auto *first =
        at.k_size ? corner<typename Form::stored>(a, at.entry) + i * a.row_stride + at.k + lane
                  : nullptr;
#pragma unroll 1
    for (int done = 0; done < at.k_size; done += SMALL_N_CHUNK) {
        if (done == 0) at.stage_b(done);
        E values[AHEAD][ROWS];
        const auto *next = first + done;
#pragma unroll
        for (int r = 0; r < ROWS; r++, next += a.row_stride)
#pragma unroll
            for (int e = 0; e < AHEAD; e++)
                values[e][r] = e * WARP < (r < rows ? at.k_size - done - lane : 0)
                                   ? load(next + e * WARP)
                                   : E{};
#pragma unroll
        for (int e = 0; e < AHEAD; e++) at.add(acc, values[e], e * WARP + lane);
        if (done + SMALL_N_CHUNK < at.k_size) at.stage_b(done + SMALL_N_CHUNK);
    }
    sum_by_lanes<COUNT, WARP>(acc);
    output<T> out = output_of<T>(p.sum, at.entry, at.split);
#pragma unroll
    for (int e = 0; e < COUNT; e += WARP)
        if (e + lane < COUNT)
            write_rare(out, i + lane % ROWS, at.j + (e + lane) / ROWS,
                       conjugate_if(a.conjugated, acc[e]));
}

template <class T> DEVICE void small_n_m_major(const small_n_params &p, slice work) {
    if constexpr (traits<T>::type == F32) {
        if (p.sum.op.a.type == F16) return sum_down<T, as_half<F16>>(p, work);
        if (p.sum.op.a.type == BF16) return sum_down<T, as_half<BF16>>(p, work);
    }
    sum_down<T, as_computed<T>>(p, work);
}

template <class T> DEVICE void small_n_k_major(const small_n_params &p, slice work) {
    if constexpr (traits<T>::type == F32) {
        if (p.sum.op.a.type == F16) return sum_across<T, as_half<F16>>(p, work);
        if (p.sum.op.a.type == BF16) return sum_across<T, as_half<BF16>>(p, work);
    }
    sum_across<T, as_computed<T>>(p, work);
}

SMALL_N_KERNELS(DEFINE_KERNEL)
